"""One job as we and the peers spell it, and the contest between them."""

import inspect
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from .data import Dataset
from .ours import Ours, decode, size_of
from .peers import PEERS, Duck, pa, to_neutral
from .session import Session
from .sqlite import Connection, Statement, Value
from .tensor import Agreement, require_agreement

OURS = "ours"
JSON = "SQLite's JSON"

# A peer's code is SQL for DuckDB, or a function of the inputs that its parameters name. That may
# return NotImplemented, or do some set-up and return the functools.partial that is to be timed.
Code = str | Callable[..., Any]
Run = Callable[[], Any]


@dataclass(frozen=True)
class Workload:
    name: str
    sql: str  # an expression over whole batches, or a query of `{table}` with a column `r`
    peers: Mapping[str, Code] = field(default_factory=dict)
    agreement: Agreement = Agreement.VALUES
    json_sql: str = ""  # the same with SQLite's JSON functions
    lists_per_blob: int = 1  # in our table

    @property
    def is_query(self) -> bool:
        return self.sql.startswith("SELECT")


def as_query(sql: str) -> str:
    return sql if sql.startswith("SELECT") else f"SELECT {sql} AS r FROM {{table}}"


@dataclass(frozen=True)
class Outcome:
    """Seconds a run, by entrant."""

    seconds: Mapping[str, float]
    result: Value

    @property
    def fastest_peer(self) -> str:
        titles = (peer.title for peer in PEERS.values() if peer.title in self.seconds)
        return min(titles, key=self.seconds.__getitem__, default="")

    def ratio(self, peer: str = "", entrant: str = OURS) -> float | None:
        """How many times faster we are than `peer`, by default the fastest."""
        theirs, ours = self.seconds.get(peer or self.fastest_peer), self.seconds.get(entrant)
        return theirs / ours if theirs and ours else None


class Contest:
    """Runs workloads on one data set."""

    def __init__(
        self, session: Session, db: Connection, data: Dataset, duckdb_file: str = ":memory:"
    ) -> None:
        self.ours = Ours(db, data)
        self._session = session
        self._duckdb_file = duckdb_file
        self._inputs: dict[tuple[str, str], Any] = {}

    @cached_property
    def duck(self) -> Duck:
        return Duck(self.ours.data, self._duckdb_file)

    def counted(self, sql: str, lists_per_blob: int = 1) -> Statement:
        """Computes every row's result, and returns none of them."""
        query = self.ours.over_table(as_query(sql), lists_per_blob)
        return self.ours.prepare(f"SELECT count(r) FROM ({query})")

    def statement(self, workload: Workload) -> Statement:
        if workload.is_query:
            return self.counted(workload.sql, workload.lists_per_blob)
        return self.ours.call(workload.sql)

    def result(self, workload: Workload) -> Value:
        if workload.is_query:
            query = self.ours.over_table(workload.sql, workload.lists_per_blob)
            collect = "ragged_stack" if workload.lists_per_blob == 1 else "ragged_concat_agg"
            return self.ours.value(f"{collect}(r) FROM ({query})")
        return self.ours.value(workload.sql)

    def memory(self, workload: Workload, result: Value) -> float:
        """The peak, inputs included, over the size of inputs plus result."""
        inputs = self.ours.input_bytes(workload.sql)
        return (inputs + self.statement(workload).peak_bytes()) / (inputs + size_of(result))

    def run(
        self, workload: Workload, more: Callable[[Value], Mapping[str, Run]] | None = None
    ) -> Outcome:
        """Checks each peer's values against ours, then times all, with any `more` entrants."""
        result = self.result(workload)
        entrants: dict[str, Run] = {OURS: self.statement(workload).run}
        entrants |= more(result) if more else {}
        if not self._session.alone:
            entrants |= self._checked_peers(workload, result)
        return Outcome(self._session.timer.race(entrants), result)

    def _checked_peers(self, workload: Workload, result: Value) -> dict[str, Run]:
        expected = decode(self.ours.db, result)
        peers = {
            PEERS[key].title: partial(self._peer, key, code) for key, code in workload.peers.items()
        }
        if workload.json_sql:
            peers[JSON] = partial(self._json, workload.json_sql)
        runs = {}
        for title, start in peers.items():
            run, theirs = start()
            if theirs is not NotImplemented:
                require_agreement(title, expected, to_neutral(theirs), workload.agreement)
                runs[title] = run
        return runs

    def _peer(self, key: str, code: Code) -> tuple[Run, Any]:
        """What to time, and its result."""
        if isinstance(code, str):
            query, db = self.duck.over_table(as_query(code)), self.duck.db
            order = " ORDER BY rowid" if " OVER " in query else ""  # a window shuffles its rows
            result = db.sql(query + order).to_arrow_table()["r"]
            return lambda: db.execute(f"SELECT count(r) FROM ({query})").fetchall(), result
        run = partial(
            code, *(self._input(key, name) for name in inspect.signature(code).parameters)
        )
        result = run()
        return (result, result()) if isinstance(result, partial) else (run, result)

    def _json(self, sql: str) -> tuple[Run, Any]:
        query = self.ours.over_table(as_query(sql))
        rows = json.loads(str(self.ours.value(f"json_group_array(json(r)) FROM ({query})")))
        if isinstance(rows[0], dict):
            counts = [[(int(key), count) for key, count in row.items()] for row in rows]
            result = pa.array(counts, pa.map_(pa.int64(), pa.int64()))
        else:
            result = pa.array(rows)
        return self.counted(sql).run, result

    def _input(self, key: str, name: str) -> Any:
        if (key, name) not in self._inputs:
            self._inputs[key, name] = PEERS[key].convert(self.ours.data[name])
        return self._inputs[key, name]
