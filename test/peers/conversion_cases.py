"""Between ragged, dense and sparse tensors, and their flat parts."""

from typing import Any

import numpy as np
import tensorflow as tf
from case import Case, Difference, cases
from values import KINDS, NUMBERS, Draw, Sparse, Tensor, constant, from_tf, ints, sparse_from_tf


def raw_to_sparse(x: Tensor, ragged_rank: int) -> Sparse:
    parts = tf.raw_ops.RaggedTensorToSparse(
        rt_nested_splits=[np.array(x.splits(d + 1)) for d in range(ragged_rank)],
        rt_dense_values=constant(x.flat(ragged_rank)),
    )
    return sparse_from_tf(*parts)


@cases(6)
def to_sparse(draw: Draw) -> Case:
    x = draw.tensor(2)
    return Case("ragged_to_sparse({})", (x,), lambda: raw_to_sparse(x, draw.ragged_rank(x, 1)))


@cases(10)
def to_tensor(draw: Draw) -> Case:
    x = draw.tensor(2)
    ragged_rank = draw.ragged_rank(x, 1) if x.at_depth(x.rank) else x.rank - 1
    inner = x.shape()[ragged_rank + 1 :]
    shape = [draw.choice((-1, -1, 0, 1, 2, 3, 5)) for _ in range(ragged_rank + 1)]
    shape += [draw.choice((-1, size)) for size in inner] + [1] * draw.chance(0.03)
    default = draw.scalar(x.kind)
    if inner and draw.chance(0.5):
        sizes = inner[draw.randrange(len(inner)) :]
        default = draw.shaped([draw.choice((1, size, size)) for size in sizes], x.kind)
    types = [draw.choice(("ROW_SPLITS", "VALUE_ROWIDS")) for _ in range(ragged_rank)]
    parts: list[Any] = [
        x.splits(d + 1) if name == "ROW_SPLITS" else x.rowids(d + 1) for d, name in enumerate(types)
    ]
    if types[0] == "VALUE_ROWIDS":
        types, parts = ["FIRST_DIM_SIZE", *types], [len(x.items), *parts]

    def tensorflow(default_value: Any) -> Any:
        return tf.raw_ops.RaggedTensorToTensor(
            shape=np.array(shape),
            values=constant(x.flat(ragged_rank)),
            default_value=constant(default_value),
            row_partition_tensors=[np.array(part, np.int64) for part in parts],
            row_partition_types=types,
        )

    full_rank = default.dense().reshape([1] * (len(inner) - default.rank) + default.shape())
    return Case(
        "ragged_to_tensor({}, {}, {})",
        (x, ints(shape), default),
        lambda: tensorflow(default.dense()),
        Difference("short default", lambda: tensorflow(full_rank)),
    )


@cases(2)
def pad_sequences(draw: Draw) -> Case:
    x = draw.shaped([draw.randint(1, 5), None], draw.choice(NUMBERS))
    width, default = draw.randint(1, 6), draw.scalar(x.kind)
    pad, keep = draw.choice(("left", "right")), draw.choice(("first", "last"))
    return Case(
        f"ragged_to_tensor({{}}, {width}, {{}}, 'pad={pad}, keep={keep}')",
        (x, default),
        lambda: tf.keras.utils.pad_sequences(
            x.items,
            width,
            x.flat().dtype,
            padding="pre" if pad == "left" else "post",
            truncating="pre" if keep == "last" else "post",
            value=default.items,
        ),
    )


def draw_sparse(draw: Draw, sizes: tuple[int, ...]) -> Sparse:
    kind = draw.choice(KINDS)
    shape = [draw.choice(sizes) for _ in range(draw.randint(1, 5))]
    return draw.sparse(shape, kind)


def shuffled(draw: Draw, x: Sparse) -> Sparse:
    """The entries in any order. Now and then one is repeated, or is outside the shape."""
    entries = list(zip(x.indices, x.values.items, strict=True))
    if entries and draw.chance(0.1):
        cell, value = draw.choice(entries)
        entries.append(([*cell[:-1], draw.choice((cell[-1], -1, x.shape[-1]))], value))
    draw.shuffle(entries)
    values = Tensor([value for _, value in entries], x.values.kind, 1)
    return Sparse([cell for cell, _ in entries], values, x.shape)


@cases(3)
def sparse(draw: Draw) -> Case:
    outer = [draw.choice((0, 1, 2, 3, 3, 4)) for _ in range(draw.randint(0, 4))]
    last = draw.choice((1, 3, 128, 129, 40_000, 2**31, 2**50))
    x = shuffled(draw, draw.sparse([*outer, last], draw.choice(KINDS)))

    def tensorflow() -> Any:
        ordered = tf.sparse.reorder(x.to_tf())
        # A set op is what checks for repeats and bounds. It makes all but the last axis dense.
        tf.raw_ops.SetSize(
            set_indices=np.pad(ordered.indices, ((0, 0), (1, 0))),
            set_values=np.zeros(len(x.indices), np.int64),
            set_shape=[1, *x.shape],
        )
        return ordered

    return Case("{}", (x,), tensorflow)


@cases(3)
def sparse_to_tensor(draw: Draw) -> Case:
    x = shuffled(draw, draw_sparse(draw, (1, 2, 3, 4)))
    default = draw.scalar(x.values.kind)
    return Case(
        "ragged_to_tensor({}, -1, {})",
        (x, default),
        lambda: tf.sparse.to_dense(tf.sparse.reorder(x.to_tf()), default.to_tf()),
    )


