"""Which queries may run on partitions. None of this needs Spark."""

import random
from collections import Counter
from typing import Any

import pytest
from sqlite_ragged._splitting import SplitError, check

TABLES = [
    "CREATE TABLE t(k TEXT, j INTEGER, a INTEGER, b INTEGER)",
    "CREATE TABLE s(k TEXT, a INTEGER, c INTEGER)",
    "CREATE VIEW per_key AS SELECT k, count(*) AS n, sum(a) AS a FROM t GROUP BY k",
    "CREATE VIEW swapped AS SELECT a AS k, k AS a FROM t",
]

ANY_SPLIT = """
SELECT * FROM t WHERE a > 1 ORDER BY b
SELECT 1 AS "GROUP BY", 'count(*) LIMIT 1' FROM t -- DISTINCT
SELECT max(a, b), ragged_sum(ragged_range(a)) FROM t
SELECT k, value FROM t LEFT JOIN ragged_each(ragged_range(a))
SELECT t.a, c FROM s JOIN t USING (a)
SELECT t.a, c FROM s CROSS JOIN t
SELECT t.a, c FROM t LEFT JOIN s USING (a)
SELECT b, n FROM t JOIN (SELECT a, count(*) AS n FROM s GROUP BY a) USING (a)
SELECT b, n FROM (SELECT a, rank() OVER (ORDER BY c) AS n FROM s LIMIT 3) JOIN t USING (a)
SELECT (SELECT count(DISTINCT value % 2) FROM ragged_range(a)) FROM t
SELECT (SELECT c FROM s WHERE s.a = t.a ORDER BY c LIMIT 1), (SELECT max(c) FROM s) FROM t
SELECT ragged_lookup((SELECT ragged_pin(ragged_vocab(k)) FROM s), k) FROM t
SELECT a FROM t WHERE a IN (SELECT DISTINCT a FROM s) OR b NOT IN (1, 2, 3)
SELECT a FROM t WHERE EXISTS (SELECT 1 FROM s WHERE s.a = t.a)
WITH m AS MATERIALIZED (SELECT a + 1 AS a FROM t) SELECT * FROM m
"""

BY_KEY = """
SELECT k, count(*) FROM t GROUP BY k
SELECT k FROM t GROUP BY k
SELECT count(DISTINCT a), group_concat(b) FROM t GROUP BY j, k HAVING count(*) > 1 ORDER BY 1
SELECT a, count(*) FROM swapped GROUP BY a
SELECT DISTINCT a, k FROM t
SELECT DISTINCT k FROM t WHERE k = 'a'
SELECT DISTINCT k, n FROM per_key
SELECT sum(a) OVER (PARTITION BY k ORDER BY b) FROM t
SELECT lag(a) OVER (PARTITION BY k), rank() OVER (PARTITION BY j, k ORDER BY a) FROM t
SELECT * FROM (SELECT a, row_number() OVER (PARTITION BY k ORDER BY a) AS n FROM t) WHERE n < 3
SELECT k, max(n) FROM (SELECT k, count(*) AS n FROM t GROUP BY k, a) GROUP BY k
SELECT sum(count(*)) OVER (PARTITION BY k) FROM t GROUP BY k, a
SELECT x.a, y.a FROM t x JOIN t y ON x.a < y.a AND x.k = y.k
SELECT x.a, y.a FROM t x LEFT JOIN t y ON x.k IS y.k AND x.a < y.a
SELECT y.k, count(*) FROM t x JOIN t y USING (k) GROUP BY y.k
SELECT t.a, n FROM t JOIN per_key USING (k)
SELECT (SELECT count(*) FROM t y WHERE y.k = x.k AND y.a < x.a) FROM t x
SELECT (SELECT a FROM t y WHERE y.k = x.k ORDER BY a LIMIT 1) FROM t x
SELECT a FROM t x WHERE EXISTS (SELECT 1 FROM t y WHERE y.k = x.k AND y.a > x.a)
WITH g AS (SELECT k, a FROM t GROUP BY k, a) SELECT x.a, y.a FROM g x JOIN g y USING (k)
"""

