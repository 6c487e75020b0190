"""The peers' code for TensorFlow's other ops, the list functions and the feature functions."""

import operator
import string
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..data import WIDTH
from ..peers import Nested, ak, pl, tf
from ..tensor import Agreement
from ..workload import Code, Workload, as_query
from .batch import operations, tf_fill_empty_rows
from .calls import BATCH_CALLS, BUCKETS, full_name
from .rows import DUCKDB_HISTORY, HISTORY


def _call(
    name: str, agreement: Agreement = Agreement.VALUES, sql: str = "", **peers: Code
) -> Workload:
    return Workload(full_name(name), sql or BATCH_CALLS[full_name(name)], peers, agreement)


def _like(x: Any, values: Any) -> Nested:
    return Nested(values, x.nested_row_splits)


def _tf_fill_output(index: int) -> Callable[[Any], Any]:
    def prepare(x: Any) -> Any:
        fill, _ = tf_fill_empty_rows(x)
        return partial(lambda: fill()[index])

    return prepare


def _tf_fill_gradient(index: int) -> Callable[[Any, Any], Any]:
    def prepare(x: Any, gradient: Any) -> Any:
        arguments = {"reverse_index_map": _tf_fill_output(3)(x)(), "grad_values": gradient.values}
        return partial(lambda: tf.raw_ops.RaggedFillEmptyRowsGrad(**arguments)[index])

    return prepare


def _tf_variant(x: Any, batched: bool) -> Any:
    return tf.raw_ops.RaggedTensorToVariant(
        rt_nested_splits=x.nested_row_splits, rt_dense_values=x.values, batched_input=batched
    )


def _tf_to_variant(x: Any) -> Any:
    return tf.raw_ops.SerializeTensor(tensor=_tf_variant(x, batched=False)).numpy


def _tf_from_variant(x: Any) -> Any:
    def parse(serialized: Any) -> Nested:
        splits, values = tf.raw_ops.RaggedTensorFromVariant(
            encoded_ragged=tf.raw_ops.ParseTensor(serialized=serialized, out_type=tf.variant),
            input_ragged_rank=1,
            output_ragged_rank=1,
            Tvalues=tf.int64,
        )
        return Nested(values, splits)

    return partial(parse, tf.constant(_tf_to_variant(x)()))


def _tf_rows_gradient(reals: Any) -> Any:
    arguments = {
        "encoded_ragged_grad": _tf_variant(reals, batched=True),
        "row_splits": reals.row_splits,
        "dense_values_shape": tf.shape(reals.values),
        "Tvalues": tf.float32,
    }
    return partial(lambda: _like(reals, tf.raw_ops.RaggedTensorToVariantGradient(**arguments)))


def _tf_range(lengths: Any) -> Nested:
    zero, one = (tf.constant(number, tf.int64) for number in (0, 1))
    splits, values = tf.raw_ops.RaggedRange(starts=zero, limits=lengths, deltas=one)
    return Nested(values, [splits])


def _tf_segments(reduce: str, x: Any) -> Any:
    """The sorted segment ops are faster than tf.reduce_sum and its kin, given row ids."""
    return partial(getattr(tf.raw_ops, reduce), data=x.values, segment_ids=x.value_rowids())


def _tf_table(keys: Any, values: Any, unknown: int, x: Any) -> Any:
    """We build our index while the clock runs. TensorFlow's is built before."""
    table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, values), unknown)
    return partial(lambda: _like(x, table.lookup(x.values)))


def _tf_tokenize(sentences: Any) -> Any:
    """The ops of Keras's TextVectorization."""
    punctuation = "[" + "".join("\\" + mark for mark in string.punctuation) + "]"
    return tf.strings.split(tf.strings.regex_replace(tf.strings.lower(sentences), punctuation, ""))


def _tf_fingerprint(words: Any) -> Any:
    digests = tf.raw_ops.Fingerprint(data=words.values, method="farmhash64")
    return _like(words, tf.bitcast(digests, tf.int64))


