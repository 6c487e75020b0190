"""A part's figures."""

import math
import statistics
from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass
class Table:
    caption: str
    header: list[str]
    rows: list[list[str]] = field(default_factory=list)
    bars: dict[str, float] = field(default_factory=dict)  # ratios for the chart

    def add(self, *cells: str) -> None:
        self.rows.append(list(cells))

    def markdown(self) -> str:
        columns = list(zip(self.header, *self.rows, strict=True))
        widths = [max(3, *map(len, column)) for column in columns]
        numeric = [all(not cell or cell[0].isdigit() for cell in column[1:]) for column in columns]

        def line(cells: Iterable[str]) -> str:
            padded = zip(cells, widths, numeric, strict=True)
            return "| " + " | ".join(c.rjust(w) if n else c.ljust(w) for c, w, n in padded) + " |"

        rule = ["-" * (w - 1) + (":" if n else "-") for w, n in zip(widths, numeric, strict=True)]
        return "\n".join([self.caption, "", *map(line, [self.header, rule, *self.rows])])


def figure(value: float | None, digits: int = 3) -> str:
    """With `digits` significant digits, or all of its whole part."""
    if not value:
        return "" if value is None else "0"
    magnitude = math.floor(math.log10(float(f"{value:.{digits}g}")))
    return f"{value:,.{max(0, digits - 1 - magnitude)}f}"


def milliseconds(seconds: float | None) -> str:
    return figure(seconds and seconds * 1e3)


def times(ratio: float | None, digits: int = 2) -> str:
    return "" if ratio is None else f"{figure(ratio, digits)}x"


def geometric_mean(ratios: Iterable[float | None]) -> float | None:
    known = [ratio for ratio in ratios if ratio]
    return statistics.geometric_mean(known) if known else None
