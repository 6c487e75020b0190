"""Builds the extension into the Python package, with a C compiler and no autotools."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError

SOURCES = [*Path("core").rglob("*.c"), *Path("ext").rglob("*.c"), Path("bindings/python/bridge.c")]

NO_COMPILER = """sqlite-ragged is built from source, and the C compiler ({}) was not found.
Install gcc or clang (Debian, Ubuntu: apt install gcc; macOS: xcode-select --install), or name
one in CC."""

NO_HEADERS = """sqlite-ragged needs the headers of SQLite 3.40 or later, which were not found.
Install them and try again:
    Debian, Ubuntu   apt install libsqlite3-dev
    Fedora           dnf install sqlite-devel
    Alpine           apk add sqlite-dev musl-dev
    Homebrew         brew install sqlite
    conda            conda install libsqlite
If sqlite3ext.h is somewhere else, set CPPFLAGS=-I<its folder>."""

PROBE = """#include <sqlite3ext.h>
#if SQLITE_VERSION_NUMBER < 3040000
#error "SQLite's headers are older than 3.40"
#endif
"""


def find(pattern: str, file: str) -> str:
    return str(re.findall(pattern, Path(file).read_text().replace("\\\n", " "), re.MULTILINE)[0])


def flags() -> list[str]:
    """Those of the automake build, since the float flags decide results. Python's come first."""
    shared = [flag for flag in find(r"^AM_CFLAGS = (.*)", "Makefile.am").split() if flag[0] == "-"]
    return [*shared, "-O3", "-g0", "-fno-wrapv", "-fstrict-overflow", "-pthread"]


class BuildLibrary(build_ext):
    """A plain shared library, which SQLite and ctypes load. It is no module of Python's."""

    def get_ext_filename(self, fullname: str) -> str:
        return str(Path(*fullname.split("."))) + ".so"

    def compile(self, source: Path) -> str:
        (made,) = self.compiler.compile(
            [str(source)], self.build_temp, include_dirs=["."], extra_postargs=flags()
        )
        return str(made)

    def check_tools(self) -> None:
        command = self.compiler.compiler_so[0]
        if not shutil.which(command):
            raise CompileError(NO_COMPILER.format(command))
        probe = Path(self.build_temp, "probe.c")
        probe.parent.mkdir(parents=True, exist_ok=True)
        probe.write_text(PROBE)
        try:
            self.compile(probe)
        except CompileError:
            raise CompileError(NO_HEADERS) from None

    def build_extension(self, ext: Extension) -> None:
        self.check_tools()
        with ThreadPoolExecutor(cpu_count()) as pool:
            objects = list(pool.map(self.compile, sorted(SOURCES)))
        library = self.get_ext_fullpath(ext.name)
        self.compiler.link_shared_object(objects, library, None, ["m"], extra_postargs=["-pthread"])


class AnyPythonWheel(bdist_wheel):
    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


setup(
    version=find(r'^#define RAGGED_VERSION "(.*)"', "ext/ragged.h"),
    ext_modules=[Extension("sqlite_ragged.ragged", [])],
    cmdclass={"build_ext": BuildLibrary, "bdist_wheel": AnyPythonWheel},
    options={"build": {"build_base": "build-python"}},
)
