"""Tensors as nested lists: random ones, and their way into and out of SQL and TensorFlow."""

import json
import math
import random
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import tensorflow as tf

KINDS = ("int", "float32", "float64", "text")
NUMBERS = KINDS[:3]
DTYPES: dict[str, Any] = {
    "int": np.int64,
    "float32": np.float32,
    "float64": np.float64,
    "text": object,
}
FLOAT_EDGES = (0.0, -0.0, math.inf, -math.inf, math.nan, 1e-30, 3e38, 0.1, 2.0**24)


@dataclass(frozen=True)
class Tensor:
    items: Any  # ints, floats or bytes, in lists `rank` deep
    kind: str
    rank: int

    def at_depth(self, depth: int) -> list[Any]:
        level = [self.items]
        for _ in range(depth):
            level = [item for row in level for item in row]
        return level

    def lengths(self, dimension: int) -> list[int]:
        return [len(row) for row in self.at_depth(dimension)]

    def splits(self, dimension: int) -> list[int]:
        return [0, *accumulate(self.lengths(dimension))]

    def rowids(self, dimension: int) -> list[int]:
        return [i for i, length in enumerate(self.lengths(dimension)) for _ in range(length)]

    def shape(self) -> list[int]:
        return [max(self.lengths(d), default=0) for d in range(self.rank)]

    def ragged_rank(self) -> int:
        """The least that can hold it."""
        return max((d for d in range(self.rank) if len(set(self.lengths(d))) > 1), default=0)

    def map(self, depth: int, change: Callable[[Any], Any], kind: str, rank: int) -> "Tensor":
        """Replaces each item at `depth`."""

        def visit(item: Any, left: int) -> Any:
            return [visit(child, left - 1) for child in item] if left else change(item)

        return Tensor(visit(self.items, depth), kind, rank)

    def like(self, leaf: Callable[[], Any], kind: str) -> "Tensor":
        return self.map(self.rank, lambda _: leaf(), kind, self.rank)

    def flat(self, ragged_rank: int | None = None) -> Any:
        """TensorFlow's flat_values, as an array. By default it has one dimension."""
        values = np.array(self.at_depth(self.rank), DTYPES[self.kind])
        if ragged_rank is None:
            return values
        return values.reshape(len(self.at_depth(ragged_rank + 1)), *self.shape()[ragged_rank + 1 :])

    def dense(self) -> Any:
        return self.flat().reshape(self.shape())

    def to_tf(self, ragged_rank: int | None = None) -> Any:
        """Dense at ragged rank 0. By default every dimension is partitioned."""
        ragged_rank = self.rank - 1 if ragged_rank is None else ragged_rank
        if ragged_rank <= 0:
            return constant(self.dense())
        splits = [np.array(self.splits(d + 1), np.int64) for d in range(ragged_rank)]
        values = constant(self.flat(ragged_rank))
        return tf.RaggedTensor.from_nested_row_splits(values, splits, validate=False)


@dataclass(frozen=True)
class Sparse:
    indices: list[list[int]]
    values: Tensor
    shape: list[int]

    def parts(self) -> tuple[Any, Any, Any]:
        indices = np.array(self.indices, np.int64).reshape(-1, len(self.shape))
        return indices, constant(self.values.flat()), np.array(self.shape, np.int64)

    def to_tf(self) -> Any:
        return tf.SparseTensor(*self.parts())


def ints(items: Any, rank: int = 1) -> Tensor:
    return Tensor(items, "int", rank)


def constant(array: Any) -> Any:
    return tf.constant(array, tf.string if array.dtype == object else None)


def from_tf(value: Any) -> Tensor | Sparse:
    if isinstance(value, Tensor | Sparse):
        return value
    if isinstance(value, tf.SparseTensor):
        return sparse_from_tf(value.indices, value.values, value.dense_shape)
    if isinstance(value, tf.RaggedTensor):
        return ragged_from_tf(value.nested_row_splits, value.flat_values)
    return ragged_from_tf([], value)


def ragged_from_tf(nested_splits: Sequence[Any], values: Any) -> Tensor:
    array = values if isinstance(values, np.ndarray) else values.numpy()
    array = np.array(array, object) if isinstance(array, bytes) else np.asarray(array)
    kind = {"f": array.dtype.name, "O": "text"}.get(array.dtype.kind, "int")
    items = (array.astype(np.int64) if array.dtype == bool else array).tolist()
    for level in reversed(nested_splits):
        splits = level.numpy().tolist()
        items = [items[start:end] for start, end in pairwise(splits)]
    return Tensor(items, kind, array.ndim + len(nested_splits))


def sparse_from_tf(indices: Any, values: Any, shape: Any) -> Sparse:
    return Sparse(indices.numpy().tolist(), ragged_from_tf([], values), shape.numpy().tolist())


