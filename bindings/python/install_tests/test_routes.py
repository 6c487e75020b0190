"""Each way to install, in a new environment outside the checkout. They take minutes."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
PYTHON = os.environ.get("INSTALL_PYTHON", sys.executable)

MAIN_JOB = """
import importlib.metadata, importlib.resources, sqlite3, apsw, sqlite_ragged as sr
assert sr.__version__ == importlib.metadata.version("sqlite-ragged")
assert importlib.resources.files(sr).joinpath("py.typed").is_file()
can_load = hasattr(sqlite3.Connection, "enable_load_extension")
db = sqlite3.connect(":memory:") if can_load else apsw.Connection(":memory:")
sr.load(db)
(blob,) = next(db.execute("SELECT ragged_gather(?, '[2,0]')", [sr.from_list([[1, 2], [], [3]])]))
print(sr.to_list(blob))
"""


class Environment:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        subprocess.run([PYTHON, "-m", "venv", folder / "env"], check=True)

    def run(self, program: str, *arguments: str | Path, **variables: str) -> str:
        command = [self.folder / "env" / "bin" / program, *arguments]
        env = {**os.environ, "PYTHONPATH": "", **variables}
        done = subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stdout + done.stderr)
        return done.stdout

    def check(self, requirement: str | Path) -> None:
        self.run("pip", "install", "--no-compile", "apsw", requirement)
        assert self.run("python", "-c", MAIN_JOB) == "[[3], [1, 2]]\n"


@pytest.fixture
def env(tmp_path: Path) -> Environment:
    return Environment(tmp_path)


@pytest.fixture(scope="session")
def checkout(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The working tree as a fresh repository, with nothing that autotools generate."""
    copy = tmp_path_factory.mktemp("source") / "sqlite-ragged"
    shutil.copytree(
        ROOT, copy, ignore=shutil.ignore_patterns(".git", "build", "build-*", "node_modules")
    )
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Copy"], ["clean", "-fdx"]):
        subprocess.run([*git, *arguments], cwd=copy, check=True, capture_output=True)
    return copy


@pytest.fixture(scope="session")
def wheel(checkout: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """pip builds it from the source package, just as it does to install one."""
    builder = Environment(tmp_path_factory.mktemp("dist"))
    builder.run("pip", "install", "build")
    builder.run("python", "-m", "build", "--sdist", "--outdir", ".", checkout)
    builder.run("pip", "wheel", *builder.folder.glob("*.tar.gz"))
    (found,) = builder.folder.glob("*.whl")
    return found


def test_folder(env: Environment, checkout: Path) -> None:
    env.check(checkout)


def test_git_url(env: Environment, checkout: Path) -> None:
    env.check(f"git+{checkout.as_uri()}")


def test_wheel_of_the_source_package(env: Environment, wheel: Path) -> None:
    assert "-py3-none-" in wheel.name
    assert not wheel.name.endswith("-any.whl")
    env.check(wheel)


def test_plugins(env: Environment, wheel: Path) -> None:
    if "False" in env.run(
        "python", "-c", "import sqlite3; print('load_extension' in dir(sqlite3.Connection))"
    ):
        pytest.skip("this Python's sqlite3 cannot load extensions")
    env.run("pip", "install", "--no-compile", wheel, "datasette", "sqlite-utils")
    assert json.loads(env.run("sqlite-utils", "memory", "SELECT ragged_sum('[1,2]') AS n")) == [
        {"n": 3}
    ]
    page = "/_memory.json?_shape=array&sql=SELECT+ragged_sum('[1,2]')+AS+n"
    assert json.loads(env.run("datasette", "--memory", "--get", page)) == [{"n": 3}]


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"CPPFLAGS": "-nostdinc"}, "apt install libsqlite3-dev"),
        ({"CC": "no-such-cc"}, r"the C compiler \(no-such-cc\) was not found"),
    ],
)
def test_missing_tools(
    env: Environment, checkout: Path, variables: dict[str, str], message: str
) -> None:
    with pytest.raises(RuntimeError, match=message):
        env.run("pip", "install", checkout, **variables)
