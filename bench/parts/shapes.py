"""The ten batch operations on other shapes of data."""

from collections.abc import Iterator

from ..data import Dataset, Shape
from ..session import Session
from ..table import Table, geometric_mean, milliseconds, times
from ..workload import OURS, Contest
from ..workloads.batch import operations

ROWS = 32_768  # at the usual mean length; every shape has as many values as that
MOVES = {"gather", "pick", "pad", "sparse", "fill"}
ON_TEXT = {"hash text", "cross"}
ALL = set(operations())

# Each with the operations that it changes.
SHAPES = {
    "mean length 2": (Shape(mean_length=2), ALL),
    "mean length 8": (Shape(mean_length=8), ALL),
    "mean length 100": (Shape(mean_length=100), ALL),
    "mean length 500": (Shape(mean_length=500), ALL),
    "skewed lengths": (Shape(skewed=True), ALL),
    "1-byte ids": (Shape(vocabulary=100), ALL - ON_TEXT),
    "2-byte ids": (Shape(vocabulary=30_000), ALL - ON_TEXT),
    "8-byte ids": (Shape(id_stride=10**12 + 39), ALL - ON_TEXT),
    "float32": (Shape(elements="floats"), MOVES),
    "short strings": (Shape(elements="words"), MOVES),
    "80-byte strings": (Shape(elements="words", word_prefix="token" * 15), MOVES | ON_TEXT),
    "rank 3": (Shape(rank=3), ALL),
}


def run(session: Session) -> Iterator[Table]:
    values = int((session.rows or ROWS) * Shape().mean_length)
    unit = "Milliseconds" if session.alone else "Ratio to the fastest peer"
    table = Table(f"{unit}, on about {values:,} values", ["Shape", *operations(), "Mean"])
    for name, (shape, changed) in SHAPES.items():
        rows = int(values / shape.mean_length / (4 if shape.rank == 3 else 1))
        contest = Contest(session, session.connect(), Dataset(rows, shape))
        workloads = operations(shape.rank, "''" if shape.elements == "words" else "0")
        cells, ratios = dict.fromkeys(workloads, ""), []
        for key, workload in workloads.items():
            label = f"{name}: {workload.name}"
            if key in changed and session.wants(label):
                with session.attempt(label):
                    outcome = contest.run(workload)
                    ratios.append(outcome.ratio())
                    cells[key] = times(ratios[-1]) or milliseconds(outcome.seconds[OURS])
        if ratios:
            table.add(name, *cells.values(), times(geometric_mean(ratios)))
    yield table
