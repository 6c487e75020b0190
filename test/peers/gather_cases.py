"""Selection: gather in all its forms, gather_nd and boolean_mask."""

from functools import reduce
from operator import getitem
from typing import Any

import numpy as np
import tensorflow as tf
from case import Case, Difference, cases, options
from values import KINDS, Draw, Tensor, constant, ints, ragged_from_tf


def gathered(params: Any, indices: Any, axis: int, batch_dims: int) -> Any:
    """The definition on nested lists. It tells when an index leaves its own row."""
    if batch_dims:
        pairs = zip(params, indices, strict=True)
        return [gathered(p, i, axis - 1, batch_dims - 1) for p, i in pairs]
    if axis:
        return [gathered(p, indices, axis - 1, 0) for p in params]
    if isinstance(indices, list):
        return [gathered(params, i, 0, 0) for i in indices]
    if not 0 <= indices < len(params):
        raise ValueError("outside")
    return params[indices]


def draw_indices(draw: Draw, params: Tensor, axis: int, batch_dims: int, dense: bool) -> Tensor:
    """Indices that are mostly inside every list that they apply to."""
    sizes = draw.sizes(draw.randint(0, 2), dense)
    spill = draw.chance(0.1)

    def for_batch_item(item: Any) -> Any:
        lists = Tensor(item, params.kind, params.rank - batch_dims).lengths(axis - batch_dims)
        shortest = min(lists, default=1)
        if not shortest and sizes and not dense and not spill:
            return []
        return draw.nest(sizes, lambda: draw.randint(-spill, max(shortest - 1 + spill, 0)))

    return params.map(batch_dims, for_batch_item, "int", batch_dims + len(sizes))


def gather_difference(
    params: Tensor, indices: Tensor, axis: int, batch_dims: int
) -> Difference | None:
    try:
        items = gathered(params.items, indices.items, axis, batch_dims)
    except ValueError:
        return Difference("neighbouring row")
    result = Tensor(items, params.kind, params.rank - 1 + indices.rank - batch_dims)
    return None if result.at_depth(result.rank) else Difference("nothing to gather", lambda: result)


@cases(5)
def gather(draw: Draw) -> Case:
    dense = draw.chance(0.25)
    params = draw.tensor(dense=dense)
    axis = draw.randrange(params.rank)
    batch_dims = draw.randint(0, axis)
    indices = draw_indices(draw, params, axis, batch_dims, dense)
    difference = gather_difference(params, indices, axis, batch_dims)
    # TensorFlow needs batch dimensions that are ragged on both sides or on neither.
    least = 0 if dense else max(batch_dims - 1, 0)
    ranks = [0 if dense else draw.ragged_rank(x, least) for x in (params, indices)]
    if draw.chance(0.03):
        axis = params.rank
    elif draw.chance(0.2):
        axis -= params.rank
    return Case(
        f"ragged_gather({{}}, {{}}{options(axis=axis, batch_dims=batch_dims)})",
        (params, indices),
        lambda: tf.gather(
            params.to_tf(ranks[0]), indices.to_tf(ranks[1]), axis=axis, batch_dims=batch_dims
        ),
        difference,
    )


@cases(6)
def raw_gather(draw: Draw) -> Case:
    params = draw.tensor(2)
    indices = draw_indices(draw, params, 0, 0, dense=True)
    ragged_rank = draw.ragged_rank(params, 1)

    def tensorflow() -> Tensor:
        splits, values = tf.raw_ops.RaggedGather(
            params_nested_splits=[np.array(params.splits(d + 1)) for d in range(ragged_rank)],
            params_dense_values=constant(params.flat(ragged_rank)),
            indices=indices.dense(),
            OUTPUT_RAGGED_RANK=indices.rank + ragged_rank - 1,
        )
        return ragged_from_tf(splits, values)

    return Case("ragged_gather({}, {})", (params, indices), tensorflow)


