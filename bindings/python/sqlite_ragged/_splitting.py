"""Proves from SQLite's compiled program that a query can run on each partition by itself.

A SELECT is *split* if each of its rows belongs to one key of the input. It has one driving loop,
over the input or over another split SELECT. Any further such loop must keep only rows whose key
equals that of a row in hand, which makes it as complete as a side table. A split SELECT may bring
rows together (GROUP BY, a window, DISTINCT) only if it compares the whole key, unchanged. Without a
key, every row is a key of its own that no query can name. Whatever is not understood is refused.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, NoReturn

from ._connections import Connection, Parameters, run
from ._program import INSERTS, Program, Select, Step

_DETERMINISTIC = 0x800
_NULL_IS_DECIDED = 0x90  # a comparison's flags: jump if NULL, or compare as IS does

_PLANS = {
    "COMPOUND": "it has UNION, INTERSECT or EXCEPT; combine the DataFrames in Spark",
    "MERGE": "it has UNION, INTERSECT or EXCEPT; combine the DataFrames in Spark",
    "RECURSIVE": "it has a recursive CTE",
    "RIGHT-JOIN": "it has a RIGHT or FULL JOIN; put the input on the left of a LEFT JOIN",
    "CORRELATED LIST": "it has a correlated IN; write it with EXISTS",
}
_NOT_SCANS = {"Count", "Last", "SeekGE", "SeekGT", "SeekLE", "SeekLT", "SeekRowid", "NotExists"}
_AGGREGATES = {"AggStep", "AggInverse", "AggValue", "AggFinal"}
_EFFECTS = {*INSERTS, *_AGGREGATES, "Compare", "ResultRow", "Rewind", "VFilter", "Yield"}


class SplitError(ValueError):
    """The query's result could depend on how its input is cut into partitions."""


class _Loop(NamedTuple):
    start: Step
    end: int  # the step that goes on to the next row
    gives: Callable[[Step], bool]  # whether a value made by that step is of this loop's row