@cases(2)
def sparse_parts(draw: Draw) -> Case:
    x = draw_sparse(draw, (1, 3, 200, 40_000, 2**40))
    function, part = draw.choice(
        (("indices", "indices"), ("values", "values"), ("shape", "dense_shape"))
    )
    return Case(f"ragged_{function}({{}})", (x,), lambda: getattr(x.to_tf(), part))


@cases(3)
def from_sparse(draw: Draw) -> Case:
    x = raw_to_sparse(draw.tensor(2, 2), 1)
    if draw.chance(0.2):
        x = draw.sparse([3, 3], "int")
    return Case("ragged_from_sparse({})", (x,), lambda: tf.RaggedTensor.from_sparse(x.to_tf()))


@cases(3)
def from_tensor(draw: Draw) -> Case:
    kind, rank = draw.choice(KINDS), draw.randint(2, 5)
    ragged_rank = draw.choice((rank - 1, draw.randint(1, rank - 1)))
    outer = draw.sizes(ragged_rank + 1, dense=True)
    inner = [draw.randint(1, 2) for _ in range(rank - 1 - ragged_rank)]
    padding = draw.shaped(inner, kind) if inner else draw.scalar(kind)
    items = draw.nest(
        outer, lambda: padding.items if draw.chance(0.6) else draw.shaped(inner, kind).items
    )
    x = Tensor(items, kind, rank)

    def tensorflow() -> Any:
        dense = constant(x.flat().reshape(outer + inner))
        return tf.RaggedTensor.from_tensor(dense, padding=padding.to_tf(0), ragged_rank=ragged_rank)

    return Case("ragged_from_tensor({}, {})", (x, padding), tensorflow)


@cases(6)
def from_partition(draw: Draw) -> Case:
    x = draw.tensor(2)
    values = Tensor(x.at_depth(2), x.kind, x.rank - 1)
    name = draw.choice(("row_splits", "row_lengths", "value_rowids"))
    numbers = {"row_splits": x.splits, "row_lengths": x.lengths, "value_rowids": x.rowids}[name](1)
    numbers = draw.spoil(numbers, 0.2)
    nrows = [len(x.items) + draw.randint(-1, 2)] * (name == "value_rowids" and draw.chance(0.6))

    def tensorflow(items: Tensor, partition: list[int]) -> Any:
        make = getattr(tf.RaggedTensor, f"from_{name}")
        return make(items.to_tf(), np.array(partition, np.int64), *nrows)

    difference = None
    if name == "value_rowids" and len(numbers) == len(values.items):
        draw.shuffle(numbers if draw.chance(0.3) else [])
        order = sorted(range(len(numbers)), key=numbers.__getitem__)
        ordered = Tensor([values.items[i] for i in order], values.kind, values.rank)
        difference = Difference("more is accepted", lambda: tensorflow(ordered, sorted(numbers)))
    return Case(
        f"ragged_from_{name}({{}}, {{}}{', {}' * len(nrows)})",
        (values, ints(numbers), *nrows),
        lambda: tensorflow(values, numbers),
        difference,
    )


@cases(4)
def partition(draw: Draw) -> Case:
    x = draw.tensor(2)
    axis = draw.randint(1, x.rank - 1)
    name = draw.choice(("row_splits", "row_lengths", "value_rowids"))

    def tensorflow() -> Any:
        nested = getattr(x.to_tf(), f"nested_{name}")
        return (nested() if callable(nested) else nested)[axis - 1]

    return Case(f"ragged_{name}({{}}, {axis})", (x,), tensorflow)


@cases(2)
def measures(draw: Draw) -> Case:
    x = draw.tensor(2)
    questions = {
        "values": lambda t: tf.reshape(t.flat_values, [-1]),
        "shape": lambda t: t.bounding_shape(),
        "length": lambda t: t.nrows(),
        "size": tf.size,
        "ndim": tf.rank,
    }
    name = draw.choice(sorted(questions))
    return Case(f"ragged_{name}({{}})", (x,), lambda: questions[name](x.to_tf()))


@cases(2)
def split(draw: Draw) -> Case:
    pieces = (b"a", b"bc", b" ", b" ", b"\t", b"\n", b"|", b"::", b":", "é".encode())
    sizes = draw.sizes(draw.randint(1, 2))
    items = draw.nest(sizes, lambda: b"".join(draw.choices(pieces, k=draw.randint(0, 8))))
    x, separator = Tensor(items, "text", len(sizes)), draw.choice(("", "|", "::", " ", "é"))

    def tensorflow() -> Any:
        return tf.strings.split(x.to_tf(), separator)

    def without_lone_empties() -> Tensor:
        fields = from_tf(tensorflow())
        assert isinstance(fields, Tensor)
        return fields.map(x.rank, lambda row: [] if row == [b""] else row, "text", x.rank + 1)

    difference = Difference("splitting nothing", without_lone_empties)
    return Case("ragged_split({}, {})", (x, separator), tensorflow, difference)


@cases(2)
def from_bytes(draw: Draw) -> Case:
    dtype = draw.choice(
        ("int8", "int16", "int32", "int64", "uint8", "uint16", "float32", "float64")
    )
    raw = draw.randbytes(draw.randint(0, 9) * np.dtype(dtype).itemsize + draw.chance(0.1))
    sql = f"ragged_from_bytes({{}}, '{dtype}')"
    return Case(sql, (raw,), lambda: tf.io.decode_raw(raw, dtype))


@cases(1)
def to_bytes(draw: Draw) -> Case:
    x = draw.tensor(kinds=NUMBERS)
    dtype = f"int{draw.choice((draw.bits, 64))}" if x.kind == "int" else x.kind
    return Case(
        f"ragged_to_bytes({{}}, '{dtype}')",
        (x,),
        x.flat,
        then=lambda raw: from_tf(tf.io.decode_raw(raw, dtype)),
    )
