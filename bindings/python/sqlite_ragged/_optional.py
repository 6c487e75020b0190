"""The optional libraries, each imported when it is first used."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any


class _Library:
    def __init__(self, module: str) -> None:
        self._module, self._package = module, module.partition(".")[0]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # tools that inspect a module's globals must import nothing
            raise AttributeError(name)
        try:
            value = getattr(import_module(self._module), name)
        except ModuleNotFoundError as error:
            if error.name != self._package:
                raise
            raise ModuleNotFoundError(
                f"this needs {self._module}: pip install {self._package}", name=error.name
            ) from None
        setattr(self, name, value)
        return value


if TYPE_CHECKING:
    import numpy as numpy
else:
    numpy = _Library("numpy")

awkward = _Library("awkward")
parquet = _Library("pyarrow.parquet")
pyarrow = _Library("pyarrow")
pyarrow_compute = _Library("pyarrow.compute")
scipy_sparse = _Library("scipy.sparse")
tensorflow = _Library("tensorflow")
torch = _Library("torch")