class _Proof:
    def __init__(self, program: Program, root_page: int, key: dict[int, str]) -> None:
        self.program, self.key = program, key
        self.inputs = {s.p1 for s in program.all("OpenRead") if (s.p2, s.p3) == (root_page, 0)}
        self._split: dict[Select, bool] = {}

    def refuse(self, what: str) -> NoReturn:
        if self.key:
            raise SplitError(
                f"{what} is not confined to one value of the key {list(self.key.values())}"
            )
        raise SplitError(
            f"{what} depends on how the rows are split; name its key, as in key='user'"
        )

    def key_column(self, sources: set[Step], nullable: bool = False) -> int | None:
        """The column of the key that a value always equals, if there is one."""
        columns = {column for step in sources for column in self._columns(step, nullable)}
        return columns.pop() if len(columns) == 1 and columns <= self.key.keys() else None

    def _columns(self, step: Step, nullable: bool) -> Iterator[int | None]:
        program = self.program
        outer_join = any(null.p1 == step.p1 for null in program.all("NullRow"))
        if step.op != "Column" or (outer_join and not nullable):
            yield None
        elif step.p1 in self.inputs:
            yield step.p2
        elif not program.inserts(step.p1):
            yield None
        else:
            for insert in program.inserts(step.p1):
                for record in program.sources(insert.at, insert.p2):
                    known = record.op == "MakeRecord" and step.p2 < record.p2
                    field = program.sources(record.at, record.p1 + step.p2) if known else set()
                    yield self.key_column(field)

    def need_key(
        self, what: str, at: int, registers: Sequence[int], binary: Sequence[bool]
    ) -> None:
        compared = {
            self.key_column(self.program.sources(at, register))
            for register, exact in zip(registers, binary, strict=False)
            if exact
        }
        if not self.key or not compared >= self.key.keys():
            self.refuse(what)

    def is_split(self, select: Select) -> bool:
        if select not in self._split:
            drivers = [loop for loop in self._loops(select) if not self._matches_key(loop)]
            if drivers and select.kind == "expression":
                self.refuse("a subquery on the input")
            if len(drivers) > 1:
                self.refuse("a join of the input with itself")
            if drivers:
                steps = self.program.own_steps(select)
                self._check_driver(drivers[0], steps)
                self._check_groups(steps)
                self._check_distinct(steps)
            self._split[select] = bool(drivers)
        return self._split[select]

    def _holds_split_rows(self, cursor: int, reader: Select) -> bool:
        writers = {self.program.owner(insert) for insert in self.program.inserts(cursor)}
        return cursor in self.inputs or any(
            writer.kind == "materialized" and writer != reader and self.is_split(writer)
            for writer in writers
        )

    def _loops(self, select: Select) -> Iterator[_Loop]:
        """Those over the input, or over a split SELECT."""
        program = self.program
        for step in program.own_steps(select):
            if step.op == "Yield" and step.p1 != select.register:
                source = next(s for s in program.selects if s.register == step.p1)
                if self.is_split(source):
                    ends = [s for s in program.all("Goto") if s.p2 == step.at and s.at > step.at]
                    yield self._loop(step, ends, source.span)
            elif step.op in {"Rewind", *_NOT_SCANS} and self._holds_split_rows(step.p1, select):
                if step.op != "Rewind":
                    self.refuse("an aggregate" if step.op == "Count" else "a search of the input")
                ends = [s for s in program.all("Next") if (s.p1, s.p2) == (step.p1, step.at + 1)]
                yield self._loop(step, ends, None)

    def _loop(self, start: Step, ends: list[Step], coroutine: range | None) -> _Loop:
        if not ends:
            self.refuse("reading only some of the input")
        if coroutine is None:
            return _Loop(start, ends[-1].at, lambda s: (s.op, s.p1) == ("Column", start.p1))
        return _Loop(start, ends[-1].at, lambda s: s.at in coroutine)

    def _matches_key(self, loop: _Loop) -> bool:
        program, matched = self.program, set()
        for step in program.steps[loop.start.at + 1 : loop.end]:
            if program.owner(step) != program.owner(loop.start):
                continue
            if step.op in _EFFECTS:
                break
            skips_row = step.op == "Ne" and step.p2 == loop.end and step.p5 & _NULL_IS_DECIDED
            if skips_row and _is_binary(step.p4) and self._is_unavoidable(loop, step):
                a, b = (program.sources(step.at, register) for register in (step.p1, step.p3))
                for ours, theirs in (a, b), (b, a):
                    if all(map(loop.gives, ours)) and not any(map(loop.gives, theirs)):
                        column = self.key_column(theirs)
                        matched.add(column if column == self.key_column(ours, True) else None)
        return bool(self.key) and matched >= self.key.keys()

    def _is_unavoidable(self, loop: _Loop, test: Step) -> bool:
        """Every row meets the test, and before an outer join takes it for a match."""
        before = range(loop.start.at + 1, test.at + 1)
        return all(
            target in before or target == loop.end if step.at in before else target not in before
            for step in self.program.steps
            if step.at != loop.end
            for target in step.jumps()
        )

    def _check_driver(self, loop: _Loop, steps: list[Step]) -> None:
        if any(step.op in ("DecrJumpZero", "IfNotZero", "OffsetLimit") for step in steps):
            raise SplitError(
                "LIMIT would apply to each partition; use DataFrame.limit, or rank within the key"
            )
        body = range(loop.start.at, loop.end + 1)
        for step in steps:
            for target in step.jumps():
                if step.at > loop.end and target in body[1:]:
                    self.refuse("a LEFT JOIN with the input on its right")
                # GROUP BY has an exit that only LIMIT takes.
                for_limit = step.op == "IfPos" and "Gosub" in self.program.ops(step.at - 2, 2)
                no_rows = step.op in ("Rewind", "IfEmpty")  # an inner join with an empty table
                if step.at in body[1:] and target not in body and not (for_limit or no_rows):
                    self.refuse("a subquery on the input")

    def _check_groups(self, steps: list[Step]) -> None:
        """Groups and window partitions end where a Compare calls the code that puts them out."""
        ops = self.program.ops
        partial_sort = ["Move", "Gosub", "ResetSorter"]
        is_window = any(s.op == "ResetSorter" and ops(s.at - 2, 3) != partial_sort for s in steps)
        boundaries = [
            step
            for step in steps
            if step.op == "Compare"
            and "Gosub" in ops(step.at + 2, 1 + (ops(step.at + 2, 1) == ["Move"]))
            and ops(step.at + 2, 3) != partial_sort
        ]
        if not boundaries and (is_window or any(step.op in _AGGREGATES for step in steps)):
            self.refuse("a window over all rows" if is_window else "an aggregate over all rows")
        for step in boundaries:
            first = step.p1 if is_window else step.p2
            what = "PARTITION BY" if is_window else "GROUP BY"
            self.need_key(what, step.at, range(first, first + step.p3), _binary_fields(step.p4))

    def _check_distinct(self, steps: list[Step]) -> None:
        """That of an aggregate starts anew with each group, in code that follows its use."""
        for start in steps:
            later = [step for step in steps if step.at > start.at]
            if start.op == "OpenEphemeral" and any(
                s.op in INSERTS and s.p1 == start.p1 for s in later
            ):
                for step in later:
                    if (step.op, step.p1) == ("Found", start.p1):
                        fields = range(step.p3, step.p3 + int(step.p4 or 0))
                        self.need_key("DISTINCT", step.at, fields, _binary_fields(start.p4))
            elif start.op == "Null" and start.p1:  # sorted rows are compared with the one before
                for step in later:
                    if (step.op, step.p2) == ("Copy", start.p2):
                        tests = self.program.steps[step.at - step.p3 - 1 : step.at]
                        binary = [_is_binary(test.p4) for test in tests]
                        self.need_key("DISTINCT", step.at, [test.p1 for test in tests], binary)