def _tf_embedding_bag(embeddings: Any, ids: Any) -> Any:
    """The one op that tf.nn.embedding_lookup_sparse runs on its fast path."""
    return partial(
        tf.raw_ops.SparseSegmentMean,
        data=embeddings,
        indices=ids.values,
        segment_ids=ids.value_rowids(),
    )


def _polars_vocab(words: Any) -> Any:
    counts = words.explode().drop_nulls().rename("word").value_counts()
    return counts.sort(["count", "word"], descending=True)["word"]


def _awkward_pairs(a: Any) -> Callable[[], Any]:
    pairs = ak.to_packed(ak.combinations(a, 2))
    return lambda: ak.concatenate([side[..., None] for side in ak.unzip(pairs)], axis=-1)


def _polars_jaccard(x: Any, y: Any) -> Any:
    return (x.list.set_intersection(y).list.len() / x.list.set_union(y).list.len()).fill_nan(0)


def _reduction(name: str, duckdb: str, segments: str = "") -> Workload:

    polars = {"argmin": "arg_min", "argmax": "arg_max"}.get(name, name)
    peers: dict[str, Code] = {"duckdb": duckdb}
    peers["awkward"] = lambda ids: getattr(ak, name)(ids, axis=-1)
    peers["polars"] = lambda ids: getattr(ids.list, polars)()
    if segments:
        peers["tensorflow"] = lambda ids: _tf_segments(segments, ids)
    return Workload(full_name(name), BATCH_CALLS[full_name(name)], peers)


def _arithmetic(name: str, apply: Callable[[Any, Any], Any]) -> Workload:
    return _call(
        name,
        tensorflow=lambda reals, weights: _like(reals, apply(reals.values, weights.values)),
        awkward=lambda reals, weights: apply(reals, weights),
        polars=lambda reals, weights: apply(reals, weights),
    )


_TENSORFLOW_OPS = [
    _call("fill_empty_rows", tensorflow=operations()["fill"].peers["tensorflow"]),
    _call(
        "empty_row_indicator",
        tensorflow=_tf_fill_output(2),
        awkward=lambda x: ak.num(x) == 0,
        polars=lambda x: x.list.len() == 0,
    ),
    _call("reverse_index_map", tensorflow=_tf_fill_output(3)),
    _call("fill_empty_rows_grad", tensorflow=_tf_fill_gradient(0)),
    _call("fill_empty_rows_default_grad", tensorflow=_tf_fill_gradient(1)),
    _call("to_variant", tensorflow=_tf_to_variant),
    _call("from_variant", tensorflow=_tf_from_variant),
    _call("rows_grad", tensorflow=_tf_rows_gradient),
    _call(
        "gather_nd",
        tensorflow=lambda ids, coordinates: tf.gather_nd(ids, coordinates),
    ),
    _call("from_tensor", tensorflow=lambda padded: tf.RaggedTensor.from_tensor(padded, padding=0)),
    _call(
        "from_sparse", tensorflow=lambda ids: partial(tf.RaggedTensor.from_sparse, ids.to_sparse())
    ),
    _call(
        "range",
        tensorflow=_tf_range,
        polars=lambda lengths: pl.int_ranges(0, lengths, eager=True),
        duckdb="range(lengths)",
    ),
    _call(
        "boolean_mask",
        tensorflow=lambda ids, mask: tf.ragged.boolean_mask(ids, mask),
        awkward=lambda ids, mask: ak.to_packed(ids[mask]),
        duckdb="list_where(ids, mask)",
    ),
]

