"""Arrow data into a SQLite table, a column at a time, with no Python object for each cell."""

from __future__ import annotations

from typing import Any

from . import _arrow
from ._columns import CHUNK_BYTES
from ._connections import Connection, quote, run
from ._optional import pyarrow as pa


def _declared_type(kind: Any) -> str:
    if pa.types.is_dictionary(kind):
        return _declared_type(kind.value_type)
    if _arrow.is_list(kind) or _arrow.is_binary(kind) or pa.types.is_null(kind):
        return "BLOB"
    if _arrow.is_text(kind):
        return "TEXT"
    if pa.types.is_floating(kind):
        return "REAL"
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        return "INTEGER"
    raise TypeError(f"SQLite has no type for {kind}; cast it to a number or a string")


def create_table(connection: Connection, table: str, schema: Any) -> None:
    columns = []
    for field in schema:
        try:
            columns.append(f"{quote(field.name)} {_declared_type(field.type)}")
        except TypeError as error:
            raise TypeError(f"column {field.name!r}: {error}") from None
    connection.execute(f"CREATE TABLE IF NOT EXISTS {quote(table)}({', '.join(columns)})")


def _filled(array: Any) -> Any:
    if _arrow.is_list(array.type):
        return array
    if _arrow.is_text(array.type):
        return array.cast(pa.large_binary()).fill_null(b"")
    return array.fill_null(pa.scalar(0).cast(array.type))


def _cell(array: Any, blobs: list[bytes]) -> str:
    """SQL for the array's item number `row`. Adds to `blobs` the parameters that it uses."""

    def item(source: Any) -> str:
        blobs.append(_arrow.from_arrow(source))
        return f"ragged_at(?{len(blobs)}, row)"

    array = _arrow.plain(array)
    if array.null_count == len(array):
        return "NULL"
    if array.null_count:
        cell = f"iif({item(array.is_valid())}, {item(_filled(array))}, NULL)"
    else:
        cell = item(array)
    return f"CAST({cell} AS BLOB)" if _arrow.is_binary(array.type) else cell


def insert_batch(connection: Connection, table: str, batch: Any) -> None:
    if batch.num_rows > 1 and batch.nbytes > CHUNK_BYTES:
        half = batch.num_rows // 2
        if batch.slice(0, half).nbytes < batch.nbytes:  # not so if a dictionary is all of it
            insert_batch(connection, table, batch.slice(0, half))
            insert_batch(connection, table, batch.slice(half))
            return
    blobs: list[bytes] = []
    cells = []
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        try:
            cells.append(_cell(column, blobs))
        except (TypeError, ValueError) as error:
            raise ValueError(f"column {name!r}: {error}") from None
    connection.execute(
        f"INSERT INTO {quote(table)}({', '.join(map(quote, batch.schema.names))}) "
        f"SELECT {', '.join(cells)} "
        f"FROM (SELECT value AS row FROM ragged_range({batch.num_rows}))",
        blobs,
    )


def insert_arrow(connection: Connection, table: str, data: Any) -> int:
    """Appends Arrow data to a table, which it creates if need be. Returns the number of rows.

    `data` is an Arrow table, batch or reader, a Polars frame or a DuckDB relation. Lists become
    tensors. If it fails, it adds nothing.
    """
    reader, rows = pa.RecordBatchReader.from_stream(data), 0
    encoding = next(run(connection, "PRAGMA encoding")[0])[0]
    if encoding != "UTF-8" and any(_arrow.is_binary(field.type) for field in reader.schema):
        raise ValueError(f"binary columns need a UTF-8 database, and this one is {encoding}")
    connection.execute("SAVEPOINT insert_arrow")
    try:
        create_table(connection, table, reader.schema)
        for batch in reader:
            insert_batch(connection, table, batch)
            rows += batch.num_rows
    except BaseException:
        if connection.in_transaction:  # some errors end it themselves
            connection.execute("ROLLBACK TO insert_arrow")
        raise
    finally:
        if connection.in_transaction:
            connection.execute("RELEASE insert_arrow")
    return rows
