"""The C library's own reader and writer of blobs (bridge.c)."""

from __future__ import annotations

import ctypes
import os
from array import array
from collections.abc import Iterable, Sequence
from struct import calcsize
from typing import Any, NamedTuple, TypeAlias

Blob: TypeAlias = bytes | bytearray | memoryview

LIBRARY = os.path.join(os.path.dirname(os.path.abspath(__file__)), "ragged.so")

# By rt_type: its name as a dtype, and how the struct module spells its storage.
_TYPES = (None, "int64", "int64", "int64", "int64", "float32", "float64", "str")
_FORMATS = "bbhiqfdB"
_OUT_OF_MEMORY = 2


class _Reply(ctypes.Structure):
    _fields_ = (("status", ctypes.c_int64), ("data", ctypes.c_void_p), ("size", ctypes.c_int64))


_library = ctypes.CDLL(LIBRARY)


def _declare(name: str, result: Any, *arguments: Any) -> Any:
    function = getattr(_library, f"ragged_bridge_{name}")
    function.restype, function.argtypes = result, arguments
    return function


_pointer, _int = ctypes.c_void_p, ctypes.c_int64
_locate = _declare("locate", _pointer, _pointer, _int)
_stack = _declare("stack", _pointer, _pointer, _pointer, _int)
_pack = _declare("pack", _pointer, _pointer, _pointer, _int, _pointer, _int)
_sparse = _declare("sparse", _pointer, _pointer, _pointer)
_release = _declare("release", None, _pointer)
VERSION: str = _declare("version", ctypes.c_char_p)().decode()


def _take(address: int | None) -> bytes:
    if address is None:
        raise MemoryError
    try:
        reply = _Reply.from_address(address)
        data = ctypes.string_at(reply.data, reply.size)
        if reply.status == _OUT_OF_MEMORY:
            raise MemoryError
        if reply.status:
            raise ValueError(data.decode(errors="replace"))
        return data
    finally:
        _release(address)


class Dimension(NamedTuple):
    size: int  # of every list, unless there are splits
    items: int  # in all its lists together
    array: memoryview | None  # its row splits or its sparse coordinates


class View(NamedTuple):
    """The arrays inside a checked blob, as narrow as they are stored."""

    element: str | None  # None: it has no type yet
    sparse: bool
    values: memoryview
    offsets: memoryview | None  # of text
    dimensions: list[Dimension]


def view(blob: Blob) -> View:
    if type(blob) is not bytes:
        blob = _as_bytes(blob)
    numbers = memoryview(_take(_locate(blob, len(blob)))).cast("q").tolist()
    kind, sparse, count, values_at, offsets_at = numbers[:5]
    memory = memoryview(blob)

    def section(start: int, code: int, length: int) -> memoryview:
        letter: Any = _FORMATS[code]
        found: memoryview = memory[start : start + length * calcsize(letter)].cast(letter)
        return found

    dimensions, lists = [], 1
    for i in range(5, len(numbers), 4):
        size, items, start, code = numbers[i : i + 4]
        found = section(start, code, count if sparse else lists + 1) if start else None
        dimensions.append(Dimension(size, items, found))
        lists = items
    offsets = memory[offsets_at : offsets_at + 4 * count + 4].cast("i") if offsets_at else None
    values = section(values_at, kind, count if offsets is None else offsets[count])
    return View(_TYPES[kind], bool(sparse), values, offsets, dimensions)


def _as_bytes(blob: object) -> bytes:
    if isinstance(blob, bytes | bytearray | memoryview):
        return bytes(blob)
    hint = "; in SQL, ragged(...) reads a list from text" if isinstance(blob, str) else ""
    raise TypeError(f"expected a tensor blob, not {type(blob).__name__}{hint}")


def stack(blobs: Iterable[Blob | None]) -> bytes:
    """One tensor with a row for each blob, as `ragged_stack` gives it. None is an empty row."""
    rows: Sequence[Any] = blobs if isinstance(blobs, list | tuple) else list(blobs)
    if set(map(type, rows)) <= {bytes}:
        sizes = array("q", list(map(len, rows)))
    else:
        rows = [row if row is None or type(row) is bytes else _as_bytes(row) for row in rows]
        sizes = array("q", [-1 if row is None else len(row) for row in rows])
        rows = list(filter(None, rows))
    return _take(_stack(b"".join(rows), sizes.buffer_info()[0], len(sizes)))


def pack(
    dtype: str,
    values: bytes | int,
    size: int,
    shape: Sequence[int],
    splits: Sequence[bytes] = (),
    offsets: bytes | None = None,
) -> bytes:
    """A blob from `size` bytes of values, or their address. Splits and offsets are raw int64s."""
    lists = array("q")
    for part in (offsets, array("q", shape).tobytes(), *reversed(splits)):
        if part is not None:
            lists.append(len(part) // 8)
            lists.frombytes(part)
    return _take(_pack(dtype.encode(), values, size, lists.buffer_info()[0], len(splits)))


def pack_sparse(indices: bytes, values: bytes, shape: bytes) -> bytes:
    sizes = array("q", (len(indices), len(values), len(shape)))
    return _take(_sparse(b"".join((indices, values, shape)), sizes.buffer_info()[0]))
