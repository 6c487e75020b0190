"""Runs a SELECT on each partition of a Spark DataFrame, with the results of one SQLite file."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, functions, types
from pyspark.sql.pandas.types import to_arrow_schema, to_arrow_type

from . import _arrow, _connections, _splitting, _tables
from ._columns import Column, Result
from ._connections import Connection, Parameters, quote
from ._dtypes import RowType
from ._splitting import SplitError

__all__ = ["SplitError", "bincount", "select", "vocabulary"]

_ELEMENTS = {
    types.BooleanType: "bool",
    types.ByteType: "int8",
    types.ShortType: "int16",
    types.IntegerType: "int32",
    types.LongType: "int64",
    types.FloatType: "float32",
    types.DoubleType: "float64",
    types.StringType: "str",
    types.BinaryType: "bytes",
}


def _row_type(field: Any) -> RowType:
    kind, rank = field.dataType, 0
    while isinstance(kind, types.ArrayType):
        kind, rank = kind.elementType, rank + 1
    if type(kind) not in _ELEMENTS:
        raise TypeError(
            f"column {field.name!r} is {field.dataType.simpleString()}, but SQLite takes only "
            "booleans, ints, floats, strings, binary and arrays of them; cast it"
        )
    return RowType(_ELEMENTS[type(kind)], (None,) * rank)


def _is_exact(row: RowType) -> bool:
    """Whether Spark and SQLite agree on which values are equal. SQLite takes NaN for NULL."""
    return not row.sizes and row.element not in ("float32", "float64")


def _column(name: str) -> Any:
    return functions.col("`" + name.replace("`", "``") + "`")


def _input_type(field: Any) -> Any:
    """A column that SQLite cannot take is an error only if the query reads it."""
    try:
        _row_type(field)
    except TypeError:
        return pa.null()
    return to_arrow_type(field.dataType)


def _side_table(data: Any) -> Any:
    return data.toArrow() if isinstance(data, DataFrame) else pa.table(data)


def _only_views(action: int, table: str | None, *_: object) -> int:
    """Anything else would run before the tables have their rows."""
    if action in (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_READ):
        allowed = table in ("sqlite_master", "sqlite_temp_master")
    else:
        allowed = action in (sqlite3.SQLITE_CREATE_VIEW, sqlite3.SQLITE_CREATE_TEMP_VIEW)
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


@dataclass(frozen=True)
class _Job:
    """All that an executor needs. A task keeps nothing outside its own temporary database."""

    query: str
    parameters: Parameters
    views: str
    table: str
    key: list[str]
    input: Any  # Arrow schemas
    output: Any
    output_types: dict[str, RowType]

    def open(self, side_schemas: Mapping[str, Any]) -> Connection:
        # With no name, it spills to a file that is gone even if the process is killed.
        db = _connections.connect("")
        db.execute("PRAGMA journal_mode = OFF")
        db.execute("PRAGMA temp_store = FILE")
        db.execute("PRAGMA cache_size = -32768")
        for name, schema in {**side_schemas, self.table: self.input}.items():
            _tables.create_table(db, name, schema)
        db.set_authorizer(_only_views)
        try:
            _connections.run_script(db, self.views)
        except Exception as error:
            db.close()
            raise ValueError(f"views must hold only CREATE VIEW statements: {error}") from error
        db.set_authorizer(lambda *_: 0)
        return db

    def check(self, side_schemas: Mapping[str, Any]) -> list[str]:
        with closing(self.open(side_schemas)) as db:
            read = _splitting.check(db, self.query, self.parameters, self.table, self.key)
            cursor, names = _connections.run(db, self.query, self.parameters)
            cursor.close()
        if sorted(names) != sorted(self.output_types):
            raise ValueError(
                f"the query's columns are {names}, but the schema has {self.output.names}"
            )
        return read

    def run(self, side_tables: Mapping[str, Any], batches: Iterator[Any]) -> Iterator[Any]:
        with closing(self.open({name: data.schema for name, data in side_tables.items()})) as db:
            db.execute("BEGIN")
            for name, data in side_tables.items():
                for batch in data.to_batches():
                    _tables.insert_batch(db, name, batch)
            for batch in batches:
                _tables.insert_batch(db, self.table, batch)
            if self.key:
                columns = ", ".join(map(quote, self.key))
                db.execute(f'CREATE INDEX "input by key" ON {quote(self.table)}({columns})')
            result = Result(db, self.query, self.parameters, self.output_types)
            for arrays in result.batches(None, Column.to_arrow):
                yield pa.RecordBatch.from_pydict(arrays).select(self.output.names).cast(self.output)


def select(
    frame: DataFrame,
    query: str,
    schema: str | types.StructType,
    *,
    table: str = "input",
    key: str | Sequence[str] = (),
    views: str = "",
    side_tables: Mapping[str, Any] | None = None,
    parameters: Parameters = (),
    partitions: int | None = None,
) -> DataFrame:
    """The rows of `query`, in which `frame` is the table named `table`. Arrays are tensors.

    `schema` gives a Spark type for each of the query's columns, by name. The rows of each `key`
    are brought together, into `partitions` partitions if that is given. `views` holds CREATE VIEW
    statements. `side_tables` maps names to DataFrames, Arrow tables or dicts of columns, which are
    broadcast. Raises SplitError, before any job runs, if the result could depend on the partitions.
    """
    keys = [key] if isinstance(key, str) else list(key)
    for name in keys:
        if name not in frame.columns:
            raise ValueError(f"the key {name!r} is not among the columns {frame.columns}")
        if not _is_exact(_row_type(frame.schema[name])):
            raise TypeError(f"the key {name!r} must be a boolean, an int, a string or binary")
    if partitions is not None and not keys:
        raise ValueError("partitions needs a key; without one, use DataFrame.repartition")
    sides = {name: _side_table(data) for name, data in (side_tables or {}).items()}
    if len({name.lower() for name in (table, *sides)}) <= len(sides):
        raise ValueError(f"two tables have one name, among {[table, *sides]}")
    output = types.StructType.fromDDL(schema) if isinstance(schema, str) else schema
    if not isinstance(output, types.StructType):
        raise ValueError(f"schema must name its columns, as in 'id long, ids array<int>': {schema}")

    job = _Job(
        query,
        parameters,
        views,
        table,
        keys,
        pa.schema((field.name, _input_type(field)) for field in frame.schema),
        to_arrow_schema(output),
        {field.name: _row_type(field) for field in output},
    )
    read = job.check({name: data.schema for name, data in sides.items()})
    for name in read:
        _row_type(frame.schema[name])
    sent = list(dict.fromkeys(read + keys))
    if keys:
        frame = _gathered(frame, keys, partitions)
    # Columns travel by position, since mapInArrow takes a dot in a name for a field's.
    columns = [_column(name).alias(f"_{i}") for i, name in enumerate(sent)]
    broadcast = frame.sparkSession.sparkContext.broadcast(sides)
    names = sent or frame.columns[:1]  # a query may read no column, and still needs the rows

    def task(batches: Iterator[Any]) -> Iterator[Any]:
        return job.run(broadcast.value, (batch.rename_columns(names) for batch in batches))

    return frame.select(columns or functions.lit(0).alias("_0")).mapInArrow(task, output)


def _gathered(frame: DataFrame, keys: list[str], partitions: int | None) -> DataFrame:
    """Keeps each key's rows in the frame's order, on which float sums and ties depend."""
    position = max(frame.columns, key=len) + "_position"
    columns = list(map(_column, keys))
    frame = frame.withColumn(position, functions.monotonically_increasing_id())
    frame = frame.repartition(*([] if partitions is None else [partitions]), *columns)
    return frame.sortWithinPartitions(*columns, _column(position))


def _counted(frame: DataFrame, column: str) -> DataFrame:
    """Each distinct `value` in a column of any rank, with its `count`."""
    row = _row_type(frame.schema[column])
    if not _is_exact(row._replace(sizes=())):
        raise TypeError(f"column {column!r} must hold ints or strings, not {row.element}")
    values = frame.select(_column(column).alias("value"))
    for _ in row.sizes or ():
        values = values.select(functions.explode("value").alias("value"))
    # As binary, strings are compared by their bytes whatever their collation.
    exact = values["value"].cast("binary" if row.element in ("str", "bytes") else "long")
    return values.select(exact.alias("value")).dropna().groupBy("value").count()


def vocabulary(
    frame: DataFrame, column: str, *, max_tokens: int | None = None, min_count: int = 1
) -> bytes:
    """The blob that `ragged_vocab` gives for the whole column. Only it reaches the driver."""
    counts = _counted(frame, column).where(functions.col("count") >= min_count)
    counts = counts.orderBy(functions.desc("count"), functions.desc("value"))
    kept = counts if max_tokens is None else counts.limit(max_tokens)
    return _arrow.from_arrow(kept.select("value").toArrow()["value"])


def bincount(
    frame: DataFrame,
    column: str,
    *,
    minlength: int = -1,
    maxlength: int = -1,
    binary_output: bool = False,
) -> bytes:
    """The blob that `ragged_bincount_agg` gives for the whole column: a sparse vector."""
    counts = _counted(frame, column).toArrow()
    options = f"minlength={minlength:d}, maxlength={maxlength:d}"
    values = _arrow.from_arrow(counts["value"])
    weights = [] if binary_output else [_arrow.from_arrow(counts["count"])]
    with closing(_connections.connect(":memory:")) as db:
        call = f"SELECT ragged_bincount(?, {'?, ' * len(weights)}?)"
        blob: bytes = next(db.execute(call, [values, *weights, options]))[0]
    return blob
