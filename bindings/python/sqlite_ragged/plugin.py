"""The plugin for Datasette and sqlite-utils, which both find it through an entry point."""

import warnings

from pluggy import HookimplMarker

from ._connections import Connection, load


@HookimplMarker("datasette")
@HookimplMarker("sqlite_utils")
def prepare_connection(conn: Connection) -> None:
    try:
        load(conn)
    except RuntimeError as error:  # the host's other work must go on
        warnings.warn(f"sqlite-ragged is not loaded: {error}", stacklevel=1)
