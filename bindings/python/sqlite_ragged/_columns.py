"""A query's rows as columns whose types, once known, never change."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from operator import itemgetter, length_hint
from typing import Any

from . import _arrays, _arrow, _bridge, _connections, _dtypes
from ._bridge import View
from ._connections import Connection, Parameters
from ._dtypes import RowType
from ._optional import numpy as np
from ._optional import pyarrow as pa

Rows = list[tuple[Any, ...]]

# What is held at once when the caller leaves the size of a batch to us, and to learn the types.
CHUNK_ROWS = 1 << 16
CHUNK_BYTES = 1 << 24

_NULL = type(None)
_PYTHON_TYPES: dict[str, set[type]] = {"str": {str}, "bytes": {bytes, str}}


def _chunk(rows: Iterator[tuple[Any, ...]]) -> Rows:
    chunk: Rows = []
    size, step = 0, 1
    while len(chunk) < CHUNK_ROWS and size < CHUNK_BYTES:
        more = list(islice(rows, min(step, CHUNK_ROWS - len(chunk))))
        if not more:
            break
        chunk += more
        added = sum(map(length_hint, chain.from_iterable(more)))
        size += added
        step = min(2 * step, 64) if added < CHUNK_BYTES // 16 else 1
    return chunk


class Column:
    def __init__(self, name: str, dtype: str | RowType | None) -> None:
        self.name = name
        self.stated = dtype if isinstance(dtype, RowType) else _dtypes.parse(dtype)
        self.type = self.stated

    @contextmanager
    def _named(self) -> Iterator[None]:
        try:
            yield
        except (TypeError, ValueError) as error:
            hint = "" if self.stated.element else "; dtypes= states a column's type"
            raise ValueError(f"column {self.name!r}: {error}{hint}") from None

    def learn(self, cells: Sequence[Any], all_seen: bool) -> None:
        """Fills in what the stated type leaves open."""
        with self._named():
            kinds = set(map(type, cells)) - {_NULL}
            element, rank, sparse, certain = None, 0, False, bool(kinds)
            if kinds == {bytes} and self.stated != RowType("bytes"):
                view = _bridge.view(_bridge.stack(cells))
                element, rank, sparse = view.element, len(view.dimensions) - 1, view.sparse
                certain = element is not None
            elif kinds:
                element = "str" if str in kinds else "float64" if float in kinds else "int64"
            if not (certain or all_seen or self.stated.element):
                raise ValueError(f"the first {len(cells)} rows are NULL or empty, and have no type")
            self.type = RowType(
                self.stated.element or element or "int64",
                self.stated.sizes or (None,) * rank,
                self.stated.sparse or sparse,
            )

    def _stacked(self, cells: Sequence[Any]) -> View:
        view = _dtypes.fit(_bridge.view(_bridge.stack(cells)), self.type)
        if view.sparse and not self.type.sparse:
            raise ValueError(f"a sparse tensor came after {self.type}")
        if view.offsets is None:
            self._check_exact(np.asarray(view.values), view.element)
        return view

    def _check_exact(self, values: _arrays.Array, element: str | None) -> None:
        """A type that was only inferred from the first rows must never round the later ones."""
        if self.stated.element or element in (None, self.type.element):
            return
        with np.errstate(all="ignore"):
            back = values.astype(self.type.element).astype(values.dtype)
        if not np.array_equal(back, values, equal_nan=True):
            raise ValueError(f"{element} values came after {self.type}, and do not fit in it")

    def _is_stacked(self, cells: Sequence[Any]) -> bool:
        if self.type.sizes or self.type.sparse:
            return True
        return self.type.element != "bytes" and type(next(filter(None, cells), None)) is bytes

    def _scalars(self, cells: Sequence[Any]) -> _arrays.Array:
        element = self.type.element or "int64"
        kinds = set(map(type, cells))
        for kind in kinds - {_NULL} - _PYTHON_TYPES.get(element, {int, float}):
            raise ValueError(f"expected {element}, but a row holds {kind.__name__}")
        if _NULL in kinds and not element.startswith("float"):
            raise ValueError(f"a row is NULL among {element} values; coalesce can fill it")
        if element == "bytes" and str in kinds:
            cells = [cell.encode() if isinstance(cell, str) else cell for cell in cells]
        if element in _dtypes.TEXT:
            return np.array(cells, object)
        found = "int64" if kinds <= {int} else "float64"
        values = np.array(cells, found)
        if found == "float64" and int in kinds and not self._rounds(element):
            for cell in cells:
                if type(cell) is int and float(cell) != cell:
                    raise ValueError(f"{cell} stands among floats, and has no exact float")
        self._check_exact(values, found)
        return _arrays.cast(values, element)

    def _rounds(self, element: str) -> bool:
        return self.stated.element is not None and element.startswith("float")

    def to_numpy(self, cells: Sequence[Any]) -> Any:
        with self._named():
            if self._is_stacked(cells):
                return _arrays.arrays_of(self._stacked(cells), self.type)
            return self._scalars(cells)

    def to_arrow(self, cells: Sequence[Any]) -> Any:
        with self._named():
            if None not in cells:
                return self._arrow_without_nulls(cells)
            nulls = np.array([cell is None for cell in cells])
            if self.type.sizes and self.type.sizes[0] is None:
                return _arrow.arrow_of(self._stacked(cells), self.type, nulls)
            present = self._arrow_without_nulls([cell for cell in cells if cell is not None])
            return present.take(pa.array(np.cumsum(~nulls) - 1, mask=nulls))

    def _arrow_without_nulls(self, cells: Sequence[Any]) -> Any:
        if cells and self._is_stacked(cells):
            return _arrow.arrow_of(self._stacked(cells), self.type)
        return pa.array(self._scalars(cells) if cells else [], _arrow.arrow_type(self.type))


class Result:
    """A running query. It reads one chunk ahead, to learn the types that are not stated."""

    def __init__(
        self,
        connection: Connection,
        query: str,
        parameters: Parameters,
        dtypes: Mapping[str, str | RowType] | None,
    ) -> None:
        dtypes = dtypes or {}
        cursor, names = _connections.run(connection, query, parameters)
        for name in dtypes:
            if name not in names:
                raise ValueError(f"dtypes names {name!r}, but the query's columns are {names}")
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"the query has two columns named {name!r}; rename one with AS")
        self.columns = [Column(name, dtypes.get(name)) for name in names]
        self._rows: Iterator[tuple[Any, ...]] = cursor
        if open_columns := [i for i, c in enumerate(self.columns) if c.type.sizes is None]:
            first = _chunk(cursor)
            following = list(islice(cursor, 1))
            for i in open_columns:
                self.columns[i].learn(list(map(itemgetter(i), first)), all_seen=not following)
            self._rows = chain(iter(first), following, cursor)

    def batches(
        self, size: int | None, convert: Callable[[Column, Sequence[Any]], Any]
    ) -> Iterator[dict[str, Any]]:
        while rows := _chunk(self._rows) if size is None else list(islice(self._rows, size)):
            yield {
                column.name: convert(column, list(map(itemgetter(i), rows)))
                for i, column in enumerate(self.columns)
            }