def _is_binary(collation: str | None) -> bool:
    return collation in (None, "", "B", "BINARY-8")


def _binary_fields(key_info: str | None) -> list[bool]:
    """For each field of a description like "k(2,B,-NOCASE)"."""
    fields = (key_info or "").removesuffix(")").split(",")[1:]
    return [_is_binary(field.removeprefix("-").removeprefix("N.")) for field in fields]


def _explain(db: Connection, query: str, parameters: Parameters, table: str) -> Program:
    flags = "SELECT name FROM pragma_function_list WHERE type = 's' AND NOT flags & ?"
    unrepeatable = {name for (name,) in db.execute(flags, [_DETERMINISTIC])}
    reasons = []

    def watch(action: int, first: str | None, second: str | None, *_: object) -> int:
        if action == sqlite3.SQLITE_FUNCTION and second in unrepeatable:
            reasons.append(f"{second}() could give another result when a task is retried")
        if (action, first, second) == (sqlite3.SQLITE_READ, table, "ROWID"):
            reasons.append("the input's rowid starts anew in each partition")
        return sqlite3.SQLITE_OK

    db.set_authorizer(watch)
    db.execute("PRAGMA automatic_index = OFF")  # so that every join is a loop and a comparison
    plan = [row[3] for row in run(db, f"EXPLAIN QUERY PLAN {query}", parameters)[0]]
    reasons += [why for start, why in _PLANS.items() if any(x.startswith(start) for x in plan)]
    if reasons:
        raise SplitError(f"the query cannot run on partitions: {reasons[0]}")
    return Program(run(db, f"EXPLAIN {query}", parameters)[0])


def check(
    db: Connection, query: str, parameters: Parameters, table: str, key: Sequence[str]
) -> list[str]:
    """Raises SplitError unless the query is safe, and returns the input's columns that it reads.

    `db` is a scratch connection with the views, and with empty tables that have no indexes.
    """
    names = [name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", [table])]
    (root_page,) = next(db.execute("SELECT rootpage FROM sqlite_schema WHERE name = ?", [table]))
    try:
        program = _explain(db, query, parameters, table)
    except NotImplementedError as opcode:
        raise SplitError(
            f"cannot tell that the query is safe to split: it has the opcode {opcode}"
        ) from None
    proof = _Proof(program, root_page, {names.index(name): name for name in key})
    for select in program.selects:
        proof.is_split(select)
    if not proof.is_split(program.selects[-1]):
        raise SplitError(
            f"the query's rows do not come from {table!r}, so each partition would repeat them"
        )
    read = {step.p2 for step in program.all("Column") if step.p1 in proof.inputs}
    return [name for i, name in enumerate(names) if i in read]
