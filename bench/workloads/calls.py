"""Arguments for every function. The sweep fails on a function that has none here."""

from ..data import WIDTH

BUCKETS = 1_000_000


def _each(names: str, arguments: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), arguments)


# For a batch in one call, by the function's name without its prefix.
_ARGUMENTS = {
    # The main job
    "ragged": ":x_text",
    "array": ":x, :y",
    "scalar": ":x_text",
    "split": ":sentences",
    "agg": ":item",
    "gather": ":x, :picks, 'batch_dims=1'",
    "cross": ":a_words, :b_words",
    "cross_hashed": f"{BUCKETS}, :a_words, :b_words",
    "sparse": ":sparse_indices, :sparse_values, :sparse_shape",
    "from_row_splits": ":flat, :inner_splits",
    "from_row_lengths": ":flat, :inner_lengths",
    "from_value_rowids": ":flat, :inner_rowids",
    "indices": ":sparse",
    "from_bytes": ":x_bytes, 'int64'",
    "to_bytes": ":x, 'int64'",
    "equal": ":x, :x_copy",
    "version": "",
    **_each("stack each rows to_sparse bincount bincount_agg values json", ":x"),
    **_each("length size ndim type shape info valid", ":x"),
    **_each("row_splits row_lengths value_rowids", ":nested, 1"),
    **_each("to_tensor to_mask", f":x, {WIDTH}"),
    # TensorFlow's other ops
    "fill_empty_rows": ":x, 0",
    "from_variant": ":x_variant",
    "rows_grad": ":ids, :reals",
    "gather_nd": ":ids, :coordinates",
    "from_tensor": ":padded, 0",
    "from_sparse": ":sparse",
    "range": ":lengths",
    "boolean_mask": ":ids, :mask",
    **_each("empty_row_indicator reverse_index_map to_variant", ":x"),
    **_each("fill_empty_rows_grad fill_empty_rows_default_grad", ":index_map, :flat_gradient"),
    # Lists
    "at": ":ids, -1",
    "slice": ":x, -10",
    "flatten": ":nested",
    "isin": ":x, :members",
    "combinations": ":a, 2",
    "compare": ":ids, '<', 1000",
    "where": ":mask, :reals, :weights",
    "map": ":reals, 'log'",
    **_each("concat has_any has_all intersect except jaccard", ":x, :y"),
    **_each("concat_agg reverse sort argsort unique cumsum", ":x"),
    **_each("contains position", ":x, 77"),
    **_each("sum min max argmin argmax", ":ids"),
    **_each("prod mean var", ":reals"),
    **_each("any all", ":mask"),
    **_each("dot add sub mul div", ":reals, :weights"),
    # Features
    "history": ":item, :moment, 20",
    "hash": f":words, {BUCKETS}",
    "bucketize": ":reals, :boundaries",
    "tokenize": ":sentences",
    "ngrams": ":words, 2",
    "join": ":words, ' '",
    "lookup": ":vocab, :words",
    "embedding_bag": ":embeddings, :ids",
    "pin": ":x",
    **_each("fingerprint vocab", ":words"),
    # Exchange
    "to_npy": ":padded",
    "from_npy": ":x_npy",
    "to_example": "'ids', :ids",
    "from_example": ":example, 'ids'",
    "to_tfrecord": ":example",
    "from_tfrecord": ":records",
}

# Where a call on one table row differs.
_ROW_ARGUMENTS = {
    "scalar": ":item",
    "gather": ":x, :picks",
    "gather_nd": ":ids, '[[0]]'",
    "rows_grad": ":nested, :nested",
}


def full_name(name: str) -> str:
    return name if name == "ragged" else f"ragged_{name}"


BATCH_CALLS = {full_name(f): f"{full_name(f)}({args})" for f, args in _ARGUMENTS.items()}
ROW_CALLS = BATCH_CALLS | {
    full_name(f): f"{full_name(f)}({args})" for f, args in _ROW_ARGUMENTS.items()
}
