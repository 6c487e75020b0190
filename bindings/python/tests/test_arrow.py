from typing import Any

import pytest
import sqlite_ragged as sr

pa = pytest.importorskip("pyarrow")


def test_round_trip(samples: list[Any]) -> None:
    for nested in samples:
        blob = sr.from_list(nested)
        array = sr.to_arrow(blob)
        array.validate(full=True)
        assert array.equals(pa.array(nested))
        assert sr.from_arrow(array) == blob


def test_a_slice_shows_only_its_own_rows(samples: list[Any]) -> None:
    for nested in samples:
        array = pa.array(nested)
        assert sr.to_list(sr.from_arrow(array[1:])) == nested[1:]
        assert (
            sr.to_list(sr.from_arrow(pa.chunked_array([array[:1], array]))) == nested[:1] + nested
        )


@pytest.mark.parametrize(
    "kind",
    [
        pa.large_list(pa.large_string()),
        pa.list_(pa.string_view()),
        pa.list_(pa.string(), 2),
        pa.list_view(pa.binary()),
        pa.list_(pa.dictionary(pa.int8(), pa.string())),
    ],
    ids=str,
)
def test_every_kind_of_list(kind: Any) -> None:
    array = pa.array([["a", "b"], None, ["c", "a"]], kind)
    assert sr.to_list(sr.from_arrow(array)) == [["a", "b"], [], ["c", "a"]]


def test_nulls_and_other_types() -> None:
    assert sr.from_arrow(pa.array([[0.5, None]])) == sr.from_list([[0.5, None]])
    assert sr.from_arrow(pa.array([[], None])) == sr.from_list([[], []])
    with pytest.raises(ValueError, match="only for a list or a float, not int64"):
        sr.from_arrow(pa.array([[1, None]]))
    with pytest.raises(TypeError, match="not date32"):
        sr.from_arrow(pa.array([1], pa.date32()))
    with pytest.raises(ValueError, match="not UTF-8"):
        sr.to_arrow(sr.from_list([b"\xff"]))


def test_stated_types() -> None:
    assert sr.to_arrow(sr.from_list([]), "str[]").type == pa.list_(pa.string())
    fixed = sr.to_arrow(sr.from_list([[1, 2]]), "float32[2]")
    assert fixed.equals(pa.array([[1, 2]], pa.list_(pa.float32(), 2)))


TABLE = pa.table(
    {
        'the "id"': [1, None, 2**60],
        "row": [0.5, None, 1.0],
        "name": ["[1]", "é\0", None],
        "raw": [None, b"\xff\0", b""],
        "ids": [[1, 2], None, []],
        "words": [[["a"], []], [], None],
    }
)


def test_a_table_goes_in_and_out(db: Any) -> None:
    assert sr.insert_arrow(db, "my table", TABLE) == 3
    assert sr.insert_arrow(db, "my table", TABLE.slice(1, 1)) == 1
    reader = sr.arrow_reader(db, 'SELECT * FROM "my table"', dtypes={"raw": "bytes"}, batch_size=1)
    assert reader.read_all().equals(pa.concat_tables([TABLE, TABLE.slice(1, 1)]))


def test_a_failed_insert_adds_nothing(db: Any) -> None:
    sr.insert_arrow(db, "t", pa.table({"x": [[1]]}))
    bad = pa.concat_tables([pa.table({"x": [[2]]}), pa.table({"x": [[3, None]]})])
    with pytest.raises(ValueError, match="column 'x': a null can stand only"):
        sr.insert_arrow(db, "t", bad)
    assert list(db.execute("SELECT ragged_json(x) FROM t")) == [("[1]",)]
    assert not db.in_transaction


def test_polars(db: Any) -> None:
    pl = pytest.importorskip("polars")
    frame = pl.from_arrow(TABLE).with_columns(
        kind=pl.Series(["a", None, "a"], dtype=pl.Categorical)
    )
    sr.insert_arrow(db, "t", frame)
    back = pl.DataFrame(sr.arrow_reader(db, "SELECT * FROM t", dtypes={"raw": "bytes"}))
    assert back.to_dicts() == frame.to_dicts()
    assert sr.to_list(sr.from_arrow(frame["words"])) == [[["a"], []], [], []]


def test_duckdb(db: Any) -> None:
    duckdb = pytest.importorskip("duckdb").connect()
    sr.insert_arrow(db, "t", duckdb.sql("SELECT range(i) AS x FROM range(4) r(i)"))
    duckdb.register("back", sr.arrow_reader(db, "SELECT ragged_reverse(x) AS x FROM t").read_all())
    assert duckdb.sql("FROM back").fetchall() == [([],), ([0],), ([1, 0],), ([2, 1, 0],)]
