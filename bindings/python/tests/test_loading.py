import os
import sqlite3
import subprocess
import sys
from typing import Any

import pytest
import sqlite_ragged as sr


def test_the_version_is_the_extension_s(value: Any) -> None:
    assert value("ragged_version()") == sr.__version__


def test_sql_cannot_load_files_afterwards(value: Any) -> None:
    with pytest.raises(Exception, match="not authorized"):
        value("load_extension(?)", sr.loadable_path())


def test_loadable_path(db: Any) -> None:
    other = type(db)(":memory:")
    other.enable_load_extension(True)
    other.load_extension(sr.loadable_path())
    assert list(other.execute("SELECT ragged_sum('[1,2]')")) == [(3,)]
    assert os.path.isabs(sr.loadable_path())
    other.close()


@pytest.mark.skipif(hasattr(sqlite3.Connection, "enable_load_extension"), reason="it can load")
def test_a_python_that_cannot_load_is_told_what_to_do() -> None:
    with pytest.raises(RuntimeError, match=r"cannot load extensions.*pip install apsw"):
        sr.load(sqlite3.connect(":memory:"))


def test_not_a_connection() -> None:
    with pytest.raises(TypeError, match="expected a sqlite3 or APSW connection, not str"):
        sr.load("data.db")


def test_every_library_is_optional() -> None:
    script = (
        "import sqlite_ragged as s; b = s.from_list([[1], []]); print(s.to_list(b)); s.to_numpy(b)"
    )
    folder = os.path.dirname(os.path.dirname(sr.loadable_path()))
    code = f"import sys; sys.path.insert(0, {folder!r}); {script}"
    run = subprocess.run([sys.executable, "-BIS", "-c", code], capture_output=True, text=True)
    assert run.stdout == "[[1], []]\n"
    assert "this needs numpy: pip install numpy" in run.stderr
