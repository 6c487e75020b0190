"""The ten batch operations. The peers' code also has to serve text, floats and rank 3."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..data import WIDTH
from ..peers import Nested, ak, pl, tf
from ..tensor import Sparse, Tensor, positions, row_ids, splits_of
from ..workload import Workload
from .calls import BUCKETS

HASH_KEY = 0xDECAFCAFFE


def _is_plain(x: Tensor) -> bool:
    """NumPy has an idiom only for lists of numbers."""
    return len(x.splits) == 1 and not x.is_text


def _zero(values: Any) -> Any:
    return tf.zeros([], values.dtype)


def _tf_gather(x: Any, shuffle: Any) -> Nested:
    splits, values = tf.raw_ops.RaggedGather(
        params_nested_splits=x.nested_row_splits,
        params_dense_values=x.flat_values,
        indices=shuffle,
        OUTPUT_RAGGED_RANK=x.ragged_rank,
    )
    return Nested(values, splits)


def _numpy_pick(x: Tensor, picks: Tensor) -> Any:
    if not _is_plain(x):
        return NotImplemented
    starts = np.repeat(x.splits[0][:-1], picks.lengths)
    return Nested(x.values[starts + picks.values], picks.splits)


def _tf_pad(x: Any) -> Any:
    return partial(
        tf.raw_ops.RaggedTensorToTensor,
        shape=tf.constant([-1, *[4] * (x.ragged_rank - 1), WIDTH], tf.int64),
        values=x.flat_values,
        default_value=_zero(x),
        row_partition_tensors=x.nested_row_splits,
        row_partition_types=["ROW_SPLITS"] * x.ragged_rank,
    )


def _awkward_pad(x: Any) -> Any:
    if x.ndim != 2 or "string" in str(x.type):
        return NotImplemented
    return ak.to_numpy(ak.fill_none(ak.pad_none(x, WIDTH, clip=True), 0))


def _tf_to_sparse(x: Any) -> Sparse:
    indices, values, _ = tf.raw_ops.RaggedTensorToSparse(
        rt_nested_splits=x.nested_row_splits, rt_dense_values=x.flat_values
    )
    return Sparse(indices, values)


def _numpy_to_sparse(x: Tensor) -> Any:
    if not _is_plain(x):
        return NotImplemented
    return Sparse(np.stack([row_ids(x.splits[0]), positions(x.splits[0])], axis=1), x.values)


def _tf_count_rows(x: Any) -> Callable[[], Sparse]:
    indices, counts, _ = tf.raw_ops.RaggedCountSparseOutput(
        splits=x.nested_row_splits[-1],
        values=x.flat_values,
        weights=tf.constant([], tf.int64),
        binary_output=False,
    )

    def with_outer_dimension() -> Sparse:
        if x.ragged_rank == 1:
            return Sparse(indices, counts)
        outer, (lists, bins) = np.asarray(x.row_splits), np.asarray(indices).T
        return Sparse(np.stack([row_ids(outer)[lists], positions(outer)[lists], bins], 1), counts)

    return with_outer_dimension


def _numpy_count_rows(x: Tensor) -> Any:
    bits = int(x.values.max()).bit_length()
    if not _is_plain(x) or bits > 32:
        return NotImplemented
    keys, counts = np.unique(row_ids(x.splits[0]) << bits | x.values, return_counts=True)
    return Sparse(np.stack([keys >> bits, keys & ((1 << bits) - 1)], axis=1), counts)


def _tf_count_all(x: Any) -> Sparse:
    indices, counts, _ = tf.raw_ops.DenseCountSparseOutput(
        values=x.flat_values, weights=tf.constant([], tf.int64), binary_output=False
    )
    return Sparse(indices, counts)


def _numpy_count_all(x: Tensor) -> Any:
    def as_sparse(counts: Any) -> Callable[[], Sparse]:
        return lambda: Sparse(np.flatnonzero(counts), counts[counts > 0])

    if x.values.max() >= 2**24:
        return partial(lambda: Sparse(*np.unique(x.values, return_counts=True)))
    return partial(lambda: as_sparse(np.bincount(x.values)))


def _tf_cross(a: Any, b: Any, hashed: bool) -> Nested:
    values, splits = tf.raw_ops.RaggedCross(
        ragged_values=[a.flat_values, b.flat_values],
        ragged_row_splits=[a.nested_row_splits[-1], b.nested_row_splits[-1]],
        sparse_indices=[],
        sparse_values=[],
        sparse_shape=[],
        dense_inputs=[],
        input_order="RR",
        hashed_output=hashed,
        num_buckets=BUCKETS if hashed else 0,
        hash_key=HASH_KEY,
        out_values_type=tf.int64 if hashed else tf.string,
        out_row_splits_type=tf.int64,
    )
    return Nested(values, [*a.nested_row_splits[:-1], splits])


def tf_fill_empty_rows(x: Any) -> Any:
    """The op takes row ids, which we give it for free."""
    *outer, inner = x.nested_row_splits
    return partial(
        tf.raw_ops.RaggedFillEmptyRows,
        value_rowids=tf.constant(row_ids(np.asarray(inner))),
        values=x.flat_values,
        nrows=tf.constant(len(inner) - 1, tf.int64),
        default_value=_zero(x),
    ), outer


def _tf_fill(x: Any) -> Any:
    fill, outer = tf_fill_empty_rows(x)

    def nest(rows: Any, values: Any, *_: Any) -> Callable[[], Nested]:
        return lambda: Nested(values, [*outer, splits_of(np.bincount(rows))])

    return partial(lambda: nest(*fill()))


def _numpy_fill(x: Tensor) -> Any:
    if not _is_plain(x):
        return NotImplemented
    lengths = x.lengths
    values = np.insert(x.values, x.splits[0][:-1][lengths == 0], 0)
    return Nested(values, [splits_of(np.maximum(lengths, 1))])


def _polars_pick(x: Any, picks: Any) -> Any:
    return x.list.gather(picks) if x.dtype.inner != pl.List else NotImplemented


def operations(rank: int = 2, zero: str = "0") -> dict[str, Workload]:
    """By a short name. `zero` is SQL for the default of the elements' type."""
    shape = f"'[-1, 4, {WIDTH}]'" if rank == 3 else WIDTH
    return {
        "gather": Workload(
            "gather, rows permuted",
            "ragged_gather(:x, :shuffle)",
            {
                "tensorflow": _tf_gather,
                "awkward": lambda x, shuffle: ak.to_packed(x[shuffle]),
                "polars": lambda x, shuffle: x.gather(shuffle),
                "arrow": lambda x, shuffle: x.take(shuffle),
            },
        ),
        "pick": Workload(
            "gather, batch_dims=1",
            "ragged_gather(:x, :picks, 'batch_dims=1')",
            {
                "tensorflow": lambda x, picks: tf.gather(x, picks, batch_dims=1),
                "awkward": lambda x, picks: ak.to_packed(x[picks]),
                "polars": _polars_pick,
                "numpy": _numpy_pick,
            },
        ),
        "pad": Workload(
            f"to_tensor, width {WIDTH}",
            f"ragged_to_tensor(:x, {shape})",
            {"tensorflow": _tf_pad, "awkward": _awkward_pad},
        ),
        "sparse": Workload(
            "to_sparse",
            "ragged_to_sparse(:x)",
            {"tensorflow": _tf_to_sparse, "numpy": _numpy_to_sparse},
        ),
        "count rows": Workload(
            "bincount per row",
            "ragged_bincount(:x)",
            {"tensorflow": _tf_count_rows, "numpy": _numpy_count_rows},
        ),
        "count all": Workload(
            "bincount pooled",
            "ragged_bincount(:x, 'axis=all')",
            {"tensorflow": _tf_count_all, "numpy": _numpy_count_all},
        ),
        "hash ints": Workload(
            "hashed cross, ints",
            f"ragged_cross_hashed({BUCKETS}, :a, :b)",
            {"tensorflow": lambda a, b: _tf_cross(a, b, hashed=True)},
        ),
        "hash text": Workload(
            "hashed cross, text",
            f"ragged_cross_hashed({BUCKETS}, :a_words, :b_words)",
            {"tensorflow": lambda a_words, b_words: _tf_cross(a_words, b_words, hashed=True)},
        ),
        "cross": Workload(
            "text cross",
            "ragged_cross(:a_words, :b_words)",
            {"tensorflow": lambda a_words, b_words: _tf_cross(a_words, b_words, hashed=False)},
        ),
        "fill": Workload(
            "fill_empty_rows",
            f"ragged_fill_empty_rows(:x, {zero})",
            {"tensorflow": _tf_fill, "numpy": _numpy_fill},
        ),
    }
