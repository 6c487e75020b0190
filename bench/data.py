"""Seeded inputs. A workload asks for them by name: `:x` in SQL, a parameter `x` in a peer."""

import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.random import Generator

from .tensor import Array, Tensor, from_dense, positions, row_ids, splits_of

WIDTH = 32  # of padded rows and of embeddings


@dataclass(frozen=True)
class Shape:
    mean_length: float = 20
    skewed: bool = False
    vocabulary: int = 100_000
    id_stride: int = 1
    elements: Literal["ids", "floats", "words"] = "ids"
    word_prefix: str = "tok"
    rank: int = 2


class Dataset:
    def __init__(self, rows: int, shape: Shape | None = None) -> None:
        self.rows = max(rows, 1)
        self.shape = shape or Shape()
        self._inputs: dict[str, Tensor] = {}

    def __getitem__(self, name: str) -> Tensor:
        if name not in self._inputs:
            random = np.random.default_rng(zlib.crc32(name.encode()))
            self._inputs[name] = (PER_ROW | SHARED)[name](self, random)
        return self._inputs[name]

    def splits(self, random: Generator, rows: int, mean: float, least: int = 0) -> Array:
        lengths: Array
        if self.shape.skewed:
            # Log-normal: half the lists are under a third of the mean, and a few are 100 times it.
            lengths = np.round(random.lognormal(np.log(mean - least) - 1.125, 1.5, rows))
        else:
            lengths = random.geometric(1 / (mean - least + 1), rows) - 1
        return splits_of(lengths + least)

    def ranks(self, random: Generator, count: int) -> Array:
        """Zipf's law: the chance of rank k falls as 1 / k."""
        result: Array = ((self.shape.vocabulary + 1) ** random.random(count)).astype(np.int64) - 1
        return result

    def words(self, ranks: Array) -> Array:
        prefix = self.shape.word_prefix
        result: Array = np.array([f"{prefix}{k}" for k in range(self.shape.vocabulary)], "S")[ranks]
        return result

    def lists(self, random: Generator, mean: float, elements: str, outer: str = "") -> Tensor:
        """Lists of the data set's shape. At rank 3 they are grouped as in the input `outer`."""
        groups = (self[outer].splits[0],) if self.shape.rank == 3 else ()
        splits = self.splits(random, groups[0][-1] if groups else self.rows, mean)
        ranks = self.ranks(random, splits[-1])
        if elements == "words":
            values = self.words(ranks)
        elif elements == "floats":
            values = random.random(len(ranks), np.float32)
        else:
            values = ranks * self.shape.id_stride
        return Tensor(values, (*groups, splits))


Maker = Callable[[Dataset, Generator], Tensor]


def _lists(elements: str = "") -> Maker:
    return lambda d, r: d.lists(r, d.shape.mean_length, elements or d.shape.elements, "nested")


def _factor(elements: str) -> Maker:
    """One side of a cross: of mean length 4 where other lists have 20."""
    return lambda d, r: d.lists(r, (0.8 * d.shape.mean_length) ** 0.5, elements, "nested")


def _like_ids(values: Callable[[Generator, int], Array]) -> Maker:
    return lambda d, r: d["ids"].with_values(values(r, len(d["ids"].values)))


def _ids(data: Dataset, random: Generator) -> Tensor:
    splits = data.splits(random, data.rows, data.shape.mean_length, least=1)
    return Tensor(data.ranks(random, splits[-1]), (splits,))


def _nested(data: Dataset, random: Generator) -> Tensor:
    outer = data.splits(random, data.rows, 4, least=1)
    inner = data.splits(random, outer[-1], 5)
    return Tensor(data.ranks(random, inner[-1]), (outer, inner))


def _picks(data: Dataset, random: Generator) -> Tensor:
    lengths = data["x"].lengths
    splits = splits_of(np.minimum(lengths, 5))
    return Tensor(random.integers(lengths[row_ids(splits)]), (splits,))


def _coordinates(data: Dataset, random: Generator) -> Tensor:
    rows = random.integers(data.rows, size=len(data["ids"].values))
    return from_dense(np.stack([rows, random.integers(data["ids"].lengths[rows])], axis=1))


def _padded(data: Dataset, _: Generator) -> Tensor:
    ids = data["ids"]
    rows, columns = row_ids(ids.splits[0]), positions(ids.splits[0])
    kept = columns < WIDTH
    dense = np.zeros((data.rows, WIDTH), np.int64)
    dense[rows[kept], columns[kept]] = ids.values[kept] + 1
    return from_dense(dense)


