"""Blobs and Python's lists. Nothing here needs NumPy."""

from __future__ import annotations

import math
from array import array
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from typing import Any

from . import _bridge, _dtypes
from ._bridge import Blob

_MAX_RANK = 16


def split_strings(data: memoryview, offsets: memoryview, decode: bool) -> list[Any]:
    whole = data.tobytes()
    ends = pairwise(offsets.tolist())
    if not decode:
        return [whole[start:end] for start, end in ends]
    if whole.isascii():
        text = whole.decode()
        return [text[start:end] for start, end in ends]
    try:
        return [whole[start:end].decode() for start, end in ends]
    except UnicodeDecodeError as error:
        raise ValueError(f"{error.object[:40]!r} is not UTF-8; ask for bytes") from None


def to_list(blob: Blob, *, decode: bool = True) -> Any:
    """Nested lists. Text is `str`, or `bytes` with `decode=False`."""
    view = _bridge.view(blob)
    _dtypes.refuse_sparse(view)
    if view.offsets is None:
        items: list[Any] = view.values.tolist()
    else:
        items = split_strings(view.values, view.offsets, decode)
    for d in range(len(view.dimensions) - 1, 0, -1):
        size, _, splits = view.dimensions[d]
        if splits is None:
            items = [items[i * size : (i + 1) * size] for i in range(view.dimensions[d - 1].items)]
        else:
            items = [items[start:end] for start, end in pairwise(splits.tolist())]
    return items if view.dimensions else items[0]


def _running_total(items: Sequence[Any]) -> bytes:
    return array("q", list(accumulate(map(len, items), initial=0))).tobytes()


def _unnest(nested: Any) -> tuple[list[Any], set[type], list[bytes]]:
    """The scalars, their types, and row splits for every dimension, the first included."""
    items, splits = [nested], list[bytes]()
    while len(splits) <= _MAX_RANK:
        kinds = set(map(type, items))
        if any(hasattr(kind, "tolist") for kind in kinds):  # NumPy's arrays and scalars
            items = [item.tolist() if hasattr(item, "tolist") else item for item in items]
            kinds = set(map(type, items))
        lists = {kind for kind in kinds if issubclass(kind, list | tuple | range)}
        if not lists:
            return items, kinds, splits
        if kinds - lists - {type(None)}:
            raise ValueError(f"lists mix with other values at depth {len(splits)}")
        if type(None) in kinds:
            items = [item or () for item in items]
        splits.append(_running_total(items))
        items = items[0] if len(items) == 1 else list(chain.from_iterable(items))
    raise ValueError(f"the lists nest more than {_MAX_RANK} deep")


def _element_of(kinds: set[type]) -> str | None:
    if not kinds:
        return None
    if all(issubclass(kind, str | bytes) for kind in kinds):
        return "str"
    if all(issubclass(kind, int) for kind in kinds):
        return "int64"
    if all(issubclass(kind, int | float | None) for kind in kinds):
        return "float64"
    names = " and ".join(sorted(kind.__name__ for kind in kinds))
    raise TypeError(f"a tensor holds either numbers or strings, not {names}")


def _floats(items: list[Any], kinds: set[type], element: str, exact: bool) -> bytes:
    if type(None) in kinds:
        if exact and not any(issubclass(kind, float) for kind in kinds):
            raise ValueError("None can stand only for a list or a float; state a float dtype")
        items = [math.nan if item is None else item for item in items]
    if exact and int in kinds:
        for item in items:
            if isinstance(item, int) and float(item) != item:
                raise ValueError(f"{item} has no exact float; state a float dtype to round it")
    return array("f" if element == "float32" else "d", items).tobytes()


def _ints(items: list[Any], found: str | None) -> bytes:
    if found == "float64":
        for item in items:
            if item is None or item % 1 != 0:
                raise ValueError(f"{item} is not an integer")
        items = list(map(int, items))
    try:
        return array("q", items).tobytes()
    except OverflowError:
        large = next(item for item in items if not -(2**63) <= item < 2**63)
        raise ValueError(f"{large} does not fit in int64") from None


def pack_items(
    items: list[Any],
    kinds: set[type],
    element: str | None,
    shape: Sequence[int],
    splits: Sequence[bytes],
) -> bytes:
    """A blob from a flat list of Python's scalars, whose types are `kinds`."""
    found = _element_of(kinds)
    if found and element and (found == "str") != (element in _dtypes.TEXT):
        raise ValueError(f"the values are {found}, not {element}")
    offsets, stored = None, element or found
    if stored is None:
        stored, values = "empty", b""
    elif stored in _dtypes.TEXT:
        items = [item.encode() if isinstance(item, str) else item for item in items]
        stored, values, offsets = "text", b"".join(items), _running_total(items)
    elif stored == "int64":
        values = _ints(items, found)
    elif stored in ("float32", "float64"):
        values = _floats(items, kinds, stored, exact=element is None)
    else:
        raise ValueError(f"a tensor is int64, float32, float64, str or bytes, not {stored}")
    return _bridge.pack(stored, values, len(values), shape, splits, offsets)


def from_list(nested: Any, dtype: str | None = None) -> bytes:
    """A blob from nested lists or tuples. None is an empty list, or among floats a NaN."""
    wanted = _dtypes.parse(dtype)
    if wanted.sizes is not None or wanted.sparse:
        raise ValueError(f"from_list takes the shape from the lists; state only {wanted.element}")
    items, kinds, splits = _unnest(nested)
    return pack_items(items, kinds, wanted.element, [len(items)] if splits else [], splits[1:])
