"""TensorFlow's other ops, the list functions and the feature functions, beside the fastest peer."""

from collections.abc import Iterator

from ..data import Dataset
from ..session import Session
from ..table import Table, geometric_mean, milliseconds, times
from ..workload import OURS, Contest
from ..workloads.functions import WORKLOADS

ROWS = 50_000


def run(session: Session) -> Iterator[Table]:
    data = Dataset(session.rows or ROWS)
    contest = Contest(session, session.connect(), data)
    header = ["Function", "Ours, ms", "Fastest peer", "Its ms", "Ratio", "To TensorFlow", "Memory"]
    table = Table(f"{data.rows:,} rows", header)
    ratios = []
    for workload in WORKLOADS:
        if not session.wants(workload.name):
            continue
        with session.attempt(workload.name):
            outcome = contest.run(workload)
            ratios.append([outcome.ratio(), outcome.ratio("TensorFlow")])
            table.add(
                f"`{workload.name}`" + (", over a table" if workload.is_query else ""),
                milliseconds(outcome.seconds[OURS]),
                outcome.fastest_peer,
                milliseconds(outcome.seconds.get(outcome.fastest_peer)),
                *map(times, ratios[-1]),
                "" if workload.is_query else times(contest.memory(workload, outcome.result), 3),
            )
    if ratios and not session.alone:
        means = (times(geometric_mean(column)) for column in zip(*ratios, strict=True))
        table.add("**Geometric mean**", "", "", "", *means, "")
    yield table
