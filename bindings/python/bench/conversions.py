"""Times the Python package against JSON text, in CPU time: `make bench-python`."""

import json
import resource
import tempfile
import time
import timeit
from collections import deque
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import sqlite_ragged as sr
from sqlite_ragged._connections import connect

ROWS = 100_000


def seconds(work: Callable[[], object], number: int = 1) -> float:
    return min(timeit.repeat(work, timer=time.process_time, repeat=5, number=number)) / number


def compare(name: str, ours: Callable[[], Any], theirs: Callable[[], Any], number: int = 1) -> None:
    a, b = seconds(ours, number), seconds(theirs, number)
    scale, unit = (1e3, "ms") if number == 1 else (1e6, "µs")
    print(f"| {name} | {a * scale:.1f} {unit} | {b * scale:.1f} {unit} | {b / a:.1f}x |")


def stored_lists(mean_length: int) -> None:
    rng, db = np.random.default_rng(0), connect(":memory:")
    lengths = rng.poisson(mean_length, ROWS)
    tensor = sr.from_numpy(rng.integers(0, 100_000, lengths.sum()), np.r_[0, lengths.cumsum()])
    db.execute("CREATE TABLE blobs AS SELECT value AS x FROM ragged_rows(?)", [tensor])
    db.execute("CREATE TABLE texts AS SELECT ragged_json(x) AS x FROM blobs")

    def through_json() -> sr.Ragged:
        lists = [json.loads(text) for (text,) in db.execute("SELECT x FROM texts")]
        splits = np.r_[0, np.fromiter(map(len, lists), np.int64, len(lists)).cumsum()]
        return sr.Ragged(np.fromiter(chain.from_iterable(lists), np.int64, splits[-1]), splits)

    def stacked() -> sr.Ragged:
        return sr.to_ragged(next(db.execute("SELECT ragged_stack(x) FROM blobs"))[0])

    assert sr.from_numpy(through_json()) == sr.from_numpy(stacked()) == tensor
    name = f"{ROWS:,} stored lists of about {mean_length} ints"
    compare(f"{name}, `ragged_stack` and `to_ragged`", stacked, through_json)
    compare(
        f"{name}, `batches`", lambda: deque(sr.batches(db, "SELECT x FROM blobs"), 0), through_json
    )


def one_list(length: int, number: int) -> None:
    array = np.random.default_rng(0).integers(0, 100_000, length)
    items = array.tolist()
    blob, text = sr.from_numpy(array), json.dumps(items)
    name = f"one list of {length:,} ints"
    compare(
        f"{name}, `to_numpy`", lambda: sr.to_numpy(blob), lambda: np.array(json.loads(text)), number
    )
    compare(
        f"{name}, `from_numpy`",
        lambda: sr.from_numpy(array),
        lambda: json.dumps(array.tolist()),
        number,
    )
    compare(f"{name}, `to_list`", lambda: sr.to_list(blob), lambda: json.loads(text), number)
    compare(f"{name}, `from_list`", lambda: sr.from_list(items), lambda: json.dumps(items), number)


def streaming(path: Path) -> None:
    db = connect(":memory:")
    query = """WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT ?)
               SELECT i, ragged_range(i, i + i % 40) AS x FROM n"""
    streams: dict[str, Callable[[int], object]] = {
        "write_tfrecord": lambda rows: sr.write_tfrecord(db, query, path, [rows]),
        "batches": lambda rows: deque(sr.batches(db, query, [rows]), 0),
        "write_parquet": lambda rows: sr.write_parquet(db, query, path, [rows]),
    }
    print("| Stream | Rows | Rows a second | Peak memory of the process |\n|---|---|---|---|")
    for name, stream in streams.items():
        for rows in (300_000, 3_000_000):
            start = time.process_time()
            stream(rows)
            rate = rows / (time.process_time() - start)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(f"| `{name}` | {rows:,} | {rate:,.0f} | {peak:.0f} MB |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        streaming(Path(folder, "out"))  # first, since a peak is never forgotten
    print("\n| Job | sqlite-ragged | JSON | Gain |\n|---|---|---|---|")
    stored_lists(20)
    stored_lists(3)
    one_list(20, 5000)
    one_list(1_000_000, 1)
