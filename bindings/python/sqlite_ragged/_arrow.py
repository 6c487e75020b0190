"""Blobs and Arrow arrays, which Polars, DuckDB, Parquet and Spark all take."""

from __future__ import annotations

from typing import Any

from . import _arrays, _dtypes
from ._arrays import Array
from ._bridge import Blob, View
from ._dtypes import RowType
from ._optional import numpy as np
from ._optional import pyarrow as pa
from ._optional import pyarrow_compute as pc


def _element_type(element: str) -> Any:
    return pa.type_for_alias({"str": "string", "bytes": "binary"}.get(element, element))


def arrow_type(row: RowType) -> Any:
    result = _element_type(row.element or "int64")
    for size in reversed(row.sizes or ()):
        result = pa.list_(result) if size is None else pa.list_(result, size)
    return result


def _values(view: View, element: str) -> Any:
    if element not in _dtypes.TEXT:
        return pa.array(_arrays.flat_values(view, element))
    if view.offsets is None:
        return pa.array([], _element_type(element))
    buffers = [None, pa.py_buffer(view.offsets), pa.py_buffer(view.values)]
    strings = pa.Array.from_buffers(pa.binary(), len(view.offsets) - 1, buffers)
    try:
        return strings.cast(_element_type(element))
    except pa.ArrowInvalid:
        raise ValueError("the text is not UTF-8; ask for bytes") from None


def arrow_of(view: View, wanted: RowType, nulls: Array | None = None) -> Any:
    """An item for each row of the tensor. Rows in `nulls` are null."""
    _dtypes.refuse_sparse(view)
    _dtypes.refuse_scalar(view)
    result = _values(view, wanted.element or view.element or "int64")
    for d in range(len(view.dimensions) - 1, 0, -1):
        size = wanted.sizes[d - 1] if wanted.sizes else None
        mask = pa.array(nulls) if d == 1 and nulls is not None else None
        if size is None:
            offsets = _arrays.row_splits(view, d).astype(np.int32)
            result = pa.ListArray.from_arrays(offsets, result, mask=mask)
        else:
            kind = pa.list_(result.type, _arrays.fixed_size(view, d, size))
            lists = view.dimensions[d - 1].items
            result = pa.Array.from_buffers(kind, lists, [None], children=[result])
    return result


def to_arrow(blob: Blob, dtype: str | None = None) -> Any:
    """A `pyarrow.Array` with an item for each row: a list type for each further dimension."""
    return arrow_of(*_arrays.open_as(blob, dtype))


def is_list(kind: Any) -> bool:
    return hasattr(kind, "value_field") and not pa.types.is_map(kind)


def is_binary(kind: Any) -> bool:
    return "binary" in str(kind).partition("[")[0].partition("<")[0]


def is_text(kind: Any) -> bool:
    return str(kind) in ("string", "large_string", "string_view") or is_binary(kind)


def plain(array: Any) -> Any:
    """One array, with no chunks and no dictionary."""
    if not isinstance(array, pa.Array):
        if not isinstance(array, pa.ChunkedArray):
            array = pa.chunked_array(array)
        array = array.combine_chunks()
    if pa.types.is_dictionary(array.type):
        values = array.dictionary
        if is_text(values.type):  # Arrow cannot take from string views
            values = values.cast(pa.large_binary() if is_binary(values.type) else pa.large_string())
        array = values.take(array.indices)
    return array


def from_arrow(array: Any) -> bytes:
    """A blob from an Arrow array, chunked or not, or a Polars series.

    A null list is an empty list, and a null float is NaN. Any other null is an error.
    """
    array, splits = plain(array), []
    while is_list(array.type):
        lengths = pc.list_value_length(array).fill_null(0).to_numpy()
        splits.append(_arrays.splits_of_lengths(lengths))
        array = plain(array.flatten())
    kind = array.type
    if pa.types.is_null(kind):
        return _arrays.pack_untyped(len(array), splits)
    if array.null_count and not pa.types.is_floating(kind):
        raise ValueError(f"a null can stand only for a list or a float, not {kind}")
    if is_text(kind):
        strings = array.cast(pa.large_binary())
        _, offsets, data = strings.buffers()
        count = len(strings)
        ends = np.frombuffer(offsets, np.int64, count + 1, 8 * strings.offset) if count else [0]
        return _arrays.pack_strings(np.frombuffer(data or b"", np.uint8), np.asarray(ends), splits)
    if not (pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind)):
        raise TypeError(f"a tensor holds either numbers or strings, not {kind}; cast it first")
    return _arrays.pack(array.to_numpy(zero_copy_only=False), splits)
