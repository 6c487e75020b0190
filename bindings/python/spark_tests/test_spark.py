"""The pipelines of sql/ on two executors, against one SQLite file: `make check-spark`."""

import os
import random
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pytest
import sqlite_ragged as sr
from cluster import cluster
from pyspark.errors import PythonException
from pyspark.sql import functions
from sqlite_ragged import spark as on_spark
from sqlite_ragged._connections import connect, run_script

ROWS = 3000
RNG = random.Random(0)
WORDS = ["tea", "milk", "jam", "bread", "Call", "now!", "é", "日本", *(f"w{i}" for i in range(30))]


def words(most: int) -> list[str]:
    return RNG.choices(WORDS, range(len(WORDS), 0, -1), k=RNG.randrange(most))


MORE_ROWS: dict[str, Callable[[], tuple[Any, ...]]] = {
    "person": lambda: (
        RNG.choice([None, *range(90)]),
        *RNG.choices(WORDS, k=2),
        "|".join(words(5)),
    ),
    "event": lambda: (RNG.choice([None, *range(200)]), RNG.randrange(40), RNG.randrange(1, 6)),
    "message": lambda: (" ".join(words(12)),),
    "line": lambda: (RNG.randrange(700), RNG.choice(WORDS), RNG.randrange(1, 9), RNG.uniform(0, 9)),
}


@pytest.fixture(scope="session")
def spark() -> Iterator[Any]:
    with cluster(2) as session:
        yield session


class Recipe:
    """A file of sql/, with many more rows in its main table."""

    def __init__(self, spark: Any, folder: Path, name: str, table: str) -> None:
        self.db, self.table = connect((folder / "whole.db").as_uri()), table
        script = (Path(__file__).parents[3] / "sql" / f"{name}.sql").read_text()
        run_script(self.db, script)
        rows = [MORE_ROWS[table]() for _ in range(ROWS)]
        self.db.execute("BEGIN")
        self.db.executemany(f"INSERT INTO {table} VALUES (NULL{', ?' * len(rows[0])})", rows)
        self.db.execute("COMMIT")
        self.frame = spark.createDataFrame(self.read(f"SELECT * FROM {table}"))
        self.views = dict(
            self.db.execute("SELECT name, sql FROM sqlite_schema WHERE type = 'view'")
        )

    def read(self, query: str, **dtypes: str) -> Any:
        return sr.arrow_reader(self.db, query, dtypes=dtypes).read_all()

    def run(self, query: str, schema: str, count: int, **options: Any) -> Any:
        views = [
            sql for name, sql in self.views.items() if name not in options.get("side_tables", ())
        ]
        if options.get("key"):
            options["partitions"] = count
        frame = self.frame.repartition(count)
        return on_spark.select(
            frame, query, schema, table=self.table, views=";".join(views), **options
        )

    def agrees(self, query: str, result: Any) -> None:
        whole = self.read(query).to_pylist()
        assert len(whole) > 100
        assert Counter(map(repr, result.toArrow().to_pylist())) == Counter(map(repr, whole))


each_count = pytest.mark.parametrize("count", [1, 2, 7])


@each_count
def test_wide_and_deep(spark: Any, tmp_path: Path, count: int) -> None:
    recipe = Recipe(spark, tmp_path, "wide_and_deep", "person")
    model = {"model": recipe.read("SELECT * FROM model", embeddings="bytes")}
    for view, schema in {
        "wide": "id long, age_band int, job int, education_x_job long, band_x_hobby array<int>",
        "deep": "id long, hobby_vector array<float>",
    }.items():
        query = f"SELECT * FROM {view}"
        recipe.agrees(query, recipe.run(query, schema, count, side_tables=model))


@each_count
def test_sequence_recommender(spark: Any, tmp_path: Path, count: int) -> None:
    recipe = Recipe(spark, tmp_path, "sequence_recommender", "event")
    items = {"item": spark.createDataFrame(recipe.read("SELECT * FROM item"))}
    query = "SELECT * FROM example"
    schema = (
        "id long, label long, padded array<long>, mask array<byte>, genres array<array<string>>"
    )
    recipe.agrees(query, recipe.run(query, schema, count, key="user", side_tables=items))
    for key in ((), "item"):
        with pytest.raises(on_spark.SplitError, match="PARTITION BY"):
            recipe.run(query, schema, count, key=key, side_tables=items)


@each_count
def test_text_vectors(spark: Any, tmp_path: Path, count: int) -> None:
    recipe = Recipe(spark, tmp_path, "text_vectors", "message")
    query, schema = "SELECT * FROM vector", "id long, sequence array<long>, counts array<long>"
    with pytest.raises(on_spark.SplitError, match="depends on how the rows are split"):
        recipe.run(query, schema, count)
    documents = recipe.run("SELECT terms FROM document", "terms array<string>", count)
    terms = on_spark.vocabulary(documents, "terms", max_tokens=8)
    assert [(terms,)] == list(recipe.db.execute("SELECT terms FROM vocabulary"))
    sides = {"vocabulary": {"terms": [terms]}}
    recipe.agrees(query, recipe.run(query, schema, count, side_tables=sides))


