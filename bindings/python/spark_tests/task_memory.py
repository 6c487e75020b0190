"""Prints the peak memory after a partition of 160 MB, and after one of 800 MB with a single key."""

import itertools
import resource

import numpy as np
import pyarrow as pa
from sqlite_ragged._dtypes import parse
from sqlite_ragged.spark import _Job

rows, length = 2000, 500
lists = pa.ListArray.from_arrays(np.arange(rows + 1) * length, np.arange(rows * length) / 3)
batch = pa.record_batch({"k": np.zeros(rows, np.int64), "x": lists})
query = "SELECT lag(x) OVER (PARTITION BY k ORDER BY ragged_sum(x)) AS x FROM input"
output = batch.select(["x"]).schema
job = _Job(query, (), "", "input", ["k"], batch.schema, output, {"x": parse("float64[]")})
for count in (20, 100):
    assert sum(map(len, job.run({}, itertools.repeat(batch, count)))) == rows * count
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
