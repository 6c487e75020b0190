"""The neutral form in which inputs are made and results are compared."""

from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Tensor:
    """Flat values (text as bytes), and the row splits of each dimension after the first."""

    values: Array
    splits: tuple[Array, ...] = ()

    @property
    def is_text(self) -> bool:
        return self.values.dtype.kind in "SO"

    @property
    def lengths(self) -> Array:
        """Of the first dimension's rows."""
        return np.diff(self.splits[0])

    def with_values(self, values: Array) -> "Tensor":
        return Tensor(values, self.splits)


@dataclass(frozen=True)
class Sparse:
    """Coordinates, a row per entry, and values. Either may still be in a peer's own form."""

    indices: Any
    values: Any


class Agreement(Enum):
    VALUES = "the same values in the same order"
    SETS = "the same values in each list, where peers promise no order"
    LENGTHS = "the same lengths, where peers have another hash function"


class DisagreementError(Exception):
    pass


def splits_of(lengths: Array) -> Array:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def row_ids(splits: Array) -> Array:
    return np.repeat(np.arange(len(splits) - 1), np.diff(splits))


def positions(splits: Array) -> Array:
    """Each value's place in its own list."""
    result: Array = np.arange(splits[-1]) - np.repeat(splits[:-1], np.diff(splits))
    return result


def from_dense(array: Array) -> Tensor:
    counts = np.cumprod(array.shape)
    sizes = zip(counts, array.shape[1:], strict=False)
    return Tensor(array.ravel(), tuple(np.arange(count + 1) * size for count, size in sizes))


def _arrays(result: Tensor | Sparse, agreement: Agreement) -> dict[str, Array]:
    if isinstance(result, Sparse):
        return {"indices": np.ravel(result.indices), "values": np.asarray(result.values)}
    arrays = {f"splits {axis}": splits for axis, splits in enumerate(result.splits, 1)}
    if agreement is Agreement.VALUES:
        arrays["values"] = result.values
    elif agreement is Agreement.SETS:
        arrays["values"] = result.values[np.lexsort([result.values, row_ids(result.splits[-1])])]
    return arrays


def require_agreement(
    peer: str, ours: Tensor | Sparse, theirs: Tensor | Sparse, agreement: Agreement
) -> None:
    """Ints and text must be equal. Floats may differ by rounding, since sums differ in order."""
    left, right = _arrays(ours, agreement), _arrays(theirs, agreement)
    if left.keys() != right.keys():
        raise DisagreementError(f"we give {list(left)}, and {peer} gives {list(right)}")
    for name, a in left.items():
        b = right[name]
        if len(a) != len(b):
            raise DisagreementError(f"we give {len(a)} {name}, and {peer} gives {len(b)}")
        same = np.isclose(a, b, 1e-4, 1e-5, equal_nan=True) if a.dtype.kind == "f" else a == b
        if not same.all():
            at = same.argmin()
            raise DisagreementError(f"{name}[{at}] is {a[at]}, and {peer} gives {b[at]}")