def stacked_gather(draw: Draw, vectorized: bool) -> Case:
    stacked = draw.choice(("params", "indices", "both"))
    examples, kind = draw.randint(1, 4), draw.choice(KINDS)
    shape = [draw.randint(1, 3) for _ in range(draw.randint(1, 4))]
    axis = draw.randrange(len(shape))
    batch_dims = draw.randint(0, axis)
    index_shape = shape[:batch_dims] + [draw.randint(1, 3) for _ in range(draw.randint(0, 2))]
    params = draw.shaped([examples] * (stacked != "indices") + shape, kind)
    index_shape = [examples] * (stacked != "params") + index_shape
    spill = draw.chance(0.05)
    indices = ints(
        draw.nest(index_shape, lambda: draw.randrange(shape[axis] + spill)), len(index_shape)
    )
    axis -= len(shape) * draw.chance(0.2)

    def tensorflow() -> Any:
        all_params, all_indices = params.to_tf(0), indices.to_tf(0)

        def one(example: Any) -> Any:
            return tf.gather(
                all_params if stacked == "indices" else tf.gather(all_params, example),
                all_indices if stacked == "params" else tf.gather(all_indices, example),
                axis=axis,
                batch_dims=batch_dims,
            )

        if vectorized:
            return tf.vectorized_map(one, tf.range(examples), fallback_to_while_loop=False)
        return tf.stack([one(example) for example in range(examples)])

    given = options(stacked=stacked, axis=axis, batch_dims=batch_dims)
    return Case(f"ragged_gather({{}}, {{}}{given})", (params, indices), tensorflow)


@cases(2)
def gather_in_a_loop(draw: Draw) -> Case:
    return stacked_gather(draw, vectorized=False)


@cases(0.25)
def vectorized_map(draw: Draw) -> Case:
    return stacked_gather(draw, vectorized=True)


@cases(3)
def gather_nd(draw: Draw) -> Case:
    dense = draw.chance(0.5)
    params = draw.tensor(dense=dense)
    batch_dims = draw.randrange(params.rank) if draw.chance(0.4) else 0
    width = draw.randint(1, params.rank - batch_dims + draw.chance(0.03))
    sizes = draw.sizes(draw.randint(0, 2), dense)
    spill = draw.chance(0.1)
    outside = False

    def walk(item: Any) -> list[int]:
        nonlocal outside
        path = []
        for _ in range(width):
            size = len(item) if isinstance(item, list) else 0
            path.append(draw.randint(-spill, max(size - 1 + spill, 0)))
            outside |= not 0 <= path[-1] < size
            item = item[path[-1]] if 0 <= path[-1] < size else None
        return path

    indices = params.map(
        batch_dims,
        lambda item: draw.nest(sizes, lambda: walk(item)),
        "int",
        batch_dims + len(sizes) + 1,
    )
    if not indices.at_depth(indices.rank):
        return gather_nd(draw)  # no tuple shows how wide the tuples are
    ragged_rank = 0 if dense else draw.ragged_rank(params)

    def tensorflow() -> Any:
        tuples = indices.to_tf(indices.ragged_rank())
        return tf.gather_nd(params.to_tf(ragged_rank), tuples, batch_dims=batch_dims)

    def item_by_item(source: Any, tuples: Any, depth: int) -> Any:
        if depth < batch_dims:
            return [item_by_item(*pair, depth + 1) for pair in zip(source, tuples, strict=True)]
        if depth < indices.rank - 1:
            return [item_by_item(source, inner, depth + 1) for inner in tuples]
        return reduce(getitem, tuples, source)

    def right() -> Tensor:
        rank = indices.rank - 1 + params.rank - batch_dims - width
        return Tensor(item_by_item(params.items, indices.items, 0), params.kind, rank)

    difference = None
    if outside:
        difference = Difference("neighbouring row")
    elif not params.at_depth(params.rank):
        difference = Difference("nothing to gather", right)
    elif not dense and (batch_dims or indices.rank == 1):
        difference = Difference("more is accepted" if batch_dims else "one tuple", right)
    sql = f"ragged_gather_nd({{}}, {{}}{options(batch_dims=batch_dims)})"
    return Case(sql, (params, indices), tensorflow, difference)


@cases(3)
def boolean_mask(draw: Draw) -> Case:
    x = draw.tensor()
    rank, density = draw.randint(1, x.rank), draw.choice((0.1, 0.5, 0.5, 0.9))
    mask = x.map(rank, lambda _: int(draw.chance(density)), "int", rank)
    difference = None
    if draw.chance(0.05):
        difference = Difference("mask length")
        mask = ints([*mask.items, 1 if rank == 1 else []], rank)
    ragged_rank = draw.ragged_rank(x, rank - 1)
    return Case(
        "ragged_boolean_mask({}, {})",
        (x, mask),
        lambda: tf.ragged.boolean_mask(x.to_tf(ragged_rank), tf.cast(mask.to_tf(), tf.bool)),
        difference,
    )
