"""Blobs and NumPy: the form through which every other library is reached."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from . import _bridge, _dtypes, _lists
from ._bridge import Blob, View
from ._dtypes import RowType
from ._optional import numpy as np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = "NDArray[Any]"


class Ragged(NamedTuple):
    """Row i is `values[row_splits[i]:row_splits[i + 1]]`. Deeper lists nest in `values`."""

    values: Any
    row_splits: Array


class Sparse(NamedTuple):
    """Entry i is `values[i]`, at `indices[i]`. Entries are in row-major order."""

    indices: Array
    values: Array
    shape: tuple[int, ...]


def cast(values: Array, element: str) -> Array:
    """A writable copy. Floats round, but an int or a bool must keep its value."""
    if element.startswith("float") or np.can_cast(values.dtype, element):
        return values.astype(element)
    with np.errstate(invalid="ignore"):
        result = values.astype(element)
    changed = result != values
    if values.dtype.kind == "f":  # some processors saturate, to an int that compares equal
        changed |= values >= 2.0 ** (64 if element == "uint64" else 63)
    if changed.any():
        raise ValueError(f"{values[changed][0]} does not fit in {element}")
    return result


def flat_values(view: View, element: str | None) -> Array:
    element = element or view.element or "int64"
    if element not in _dtypes.TEXT:
        return cast(np.asarray(view.values), element)
    if view.offsets is None:
        return np.empty(0, object)
    return np.array(_lists.split_strings(view.values, view.offsets, element == "str"), object)


def row_splits(view: View, d: int) -> Array:
    size, _, splits = view.dimensions[d]
    if splits is None:
        return np.arange(view.dimensions[d - 1].items + 1, dtype=np.int64) * size
    return np.asarray(splits).astype(np.int64)


def fixed_size(view: View, d: int, wanted: int | None = None) -> int:
    """The one length of all the lists of a dimension."""
    size, _, splits = view.dimensions[d]
    if splits is None and wanted in (None, size):
        return size
    lengths = np.diff(row_splits(view, d))
    size = int(lengths[0]) if wanted is None else wanted
    for row in np.flatnonzero(lengths != size)[:1]:
        hint = "; use to_ragged, or pad with ragged_to_tensor" if wanted is None else ""
        raise ValueError(f"list {row} of dimension {d} has {lengths[row]} items, not {size}{hint}")
    return size


def nest(view: View, wanted: RowType, values: Array) -> Any:
    """Every dimension but the first is Ragged, unless `wanted` fixes its size."""
    if not view.dimensions:
        return values.reshape(())
    sizes = wanted.sizes or (None,) * (len(view.dimensions) - 1)
    ragged = sizes.count(None)
    inner = [fixed_size(view, d, size) for d, size in enumerate(sizes, 1) if size is not None]
    result: Any = values.reshape(view.dimensions[ragged].items, *inner)
    for d in range(ragged, 0, -1):
        result = Ragged(result, row_splits(view, d))
    return result


def sparse_of(view: View, wanted: RowType) -> Sparse:
    values = flat_values(view, wanted.element)
    indices = np.empty((len(values), len(view.dimensions)), np.int64)
    for d, dimension in enumerate(view.dimensions if len(values) else ()):
        indices[:, d] = np.asarray(dimension.array)
    shape = [dimension.size for dimension in view.dimensions]
    for d, size in enumerate(wanted.sizes or (), 1):
        if size is not None:
            if len(values) and indices[:, d].max() >= size:
                raise ValueError(f"index {indices[:, d].max()} is outside {wanted}")
            shape[d] = size
    return Sparse(indices, values, tuple(shape))


def arrays_of(view: View, wanted: RowType) -> Any:
    """An array, a Ragged or a Sparse, by the rank and the layout but never by the lengths."""
    if view.sparse or wanted.sparse:
        if not view.sparse and view.element:
            raise ValueError("the tensor is not sparse; in SQL, ragged_to_sparse makes it so")
        return sparse_of(view, wanted)
    return nest(view, wanted, flat_values(view, wanted.element))


def open_as(blob: Blob, dtype: str | None) -> tuple[View, RowType]:
    wanted = _dtypes.parse(dtype)
    return _dtypes.fit(_bridge.view(blob), wanted), wanted


def to_numpy(blob: Blob, dtype: str | None = None) -> Array:
    """A dense array. Ints are int64, and strings are objects. Uneven lists are an error."""
    view, wanted = open_as(blob, dtype)
    _dtypes.refuse_sparse(view)
    values = flat_values(view, wanted.element)
    if len(view.dimensions) == 1:
        return values
    sizes = (None, *(wanted.sizes or [None] * len(view.dimensions)))
    return values.reshape([fixed_size(view, d, sizes[d]) for d in range(len(view.dimensions))])


def to_ragged(blob: Blob, dtype: str | None = None) -> Ragged:
    """Values and row splits, even if the lists happen to have one length."""
    wanted = _dtypes.parse(dtype)
    view = _bridge.view(blob)
    _dtypes.refuse_sparse(view)
    sizes = wanted.sizes or (None,) * max(len(view.dimensions) - 1, 1)
    if sizes[0] is not None or wanted.sparse:
        raise ValueError(f"{wanted} is not ragged; use to_numpy or to_sparse")
    wanted = RowType(wanted.element or view.element, sizes)
    result: Ragged = arrays_of(_dtypes.fit(view, wanted), wanted)
    return result


def to_sparse(blob: Blob, dtype: str | None = None) -> Sparse:
    """The indices, values and shape of a sparse tensor."""
    view, wanted = open_as(blob, dtype)
    result: Sparse = arrays_of(view, wanted._replace(sparse=True))
    return result


def fold(tensor: Any, leaf: Callable[[Array], Any], lists: Callable[[Any, Array], Any]) -> Any:
    """Rebuilds an array or a Ragged, from the inside, out of another library's parts."""
    values, splits = _unwrap(tensor)
    return reduce(lists, reversed(splits), leaf(values))