_SELECTIONS = [
    # On a batch `at` takes one row, which is no work, so this is the last value of each table row.
    _call("at", sql=as_query("ragged_at(:ids, -1)"), duckdb="ids[-1]"),
    _call(
        "slice",
        tensorflow=lambda x: x[:, -10:],
        awkward=lambda x: ak.to_packed(x[:, -10:]),
        polars=lambda x: x.list.tail(10),
        duckdb="x[-10:]",
    ),
    _call(
        "concat",
        tensorflow=lambda x, y: tf.concat([x, y], axis=1),
        awkward=lambda x, y: ak.to_packed(ak.concatenate([x, y], axis=1)),
        polars=lambda x, y: x.list.concat(y),
        duckdb="x || y",
    ),
    _call(
        "concat_agg",
        sql=as_query("ragged_concat_agg(:x)"),
        duckdb="flatten(list(x))",
    ),
    _call(
        "flatten",
        tensorflow=lambda nested: nested.merge_dims(1, 2),
        awkward=lambda nested: ak.flatten(nested, axis=2),
        duckdb="flatten(nested)",
    ),
    _call(
        "reverse",
        tensorflow=lambda x: tf.reverse(x, [1]),
        awkward=lambda x: ak.to_packed(x[:, ::-1]),
        polars=lambda x: x.list.reverse(),
        duckdb="list_reverse(x)",
    ),
    _call(
        "sort", awkward=lambda x: ak.sort(x), polars=lambda x: x.list.sort(), duckdb="list_sort(x)"
    ),
    _call(
        "argsort",
        awkward=lambda x: ak.argsort(x, stable=True),
        polars=lambda x: x.list.eval(pl.element().arg_sort()),
    ),
    _call("unique", Agreement.SETS, polars=lambda x: x.list.unique(), duckdb="list_distinct(x)"),
    _call("combinations", awkward=_awkward_pairs),
]


_SETS = [
    _call(
        "contains",
        awkward=lambda x: ak.any(x == 77, axis=-1),
        polars=lambda x: x.list.contains(77),
        duckdb="list_contains(x, 77)",
    ),
    _call("position", duckdb="coalesce(list_position(x, 77), 0) - 1"),
    _call(
        "isin",
        tensorflow=lambda x, members: _tf_table(members, tf.ones_like(members), 0, x),
        polars=lambda x, members: x.list.eval(pl.element().is_in(members.implode())),
    ),
    _call(
        "has_any",
        polars=lambda x, y: x.list.set_intersection(y).list.len() > 0,
        duckdb="list_has_any(x, y)",
    ),
    _call(
        "has_all",
        polars=lambda x, y: y.list.set_difference(x).list.len() == 0,
        duckdb="list_has_all(x, y)",
    ),
    _call(
        "intersect",
        Agreement.SETS,
        polars=lambda x, y: x.list.set_intersection(y),
        duckdb="list_intersect(x, y)",
    ),
    _call("except", Agreement.SETS, polars=lambda x, y: x.list.set_difference(y)),
    _call("jaccard", polars=_polars_jaccard),
]

_REDUCTIONS = [
    _reduction("sum", "list_sum(ids)::BIGINT", "SegmentSum"),
    _reduction("min", "list_min(ids)", "SegmentMin"),
    _reduction("max", "list_max(ids)", "SegmentMax"),
    _reduction("argmin", "list_position(ids, list_min(ids)) - 1"),
    _reduction("argmax", "list_position(ids, list_max(ids)) - 1"),
    _call(
        "prod",
        tensorflow=lambda reals: _tf_segments("SegmentProd", reals),
        awkward=lambda reals: ak.prod(reals, axis=-1),
        duckdb="list_product(reals)",
    ),
    _call(
        "mean",
        tensorflow=lambda reals: _tf_segments("SegmentMean", reals),
        awkward=lambda reals: ak.mean(reals, axis=-1),
        polars=lambda reals: reals.list.mean(),
        duckdb="list_avg(reals)",
    ),
    _call(
        "var",
        tensorflow=lambda reals: tf.math.reduce_variance(reals, axis=1),
        awkward=lambda reals: ak.var(reals, axis=-1),
        polars=lambda reals: reals.list.var(ddof=0),
        duckdb="list_var_pop(reals)",
    ),
    _call(
        "any",
        awkward=lambda mask: ak.any(mask, axis=-1),
        polars=lambda mask: mask.list.any(),
        duckdb="list_bool_or(mask)",
    ),
    _call(
        "all",
        awkward=lambda mask: ak.all(mask, axis=-1),
        polars=lambda mask: mask.list.all(),
        duckdb="list_bool_and(mask)",
    ),
    _call(
        "cumsum",
        tensorflow=lambda x: tf.cumsum(x, axis=1),
        polars=lambda x: x.list.eval(pl.element().cum_sum()),
    ),
    _call(
        "dot",
        awkward=lambda reals, weights: ak.sum(reals * weights, axis=-1),
        polars=lambda reals, weights: (reals * weights).list.sum(),
        duckdb="list_dot_product(reals, weights)",
    ),
]

