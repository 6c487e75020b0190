"""Ten operations on a batch per call, beside the fastest peer."""

from collections.abc import Iterator
from functools import partial

from ..data import Dataset
from ..ours import is_sparse
from ..session import Session
from ..sqlite import Value
from ..table import Table, geometric_mean, milliseconds, times
from ..workload import OURS, Contest, Run, Workload
from ..workloads.batch import operations

SIZES = (8192, 1_000_000)
INT64 = "int64"
TARGETS = {
    "gather": 6,
    "pick": 3,
    "pad": 12,
    "sparse": 8,
    "count rows": 6,
    "count all": 2,
    "hash ints": 6,
    "hash text": 5,
    "cross": 10,
    "fill": 10,
}
MEAN_TARGET = 6


def _as_int64(contest: Contest, workload: Workload, result: Value) -> dict[str, Run]:
    """The call, and then every array of its result as a model takes it."""
    db = contest.ours.db
    if db.value("SELECT ragged_type(:r)", r=result) != "int":
        return {}
    if is_sparse(db, result):
        arrays = ["ragged_indices(:r)", "ragged_values(:r)"]
    elif "?" in db.value("SELECT ragged_info(:r)", r=result):
        arrays = ["ragged_row_splits(:r)", ":r"]
    else:
        arrays = [":r"]
    columns = ", ".join(f"typeof(ragged_to_bytes({array}, 'int64'))" for array in arrays)
    call, export = contest.statement(workload), db.prepare(f"SELECT {columns}", r=result)
    return {INT64: lambda: (call.run(), export.run())}  # type: ignore[func-returns-value]


def _measure(session: Session, rows: int) -> Table:
    header = "Operation|Ours, ms|Fastest peer|Its ms|Ratio|Target|As int64|To TensorFlow|Memory"
    table = Table(f"{rows:,} rows", header.split("|"))
    contest = Contest(session, session.connect(), Dataset(rows))
    ratios = []
    for key, workload in operations().items():
        if not session.wants(workload.name):
            continue
        with session.attempt(workload.name):
            outcome = contest.run(workload, partial(_as_int64, contest, workload))
            ratio, peer = outcome.ratio(), outcome.fastest_peer
            ratios.append([ratio, outcome.ratio(entrant=INT64), outcome.ratio("TensorFlow")])
            table.add(
                workload.name,
                milliseconds(outcome.seconds[OURS]),
                peer,
                milliseconds(outcome.seconds.get(peer)),
                times(ratio),
                f"{TARGETS[key]}x",
                *map(times, ratios[-1][1:]),
                times(contest.memory(workload, outcome.result), 3),
            )
            table.bars |= {workload.name: ratio} if ratio else {}
    if table.bars:
        mean, *others = (times(geometric_mean(column)) for column in zip(*ratios, strict=True))
        table.add("**Geometric mean**", "", "", "", mean, f"{MEAN_TARGET}x", *others, "")
    return table


def run(session: Session) -> Iterator[Table]:
    for rows in [session.rows] if session.rows else SIZES:
        yield _measure(session, rows)
