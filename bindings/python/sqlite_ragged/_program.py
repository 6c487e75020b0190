"""A statement as SQLite compiled it: its SELECTs, their loops, and where values come from.

The opcodes are described at https://sqlite.org/opcode.html. They may change between releases, so
one that is not listed here is an error and never a guess.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_WRITES_P1 = _words(
    "AddImm AggFinal Cast CollSeq DecrJumpZero FilterAdd Gosub IfNotZero IfPos InitCoroutine "
    "MustBeInt RealAffinity Yield"
)
_WRITES_P2 = _words(
    "BeginSubrtn BitNot Blob Count GetSubtype IdxRowid Int64 IntCopy Integer IsTrue NewRowid Not "
    "OffsetLimit Real RowData Rowid SCopy Sequence SorterData String String8 Variable ZeroOrNull"
)
_WRITES_P3 = _words(
    "Add AggInverse AggStep AggValue And BitAnd BitOr Column Concat Divide Function IfNullRow "
    "MakeRecord Multiply Or PureFunc Remainder ShiftLeft ShiftRight Subtract VColumn VInitIn"
)
_MAY_JUMP = _words(
    "DecrJumpZero ElseEq Eq Filter Found Ge Gt IdxGE IdxGT IdxLE IdxLT If IfEmpty IfNot IfNotZero "
    "IfNullRow IfPos InitCoroutine IsNull IsType Last Le Lt MustBeInt Ne Next NotExists NotFound "
    "NotNull Once Prev Rewind SeekGE SeekGT SeekLE SeekLT SeekRowid SequenceTest Sort SorterNext "
    "SorterSort VFilter VNext"
)
INSERTS = _words("IdxInsert Insert SorterInsert")
_KNOWN = (_WRITES_P1 | _WRITES_P2 | _WRITES_P3 | _MAY_JUMP | INSERTS) | _words(
    "Affinity Close ClrSubtype Compare Copy Delete EndCoroutine Explain Goto Halt Init Jump Move "
    "Noop Null NullRow OpenDup OpenEphemeral OpenPseudo OpenRead ResetSorter ResultRow Return "
    "SetSubtype SorterOpen TableLock Transaction VOpen"
)


class Step(NamedTuple):
    at: int
    op: str
    p1: int
    p2: int
    p3: int
    p4: str | None
    p5: int

    def writes(self, register: int) -> bool:
        if self.op == "Null":
            return self.p2 <= register <= max(self.p2, self.p3)
        if self.op in ("Copy", "Move"):
            return self.p2 <= register < self.p2 + self.p3 + (self.op == "Copy")
        if self.op == "Affinity":
            return self.p1 <= register < self.p1 + self.p2
        return (
            (self.op in _WRITES_P1 and register == self.p1)
            or (self.op in _WRITES_P2 and register == self.p2)
            or (self.op in _WRITES_P3 and register == self.p3)
        )

    def jumps(self) -> tuple[int, ...]:
        """Where it may go for good: calls of subroutines and coroutines come back."""
        if self.op == "Jump":
            return self.p1, self.p2, self.p3
        return (self.p2,) if self.p2 and self.op in _MAY_JUMP | {"Goto", "Init"} else ()


class Select(NamedTuple):
    kind: str  # "query", "coroutine", "materialized" or "expression"
    span: range
    register: int = 0  # through which a coroutine is resumed


class Program:
    def __init__(self, explained: Iterable[Sequence[Any]]) -> None:
        self.steps = [Step(*row[:7]) for row in explained]
        for step in self.steps:
            if step.op not in _KNOWN:
                raise NotImplementedError(step.op)
        self.selects = sorted(self._find_selects(), key=lambda select: len(select.span))
        self._owner = [next(s for s in self.selects if step.at in s.span) for step in self.steps]
        self._before: dict[int, list[int]] = defaultdict(list)
        for step in self.steps:
            for following in self._after(step):
                self._before[following].append(step.at)

    def all(self, *ops: str) -> list[Step]:
        return [step for step in self.steps if step.op in ops]

    def owner(self, step: Step) -> Select:
        return self._owner[step.at]

    def own_steps(self, select: Select) -> list[Step]:
        """Those that are not in one of its subqueries."""
        return [step for step in self.steps if self.owner(step) == select]

    def ops(self, first: int, count: int) -> list[str]:
        return [step.op for step in self.steps[first : first + count]]

    def _find_selects(self) -> Iterator[Select]:
        yield Select("query", range(len(self.steps)))
        for step in self.all("InitCoroutine"):
            if step.p2:  # without it, this only restarts the coroutine
                end = next(s for s in self.all("EndCoroutine") if s.p1 == step.p1)
                yield Select("coroutine", range(step.p3, end.at + 1), step.p1)
        for step in self.all("Return"):
            if step.p2:
                kind = {"BeginSubrtn": "expression", "Goto": "materialized"}
                if self.steps[step.p2 - 1].op not in kind:
                    raise NotImplementedError(step.op)
                yield Select(kind[self.steps[step.p2 - 1].op], range(step.p2, step.at + 1))

    def _after(self, step: Step) -> list[int]:
        if step.op == "Gosub":
            return [step.p2]
        if step.op == "Return":
            callers = [call.at + 1 for call in self.all("Gosub") if call.p1 == step.p1]
            # A window runs into its last subroutine, with this step as the address to return to.
            run_into = any((s.p1, s.p2) == (step.at, step.p1) for s in self.all("Integer"))
            return callers + [step.at + 1] * bool(step.p3 or run_into)
        if step.op in ("Yield", "EndCoroutine"):
            body = next(s.span for s in self.selects if s.register == step.p1)
            inside = step.at in body
            others = [s for s in self.all("Yield") if s.p1 == step.p1 and (s.at in body) != inside]
            if step.op == "EndCoroutine":
                return [other.p2 for other in others]
            return [other.at + 1 for other in others] + [body.start] * (not inside)
        falls_through = step.op not in ("Goto", "Halt", "Init", "Jump")
        return [*step.jumps(), *[step.at + 1] * falls_through]

    def sources(self, at: int, register: int) -> set[Step]:
        """Every step whose result may be in a register as step `at` begins, through any copies."""
        found, seen, pending = set(), set(), [(at, register)]
        while pending:
            at, register = pending.pop()
            for before in self._before[at]:
                if (before, register) in seen:
                    continue
                seen.add((before, register))
                step = self.steps[before]
                if not step.writes(register) or self._starts_a_group(step):
                    pending.append((before, register))
                elif step.op in ("Copy", "Move", "SCopy"):
                    pending.append((before, step.p1 + register - step.p2))
                else:
                    found.add(step)
        return found

    def _starts_a_group(self, step: Step) -> bool:
        """GROUP BY clears its columns in a subroutine, and fills them before they are used."""
        is_range = step.op == "Null" and step.p3 > 0
        return is_range and any(call.p2 == step.at for call in self.all("Gosub"))

    def storage(self, cursor: int) -> int:
        """The cursor that opened the rows which this one reads."""
        for step in self.steps:
            if step.op == "OpenDup" and step.p1 == cursor:
                return self.storage(step.p2)
            if step.op == "SorterData" and step.p3 == cursor:
                return step.p1
        return cursor

    def inserts(self, cursor: int) -> list[Step]:
        return [s for s in self.all(*INSERTS) if self.storage(s.p1) == self.storage(cursor)]
