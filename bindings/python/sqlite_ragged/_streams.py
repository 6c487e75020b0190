"""A query's result in batches, in memory that does not grow with the number of rows."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from . import _arrow, _connections, _dtypes, _frameworks
from ._columns import Column, Result
from ._connections import Connection, Parameters
from ._dtypes import RowType
from ._optional import parquet
from ._optional import pyarrow as pa
from ._optional import tensorflow as tf


def _check_size(batch_size: int | None) -> None:
    if batch_size is not None and batch_size < 1:
        raise ValueError(f"batch_size must be at least 1, not {batch_size}")


def batches(
    connection: Connection,
    query: str,
    parameters: Parameters = (),
    *,
    batch_size: int = 1024,
    dtypes: Mapping[str, str] | None = None,
) -> Iterator[dict[str, Any]]:
    """For each `batch_size` rows, a dict from the column's name to an array, a Ragged or a Sparse.

    The first rows decide each column's type, unless `dtypes` states it.
    """
    _check_size(batch_size)
    return Result(connection, query, parameters, dtypes).batches(batch_size, Column.to_numpy)


def arrow_reader(
    connection: Connection,
    query: str,
    parameters: Parameters = (),
    *,
    batch_size: int | None = None,
    dtypes: Mapping[str, str] | None = None,
) -> Any:
    """A `pyarrow.RecordBatchReader`. NULL stays null. By default a batch holds about 16 MB."""
    _check_size(batch_size)
    result = Result(connection, query, parameters, dtypes)
    schema = pa.schema((column.name, _arrow.arrow_type(column.type)) for column in result.columns)
    tables = result.batches(batch_size, Column.to_arrow)
    return pa.RecordBatchReader.from_batches(
        schema, (pa.RecordBatch.from_pydict(table, schema) for table in tables)
    )


def _tensorflow_spec(row: RowType) -> Any:
    dtype = tf.string if row.element in _dtypes.TEXT else tf.as_dtype(row.element)
    shape = (None, *(row.sizes or ()))
    if row.sparse:
        return tf.SparseTensorSpec(shape, dtype)
    ragged = shape.count(None) - 1
    return tf.RaggedTensorSpec(shape, dtype, ragged) if ragged else tf.TensorSpec(shape, dtype)


def tensorflow_dataset(
    database: str | os.PathLike[str],
    query: str,
    parameters: Parameters = (),
    *,
    batch_size: int = 1024,
    dtypes: Mapping[str, str] | None = None,
) -> Any:
    """A `tf.data.Dataset` of what `batches` gives. Each epoch opens the file and runs the query."""
    _check_size(batch_size)
    uri = Path(database).resolve(strict=True).as_uri() + "?mode=ro"
    with closing(_connections.connect(uri)) as connection:
        columns = Result(connection, query, parameters, dtypes).columns

    def epoch() -> Iterator[dict[str, Any]]:
        with closing(_connections.connect(uri)) as connection:
            result = Result(connection, query, parameters, {c.name: c.type for c in columns})
            result.columns = columns
            yield from result.batches(
                batch_size, lambda column, cells: _frameworks.tensorflow_of(column.to_numpy(cells))
            )

    signature = {column.name: _tensorflow_spec(column.type) for column in columns}
    return tf.data.Dataset.from_generator(epoch, output_signature=signature)


@contextmanager
def _whole_or_absent(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A query that fails half-way must not leave a shorter file that looks complete."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():  # a pipe or a device is written, not replaced
        yield target
        return
    with tempfile.TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as folder:
        yield Path(folder, target.name)
        os.replace(Path(folder, target.name), target)


def write_parquet(
    connection: Connection,
    query: str,
    path: str | os.PathLike[str],
    parameters: Parameters = (),
    *,
    dtypes: Mapping[str, str] | None = None,
    **options: Any,
) -> int:
    """Writes a Parquet file, and returns its number of rows. `options` go to `ParquetWriter`."""
    reader, rows = arrow_reader(connection, query, parameters, dtypes=dtypes), 0
    with (
        _whole_or_absent(path) as file,
        parquet.ParquetWriter(file, reader.schema, **options) as to,
    ):
        for batch in reader:
            to.write_batch(batch)
            rows += batch.num_rows
    return rows


def write_tfrecord(
    connection: Connection,
    query: str,
    path: str | os.PathLike[str],
    parameters: Parameters = (),
) -> int:
    """Writes a `tf.train.Example` for each row, with a feature for each column. Counts them."""
    source = f"({query.strip().rstrip(';')}\n)"
    _, names = _connections.run(connection, f"SELECT * FROM {source} LIMIT 0", parameters)
    for name, _, number in (name.rpartition(":") for name in names):
        if number.isdigit() and name in names:  # as SQLite renames a subquery's repeated column
            raise ValueError(f"the query has two columns named {name!r}; rename one with AS")
    features = ", ".join(
        "'{}', ragged_scalar({})".format(name.replace("'", "''"), _connections.quote(name))
        for name in names
    )
    records, _ = _connections.run(
        connection,
        f"SELECT (SELECT ragged_to_tfrecord(example) FROM (SELECT ragged_to_example({features}) "
        f"AS example)) FROM {source}",
        parameters,
    )
    rows = 0
    with _whole_or_absent(path) as file, open(file, "wb") as to:
        for (record,) in records:
            to.write(record)
            rows += 1
    return rows