_ELEMENTWISE = [
    _arithmetic("add", operator.add),
    _arithmetic("sub", operator.sub),
    _arithmetic("mul", operator.mul),
    _arithmetic("div", operator.truediv),
    _call(
        "compare",
        tensorflow=lambda ids: _like(ids, tf.raw_ops.Less(x=ids.values, y=np.int64(1000))),
        awkward=lambda ids: ids < 1000,
        polars=lambda ids: ids.list.eval(pl.element() < 1000),
    ),
    _call(
        "where",
        tensorflow=lambda mask, reals, weights: _like(
            mask, tf.where(mask.values, reals.values, weights.values)
        ),
        awkward=lambda mask, reals, weights: ak.where(mask, reals, weights),
    ),
    _call(
        "map",
        tensorflow=lambda reals: _like(reals, tf.raw_ops.Log(x=reals.values)),
        awkward=lambda reals: np.log(reals),
        polars=lambda reals: reals.list.eval(pl.element().log()),
    ),
]

_FEATURES = [
    _call("history", sql=as_query(HISTORY), duckdb=DUCKDB_HISTORY),
    _call(
        "to_mask",
        tensorflow=lambda x: tf.sequence_mask(x.row_lengths(), WIDTH),
    ),
    _call(
        "hash",
        tensorflow=lambda words: _like(
            words, tf.raw_ops.StringToHashBucketFast(input=words.values, num_buckets=BUCKETS)
        ),
    ),
    _call("fingerprint", tensorflow=_tf_fingerprint),
    _call(
        "bucketize",
        tensorflow=lambda reals, boundaries: _like(
            reals, tf.raw_ops.Bucketize(input=reals.values, boundaries=boundaries.numpy().tolist())
        ),
    ),
    _call(
        "tokenize",
        tensorflow=_tf_tokenize,
        polars=lambda sentences: (
            sentences.str.to_lowercase().str.replace_all("[[:punct:]]", "").str.split(" ")
        ),
    ),
    _call("ngrams", tensorflow=lambda words: tf.strings.ngrams(words, 2)),
    _call(
        "join",
        tensorflow=lambda words: tf.strings.reduce_join(words, axis=1, separator=" "),
        polars=lambda words: words.list.join(" "),
        duckdb="array_to_string(words, ' ')",
    ),
    _call(
        "vocab",
        polars=_polars_vocab,
        duckdb="SELECT word AS r FROM (SELECT unnest(words) AS word FROM {table})"
        " GROUP BY word ORDER BY count(*) DESC, word DESC",
    ),
    _call(
        "lookup",
        tensorflow=lambda vocab, words: _tf_table(vocab, tf.range(len(vocab)), -1, words),
    ),
    _call("embedding_bag", tensorflow=_tf_embedding_bag),
]

WORKLOADS = [*_TENSORFLOW_OPS, *_SELECTIONS, *_SETS, *_REDUCTIONS, *_ELEMENTWISE, *_FEATURES]
