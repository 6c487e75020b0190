"""The peers: each one's own form of an input, and its results in the neutral form.

Nothing is imported until a workload uses it, since TensorFlow alone takes seconds.
"""

import importlib
import itertools
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from .data import PER_ROW, Dataset
from .tensor import Sparse, Tensor, from_dense, row_ids, splits_of


class _LazyModule:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        value = getattr(importlib.import_module(self._name), attribute)
        setattr(self, attribute, value)
        return value


tf, ak, pl, pa, pc, duckdb, apsw = (
    _LazyModule(name)
    for name in ("tensorflow", "awkward", "polars", "pyarrow", "pyarrow.compute", "duckdb", "apsw")
)

_THREAD_VARIABLES = ("TF_NUM_INTRAOP_THREADS", "POLARS_MAX_THREADS", "OMP_NUM_THREADS")


def set_threads(count: int) -> None:
    """Peers read these once, when they are first used."""
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(count)))
    os.environ.update(TF_NUM_INTEROP_THREADS="1", TF_CPP_MIN_LOG_LEVEL="3")


def _dense_or_none(tensor: Tensor) -> Any:
    if not tensor.splits:
        return tensor.values
    if len(tensor.splits) == 1 and np.ptp(tensor.lengths) == 0 and len(tensor.lengths) > 1:
        return tensor.values.reshape(len(tensor.lengths), -1)
    return None


def _to_tensorflow(tensor: Tensor) -> Any:
    if (dense := _dense_or_none(tensor)) is not None:
        return tf.constant(dense)
    return tf.RaggedTensor.from_nested_row_splits(tensor.values, tensor.splits, validate=False)


def _to_arrow(tensor: Tensor) -> Any:
    if tensor.is_text:
        array = pa.array(tensor.values.tolist(), pa.large_string())
    else:
        array = pa.array(tensor.values)
    for splits in reversed(tensor.splits):
        array = pa.LargeListArray.from_arrays(splits, array)
    return array


def _to_awkward(tensor: Tensor) -> Any:
    if tensor.is_text:
        layout = ak.drop_none(ak.from_arrow(_to_arrow(Tensor(tensor.values)))).layout
    else:
        layout = ak.contents.NumpyArray(tensor.values)
    for splits in reversed(tensor.splits):
        layout = ak.contents.ListOffsetArray(ak.index.Index64(splits), layout)
    return ak.Array(layout)


@dataclass(frozen=True)
class Peer:
    title: str
    convert: Callable[[Tensor], Any]


PEERS = {
    "tensorflow": Peer("TensorFlow", _to_tensorflow),
    "awkward": Peer("Awkward", _to_awkward),
    "polars": Peer("Polars", lambda tensor: pl.Series(_to_arrow(tensor))),
    "arrow": Peer("Arrow", _to_arrow),
    "numpy": Peer("NumPy", lambda tensor: tensor),
    "duckdb": Peer("DuckDB", _to_arrow),
}


@dataclass(frozen=True)
class Nested:
    """A raw op's values and row splits, which are not worth wrapping while the clock runs."""

    values: Any
    splits: Any


def _from_arrow(array: Any) -> Tensor | Sparse:
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    if pa.types.is_map(array.type):
        rows, bins = row_ids(np.asarray(array.offsets)), np.asarray(array.keys)
        return Sparse(np.stack([rows, bins], axis=1), array.items)
    splits = []
    while pa.types.is_nested(array.type):
        splits.append(splits_of(np.asarray(pc.list_value_length(array).fill_null(0))))
        array = array.flatten()
    return Tensor(_flat(array.to_numpy(zero_copy_only=False)), tuple(splits))


def _flat(values: Any) -> Any:
    array = np.asarray(values)
    return array.astype("S") if array.dtype == object else array


def to_neutral(result: Any) -> Tensor | Sparse:
    """A function stands for work that only the comparison needs."""
    package = type(result).__module__.partition(".")[0]
    if callable(result):
        return to_neutral(result())
    if isinstance(result, Sparse):
        return Sparse(result.indices, _flat(result.values))
    if isinstance(result, Nested):
        return Tensor(_flat(result.values), tuple(map(np.asarray, result.splits)))
    if isinstance(result, bytes):
        return Tensor(np.frombuffer(result, np.uint8))
    if package == "pyarrow":
        return _from_arrow(result)
    if package == "polars":
        return _from_arrow(result.to_arrow())
    if package == "awkward":
        return _from_arrow(ak.to_arrow(result, extensionarray=False))
    if package == "tensorflow" and isinstance(result, tf.RaggedTensor):
        return to_neutral(Nested(result.flat_values, result.nested_row_splits))
    return from_dense(_flat(result))


class Duck:
    """Runs DuckDB's SQL, in which `{table}` has a column for each input that it names."""

    _numbers = itertools.count()

    def __init__(self, data: Dataset, file: str = ":memory:") -> None:
        self._data = data
        self.db = duckdb.connect(file, config={"threads": os.environ["OMP_NUM_THREADS"]})
        self.db.execute("SET enable_progress_bar = false")
        self._table = cache(self._create)

    def _create(self, columns: tuple[str, ...]) -> str:
        table = f"lists{next(self._numbers)}"
        arrow = pa.table({name: _to_arrow(self._data[name]) for name in columns})
        self.db.from_arrow(arrow).create(table)
        self.db.execute("CHECKPOINT")
        return table

    def over_table(self, sql: str) -> str:
        columns = sorted(PER_ROW.keys() & re.findall(r"\w+", sql))
        return sql.replace("{table}", self._table(tuple(columns)))
