"""Types as users state them: "int32", "str[]", "float32[][8]"."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from ._bridge import Dimension, View

TEXT = ("str", "bytes")
ELEMENTS = (
    "bool",
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
    *(f"float{bits}" for bits in (16, 32, 64)),
    *TEXT,
)


class RowType(NamedTuple):
    """The type of a table's cell, or of an item of a tensor's first dimension."""

    element: str | None = None
    sizes: tuple[int | None, ...] | None = None  # None, for one size or for all: any
    sparse: bool = False

    def __str__(self) -> str:
        brackets = "".join("[]" if size is None else f"[{size}]" for size in self.sizes or ())
        return f"{'sparse ' * self.sparse}{self.element}{brackets}"


@lru_cache
def parse(dtype: str | None) -> RowType:
    if dtype is None:
        return RowType()
    match = isinstance(dtype, str) and re.fullmatch(r"(sparse )?(\w+)((\[\])*(\[\d+\])*)", dtype)
    if not match or match[2] not in ELEMENTS:
        raise ValueError(
            f"dtype {dtype!r} is not a string like 'int64', 'str[]' or 'float32[][8]': one of "
            f"{', '.join(ELEMENTS)}, then [] for each ragged dimension and [n] for each fixed one"
        )
    sizes = tuple(int(size) if size else None for size in re.findall(r"\[(\d*)\]", match[3]))
    return RowType(match[2], sizes or None, bool(match[1]))


def fit(view: View, wanted: RowType) -> View:
    """Checks the rank and the kind of element. An untyped empty tensor takes on what is wanted."""
    if view.element and wanted.element and (view.element in TEXT) != (wanted.element in TEXT):
        raise ValueError(f"the values are {view.element}, not {wanted.element}")
    if wanted.sizes is None:
        return view
    refuse_scalar(view)
    missing = len(wanted.sizes) + 1 - len(view.dimensions)
    if missing < 0 or (missing and view.element):
        raise ValueError(
            f"the rows have rank {len(view.dimensions) - 1}, "
            f"but {wanted} has rank {len(wanted.sizes)}"
        )
    return view._replace(dimensions=view.dimensions + [Dimension(0, 0, None)] * missing)


def refuse_scalar(view: View) -> None:
    if not view.dimensions:
        raise ValueError("the tensor is a scalar, not a list")


def refuse_sparse(view: View) -> None:
    if view.sparse:
        raise ValueError(
            "the tensor is sparse: use to_sparse, to_scipy or to_tensorflow, or in SQL "
            "ragged_to_tensor, or ragged_indices and ragged_values"
        )
