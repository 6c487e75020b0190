"""Every function that ragged_functions lists, through each of its interfaces."""

import ctypes
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial

from ..data import Dataset, Shape
from ..ours import Ours, size_of
from ..session import Session
from ..sqlite import Connection, Statement, parameters
from ..table import Table, figure, times
from ..workloads.calls import BATCH_CALLS, ROW_CALLS

ROWS = 500_000
MEAN_LENGTH = int(Shape().mean_length)
OF_SQL_VALUES = {"ragged_agg", "ragged_history"}  # these take a table row for each value
WINDOW_ONLY = {"ragged_history"}


@dataclass(frozen=True)
class Interface:
    name: str
    members: str  # SQL for the names that have it
    small: str  # many calls
    large: str  # one call, or one pass over a table
    share: float = 1  # of the values; a window visits each 20 times


_OF_TYPE = "SELECT name FROM pragma_function_list WHERE type = '{}'"
_AGGREGATE = "SELECT typeof({call}) FROM {{table}}"
_WINDOW = "SELECT count(r) FROM (SELECT {call} OVER ({frame}) AS r FROM {{table}})"
INTERFACES = [
    Interface(
        "Scalar",
        _OF_TYPE.format("s"),
        "SELECT count({call}) FROM {{table}}",
        "SELECT typeof({call})",
    ),
    Interface(
        "In FROM",
        "SELECT name FROM pragma_module_list",
        "SELECT count(value) FROM {{table}}, {call}",
        "SELECT count(value) FROM {call}",
    ),
    Interface("Aggregate", _OF_TYPE.format("w"), _AGGREGATE, _AGGREGATE),
    Interface("Window of 20 rows", _OF_TYPE.format("w"), _WINDOW, _WINDOW, share=0.1),
]


def _names(db: Connection, where: str = "true") -> list[str]:
    names: list[str] = json.loads(
        db.value(f"SELECT json_group_array(DISTINCT name) FROM ragged_functions WHERE {where}")
    )
    return [name for name in names if name != "ragged_functions"]


class _Sweep:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.db = session.connect()
        self.rows = max(session.rows or ROWS, 100)
        self.sized = cache(lambda rows: Ours(self.db, Dataset(rows)))
        size = self.rows * MEAN_LENGTH * 4
        copy = partial(ctypes.memmove, ctypes.create_string_buffer(size), b"x" * size, size)
        self.seconds_per_byte = session.timer.time(copy) / size

    def _prepare(self, template: str, name: str, rows: int) -> tuple[Ours, Statement]:
        call = (ROW_CALLS if "{table}" in template else BATCH_CALLS)[name]
        frame = "ORDER BY rowid" + ("" if name in WINDOW_ONLY else " ROWS 19 PRECEDING")
        ours = self.sized(rows)
        return ours, ours.prepare(ours.over_table(template.format(call=call, frame=frame)))

    def _sizes(self, interface: Interface, ours: Ours, name: str) -> tuple[int, int]:
        """Bytes of input, and of result."""
        if "{table}" in interface.large:
            query = ours.over_table(f"SELECT {ROW_CALLS[name]} FROM {{table}}")
            return ours.input_bytes(ROW_CALLS[name]), size_of(ours.prepare(query).value())
        call = BATCH_CALLS[name]
        is_scalar = name in _names(self.db, f"name IN ({INTERFACES[0].members})")
        return ours.input_bytes(call), size_of(ours.value(call)) if is_scalar else 0

    def measure(self, interface: Interface, name: str) -> tuple[float, list[str]]:
        """Nanoseconds a value, and the table's cells."""
        values = int(self.rows * interface.share) * MEAN_LENGTH
        rows = values if name in OF_SQL_VALUES else values // MEAN_LENGTH
        calls = self.rows // 10
        _, small = self._prepare(interface.small, name, calls)
        ours, tenth = self._prepare(interface.large, name, rows // 10)
        _, whole = self._prepare(interface.large, name, rows)
        seconds = self.session.timer.race({"small": small.run, "1x": tenth.run, "10x": whole.run})

        copies = memory = None
        if interface.share == 1 and parameters(BATCH_CALLS[name]):
            inputs, result = self._sizes(interface, ours, name)
            copies = seconds["10x"] / (10 * max(inputs, result) * self.seconds_per_byte)
            held = 0 if "{table}" in interface.large else inputs
            memory = (held + tenth.peak_bytes()) / (held + result)
        per_value = seconds["10x"] * 1e9 / values
        return per_value, [
            f"`{name}`",
            figure(seconds["small"] * 1e9 / calls),
            f"{per_value:.2f}",
            "" if copies is None else f"{copies:.1f}x",
            times(seconds["10x"] / seconds["1x"] / 10),
            times(memory, 3),
        ]

    def table(self, interface: Interface) -> Table:
        measured = []
        for name in filter(self.session.wants, _names(self.db, f"name IN ({interface.members})")):
            if name in BATCH_CALLS and not (name in WINDOW_ONLY and interface.name == "Aggregate"):
                with self.session.attempt(f"{interface.name}: {name}"):
                    measured.append(self.measure(interface, name))
        values = int(self.rows * interface.share) * MEAN_LENGTH
        return Table(
            f"{interface.name}, on {values:,} values, slowest first",
            ["Function", "ns a table row", "ns a value", "Over memcpy", "Growth", "Memory"],
            [cells for _, cells in sorted(measured, reverse=True)],
        )


def run(session: Session) -> Iterator[Table]:
    sweep = _Sweep(session)
    for name in filter(session.wants, _names(sweep.db)):
        if name not in BATCH_CALLS:
            session.fail(f"{name} has no arguments in bench/workloads/calls.py")
    yield from map(sweep.table, INTERFACES)