def to_json(item: Any) -> str:
    """Bytes stand for themselves once the text is encoded as Latin-1."""
    return json.dumps(item, ensure_ascii=False, default=lambda text: text.decode("latin-1"))


def to_sql(value: Any, parameters: list[Any]) -> str:
    """An expression for the value. Tensors get their type and rank, which `[]` would not show."""
    if isinstance(value, Sparse):
        parts = ints(value.indices, 2), value.values, ints(value.shape)
        return f"ragged_sparse({', '.join(to_sql(part, parameters) for part in parts)})"
    if not isinstance(value, Tensor):
        parameters.append(value)
        return "?"
    if not value.rank:
        parameters.append(value.items)
        return "CAST(? AS TEXT)" if value.kind == "text" else "?"
    parameters.append(to_json(value.items).encode("latin-1"))
    return f"ragged(CAST(? AS TEXT), '{value.kind}', 'ndim={value.rank}')"


def from_sql(text: bytes, kind: str, rank: int) -> Tensor | Sparse:
    """Reads the output of ragged_json."""

    def leaf(item: Any) -> Any:
        if kind == "text":
            return item.encode("latin-1")
        if kind in ("float32", "float64"):
            return math.nan if item is None else float(DTYPES[kind](item))
        return item

    items = json.loads(text.decode("latin-1"))
    kind = "int" if kind == "empty" else kind
    if isinstance(items, dict):
        values = Tensor([leaf(item) for item in items["values"]], kind, 1)
        return Sparse(items["indices"], values, items["shape"])
    return Tensor(items, kind, rank).map(rank, leaf, kind, rank)


class Draw(random.Random):
    """Random tensors. Within one case ints keep to one width, so that every width is stored."""

    def __init__(self, seed: str) -> None:
        super().__init__(seed)
        self.bits = self.choice((8, 16, 32, 64))
        self.longest_text = self.choice((3, 3, 20, 70, 300))

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def leaf(self, kind: str) -> Any:
        if kind == "text":
            return self.randbytes(self.randint(0, self.longest_text))
        if kind == "int":
            top = 2 ** (self.bits - 1)
            below = 2 ** (self.bits // 2 - 1)  # the edge of the next width down
            edge = self.choice((top - 1, -top, below, below - 1, -below, -below - 1))
            return self.choice((edge, self.randint(-9, 9), self.randrange(-top, top)))
        real = self.choice(FLOAT_EDGES) if self.chance(0.1) else self.gauss(0, 100)
        return struct.unpack("f", struct.pack("f", real))[0] if kind == "float32" else real

    def sizes(self, rank: int, dense: bool = False) -> list[int | None]:
        """A size for each dimension, or None for a ragged one. Now and then one is long."""
        sizes: list[int | None] = [
            self.choice((0, 1, 1, 2, 2, 2, 3, 3, 4))
            if dense or d == 0 or self.chance(0.3)
            else None
            for d in range(rank)
        ]
        if 0 < rank <= 2 and self.chance(0.05):
            sizes[self.randrange(rank)] = self.randint(30, 300)
        return sizes

    def nest(self, sizes: Sequence[int | None], leaf: Callable[[], Any]) -> Any:
        if not sizes:
            return leaf()
        size = self.randint(0, 4) if sizes[0] is None else sizes[0]
        return [self.nest(sizes[1:], leaf) for _ in range(size)]

    def shaped(self, sizes: Sequence[int | None], kind: str) -> Tensor:
        return Tensor(self.nest(sizes, lambda: self.leaf(kind)), kind, len(sizes))

    def tensor(
        self, lowest: int = 1, highest: int = 5, kinds: Sequence[str] = KINDS, dense: bool = False
    ) -> Tensor:
        return self.shaped(self.sizes(self.randint(lowest, highest), dense), self.choice(kinds))

    def ragged_rank(self, x: Tensor, least: int = 0) -> int:
        """Any that TensorFlow could hold x in."""
        return self.randint(max(x.ragged_rank(), least), max(x.rank - 1, least))

    def scalar(self, kind: str) -> Tensor:
        """One that SQL can hold, which NaN is not."""
        value = self.leaf(kind)
        return self.scalar(kind) if value != value else Tensor(value, kind, 0)

    def sparse(self, shape: list[int], kind: str) -> Sparse:
        entries = self.randint(0, 12) if all(shape) else 0
        cells = {tuple(self.randrange(size) for size in shape) for _ in range(entries)}
        return Sparse(
            [list(cell) for cell in sorted(cells)], self.shaped([len(cells)], kind), shape
        )

    def spoil(self, numbers: list[int], probability: float = 0.1) -> list[int]:
        """Now and then changes, drops or adds a number, which mostly makes an argument invalid."""
        if not self.chance(probability):
            return numbers
        at = self.randint(0, len(numbers))
        near = numbers[at - 1] if numbers else 0
        return [*numbers[:at], *self.choice(([], [-1], [near + 1], [near + 9])), *numbers[at + 1 :]]