NEVER = """
SELECT count(*) FROM t
SELECT k, max(a) FROM t
SELECT (SELECT sum(t.a) FROM s) FROM t
SELECT a FROM t GROUP BY a
SELECT a FROM t WHERE a = 1 GROUP BY a
SELECT k, count(*) FROM swapped GROUP BY k
SELECT count(*) FROM t GROUP BY lower(k)
SELECT count(*) FROM t GROUP BY k COLLATE NOCASE
SELECT count(*) FROM t GROUP BY CAST(k AS INT)
SELECT count(*) FROM t GROUP BY CASE WHEN a > 1 THEN k END
SELECT count(*) FROM t GROUP BY (SELECT t.k FROM s WHERE s.a = t.a)
SELECT count(*) FROM t JOIN s USING (a) GROUP BY s.k
SELECT n, count(*) FROM per_key GROUP BY n
SELECT sum(n) FROM per_key
SELECT DISTINCT a FROM t
SELECT DISTINCT a FROM t WHERE a = 1
SELECT DISTINCT k COLLATE NOCASE FROM t
SELECT DISTINCT count(*) FROM t GROUP BY k
SELECT row_number() OVER () FROM t
SELECT lead(a) OVER (ORDER BY k) FROM t
SELECT rank() OVER (ORDER BY k) FROM t
SELECT sum(a) OVER (PARTITION BY k), sum(a) OVER (PARTITION BY j) FROM t
SELECT k, sum(n) OVER () FROM (SELECT * FROM per_key ORDER BY k) ORDER BY k, 2
SELECT a FROM t LIMIT 5
SELECT a FROM t LIMIT -1 OFFSET 1
SELECT k FROM (SELECT * FROM t ORDER BY a LIMIT 5) GROUP BY k
SELECT x.a FROM t x, t y
SELECT x.a FROM t x JOIN t y USING (a)
SELECT x.a FROM t x JOIN t y ON x.k = y.k OR x.a = y.a
SELECT x.a FROM t x JOIN t y ON x.a = y.a OR x.k = y.k
SELECT x.a FROM t x JOIN t y ON x.k = y.k COLLATE NOCASE
SELECT x.a FROM t x JOIN t y ON x.k <> y.k
SELECT x.a FROM t x CROSS JOIN t y ON y.k = iif(x.a > 1, x.k, y.k)
SELECT x.a FROM t x LEFT JOIN t y ON x.a = y.b WHERE x.k IS y.k
SELECT count(*) FROM t x LEFT JOIN t y ON x.k = y.k AND x.a < y.a GROUP BY y.k
SELECT (SELECT count(*) + count(*) FILTER (WHERE y.k = x.k) FROM t y) FROM t x
WITH m AS MATERIALIZED (SELECT * FROM t) SELECT x.a FROM m x, m y WHERE y.k = y.k
SELECT a - (SELECT avg(a) FROM t) FROM t
SELECT a FROM t WHERE a IN (SELECT b FROM t)
SELECT c FROM s WHERE a IN (SELECT a FROM t WHERE t.k = s.k)
SELECT c FROM s WHERE EXISTS (SELECT 1 FROM t WHERE t.k = s.k)
SELECT c FROM s WHERE EXISTS (SELECT 1 FROM t)
SELECT c FROM s WHERE EXISTS (SELECT 1 FROM per_key WHERE n > c)
SELECT c FROM s LEFT JOIN t USING (k)
SELECT c, n FROM s LEFT JOIN per_key USING (k)
SELECT c FROM t FULL JOIN s USING (k)
SELECT c FROM s
SELECT a FROM t UNION ALL SELECT 1
SELECT * FROM (SELECT a FROM t UNION ALL SELECT a FROM s) ORDER BY 1
SELECT a FROM t EXCEPT SELECT b FROM t
SELECT rowid FROM t
SELECT random() FROM t
DELETE FROM t RETURNING a
PRAGMA user_version
"""


@pytest.fixture
def db(db: Any) -> Any:
    for statement in TABLES:
        db.execute(statement)
    return db


def accepts(db: Any, query: str, *key: str) -> bool:
    try:
        check(db, query, (), "t", key)
    except SplitError:
        return False
    return True


def fill(db: Any, table: str, rows: list[tuple[Any, ...]]) -> None:
    db.execute(f"DELETE FROM {table}")
    for row in rows:
        db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)


def splits_alike(db: Any, query: str, keyed: bool, rng: random.Random) -> bool:
    """Runs it on made-up rows: whole, and in pieces."""
    keys, numbers = ["a", "A", "1", "01", None], [0, 1, 2, 3, None]
    rows = [(rng.choice(keys), *rng.choices(numbers, k=3)) for _ in range(12)]
    fill(db, "s", [(rng.choice(keys), *rng.choices(numbers, k=2)) for _ in range(4)])
    fill(db, "t", rows)
    whole = Counter(db.execute(query))
    pieces = (
        [[row for row in rows if row[0] == key] for key in keys] if keyed else [rows[:5], rows[5:]]
    )
    together: Counter[Any] = Counter()
    for piece in [*pieces, []]:
        fill(db, "t", piece)
        together.update(db.execute(query))
    return together == whole


