"""Blobs and Awkward, SciPy, TensorFlow and PyTorch."""

from __future__ import annotations

from typing import Any

from . import _arrays, _dtypes
from ._arrays import Array, Ragged, Sparse
from ._bridge import Blob
from ._optional import awkward as ak
from ._optional import numpy as np
from ._optional import scipy_sparse, torch
from ._optional import tensorflow as tf


def to_awkward(blob: Blob, dtype: str | None = None) -> Any:
    """An `awkward.Array`, whose inner dimensions are `var` unless `dtype` fixes them."""
    view, wanted = _arrays.open_as(blob, dtype)
    _dtypes.refuse_sparse(view)
    _dtypes.refuse_scalar(view)
    element = wanted.element or view.element or "int64"
    if element in _dtypes.TEXT:
        string, letter = ("string", "char") if element == "str" else ("bytestring", "byte")
        data = np.asarray(view.values).view(np.uint8)
        layout = ak.contents.ListOffsetArray(
            ak.index.Index64(np.array([0] if view.offsets is None else view.offsets, np.int64)),
            ak.contents.NumpyArray(data, parameters={"__array__": letter}),
            parameters={"__array__": string},
        )
    else:
        layout = ak.contents.NumpyArray(_arrays.flat_values(view, element))
    for d in range(len(view.dimensions) - 1, 0, -1):
        size = wanted.sizes[d - 1] if wanted.sizes else None
        if size is None:
            offsets = ak.index.Index64(_arrays.row_splits(view, d))
            layout = ak.contents.ListOffsetArray(offsets, layout)
        else:
            size = _arrays.fixed_size(view, d, size)
            layout = ak.contents.RegularArray(layout, size, view.dimensions[d - 1].items)
    return ak.Array(layout)


def from_awkward(array: Any) -> bytes:
    """A blob from an Awkward array of lists. Missing values are treated as by `from_arrow`."""
    array, splits = ak.Array(array), []
    if ak.fields(array):
        raise TypeError(f"a tensor has no fields; pick one of {ak.fields(array)}")
    while array.ndim > 1:
        lengths = ak.to_numpy(ak.fill_none(ak.num(array, axis=1), 0))
        splits.append(_arrays.splits_of_lengths(lengths))
        array = ak.flatten(array, axis=1)
    layout = ak.to_packed(ak.drop_none(array), highlevel=False)
    if layout.is_unknown:
        return _arrays.pack_untyped(len(array), splits)
    if layout.parameter("__array__") not in ("string", "bytestring"):
        return _arrays.pack(ak.to_numpy(array), splits)
    if len(layout) < len(array):
        raise ValueError("a null can stand only for a list or a float, not a string")
    layout = layout.to_ListOffsetArray64(True)
    return _arrays.pack_strings(layout.content.data, layout.offsets.data, splits)


def to_scipy(blob: Blob, dtype: str | None = None) -> Any:
    """A `scipy.sparse.coo_array` from a sparse tensor."""
    indices, values, shape = _arrays.to_sparse(blob, dtype)
    if values.dtype == object:
        raise ValueError("SciPy's sparse arrays hold numbers, and this tensor holds text")
    return scipy_sparse.coo_array((values, tuple(indices.T)), shape=shape)


def from_scipy(matrix: Any) -> bytes:
    """A sparse tensor from any of SciPy's formats. Repeated entries add up, as they do there."""
    entries = matrix.tocoo(copy=True)
    entries.sum_duplicates()
    return _arrays.from_numpy(Sparse(np.stack(entries.coords, 1), entries.data, entries.shape))


def _tensorflow_constant(values: Array) -> Any:
    return tf.constant(values, tf.string if values.dtype == object else None)


def tensorflow_of(tensor: Array | Ragged | Sparse) -> Any:
    if isinstance(tensor, Sparse):
        return tf.SparseTensor(tensor.indices, _tensorflow_constant(tensor.values), tensor.shape)
    return _arrays.fold(
        tensor,
        _tensorflow_constant,
        lambda values, splits: tf.RaggedTensor.from_row_splits(values, splits, validate=False),
    )


def to_tensorflow(blob: Blob, dtype: str | None = None) -> Any:
    """A `tf.SparseTensor`, a `tf.RaggedTensor`, or with no ragged dimension a `tf.Tensor`.

    Every dimension but the first is ragged, unless `dtype` fixes its size.
    """
    view, wanted = _arrays.open_as(blob, dtype)
    if (wanted.element or view.element) == "str":  # TensorFlow's strings are bytes
        wanted = wanted._replace(element="bytes")
    return tensorflow_of(_arrays.arrays_of(view, wanted))


def _numpy_of_tensorflow(tensor: Any) -> Any:
    if tensor.dtype == tf.bfloat16:
        tensor = tf.cast(tensor, tf.float32)
    return np.asarray(tensor.numpy(), object if tensor.dtype == tf.string else None)


def from_tensorflow(tensor: Any) -> bytes:
    """A blob from an eager dense, ragged or sparse tensor, or a variable."""
    if isinstance(tensor, tf.SparseTensor):
        values, shape = _numpy_of_tensorflow(tensor.values), tuple(tensor.dense_shape.numpy())
        return _arrays.from_numpy(Sparse(tensor.indices.numpy(), values, shape))
    if isinstance(tensor, tf.RaggedTensor):
        return _arrays.pack(_numpy_of_tensorflow(tensor.flat_values), tensor.nested_row_splits)
    return _arrays.pack(_numpy_of_tensorflow(tf.convert_to_tensor(tensor)))


def to_torch(blob: Blob, dtype: str | None = None) -> tuple[Any, Any]:
    """Values and offsets, for `EmbeddingBag(include_last_offset=True)` or a jagged tensor."""
    values, offsets = _arrays.to_ragged(blob, dtype)
    if isinstance(values, Ragged):
        raise ValueError(
            "PyTorch has one ragged dimension; fix the others, as in dtype='float32[][8]'"
        )
    if values.dtype == object:
        raise ValueError("PyTorch has no strings; in SQL, ragged_lookup or ragged_hash gives ids")
    return torch.from_numpy(values), torch.from_numpy(offsets)


def from_torch(values: Any, offsets: Any = None) -> bytes:
    """A blob from a dense or a nested tensor, or from values and offsets, the last one included."""
    if values.is_nested:
        rows = values.unbind()
        lengths = np.array([len(row) for row in rows])
        inner = Ragged(_numpy_of_torch(torch.cat(rows)), _arrays.splits_of_lengths(lengths))
        return _arrays.from_numpy(inner, None if offsets is None else _numpy_of_torch(offsets))
    splits = [] if offsets is None else [_numpy_of_torch(offsets)]
    return _arrays.pack(_numpy_of_torch(values), splits)


def _numpy_of_torch(tensor: Any) -> Any:
    tensor = torch.as_tensor(tensor)
    return (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy(force=True)
