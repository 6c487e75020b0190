"""A bar chart of ratios, as SVG."""

from collections.abc import Mapping
from html import escape

from .table import times

TITLE = "Times faster than the fastest peer"
WIDTH, LEFT, RIGHT, TOP = 720, 170, 50, 58
BAR, GAP = 13, 10
COLOURS = ("#0b5cad", "#e08a1e")


def _text(x: float, y: float, text: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(text)}</text>'


def _box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def svg(series: Mapping[str, Mapping[str, float]]) -> str:
    labels = list(dict.fromkeys(label for bars in series.values() for label in bars))
    scale = (WIDTH - LEFT - RIGHT) / max(1, *(max(bars.values()) for bars in series.values()))
    group = BAR * len(series) + GAP
    bottom = TOP + group * len(labels)
    parts = [_box(0, 0, WIDTH, bottom + 22, "#fff"), _text(LEFT, 22, TITLE, 'font-weight="bold"')]
    for row, label in enumerate(labels):
        parts.append(_text(LEFT - 8, TOP + group * (row + 0.5) - 1, label, 'text-anchor="end"'))
    for index, ((name, bars), colour) in enumerate(zip(series.items(), COLOURS, strict=False)):
        legend = LEFT + 220 * index
        parts += [_box(legend, 34, 11, 11, colour), _text(legend + 16, 44, name)]
        for label, ratio in bars.items():
            y = TOP + group * labels.index(label) + BAR * index
            parts.append(_box(LEFT, y, ratio * scale, BAR - 1, colour))
            parts.append(_text(LEFT + max(ratio, 1) * scale + 5, y + BAR - 3, times(ratio)))
    parts.append(_box(LEFT + scale, TOP - 4, 1, bottom - TOP + 4, "#222"))
    parts.append(_text(LEFT + scale, bottom + 13, "the peer", 'text-anchor="middle"'))
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 22}" '
        f'width="{WIDTH}" font-family="sans-serif" font-size="12" fill="#222">'
    )
    return "\n".join([head, *parts, "</svg>\n"])
