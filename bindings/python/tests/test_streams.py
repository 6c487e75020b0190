import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest
import sqlite_ragged as sr
from sqlite_ragged import _columns

np = pytest.importorskip("numpy")


def column(*cells: str) -> str:
    return f"SELECT column1 AS x FROM (VALUES ({'), ('.join(cells)}))"


def one_by_one(db: Any, query: str, dtype: str | None = None) -> list[Any]:
    dtypes = {"x": dtype} if dtype else None
    return [batch["x"] for batch in sr.batches(db, query, batch_size=1, dtypes=dtypes)]


def test_batches(db: Any) -> None:
    query = """SELECT value AS id, value / 2.0 AS half, 'n' || value AS name,
                      ragged_range(value) AS ids FROM ragged_range(:n) ORDER BY value DESC;"""
    first, last = sr.batches(db, query, {"n": 5}, batch_size=3)
    assert [first[name].tolist() for name in ("id", "half")] == [[4, 3, 2], [2, 1.5, 1]]
    assert last["name"].tolist() == ["n1", "n0"]
    assert sr.to_list(sr.from_numpy(last["ids"])) == [[0], []]
    assert list(sr.batches(db, query, {"n": 0})) == []


def test_a_row_factory_changes_nothing(db: Any) -> None:
    hook = "row_trace" if hasattr(db, "row_trace") else "row_factory"
    setattr(db, hook, lambda cursor, row: {"row": row})
    assert one_by_one(db, column("7"))[0].tolist() == [7]


@pytest.mark.parametrize(
    ("text", "dtype"), [("[1]", "int64"), ("[1e9,2]", "float64"), ('["a"]', "object")]
)
def test_empty_batches_have_the_type_of_the_rest(db: Any, text: str, dtype: str) -> None:
    found = one_by_one(db, column("NULL", "ragged('[]')", f"ragged('[{text}]')", "NULL"))
    assert [str(batch.values.values.dtype) for batch in found] == [dtype] * 4


def test_whole_numbers_among_floats_are_floats(db: Any) -> None:
    assert [batch.dtype for batch in one_by_one(db, column("1", "NULL", "0.5"))] == [np.float64] * 3


def test_sparse_columns(db: Any) -> None:
    found = one_by_one(db, column("NULL", "ragged_bincount('[2,2]')"))
    assert [(batch.indices.tolist(), batch.shape) for batch in found] == [
        ([], (1, 0)),
        ([[0, 2]], (1, 3)),
    ]


@pytest.mark.parametrize(
    ("cells", "dtype", "message"),
    [
        (["1", "0.5"], None, "float64 values came after int64, and do not fit in it; dtypes="),
        (
            ["ragged('[1]', 'float32')", "ragged('[0.1]')"],
            None,
            "float64 values came after float32",
        ),
        (["1", "'a'"], None, "expected int64, but a row holds str"),
        (["1", "NULL"], None, "a row is NULL among int64 values; coalesce can fill it"),
        (["NULL", "1"], None, "the first 1 rows are NULL or empty, and have no type; dtypes="),
        (["ragged('[1]')", "ragged('[[1]]')"], None, "the rows have rank 2"),
        (["ragged('[1]')", "ragged_bincount(1)"], None, "a sparse tensor came after"),
        (["'[1]'"], "int64[]", r"not str; in SQL, ragged\(...\) reads"),
        (["ragged('[1]')"], "int64[2]", "has 1 items, not 2"),
        (["x'00'"], None, "tensor"),
        (["128"], "int8", "128 does not fit in int8"),
    ],
)
def test_a_type_never_changes(
    db: Any, monkeypatch: pytest.MonkeyPatch, cells: list[str], dtype: str | None, message: str
) -> None:
    monkeypatch.setattr(_columns, "CHUNK_ROWS", 1)
    with pytest.raises(ValueError, match=f"column 'x': .*{message}"):
        one_by_one(db, column(*cells), dtype)


def test_bad_arguments(db: Any, tmp_path: Path) -> None:
    with pytest.raises(ValueError, match="two columns named 'a'"):
        sr.write_tfrecord(db, "SELECT 1 AS a, 2 AS a", tmp_path / "t")
    with pytest.raises(ValueError, match="two columns named 'a'"):
        sr.batches(db, "SELECT 1 AS a, 2 AS a")
    with pytest.raises(ValueError, match=r"dtypes names 'b', but the query's columns are \['a'\]"):
        sr.batches(db, "SELECT 1 AS a", dtypes={"b": "int8"})
    with pytest.raises(ValueError, match="batch_size must be at least 1"):
        sr.batches(db, "SELECT 1", batch_size=0)


def test_parquet(db: Any, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    parquet = pytest.importorskip("pyarrow.parquet")
    monkeypatch.setattr(_columns, "CHUNK_ROWS", 2)
    query = column("ragged('[1]')", "ragged('[2]')", "NULL", "NULL", "ragged('[]')")
    assert sr.write_parquet(db, query, tmp_path / "t", compression="zstd") == 5
    assert parquet.read_table(tmp_path / "t")["x"].to_pylist() == [[1], [2], None, None, []]
    assert sr.write_parquet(db, f"{query} WHERE 0", tmp_path / "t", dtypes={"x": "str[]"}) == 0
    assert parquet.read_schema(tmp_path / "t").field("x").type.value_type == "string"


def test_tfrecord(db: Any, value: Any, tmp_path: Path) -> None:
    query = """SELECT value AS "it's", ragged_range(value) AS b FROM ragged_range(?)
               ORDER BY 1 DESC -- note"""
    assert sr.write_tfrecord(db, query, tmp_path / "t", [3]) == 3
    assert (tmp_path / "t").read_bytes() == value(
        "(SELECT ragged_to_tfrecord(ragged_to_example('it''s', value, 'b', ragged_range(value)),"
        " -value) FROM ragged_range(3))"
    )


def test_a_failed_query_leaves_the_old_file(db: Any, tmp_path: Path) -> None:
    (tmp_path / "t").write_text("old")
    with pytest.raises(Exception, match="ragged_gather: indices"):
        sr.write_tfrecord(
            db, "SELECT ragged_gather('[1,2,3]', value) AS x FROM ragged_range(9)", tmp_path / "t"
        )
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


PEAK = """
import collections, resource, sys, sqlite_ragged as sr
db = sr._connections.connect(":memory:")
query = "SELECT ragged_add(ragged_range(10000), value * 1.5) AS x FROM ragged_range(?)"
for rows in (1000, 5000):
    %s
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


@pytest.mark.parametrize(
    "stream",
    [
        "collections.deque(sr.batches(db, query, [rows], batch_size=64), 0)",
        "sr.write_parquet(db, query, sys.argv[1], [rows], use_dictionary=False, compression=None)",
        "sr.write_tfrecord(db, query, sys.argv[1], [rows])",
    ],
    ids=["batches", "parquet", "tfrecord"],
)
def test_memory_does_not_grow_with_the_rows(stream: str, tmp_path: Path) -> None:
    pytest.importorskip("apsw")
    pytest.importorskip("pyarrow")
    output = subprocess.check_output([sys.executable, "-c", PEAK % stream, tmp_path / "t"])
    (tmp_path / "t").unlink(missing_ok=True)
    after_80_mb, after_400_mb = map(int, output.split())
    assert after_400_mb < 1.3 * after_80_mb