def _unwrap(tensor: Any) -> tuple[Any, list[Any]]:
    splits = []
    while isinstance(tensor, Ragged):
        splits.append(tensor.row_splits)
        tensor = tensor.values
    return tensor, splits


def raw_splits(splits: ArrayLike) -> bytes:
    numbers = np.asarray(splits)
    if numbers.ndim != 1 or numbers.dtype.kind not in "iuf":
        raise ValueError(f"row splits must be a flat list of integers, not {splits!r}")
    return cast(numbers, "int64").tobytes()


def pack(values: Any, splits: Sequence[ArrayLike] = ()) -> bytes:
    raw = list(map(raw_splits, splits))
    if np.ma.is_masked(values):
        if values.dtype.kind != "f":
            raise ValueError(f"a null can stand only for a list or a float, not {values.dtype}")
        values = values.filled(np.nan)
    values = np.asarray(values)
    if values.dtype.kind in "OSUT":
        items = values.ravel().tolist()
        if any(isinstance(item, list | np.ndarray) for item in items[:1]):
            raise TypeError("for an array of lists or of arrays, use from_list")
        element = "str" if values.dtype.kind != "O" or not items else None
        return _lists.pack_items(items, set(map(type, items)), element, values.shape, raw)
    flat = np.ascontiguousarray(values, values.dtype.newbyteorder("="))
    return _bridge.pack(flat.dtype.name, flat.ctypes.data, flat.nbytes, values.shape, raw)


def from_numpy(tensor: ArrayLike | Ragged | Sparse, row_splits: ArrayLike | None = None) -> bytes:
    """A blob from an array, a Ragged or a Sparse. `row_splits` cut the first dimension."""
    if isinstance(tensor, Sparse):
        if row_splits is not None:
            raise ValueError("a sparse tensor takes no row splits")
        shape = np.asarray(tensor.shape, np.int64)
        return _bridge.pack_sparse(pack(tensor.indices), pack(tensor.values), pack(shape))
    values, splits = _unwrap(tensor)
    return pack(values, splits if row_splits is None else [row_splits, *splits])


def pack_strings(data: Array, offsets: Array, splits: Sequence[ArrayLike]) -> bytes:
    """A blob from strings as Arrow and Awkward hold them, with no Python object for each."""
    data = np.ascontiguousarray(data[offsets[0] : offsets[-1]])
    raw, ends = list(map(raw_splits, splits)), raw_splits(offsets - offsets[0])
    return _bridge.pack("text", data.ctypes.data, data.nbytes, [len(offsets) - 1], raw, ends)


def pack_untyped(count: int, splits: Sequence[ArrayLike]) -> bytes:
    """A blob from lists that hold nothing but `count` nulls, each of which is an empty list."""
    return _bridge.pack(
        "empty", b"", 0, [count, 0] if count else [0], list(map(raw_splits, splits))
    )


def splits_of_lengths(lengths: Array) -> Array:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
