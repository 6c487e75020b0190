"""The compute-bound functions on one thread and on two, and the peers on two."""

from collections.abc import Iterator
from functools import partial

from ..data import Dataset
from ..ours import Ours
from ..session import Session
from ..sqlite import Value
from ..table import Table, milliseconds, times
from ..tensor import DisagreementError
from ..workload import OURS, Contest, Run, Workload
from ..workloads import batch, functions

ROWS = 200_000
SINGLE = "one thread"
BATCH = ("hash ints", "hash text", "cross", "count rows", "count all")
FUNCTIONS = ("ragged_sort", "ragged_hash", "ragged_embedding_bag")


def _on_one_thread(single: Ours, workload: Workload, result: Value) -> dict[str, Run]:
    if single.value(workload.sql) != result:
        raise DisagreementError("one thread and two give different bytes")
    return {SINGLE: single.call(workload.sql).run}


def run(session: Session) -> Iterator[Table]:
    data = Dataset(session.rows or ROWS)
    single = Ours(session.connect(), data)
    contest = Contest(session, session.connect(), data)
    contest.ours.db.value("PRAGMA threads = 1")  # helpers, beside the caller's own thread
    header = "Operation|One thread, ms|Two, ms|Gain|Fastest peer on two|Its ms|Ratio"
    table = Table(f"{data.rows:,} rows", header.split("|"))
    workloads = [batch.operations()[key] for key in BATCH]
    workloads += [workload for workload in functions.WORKLOADS if workload.name in FUNCTIONS]
    for workload in workloads:
        if not session.wants(workload.name):
            continue
        with session.attempt(workload.name):
            outcome = contest.run(workload, partial(_on_one_thread, single, workload))
            table.add(
                workload.name.removeprefix("ragged_"),
                milliseconds(outcome.seconds[SINGLE]),
                milliseconds(outcome.seconds[OURS]),
                times(outcome.ratio(SINGLE)),
                outcome.fastest_peer,
                milliseconds(outcome.seconds.get(outcome.fastest_peer)),
                times(outcome.ratio()),
            )
    yield table
