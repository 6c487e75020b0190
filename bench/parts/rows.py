"""A list per table row, in a file, beside DuckDB and SQLite's JSON functions."""

from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ..data import WIDTH, Dataset
from ..session import Session
from ..table import Table, milliseconds, times
from ..tensor import Agreement, DisagreementError, Tensor, require_agreement
from ..workload import JSON, OURS, Contest, as_query
from ..workloads.rows import BESIDE_JSON, QUERIES, Query

ROWS = 500_000
FLOOR = "floor"
BY_KEY = "one row by key, padded, from Python"


def _scan(contest: Contest, query: Query) -> list[str]:
    floor = {FLOOR: contest.counted(query.floor).run} if query.floor else {}
    outcome = contest.run(query.workload, lambda _: floor)
    over_floor = outcome.ratio(OURS, FLOOR)
    return [
        query.workload.name,
        *(milliseconds(outcome.seconds.get(name)) for name in (OURS, "DuckDB", JSON)),
        times(outcome.ratio("DuckDB")),
        times(outcome.ratio(JSON)),
        times(over_floor),
        query.target,
    ]


def _by_key(session: Session, contest: Contest) -> list[str]:
    """What a server does for a request: binds a key, and gets an array."""
    keys = np.random.default_rng(0).integers(contest.ours.data.rows, size=4096).tolist()
    padded = f"ragged_to_bytes(ragged_to_tensor(:ids, {WIDTH}), 'int64')"
    sql = contest.ours.over_table(as_query(padded)) + " WHERE rowid = :key + 1"
    statement, our_keys, their_keys = contest.ours.db.prepare(sql), cycle(keys), cycle(keys)

    def ours() -> Any:
        statement.bind("key", next(our_keys))
        blob: Any = statement.value()
        return np.frombuffer(blob, np.int64)

    def theirs() -> Any:
        query = f"SELECT list_resize(ids, {WIDTH}, 0) FROM keyed WHERE key = ?"
        return np.array(contest.duck.db.execute(query, [next(their_keys)]).fetchone()[0])

    entrants = {OURS: ours}
    if not session.alone:
        fill = contest.duck.over_table("INSERT INTO keyed SELECT rowid, ids FROM {table}")
        contest.duck.db.execute(f"CREATE TABLE keyed(key BIGINT PRIMARY KEY, ids BIGINT[]); {fill}")
        contest.duck.db.execute("CHECKPOINT")
        for _ in range(20):
            require_agreement("DuckDB", Tensor(ours()), Tensor(theirs()), Agreement.VALUES)
        entrants["DuckDB"] = theirs
    seconds = session.timer.race(entrants)
    mine, peer = seconds[OURS], seconds.get("DuckDB")
    ratio = times(peer and peer / mine)
    return [BY_KEY, milliseconds(mine), milliseconds(peer), "", ratio, "", "", "20x"]


def _beside_duckdb(session: Session, contest: Contest) -> Table:
    header = "Query|Ours, ms|DuckDB, ms|JSON, ms|To DuckDB|To JSON|Over the floor|Target"
    table = Table(f"{contest.ours.data.rows:,} rows", header.split("|"))
    for query in QUERIES:
        if session.wants(query.workload.name):
            with session.attempt(query.workload.name):
                table.add(*_scan(contest, query))
    if session.wants(BY_KEY):
        with session.attempt(BY_KEY):
            table.add(*_by_key(session, contest))
    return table


def _beside_json(session: Session, contest: Contest) -> Table:
    table = Table("Listing and printing", ["Functions", "Ours, ms", "JSON, ms", "Ratio"])
    for name, queries in BESIDE_JSON.items():
        if not session.wants(name):
            continue
        with session.attempt(name):
            ours, theirs = (contest.ours.prepare(contest.ours.over_table(q)) for q in queries)
            if ours.value() != theirs.value():
                raise DisagreementError(f"we give {ours.value()!r}, and JSON {theirs.value()!r}")
            mine, peer = session.timer.race({OURS: ours.run, JSON: theirs.run}).values()
            table.add(name, milliseconds(mine), milliseconds(peer), times(peer / mine))
    return table


def run(session: Session) -> Iterator[Table]:
    with TemporaryDirectory() as folder:
        db = session.connect(str(Path(folder, "lists.sqlite")))
        data = Dataset(session.rows or ROWS)
        contest = Contest(session, db, data, str(Path(folder, "lists.duckdb")))
        yield _beside_duckdb(session, contest)
        yield _beside_json(session, contest)
