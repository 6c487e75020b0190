"""Variants: their bytes in both directions, their rows as table rows, and their gradient."""

from typing import Any

import numpy as np
import tensorflow as tf
from case import Case, cases, options
from values import NUMBERS, Draw, Tensor, constant, ragged_from_tf

NARROW_INTS = ("int8", "int16", "int32", "uint8", "uint16", "uint32", "uint64", "bool")


class Encoding:
    """A random tensor, and one of the ways in which TensorFlow can encode it."""

    def __init__(self, draw: Draw, lowest: int = 1) -> None:
        self.x = x = draw.tensor(lowest)
        self.dtype = {"int": "int64", "text": "string"}.get(x.kind, x.kind)
        if x.kind == "int" and draw.chance(0.5):
            self.dtype = draw.choice(NARROW_INTS)
            low, high = 0, 1
            if self.dtype != "bool":
                low, high = np.iinfo(self.dtype).min, min(np.iinfo(self.dtype).max, 2**63 - 1)
            self.x = x.like(lambda: draw.choice((low, high, draw.randint(low, high))), "int")
        self.ragged_rank = draw.ragged_rank(x)
        self.batched = draw.chance(0.5)
        self.splits = draw.choice(("int64", "int32"))

    def variant(self) -> Any:
        flat = self.x.flat(self.ragged_rank)
        splits = [self.x.splits(d + 1) for d in range(self.ragged_rank)]
        return tf.raw_ops.RaggedTensorToVariant(
            rt_nested_splits=[tf.constant(level, self.splits) for level in splits],
            rt_dense_values=constant(flat if self.x.kind == "text" else flat.astype(self.dtype)),
            batched_input=self.batched,
        )

    def decode(self, variant: Any) -> Tensor:
        element_rank = max(self.ragged_rank - self.batched, 0)
        splits, values = tf.raw_ops.RaggedTensorFromVariant(
            encoded_ragged=variant,
            input_ragged_rank=element_rank,
            output_ragged_rank=element_rank + variant.shape.rank,
            Tvalues=self.dtype,
            Tsplits=self.splits if self.ragged_rank else "int64",
        )
        return ragged_from_tf(splits, values)

    def sql(self) -> str:
        given = options(
            batched=str(self.batched).lower(),
            ragged_rank=self.ragged_rank,
            dtype=self.dtype,
            splits=self.splits,
        )
        return f"ragged_to_variant({{}}{given})"

    def decodes(self) -> bool:
        """Whether the elements say what rank they have, and are lists for TensorFlow to stack."""
        return not self.batched or (bool(self.x.items) and self.x.rank > 1)


def serialized(variant: Any) -> bytes:
    return bytes(tf.io.serialize_tensor(variant).numpy())


def decodable(draw: Draw, lowest: int = 1) -> Encoding:
    encoding = Encoding(draw, lowest)
    return encoding if encoding.decodes() else decodable(draw, lowest)


@cases(5)
def to_variant_bytes(draw: Draw) -> Case:
    encoding = Encoding(draw)
    return Case(encoding.sql(), (encoding.x,), lambda: serialized(encoding.variant()), then=bytes)


@cases(3)
def to_variant_parsed(draw: Draw) -> Case:
    encoding = decodable(draw)
    return Case(
        encoding.sql(),
        (encoding.x,),
        lambda: encoding.x,
        then=lambda blob: encoding.decode(tf.io.parse_tensor(blob, tf.variant)),
    )


@cases(5)
def from_variant(draw: Draw) -> Case:
    encoding = decodable(draw)
    variant = encoding.variant()
    if draw.chance(0.3):
        shape = [draw.randint(1, 2) for _ in range(draw.randint(1, 2 - encoding.batched))]
        picks = np.zeros(shape, np.int64)
        variant = tf.gather(tf.stack([variant]), picks)
    blob = serialized(variant)
    if draw.chance(0.1):
        blob = blob[: draw.randrange(len(blob))]
    return Case(
        "ragged_from_variant({})",
        (blob,),
        lambda: encoding.decode(tf.io.parse_tensor(blob, tf.variant)),
    )


@cases(2)
def rows_and_stack(draw: Draw) -> Case:
    """Rows go out as table rows, and some come back in another order."""
    encoding = decodable(draw, 2)
    encoding.batched = True
    if not encoding.decodes():
        return rows_and_stack(draw)
    picks = draw.choices(range(len(encoding.x.items)), k=draw.randint(1, 5))
    return Case(
        "(SELECT ragged_stack(r.value, p.row) FROM ragged_rows({}) r "
        f"JOIN ragged_each('{picks}') p ON p.value = r.row)",
        (encoding.x,),
        lambda: encoding.decode(tf.gather(encoding.variant(), picks)),
    )


@cases(1.5)
def rows_gradient_tape(draw: Draw) -> Case:
    x = draw.tensor(2, 4, NUMBERS[1:])
    used = [row for row in range(len(x.items)) if draw.chance(0.6)]
    if not used:
        return rows_gradient_tape(draw)
    full = x.like(lambda: draw.leaf(x.kind), x.kind)
    rows = [Tensor(row, x.kind, x.rank - 1) for row in full.items]
    grads = Tensor([row.items if i in used else [] for i, row in enumerate(rows)], x.kind, x.rank)

    def tensorflow(wanted: list[int]) -> Any:
        values = tf.constant(x.flat())
        with tf.GradientTape() as tape:
            tape.watch(values)
            variant = tf.raw_ops.RaggedTensorToVariant(
                rt_nested_splits=[np.array(x.splits(d)) for d in range(1, x.rank)],
                rt_dense_values=values,
                batched_input=True,
            )
            elements = tf.unstack(variant)
            outputs = [
                tf.raw_ops.RaggedTensorFromVariant(
                    encoded_ragged=elements[i],
                    input_ragged_rank=x.rank - 2,
                    output_ragged_rank=x.rank - 2,
                    Tvalues=x.kind,
                )[1]
                for i in wanted
            ]
        flats = [rows[i].flat() for i in wanted]
        given = [f if i in used else np.zeros_like(f) for i, f in zip(wanted, flats, strict=True)]
        flat = iter(
            tape.gradient(outputs, values, [tf.constant(f) for f in given]).numpy().tolist()
        )
        return x.like(lambda: next(flat), x.kind)

    # With nested rows, TensorFlow is right only if it is given every row's zeros.
    wanted = used if x.rank == 2 else list(range(len(rows)))
    return Case("ragged_rows_grad({}, {})", (x, grads), lambda: tensorflow(wanted))