def _sentences(data: Dataset, _: Generator) -> Tensor:
    words, splits = data.words(data["ids"].values).tolist(), data["ids"].splits[0].tolist()
    rows = (b" ".join(words[a:b]) for a, b in pairwise(splits))
    return Tensor(np.array([row.capitalize() + b"." for row in rows], object))


def _json(data: Dataset, _: Generator) -> Tensor:
    ids, splits = data["ids"].values.tolist(), data["ids"].splits[0].tolist()
    rows = (json.dumps(ids[a:b], separators=(",", ":")) for a, b in pairwise(splits))
    return Tensor(np.array([row.encode() for row in rows], object))


def _gradient(data: Dataset, random: Generator) -> Tensor:
    lengths = np.maximum(data["x"].lengths, 1)
    return Tensor(random.random(lengths.sum(), np.float32), (splits_of(lengths),))


# The first dimension of these is the data set's rows, so each can also be a column of a table.
PER_ROW: dict[str, Maker] = {
    "x": _lists(),
    "y": _lists(),
    "words": _lists("words"),
    "a": _factor("ids"),
    "b": _factor("ids"),
    "a_words": _factor("words"),
    "b_words": _factor("words"),
    "picks": _picks,  # up to 5 positions in each row of x
    "gradient": _gradient,  # shaped like x with its empty rows filled
    "ids": _ids,  # no list is empty, since peers differ on what an empty list's maximum is
    "reals": _like_ids(lambda r, n: r.random(n, np.float32) + np.float32(0.5)),
    "weights": _like_ids(lambda r, n: r.random(n, np.float32) + np.float32(0.5)),
    "mask": _like_ids(lambda r, n: r.random(n) < 0.5),
    "nested": _nested,
    "padded": _padded,
    "sentences": _sentences,
    "ids_json": _json,
    "shuffle": lambda d, r: Tensor(r.permutation(d.rows)),
    "lengths": lambda d, r: Tensor(d["x"].lengths),
    "item": lambda d, r: Tensor(d.ranks(r, d.rows)),
    "person": lambda d, r: Tensor(np.arange(d.rows) // 100),
    "moment": lambda d, r: Tensor(np.arange(d.rows)),
    "serials": lambda d, r: Tensor(r.integers(d.rows, size=d.rows) * 4096),
    "others": lambda d, r: Tensor(r.integers(d.rows, size=d.rows) * 4096),
}

# These are the same for every row.
SHARED: dict[str, Maker] = {
    "coordinates": _coordinates,
    "boundaries": lambda d, r: Tensor(np.linspace(0.5, 1.5, 31, dtype=np.float32)),
    "members": lambda d, r: Tensor(r.permutation(d.shape.vocabulary)[::10]),
    "scores": lambda d, r: Tensor(r.random(d.shape.vocabulary, np.float32)),
    "vocab": lambda d, r: Tensor(d.words(r.permutation(d.shape.vocabulary))),
    "embeddings": lambda d, r: from_dense(r.random((d.shape.vocabulary, WIDTH), np.float32)),
    "neighbours": lambda d, r: Dataset(d.shape.vocabulary)["ids"],
}

# Inputs that only we need, as SQL over the others.
DERIVED = {
    "sparse": "ragged_to_sparse(:ids)",
    "sparse_indices": "ragged_indices(:sparse)",
    "sparse_shape": "ragged_shape(:ids)",
    "sparse_values": "ragged_values(:ids)",
    "flat": "ragged_values(:nested)",
    "inner_splits": "ragged_row_splits(:nested, -1)",
    "inner_lengths": "ragged_row_lengths(:nested, -1)",
    "inner_rowids": "ragged_value_rowids(:nested, -1)",
    "index_map": "ragged_reverse_index_map(:x)",
    "flat_gradient": "ragged_values(:gradient)",
    "x_copy": "ragged(:x)",
    "x_text": "ragged_json(:x)",
    "a_text": "ragged_json(:a_words)",
    "b_text": "ragged_json(:b_words)",
    "x_bytes": "ragged_to_bytes(:x, 'int64')",
    "x_variant": "ragged_to_variant(:x)",
    "x_npy": "ragged_to_npy(:padded)",
    "example": "ragged_to_example('ids', :ids)",
    "records": "(SELECT ragged_to_tfrecord(record) FROM (SELECT :example AS record))",
}
