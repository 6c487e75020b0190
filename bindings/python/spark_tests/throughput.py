"""Times a hashed cross on Spark, here and as a TensorFlow pandas UDF: `make bench-spark`."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from cluster import cluster
from pyspark.sql import functions
from sqlite_ragged import spark as on_spark

ROWS = 200_000
BUCKETS = 1_000_000
SCHEMA = "ids array<long>"


def made_up(spark: Any, rows: int) -> Any:
    """Lists of 1 to 9 tags and of 1 to 7 pages: 20 pairs a row on average. Held in memory."""

    def strings(name: str, most: int) -> str:
        numbers = f"sequence(0L, pmod(xxhash64(id, '{name}'), {most}))"
        return f"transform({numbers}, i -> concat('{name}', pmod(xxhash64(id, i), 5000))) AS {name}"

    frame = spark.range(0, rows, 1, 4).selectExpr(strings("tags", 9), strings("pages", 7)).cache()
    frame.count()
    return frame


def with_sqlite(frame: Any) -> Any:
    query = f"SELECT ragged_cross_hashed({BUCKETS}, tags, pages) AS ids FROM input"
    return on_spark.select(frame, query, SCHEMA)


def with_plain_udf(frame: Any) -> Any:
    """As TensorFlow's guide converts lists."""

    def cross(tags: pd.Series, pages: pd.Series) -> pd.Series:
        import tensorflow as tf

        inputs = [tf.ragged.constant(list(map(list, lists))) for lists in (tags, pages)]
        return pd.Series(tf.ragged.cross_hashed(inputs, BUCKETS).to_list())

    return frame.select(functions.pandas_udf(cross, "array<long>")("tags", "pages").alias("ids"))


def with_tuned_udf(frame: Any) -> Any:
    """With no Python code for each value."""

    def cross(tags: pd.Series, pages: pd.Series) -> pd.Series:
        import tensorflow as tf

        inputs = [
            tf.RaggedTensor.from_row_lengths(
                np.concatenate(lists.to_numpy()),
                np.fromiter(map(len, lists), np.int64),
                validate=False,
            )
            for lists in (tags, pages)
        ]
        ids = tf.ragged.cross_hashed(inputs, BUCKETS)
        values, splits = ids.values.numpy(), ids.row_splits.numpy().tolist()
        return pd.Series([values[start:end] for start, end in pairwise(splits)])

    return frame.select(functions.pandas_udf(cross, "array<long>")("tags", "pages").alias("ids"))


def with_no_work(frame: Any) -> Any:
    """What Spark itself takes to hand the input to Python, and to take 20 ids a row back."""

    def constant(batches: Iterator[Any]) -> Iterator[Any]:
        import pyarrow as pa

        for batch in batches:
            splits = np.arange(len(batch) + 1) * 20
            ids = pa.ListArray.from_arrays(splits, np.zeros(splits[-1], np.int64))
            yield pa.record_batch({"ids": ids})

    return frame.mapInArrow(constant, SCHEMA)


def cpu_seconds() -> float:
    """Of all processes below this one: the driver's JVM, the executors and their Pythons."""
    parent, ticks = {}, {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields, pid = path.read_text().rpartition(")")[2].split(), int(path.parent.name)
            parent[pid], ticks[pid] = int(fields[1]), sum(map(int, fields[11:15]))
    family = [os.getpid()]
    for member in family:
        family.extend(pid for pid in parent if parent[pid] == member)
    return sum(ticks[pid] for pid in family) / os.sysconf("SC_CLK_TCK")


def seconds(result: Any) -> tuple[float, float]:
    cpu, start = cpu_seconds(), time.perf_counter()
    result.write.format("noop").mode("overwrite").save()
    return time.perf_counter() - start, cpu_seconds() - cpu


def digest(result: Any) -> Any:
    return result.selectExpr("count(*)", "bit_xor(xxhash64(ids))").first()


def main(executors: int) -> None:
    print("| Executors | Rows | Method | Seconds | Rows a second | CPU seconds |")
    with cluster(executors) as spark:
        # The large size comes first, to warm up the JVM.
        for rows in (10 * ROWS, ROWS):
            frame = made_up(spark, rows)
            methods = [with_sqlite, with_tuned_udf, with_no_work]
            if rows == ROWS:
                methods.append(with_plain_udf)
                assert digest(with_sqlite(frame)) == digest(with_tuned_udf(frame))
            for method in methods:
                wall, cpu = min(seconds(method(frame)) for _ in range(2))
                name = method.__name__.removeprefix("with_").replace("_", " ")
                figures = f"{wall:.1f} | {rows / wall:,.0f} | {cpu:.1f}"
                print(f"| {executors} | {rows:,} | {name} | {figures} |", flush=True)
            frame.unpersist()


if __name__ == "__main__":
    main(int(sys.argv[1]))
