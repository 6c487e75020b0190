"""Crosses and counts."""

from typing import Any

import numpy as np
import tensorflow as tf
from case import Case, Difference, cases, options
from values import NUMBERS, Draw, Sparse, Tensor, constant, ragged_from_tf, sparse_from_tf


def cross_inputs(draw: Draw) -> list[tuple[str, Any]]:
    """Ragged, dense and sparse inputs, each with its letter in RaggedCross's input_order."""
    rows = draw.randint(0, 4)
    inputs: list[tuple[str, Any]] = []
    for _ in range(draw.randint(1, 4)):
        letter, kind = draw.choice("RRDS"), draw.choice(("int", "text"))
        own_rows = rows + draw.chance(0.02)
        if letter == "S":
            inputs.append((letter, draw.sparse([own_rows, 4], kind)))
        else:
            width = draw.randint(0, 3) if letter == "D" else None
            inputs.append((letter, draw.shaped([own_rows, width], kind)))
    return inputs


def raw_cross(inputs: list[tuple[str, Any]], hashed: bool, buckets: int, key: int) -> Tensor:
    ragged, dense, sparse = ([x for letter, x in inputs if letter == own] for own in "RDS")
    parts = [x.parts() for x in sparse]
    values, splits = tf.raw_ops.RaggedCross(
        ragged_values=[constant(x.flat()) for x in ragged],
        ragged_row_splits=[tf.constant(x.splits(1), tf.int64) for x in ragged],
        sparse_indices=[part[0] for part in parts],
        sparse_values=[part[1] for part in parts],
        sparse_shape=[part[2] for part in parts],
        dense_inputs=[x.to_tf(0) for x in dense],
        input_order="".join(letter for letter, _ in inputs),
        hashed_output=hashed,
        num_buckets=buckets,
        hash_key=key,
        out_values_type=tf.int64 if hashed else tf.string,
        out_row_splits_type=tf.int64,
    )
    return ragged_from_tf([splits], values)


@cases(6)
def cross(draw: Draw) -> Case:
    inputs = cross_inputs(draw)
    sql = f"ragged_cross({', '.join(['{}'] * len(inputs))})"
    return Case(sql, tuple(x for _, x in inputs), lambda: raw_cross(inputs, False, 0, 0))


@cases(8)
def cross_hashed(draw: Draw) -> Case:
    inputs = cross_inputs(draw)
    buckets = draw.choice((0, 1, 1000, 2**20, 2**32 + 15, 2**63 - 1, draw.getrandbits(40), -1))
    key = draw.choice((0xDECAFCAFFE, 0xDECAFCAFFE, 0, -1, draw.getrandbits(63)))
    first = f"{buckets}" if key == 0xDECAFCAFFE else f"'num_buckets={buckets}, hash_key={key}'"
    sql = f"ragged_cross_hashed({first}{', {}' * len(inputs)})"
    return Case(sql, tuple(x for _, x in inputs), lambda: raw_cross(inputs, True, buckets, key))


def raw_count(x: Tensor | Sparse, weights: Tensor | None, dense: bool, **bounds: Any) -> Sparse:
    flat_weights = np.zeros(0, np.int64) if weights is None else weights.flat()
    if isinstance(x, Sparse):
        indices, values, shape = x.parts()
        parts = tf.raw_ops.SparseCountSparseOutput(
            indices=indices, values=values, dense_shape=shape, weights=flat_weights, **bounds
        )
    elif dense or x.rank == 1:
        dense_weights = flat_weights if weights is None else weights.dense()
        parts = tf.raw_ops.DenseCountSparseOutput(values=x.dense(), weights=dense_weights, **bounds)
    else:
        parts = tf.raw_ops.RaggedCountSparseOutput(
            splits=np.array(x.splits(1)), values=x.flat(), weights=flat_weights, **bounds
        )
    return sparse_from_tf(*parts)


def count_case(draw: Draw, function: str, pooled: bool) -> Case:
    top = draw.choice((3, 20, 200, 70_000, 2**40))
    pool = [draw.randrange(top) for _ in range(draw.choice((1, 3, 50)))] + [-1] * draw.chance(0.03)
    layout = draw.choice(("ragged", "ragged", "dense", "sparse"))
    rank = draw.randint(1 + (function != "ragged_bincount"), 5 if pooled else 2)
    x: Tensor | Sparse
    if layout == "sparse" and function == "ragged_bincount":
        shape = [draw.randint(1, 6) for _ in range(rank)]
        x = draw.sparse(shape, "int")
        values = x.values.like(lambda: draw.choice(pool), "int")
        x = Sparse(x.indices, values, shape)
    else:
        sizes = draw.sizes(rank, layout == "dense")
        x = values = Tensor(draw.nest(sizes, lambda: draw.choice(pool)), "int", rank)

    weights = None
    binary = draw.chance(0.2)
    if not binary and draw.chance(0.5) and values.at_depth(values.rank):
        kind = draw.choice(NUMBERS)
        draw.bits = min(draw.bits, 32)  # TensorFlow wraps a sum that overflows
        weights = values.like(lambda: draw.leaf(kind), kind)
    low, high = sorted(draw.choice((0, 2, 10, top)) for _ in range(2))
    minlength, maxlength = draw.choice((-1, low)), draw.choice((-1, -1, high))

    def tensorflow() -> Sparse:
        given = {"binary_output": binary, "minlength": minlength, "maxlength": maxlength}
        if not pooled:
            return raw_count(x, weights, layout == "dense", **given)
        flat = [t and Tensor(t.at_depth(t.rank), t.kind, 1) for t in (values, weights)]
        assert flat[0]
        return raw_count(flat[0], flat[1], True, **given)

    difference = None
    if not values.at_depth(values.rank):
        outer = [] if pooled else (x.shape if isinstance(x, Sparse) else x.shape())[:-1]
        width = maxlength if maxlength >= 0 else max(minlength, 0)
        nothing = Sparse([], Tensor([], "int", 1), [*outer, width])
        difference = Difference("counting nothing", lambda: nothing)
    given = options(minlength=minlength, maxlength=maxlength, binary_output=str(binary).lower())
    if function == "ragged_bincount_agg":
        assert isinstance(x, Tensor)
        if not x.items:
            return count_case(draw, function, pooled)  # with no table row, no option is seen
        tables = "ragged_rows({}) x" + (" JOIN ragged_rows({}) w USING (row)" if weights else "")
        sql = f"(SELECT {function}(x.value{', w.value' if weights else ''}{given}) FROM {tables})"
    else:
        given = given[:-1] + ", axis=all'" if pooled else given
        sql = f"{function}({{}}{', {}' if weights else ''}{given})"
    laid_out = Sparse(x.indices, weights, x.shape) if weights and isinstance(x, Sparse) else weights
    return Case(sql, (x, laid_out) if weights else (x,), tensorflow, difference)


@cases(8)
def bincount(draw: Draw) -> Case:
    return count_case(draw, "ragged_bincount", pooled=False)


@cases(4)
def bincount_pooled(draw: Draw) -> Case:
    return count_case(draw, "ragged_bincount", pooled=True)


@cases(2)
def bincount_agg(draw: Draw) -> Case:
    return count_case(draw, "ragged_bincount_agg", pooled=True)
