"""Our side: a data set as bound blobs or as a table, and results in the neutral form."""

import itertools
import json
from typing import Any

import numpy as np

from .data import DERIVED, PER_ROW, Dataset
from .sqlite import PARAMETER, Connection, Statement, Value, parameters
from .tensor import Array, Sparse, Tensor

_table_numbers = itertools.count()


def size_of(value: Value) -> int:
    return len(value) if isinstance(value, str | bytes) else 8


def is_sparse(db: Connection, blob: Value) -> bool:
    return "sparse" in db.value("SELECT ragged_info(:r)", r=blob)


def encode(db: Connection, tensor: Tensor) -> Any:
    if tensor.is_text:
        words = json.dumps([word.decode() for word in tensor.values.tolist()])
        blob = db.value("SELECT ragged(:words, 'text')", words=words)
    else:
        raw, dtype = tensor.values.tobytes(), tensor.values.dtype.name
        blob = db.value("SELECT ragged_from_bytes(:raw, :dtype)", raw=raw, dtype=dtype)
    for splits in reversed(tensor.splits):
        sql = "SELECT ragged_from_row_splits(:blob, ragged_from_bytes(:splits, 'int64'))"
        blob = db.value(sql, blob=blob, splits=splits.tobytes())
    return blob


def decode(db: Connection, value: Value) -> Tensor | Sparse:
    def numbers(expression: str, dtype: str = "int64") -> Array:
        raw = db.value(f"SELECT ragged_to_bytes({expression}, '{dtype}')", r=value)
        return np.frombuffer(raw, dtype)

    if not isinstance(value, bytes):
        return Tensor(np.array([value]))
    if not db.value("SELECT ragged_valid(:r)", r=value):
        return Tensor(np.frombuffer(value, np.uint8))
    kind = db.value("SELECT ragged_type(:r)", r=value)
    if kind == "text":
        words = json.loads(db.value("SELECT ragged_json(ragged_values(:r))", r=value))
        values = np.array(words, "S")
    else:
        values = numbers("ragged_values(:r)", kind if kind.startswith("float") else "int64")
    if is_sparse(db, value):
        return Sparse(numbers("ragged_indices(:r)"), values)
    axes = range(1, db.value("SELECT ragged_ndim(:r)", r=value))
    return Tensor(values, tuple(numbers(f"ragged_row_splits(:r, {axis})") for axis in axes))


class Ours:
    """Runs SQL in which `:name` stands for an input of one data set."""

    def __init__(self, db: Connection, data: Dataset) -> None:
        self.db, self.data = db, data
        self._blobs: dict[str, Value] = {}
        self._tables: dict[tuple[tuple[str, ...], int], str] = {}

    def blob(self, name: str) -> Value:
        if name not in self._blobs:
            derived = DERIVED.get(name)
            self._blobs[name] = self.value(derived) if derived else encode(self.db, self.data[name])
        return self._blobs[name]

    def prepare(self, sql: str) -> Statement:
        return self.db.prepare(sql, **{name: self.blob(name) for name in parameters(sql)})

    def value(self, expression: str) -> Value:
        return self.prepare(f"SELECT {expression}").value()

    def call(self, expression: str) -> Statement:
        """Without typeof, SQLite would copy the result of a constant expression to return it."""
        return self.prepare(f"SELECT typeof({expression})")

    def input_bytes(self, sql: str) -> int:
        return sum(size_of(self.blob(name)) for name in parameters(sql))

    def over_table(self, sql: str, lists_per_blob: int = 1) -> str:
        """`sql` with its inputs as columns, and `{table}` as a table that has them."""
        if "{table}" not in sql:
            return sql
        columns = tuple(sorted(name for name in parameters(sql) if name in PER_ROW | DERIVED))
        if (columns, lists_per_blob) not in self._tables:
            self._tables[columns, lists_per_blob] = self._create(columns, lists_per_blob)
        sql = PARAMETER.sub(lambda name: name[1] if name[1] in columns else name[0], sql)
        return sql.replace("{table}", self._tables[columns, lists_per_blob])

    def _create(self, columns: tuple[str, ...], step: int) -> str:
        def cell(name: str) -> str:
            if name in DERIVED:
                return PARAMETER.sub(lambda inner: cell(inner[1]), DERIVED[name])
            rows = "n" if step == 1 else f"ragged_range(n, min(n + {step}, {self.data.rows}))"
            return f"ragged_gather(:{name}, {rows})"

        table = f"lists{next(_table_numbers)}"
        cells = ", ".join(f"{cell(name)} AS {name}" for name in columns) or "n"
        self.prepare(
            f"""CREATE TABLE {table} AS WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL
                SELECT n + {step} FROM numbers WHERE n + {step} < {self.data.rows})
                SELECT {cells} FROM numbers"""
        ).run()
        return table
