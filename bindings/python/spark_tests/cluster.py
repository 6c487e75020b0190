"""A Spark cluster of real executor processes, on this machine and on loopback only."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyspark
from pyspark.sql import SparkSession


@contextmanager
def cluster(executors: int) -> Iterator[Any]:
    """Once a process: the JVM outlives its session, and keeps these variables."""
    with tempfile.TemporaryDirectory() as folder:
        # Workers keep their files under SPARK_HOME, so they get one that is not the installation.
        home = Path(folder, "home")
        home.mkdir()
        for part in ("bin", "jars", "python"):
            (home / part).symlink_to(Path(pyspark.__file__).parent / part)
        (home / "RELEASE").touch()
        os.environ.update(
            PYSPARK_PYTHON=sys.executable,
            SPARK_HOME=str(home),
            SPARK_LOCAL_DIRS=folder,
            SPARK_LOCAL_HOSTNAME="127.0.0.1",
            SPARK_LOCAL_IP="127.0.0.1",
            SPARK_SCALA_VERSION="2.13",
        )
        settings = {
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.host": "127.0.0.1",
            "spark.master.rest.enabled": "false",
            "spark.sql.shuffle.partitions": "4",
            "spark.sql.warehouse.dir": folder,
            "spark.task.maxFailures": "2",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
        }
        master = f"local-cluster[{executors},1,1536]"
        spark = SparkSession.builder.master(master).config(map=settings).getOrCreate()
        spark.sparkContext.setLogLevel("OFF")
        try:
            yield spark
        finally:
            spark.stop()