@pytest.mark.parametrize("query", ANY_SPLIT.strip().splitlines())
def test_needs_no_key(db: Any, query: str) -> None:
    check(db, query, (), "t", [])
    assert splits_alike(db, query, False, random.Random(0))


@pytest.mark.parametrize("query", BY_KEY.strip().splitlines())
def test_needs_its_key(db: Any, query: str) -> None:
    check(db, query, (), "t", ["k"])
    assert not accepts(db, query)
    assert not accepts(db, query, "k", "b")
    assert splits_alike(db, query, True, random.Random(0))


@pytest.mark.parametrize("query", NEVER.strip().splitlines())
def test_is_refused(db: Any, query: str) -> None:
    assert not accepts(db, query)
    assert not accepts(db, query, "k")


def test_a_key_of_two_columns(db: Any) -> None:
    assert accepts(db, "SELECT count(*) FROM t GROUP BY b, a", "a", "b")
    assert accepts(db, "SELECT x.j FROM t x JOIN t y USING (b, a)", "a", "b")
    assert not accepts(db, "SELECT x.j FROM t x JOIN t y ON x.a = y.b AND x.b = y.a", "a", "b")


def test_messages(db: Any) -> None:
    with pytest.raises(
        SplitError, match="GROUP BY depends on how the rows are split; name its key"
    ):
        check(db, "SELECT * FROM per_key", (), "t", [])
    with pytest.raises(
        SplitError, match=r"GROUP BY is not confined to one value of the key \['a'\]"
    ):
        check(db, "SELECT * FROM per_key", (), "t", ["a"])
    with pytest.raises(Exception, match="one statement"):
        check(db, "SELECT a FROM t; SELECT count(*) FROM t", (), "t", [])


def test_the_columns_that_are_read(db: Any) -> None:
    assert check(db, "SELECT b FROM t NATURAL JOIN s WHERE c > ?", [1], "t", []) == ["k", "a", "b"]


def random_query(rng: random.Random, depth: int) -> str:
    """A SELECT of the columns k and a, most of whose parts are nearly safe."""
    pick = rng.choice

    def source() -> str:
        return f"({random_query(rng, depth - 1)})" if depth and rng.random() < 0.5 else pick("ttts")

    def key() -> str:
        near = [
            "x.a",
            "lower(x.k)",
            "x.k COLLATE NOCASE",
            "CAST(x.k AS INT)",
            "iif(x.a, x.k, NULL)",
        ]
        return pick([f"{pick(names)}.k"] * 8 + near + ["+x.k", "coalesce(x.k, 'a')"])

    def condition(other: str) -> str:
        same = f"{other}.k {pick(['=', '=', '=', 'IS', '>='])} {key()}"
        more = f"{other}.a {pick('=<')} {pick(['x.a', '2'])}"
        return pick([same, same, f"{more} AND {same}", f"{more} OR {same}", more])

    names, tables = ["x"], f"{source()} x"
    if rng.random() < 0.4:
        tables += f" {pick(['', 'LEFT', 'CROSS'])} JOIN {source()} y ON {condition('y')}"
        names.append("y")
    inner = f"FROM {source()} z WHERE {condition('z')}"
    where = pick(
        ["1"] * 4 + ["x.a = 1", "x.k = 'a'", condition(names[-1]), f"EXISTS (SELECT 1 {inner})"]
    )
    window = f"OVER ({pick([f'PARTITION BY {key()}'] * 5 + [''])} ORDER BY {key()}, x.a)"
    group = key()
    columns, tail = pick(
        [
            (f"{key()} AS k, {pick(names)}.a AS a", ""),
            (f"{key()} AS k, (SELECT {pick(['count(*)', 'max(z.a)'])} {inner}) AS a", ""),
            (f"{key()} AS k, {pick(['rank()', 'sum(x.a)', 'cume_dist()'])} {window} AS a", ""),
            (
                f"{group} AS k, {pick(['count(*)', 'count(DISTINCT x.a)'])} AS a",
                f"GROUP BY {group}",
            ),
        ]
    )
    tail += pick([""] * 8 + [" ORDER BY 1", " ORDER BY 1, 2", " ORDER BY 2 DESC", " LIMIT 3"])
    return f"SELECT {pick(['', '', '', 'DISTINCT'])} {columns} FROM {tables} WHERE {where} {tail}"


def test_whatever_is_accepted_splits_alike(db: Any) -> None:
    rng, accepted = random.Random(3), 0
    for _ in range(300):
        query = random_query(rng, rng.randrange(3))
        for key in ([], ["k"]):
            if accepts(db, query, *key):
                accepted += 1
                assert splits_alike(db, query, bool(key), rng), query
    assert accepted > 40
