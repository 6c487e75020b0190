"""Loading the extension, and what differs between sqlite3 and APSW."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from ._bridge import LIBRARY

Connection: TypeAlias = Any  # of sqlite3, of APSW, or of a module that is built like either
Parameters: TypeAlias = Sequence[Any] | Mapping[str, Any]

CANNOT_LOAD = (
    f"this Python ({sys.executable}) has a sqlite3 module that cannot load extensions. Either "
    "`pip install apsw` and connect with apsw.Connection(path), or use a Python that can, such as "
    "Debian's, Homebrew's, conda-forge's or uv's. With pyenv, install Python again with "
    "PYTHON_CONFIGURE_OPTS=--enable-loadable-sqlite-extensions"
)


def loadable_path() -> str:
    """The extension's file, for `load_extension` or the shell's `.load`."""
    return LIBRARY


def load(connection: Connection) -> None:
    """Adds the SQL functions to a sqlite3 or APSW connection, and leaves loading turned off."""
    if not hasattr(connection, "enable_load_extension"):
        if hasattr(connection, "create_function"):
            raise RuntimeError(CANNOT_LOAD)
        raise TypeError(f"expected a sqlite3 or APSW connection, not {type(connection).__name__}")
    connection.enable_load_extension(True)
    try:
        connection.load_extension(LIBRARY)
    finally:
        connection.enable_load_extension(False)


def connect(uri: str) -> Connection:
    """A connection of our own: loaded, in autocommit mode, and free to change threads."""
    import sqlite3

    connection: Connection
    if hasattr(sqlite3.Connection, "enable_load_extension"):
        connection = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
    else:
        try:
            import apsw
        except ModuleNotFoundError:
            raise RuntimeError(CANNOT_LOAD) from None
        flags = apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE | apsw.SQLITE_OPEN_URI
        connection = apsw.Connection(uri, flags)
    load(connection)
    return connection


def run(connection: Connection, query: str, parameters: Parameters = ()) -> tuple[Any, list[str]]:
    """A cursor of plain tuples, whatever the connection's row factory, and the columns' names."""
    cursor = connection.cursor()
    if not hasattr(cursor, "exec_trace"):
        cursor.row_factory = None
        cursor.execute(query, parameters)
        return cursor, [column[0] for column in cursor.description or ()]

    # APSW forgets the names as soon as the rows run out, which may be at once.
    names: list[str] = []

    def note_names(traced: Any, *_: object) -> bool:
        if names and traced.has_vdbe:
            raise ValueError("the query must be one statement")
        names.extend(column[0] for column in traced.get_description())
        return True

    cursor.exec_trace = note_names
    if connection.row_trace:
        cursor.row_trace = lambda _, row: row
    return cursor.execute(query, parameters), names


def run_script(connection: Connection, script: str) -> None:
    list(getattr(connection, "executescript", connection.execute)(script))


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
