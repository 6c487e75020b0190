"""Ragged tensors for SQLite: loads the extension, converts its blobs, and streams queries."""

from ._arrays import Ragged, Sparse, from_numpy, to_numpy, to_ragged, to_sparse
from ._arrow import from_arrow, to_arrow
from ._bridge import VERSION, stack
from ._connections import load, loadable_path
from ._frameworks import (
    from_awkward,
    from_scipy,
    from_tensorflow,
    from_torch,
    to_awkward,
    to_scipy,
    to_tensorflow,
    to_torch,
)
from ._lists import from_list, to_list
from ._streams import arrow_reader, batches, tensorflow_dataset, write_parquet, write_tfrecord
from ._tables import insert_arrow

__version__ = VERSION
__all__ = [
    "Ragged",
    "Sparse",
    "arrow_reader",
    "batches",
    "from_arrow",
    "from_awkward",
    "from_list",
    "from_numpy",
    "from_scipy",
    "from_tensorflow",
    "from_torch",
    "insert_arrow",
    "load",
    "loadable_path",
    "stack",
    "tensorflow_dataset",
    "to_arrow",
    "to_awkward",
    "to_list",
    "to_numpy",
    "to_ragged",
    "to_scipy",
    "to_sparse",
    "to_tensorflow",
    "to_torch",
    "write_parquet",
    "write_tfrecord",
]
