import os
import runpy
from contextlib import closing
from pathlib import Path
from typing import Any

import pytest
import sqlite_ragged as sr

tf = pytest.importorskip("tensorflow")
apsw = pytest.importorskip("apsw")


def test_round_trip(samples: list[Any]) -> None:
    for nested in samples:
        blob = sr.from_list([nested])
        tensor = sr.to_tensorflow(blob)
        assert tensor.ragged_rank == tensor.shape.rank - 1
        assert tensor.to_list() == sr.to_list(blob, decode=False)
        assert sr.from_tensorflow(tensor) == blob


def test_dense_and_empty() -> None:
    blob = sr.from_tensorflow(tf.Variable([[1.5, 2]]))
    assert blob == sr.from_list([[1.5, 2]], "float32")
    assert tf.TensorSpec([1, 2]).is_compatible_with(sr.to_tensorflow(blob, "float32[2]"))
    assert sr.to_tensorflow(sr.from_list([]), "str[]").dtype == tf.string
    assert sr.to_list(sr.from_tensorflow(tf.constant("a\0"))) == "a\0"


def test_sparse(value: Any) -> None:
    theirs = tf.ragged.constant([["a", "b"], [], ["c"], []]).to_sparse()
    blob = value("ragged_to_sparse(?)", '[["a","b"],[],["c"],[]]')
    assert sr.from_tensorflow(theirs) == blob
    dense = tf.sparse.to_dense(sr.to_tensorflow(blob))
    assert dense.numpy().tolist() == tf.sparse.to_dense(theirs).numpy().tolist()


def test_dataset(tmp_path: Path) -> None:
    path = tmp_path / "a b?.db"
    with closing(apsw.Connection(str(path))) as db:
        db.execute(
            "CREATE TABLE t(x); INSERT INTO t VALUES ('[1]'), ('[2]'), ('[0,0]'), (NULL), (NULL)"
        )
    query = """SELECT rowid AS id, 'a' AS name, ragged(x) AS ids, ragged_bincount(x) AS counts,
                      ragged_to_tensor(coalesce(x, '[]'), ?) AS padded FROM t"""
    dtypes = {"padded": "int32[2]", "counts": "sparse float32[3]"}
    dataset = sr.tensorflow_dataset(path, query, [2], batch_size=2, dtypes=dtypes).prefetch(1)
    assert dataset.element_spec["padded"] == tf.TensorSpec([None, 2], tf.int32)
    for _ in range(2):
        assert [batch["ids"].to_list() for batch in dataset] == [[[1], [2]], [[0, 0], []], [[]]]
    counts = [tf.sparse.to_dense(batch["counts"]).numpy().tolist() for batch in dataset]
    assert counts[1:] == [[[2, 0, 0], [0, 0, 0]], [[0, 0, 0]]]


def test_tf_data_reads_a_tfrecord_file(db: Any, tmp_path: Path) -> None:
    query = "SELECT value AS id, '[a]' AS name, ragged_range(value) AS ids FROM ragged_range(3)"
    sr.write_tfrecord(db, query, tmp_path / "t")
    features = {
        "id": tf.io.FixedLenFeature([], tf.int64),
        "name": tf.io.FixedLenFeature([], tf.string),
        "ids": tf.io.RaggedFeature(tf.int64),
    }
    (records,) = tf.data.TFRecordDataset(os.fspath(tmp_path / "t")).batch(9)
    parsed = tf.io.parse_example(records, features)
    assert parsed["id"].numpy().tolist() == [0, 1, 2]
    assert parsed["name"].numpy().tolist() == [b"[a]"] * 3
    assert parsed["ids"].to_list() == [[], [0], [0, 1]]


def test_the_keras_example(tmp_path: Path) -> None:
    example = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "train_and_serve.py"))
    assert example["main"](tmp_path / "people.db") > 0.9
