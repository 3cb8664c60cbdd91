"""Starts and stops a small local Spark with an Iceberg catalog."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pyspark import SparkContext
from pyspark.sql import SparkSession

from launcher import sqlite_driver

CATALOG = "moved"
# Its tables are found by their folders, under the folder of this name in the working folder.
FOLDERS = "folders"


@contextmanager
def local_spark(
    runtime_jar: Path, work: Path, more: dict[str, str] | None = None
) -> Iterator[SparkSession]:
    os.environ.update(
        AWS_EC2_METADATA_DISABLED="true",
        LC_ALL="C.UTF-8",  # Java 17 names files in the locale's encoding.
        PYSPARK_PYTHON=sys.executable,
        SPARK_LOCAL_IP="127.0.0.1",
    )
    settings = _settings(runtime_jar, work) | (more or {})
    spark = SparkSession.builder.config(map=settings).getOrCreate()
    gateway = SparkContext._gateway
    try:
        spark.sparkContext.setLogLevel("ERROR")
        yield spark
    finally:
        spark.stop()
        gateway.shutdown()
        gateway.proc.stdin.close()  # The JVM takes this as the sign to exit.
        gateway.proc.wait()


def _settings(runtime_jar: Path, work: Path) -> dict[str, str]:
    catalog = f"spark.sql.catalog.{CATALOG}"
    return {
        "spark.master": "local[2]",
        "spark.driver.extraClassPath": f"{runtime_jar.resolve()}:{sqlite_driver()}",
        "spark.driver.extraJavaOptions": (
            f"-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dderby.stream.error.file={work}/derby.log"
        ),
        "spark.local.dir": str(work / "spark-scratch"),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.warehouse.dir": str(work / "spark-warehouse"),
        "spark.sql.session.timeZone": "UTC",
        # Compiling and planning cost more than they save on tables of a few rows.
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.codegen.wholeStage": "false",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        # A Hadoop catalog refuses write.metadata.path, and Spark ships with Derby.
        catalog: "org.apache.iceberg.spark.SparkCatalog",
        f"{catalog}.type": "jdbc",
        f"{catalog}.uri": "jdbc:derby:memory:catalog;create=true",
        f"{catalog}.warehouse": str(work / "spark-warehouse"),
        f"{catalog}.cache-enabled": "false",
        f"spark.sql.catalog.{FOLDERS}": "org.apache.iceberg.spark.SparkCatalog",
        f"spark.sql.catalog.{FOLDERS}.type": "hadoop",
        f"spark.sql.catalog.{FOLDERS}.warehouse": str(work / FOLDERS),
        f"spark.sql.catalog.{FOLDERS}.cache-enabled": "false",
    }
