"""The command line: python -m bench PART [options]."""

import argparse
import importlib
import sys
import time
from pathlib import Path

from . import peers, report
from .session import Session
from .timing import Timer

# Seconds that each entrant of a workload gets, and threads.
PARTS = {
    "batch": (0.5, 1),
    "shapes": (0.1, 1),
    "functions": (0.15, 1),
    "rows": (0.4, 1),
    "lookups": (0.1, 1),
    "sweep": (0.05, 1),
    "threads": (0.4, 2),
    "size": (0, 1),
}


def _positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not positive")
    return int(text)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bench", description=sys.modules["bench"].__doc__)
    add = parser.add_argument
    add("part", choices=[*PARTS, "docs"], help="docs rewrites docs/performance.md from the figures")
    add("--build", type=Path, default="build", help="the folder of ragged.so and of the figures")
    add("--match", default="", metavar="REGEX", help="only these workloads; saves no figures")
    add("--alone", action="store_true", help="without peers, so unchecked; saves no figures")
    add("--rows", type=_positive, help="rows of data, in place of the part's own sizes")
    add("--cpu", action="store_true", help="CPU time in place of wall time, for a busy machine")
    add("--milliseconds", type=_positive, help="time for each entrant of each workload")
    add("--data", type=Path, metavar="FOLDER", help="the public data that the part size reads")
    return parser.parse_args()


def main() -> int:
    arguments = _arguments()
    figures = arguments.build / "figures"
    if arguments.part == "docs":
        report.rewrite_docs(figures)
        return 0
    extension = arguments.build / "ragged.so"
    if not extension.exists():
        sys.exit(f"{extension} is missing: run make, or give its folder with --build")

    allowance, threads = PARTS[arguments.part]
    peers.set_threads(threads)
    timer = Timer(
        time.process_time if arguments.cpu else time.perf_counter,
        arguments.milliseconds / 1e3 if arguments.milliseconds else allowance,
    )
    session = Session(
        extension, timer, arguments.rows, arguments.match, arguments.alone, arguments.data
    )
    tables = []
    for table in importlib.import_module(f"bench.parts.{arguments.part}").run(session):
        if table.rows:
            table.caption += ", in CPU time:" if arguments.cpu else ":"
            print(table.markdown(), end="\n\n", flush=True)
            tables.append(table)
    if tables and not (arguments.match or arguments.alone):
        report.save(figures, arguments.part, tables)
    return 1 if session.failures else 0


if __name__ == "__main__":
    sys.exit(main())