@each_count
def test_baskets(spark: Any, tmp_path: Path, count: int) -> None:
    recipe = Recipe(spark, tmp_path, "baskets", "line")
    query = "SELECT * FROM summary"
    schema = "invoice long, total double, dearest string, tea_and_milk int, like_breakfast double"
    recipe.agrees(query, recipe.run(query, schema, count, key="invoice"))

    # Pairs are made by invoice and counted by pair, so that is two steps.
    with pytest.raises(on_spark.SplitError, match="GROUP BY is not confined"):
        recipe.run(
            "SELECT * FROM bought_together", "products string, baskets long", count, key="invoice"
        )
    pairs = recipe.run("SELECT * FROM pair", "invoice long, products string", count, key="invoice")
    query = "SELECT * FROM bought_together"
    counted = on_spark.select(
        pairs,
        query,
        "products string, baskets long",
        table="pair",
        key="products",
        views=recipe.views["bought_together"],
    )
    recipe.agrees(query, counted)


def test_whole_vocabularies_and_counts(spark: Any) -> None:
    data = pa.table(
        {
            "words": [None, *([words(4), words(3)] for _ in range(300))],
            "ids": [None, *([RNG.randrange(400) for _ in words(4)] for _ in range(300))],
        }
    )
    db, frame = connect(":memory:"), spark.createDataFrame(data).repartition(5)
    sr.insert_arrow(db, "t", data)
    for ours, whole in [
        (on_spark.vocabulary(frame, "words"), "ragged_vocab(words)"),
        (on_spark.vocabulary(frame, "ids", min_count=2), "ragged_vocab(ids, 'min_count=2')"),
        (
            on_spark.bincount(frame, "ids", minlength=500),
            "ragged_bincount_agg(ids, 'minlength=500')",
        ),
        (
            on_spark.bincount(frame, "ids", maxlength=99, binary_output=True),
            "ragged_bincount_agg(ids, 'maxlength=99, binary_output=true')",
        ),
    ]:
        assert [(ours,)] == list(db.execute(f"SELECT {whole} FROM t"))


def test_every_type_there_and_back(spark: Any) -> None:
    schema = "`a.b` boolean, f float, s string, raw binary, m array<array<short>>, r array<binary>"
    rows = [
        (True, 0.5, "[é]", b"\xff", [[1], []], [b"\0"]),
        (None,) * 6,
        (False, 1.0, "", b"", [], []),
    ]
    frame = spark.createDataFrame(rows, schema).withColumn("unread", functions.current_date())
    result = on_spark.select(
        frame.repartition(5), 'SELECT r, m, raw, s, f, "a.b" FROM input', schema
    )
    assert sorted(map(repr, result.collect())) == sorted(map(repr, frame.drop("unread").collect()))
    assert (
        on_spark.select(frame, "SELECT ? AS n FROM input", "n int", parameters=[7]).collect()
        == [(7,)] * 3
    )


def test_a_key_s_rows_keep_the_frame_s_order(spark: Any) -> None:
    frame = spark.range(0, 30_000, 1, 6).selectExpr("id % 3 AS k", "id")
    query = "SELECT k, ragged_agg(id) AS ids FROM input GROUP BY k"
    rows = on_spark.select(frame, query, "k int, ids array<int>", key="k").collect()
    assert sorted(rows) == [(k, list(range(k, 30_000, 3))) for k in range(3)]


def test_mistakes_are_found_before_any_job(spark: Any) -> None:
    frame = spark.range(1).selectExpr("id", "0.5D AS f", "current_date() AS day")
    cases: list[tuple[str, dict[str, Any], str]] = [
        ("SELECT nope FROM input", {}, "no such column: nope"),
        ("SELECT id AS x FROM input", {}, r"columns are \['x'\], but the schema has \['id'\]"),
        ("SELECT day AS id FROM input", {}, "column 'day' is date"),
        ("SELECT id FROM input", {"key": "f"}, "the key 'f' must be"),
        ("SELECT id FROM input", {"key": "nope"}, "the key 'nope' is not among"),
        (
            "SELECT id FROM v",
            {"views": "CREATE TABLE v AS SELECT id FROM input"},
            "only CREATE VIEW",
        ),
        (
            "SELECT id FROM input",
            {"side_tables": {"Input": {"id": [1]}}},
            "two tables have one name",
        ),
    ]
    for query, options, message in cases:
        with pytest.raises(Exception, match=message):
            on_spark.select(frame, query, "id long", **options)


def test_a_sql_error_reaches_the_driver(spark: Any) -> None:
    query = "SELECT ragged_gather('[5,6]', id) AS x FROM input"
    with pytest.raises(PythonException, match="ragged_gather: indices = 2 is outside"):
        on_spark.select(spark.range(3), query, "x long").collect()


def test_a_killed_task_is_retried_with_nothing_lost_or_doubled(spark: Any, tmp_path: Path) -> None:
    def die_once(batches: Iterator[Any]) -> Iterator[Any]:
        for number, batch in enumerate(batches):
            yield batch
            if number == 2 and not (tmp_path / "died").exists():
                (tmp_path / "died").touch()
                os._exit(1)

    frame = spark.range(0, 200_000, 1, 2).selectExpr("id % 90000 AS k", "id")
    query = "SELECT k, sum(id) AS total FROM input GROUP BY k"
    result = on_spark.select(frame, query, "k long, total long", key="k", partitions=2)
    found = result.mapInArrow(die_once, result.schema).toArrow().sort_by("k")
    assert (tmp_path / "died").exists()
    assert found["total"].to_pylist() == [sum(range(k, 200_000, 90_000)) for k in range(90_000)]


def test_a_task_s_memory_does_not_grow_with_its_partition() -> None:
    """Runs a task's own code, in a process whose peak can be read."""
    script = Path(__file__).with_name("task_memory.py")
    small, large = map(int, subprocess.check_output([sys.executable, script]).split())
    assert large < 1.3 * small
