"""The system's SQLite through ctypes, which unlike the drivers binds a blob without copying it."""

import ctypes
import ctypes.util
import re
from collections.abc import Mapping
from ctypes import POINTER, byref, c_char_p, c_double, c_int, c_int64, c_void_p
from pathlib import Path
from typing import Any

Value = int | float | str | bytes | None

ROW, DONE = 100, 101
INTEGER, FLOAT, TEXT, BLOB = 1, 2, 3, 4
STATIC = None

_library = ctypes.CDLL(ctypes.util.find_library("sqlite3"))


def _declare(name: str, result: Any, *arguments: Any) -> Any:
    function = getattr(_library, f"sqlite3_{name}")
    function.restype, function.argtypes = result, arguments
    return function


_open = _declare("open", c_int, c_char_p, POINTER(c_void_p))
_errmsg = _declare("errmsg", c_char_p, c_void_p)
_enable_load_extension = _declare("enable_load_extension", c_int, c_void_p, c_int)
_prepare = _declare("prepare_v2", c_int, c_void_p, c_char_p, c_int, POINTER(c_void_p), c_void_p)
_parameter_index = _declare("bind_parameter_index", c_int, c_void_p, c_char_p)
_bind_int = _declare("bind_int64", c_int, c_void_p, c_int, c_int64)
_bind_double = _declare("bind_double", c_int, c_void_p, c_int, c_double)
_bind_text = _declare("bind_text", c_int, c_void_p, c_int, c_char_p, c_int, c_void_p)
_bind_blob = _declare("bind_blob", c_int, c_void_p, c_int, c_char_p, c_int, c_void_p)
_step = _declare("step", c_int, c_void_p)
_reset = _declare("reset", c_int, c_void_p)
_finalize = _declare("finalize", c_int, c_void_p)
_column_type = _declare("column_type", c_int, c_void_p, c_int)
_column_int = _declare("column_int64", c_int64, c_void_p, c_int)
_column_double = _declare("column_double", c_double, c_void_p, c_int)
_column_blob = _declare("column_blob", c_void_p, c_void_p, c_int)
_column_bytes = _declare("column_bytes", c_int, c_void_p, c_int)
_memory_used = _declare("memory_used", c_int64)
_memory_highwater = _declare("memory_highwater", c_int64, c_int)

VERSION: str = _declare("libversion", c_char_p)().decode()

PARAMETER = re.compile(r":([a-z_]+)")


class SqlError(Exception):
    pass


def parameters(sql: str) -> list[str]:
    return list(dict.fromkeys(PARAMETER.findall(sql)))


class Statement:
    def __init__(self, database: c_void_p, sql: str, values: Mapping[str, Value]) -> None:
        self._database = database
        self._handle = c_void_p()
        self._bound: dict[str, bytes] = {}  # SQLite points into these
        self._check(_prepare(database, sql.encode(), -1, byref(self._handle), None))
        for name, value in values.items():
            self.bind(name, value)

    def __del__(self) -> None:
        _finalize(self._handle)

    def _check(self, code: int) -> None:
        if code:
            raise SqlError(_errmsg(self._database).decode(errors="replace"))

    def bind(self, name: str, value: Value) -> None:
        index = _parameter_index(self._handle, f":{name}".encode())
        if isinstance(value, int):
            self._check(_bind_int(self._handle, index, value))
        elif isinstance(value, float):
            self._check(_bind_double(self._handle, index, value))
        elif isinstance(value, str):
            # Given a length, SQLite would copy the text on every run to terminate it.
            self._bound[name] = value.encode()
            self._check(_bind_text(self._handle, index, self._bound[name], -1, STATIC))
        elif isinstance(value, bytes):
            self._bound[name] = value
            self._check(_bind_blob(self._handle, index, value, len(value), STATIC))

    def run(self) -> None:
        """Steps through every row, reads none, and frees what the statement holds."""
        while _step(self._handle) == ROW:
            pass
        self._check(_reset(self._handle))

    def value(self) -> Value:
        """The first column of the first row."""
        value = self._column() if _step(self._handle) == ROW else None
        self._check(_reset(self._handle))
        return value

    def _column(self) -> Value:
        kind = _column_type(self._handle, 0)
        if kind == INTEGER:
            return int(_column_int(self._handle, 0))
        if kind == FLOAT:
            return float(_column_double(self._handle, 0))
        if kind not in (TEXT, BLOB):
            return None
        data = ctypes.string_at(_column_blob(self._handle, 0), _column_bytes(self._handle, 0))
        return data.decode() if kind == TEXT else data

    def peak_bytes(self) -> int:
        """The most memory that one run holds at a time."""
        before = _memory_used()
        _memory_highwater(1)
        self.run()
        return int(_memory_highwater(0) - before)


class Connection:
    """Lasts as long as the process."""

    def __init__(self, extension: Path, file: str = ":memory:") -> None:
        self._handle = c_void_p()
        if _open(file.encode(), byref(self._handle)):
            raise SqlError(f"cannot open {file}")
        _enable_load_extension(self._handle, 1)
        self.value("SELECT load_extension(:path)", path=str(extension.resolve()))

    def prepare(self, sql: str, **values: Value) -> Statement:
        return Statement(self._handle, sql, values)

    def value(self, sql: str, **values: Value) -> Any:
        return self.prepare(sql, **values).value()
