"""RaggedFillEmptyRows, its gradient, and RaggedRange."""

from typing import Any

import numpy as np
import tensorflow as tf
from case import Case, cases
from values import KINDS, NUMBERS, Draw, Tensor, constant, ints, ragged_from_tf


def raw_fill(rowids: list[int], values: Any, rows: int, default: Any) -> Any:
    return tf.raw_ops.RaggedFillEmptyRows(
        value_rowids=np.array(rowids, np.int64), values=values, nrows=rows, default_value=default
    )


@cases(8)
def fill_empty_rows(draw: Draw) -> Case:
    """TensorFlow fills a flat list of rows, so the innermost lists go to it as that."""
    x = draw.tensor()
    default = draw.scalar(x.kind)
    depth = x.rank - 1
    rows = len(x.at_depth(depth))
    output = draw.choice(("fill_empty_rows",) * 2 + ("empty_row_indicator", "reverse_index_map"))

    def tensorflow() -> Any:
        rowids, values, empty, positions = raw_fill(
            x.rowids(depth), constant(x.flat()), rows, default.to_tf()
        )
        if output == "reverse_index_map":
            return positions
        if output == "empty_row_indicator":
            flags = iter(empty.numpy().tolist())
            return x.map(depth, lambda _: int(next(flags)), "int", depth)
        splits = np.searchsorted(rowids.numpy().ravel(), np.arange(rows + 1))
        filled = iter(ragged_from_tf([tf.constant(splits)], values).items)
        return x.map(depth, lambda _: next(filled), x.kind, x.rank)

    if output == "fill_empty_rows":
        return Case("ragged_fill_empty_rows({}, {})", (x, default), tensorflow)
    return Case(f"ragged_{output}({{}})", (x,), tensorflow)


@cases(3)
def fill_unsorted_rowids(draw: Draw) -> Case:
    values, rows = draw.tensor(1, 1, KINDS), draw.randint(1, 6)
    rowids = [draw.randint(0, rows - draw.chance(0.98)) for _ in values.items]
    default = draw.scalar(values.kind)
    return Case(
        "ragged_values(ragged_fill_empty_rows(ragged_from_value_rowids({}, {}, {}), {}))",
        (values, ints(rowids), rows, default),
        lambda: raw_fill(rowids, values.to_tf(), rows, default.to_tf())[1],
    )


GRADIENTS = ("ragged_fill_empty_rows_grad", "ragged_fill_empty_rows_default_grad")


@cases(4)
def fill_grad(draw: Draw) -> Case:
    draw.bits = min(draw.bits, 32)  # TensorFlow wraps a sum that overflows
    grad, which = draw.tensor(1, 1, NUMBERS), draw.randrange(2)
    size = len(grad.items)
    positions = draw.spoil(draw.choices(range(size), k=draw.randint(0, size)))
    return Case(
        f"{GRADIENTS[which]}({{}}, {{}})",
        (ints(positions), grad),
        lambda: tf.raw_ops.RaggedFillEmptyRowsGrad(
            reverse_index_map=np.array(positions, np.int64), grad_values=grad.to_tf()
        )[which],
    )


@cases(2)
def fill_gradient_tape(draw: Draw) -> Case:
    x, which = draw.shaped([draw.randint(1, 8), None], draw.choice(NUMBERS[1:])), draw.randrange(2)
    grad = draw.shaped([sum(max(length, 1) for length in x.lengths(1))], x.kind)

    def tensorflow() -> Any:
        inputs = x.flat(), draw.scalar(x.kind).dense()
        values, default = sources = [tf.constant(array) for array in inputs]
        with tf.GradientTape() as tape:
            tape.watch(sources)
            filled = raw_fill(x.rowids(1), values, len(x.items), default)[1]
        return tape.gradient(filled, sources, grad.to_tf())[which]

    return Case(f"{GRADIENTS[which]}(ragged_reverse_index_map({{}}), {{}})", (x, grad), tensorflow)


@cases(5)
def ranges(draw: Draw) -> Case:
    kind, rows = draw.choice(("int", *NUMBERS)), draw.randint(0, 5)
    scale: Any = draw.choice((1, 1, 100, 2**26, 2**55) if kind == "int" else (0.1, 1, 1e9))
    origin = draw.choice((0, 0, 120, -32_760, 2**31 - 9))

    def part(reach: int, offset: int) -> Tensor:
        def number() -> Any:
            if kind == "int":
                return offset + draw.randint(-reach, reach) * scale + draw.randint(0, scale // 2)
            return float(np.dtype(kind).type(draw.randint(-reach, reach) * 1.1 * scale))

        sizes = [rows + draw.chance(0.02)] * draw.chance(0.6)
        return Tensor(draw.nest(sizes, number), kind, len(sizes))

    count = draw.randint(1, 3) if scale == 1 else 3
    parts = [part(40, origin * (count > 1)), part(40, origin), part(9, 0)][:count]
    if kind == "float32" and not any(p.rank for p in parts):
        return ranges(draw)  # SQL's own numbers are float64

    def tensorflow() -> Any:
        result = tf.ragged.range(*(p.to_tf() for p in parts))
        return result if any(p.rank for p in parts) else result.values

    return Case(f"ragged_range({', '.join(['{}'] * count)})", tuple(parts), tensorflow)
