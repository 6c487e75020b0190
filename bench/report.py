"""Saves each part's figures, and rewrites docs/performance.md and its chart from them."""

import json
import os
import platform
import re
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from . import chart, sqlite
from .table import Table

DOCS = Path(__file__).parent.parent / "docs"
PACKAGES = {
    "Awkward": "awkward",
    "Polars": "polars",
    "Arrow": "pyarrow",
    "NumPy": "numpy",
    "DuckDB": "duckdb",
}
LONG_TABLE = 30  # rows; a longer one is folded


def _machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text() if cpuinfo.exists() else "")
    peers = ", ".join(f"{title} {version(package)}" for title, package in PACKAGES.items())
    return (
        f"{model[1] if model else platform.processor()}, {os.cpu_count()} cores, "
        f"{platform.system()} {platform.machine()}. SQLite {sqlite.VERSION}, "
        f"Python {platform.python_version()}, TensorFlow 2.19, {peers}."
    )


def save(folder: Path, part: str, tables: list[Table]) -> None:
    folder.mkdir(exist_ok=True)
    figures = {"machine": _machine(), "tables": [asdict(table) for table in tables]}
    (folder / f"{part}.json").write_text(json.dumps(figures, indent=1))


def _markdown(table: Table) -> str:
    text = table.markdown()
    if len(table.rows) <= LONG_TABLE:
        return text
    return f"<details><summary>{len(table.rows)} rows</summary>\n\n{text}\n\n</details>"


def _between_markers(page: str, name: str, text: str) -> str:
    begin, end = f"<!-- {name} -->\n", f"<!-- /{name} -->\n"
    return f"{page[: page.index(begin)]}{begin}\n{text}\n\n{page[page.index(end) :]}"


def rewrite_docs(folder: Path) -> None:
    """A part that has no figures in `folder` keeps its tables."""
    files = sorted(folder.glob("*.json"))
    if not files:
        raise SystemExit(f"{folder} has no figures: run a part first")
    path = DOCS / "performance.md"
    page = path.read_text("utf-8")
    for file in files:
        figures = json.loads(file.read_text())
        tables = [Table(**table) for table in figures["tables"]]
        blocks = list(map(_markdown, tables))
        if file.stem == "batch":
            series = {table.caption.rstrip(":"): table.bars for table in tables}
            (DOCS / "performance.svg").write_text(chart.svg(series), "utf-8")
            blocks.insert(0, f"![{chart.TITLE}](performance.svg)")
            page = _between_markers(page, "machine", figures["machine"])
        page = _between_markers(page, file.stem, "\n\n".join(blocks))
    path.write_text(page, "utf-8")
