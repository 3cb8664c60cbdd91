"""The peer: spark_peer.py CLASSPATH WAREHOUSE rewrite|digest ARGUMENT..."""

import sys

from pyspark import SparkContext
from pyspark.sql import SparkSession


def rewrite(spark: SparkSession, table: str, source: str, target: str, staging: str) -> None:
    spark.sql(
        f"CALL peer.system.rewrite_table_path(table => '{table}', source_prefix => '{source}',"
        f" target_prefix => '{target}', staging_location => '{staging}')"
    ).collect()


def digest(spark: SparkSession, *tables: str) -> None:
    """Prints a count and a sum of row hashes for each table."""
    for table in tables:
        rows = spark.read.format("iceberg").load(table)
        print(*rows.selectExpr("count(*)", "sum(xxhash64(*))").first())


def main() -> None:
    classpath, warehouse, task, *arguments = sys.argv[1:]
    settings = {
        "spark.master": "local[2]",
        "spark.driver.memory": "4g",
        "spark.driver.extraClassPath": classpath,
        # Lets the sum of hashes wrap around.
        "spark.sql.ansi.enabled": "false",
        "spark.sql.catalog.default_iceberg": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.default_iceberg.type": "hadoop",
        "spark.sql.catalog.default_iceberg.warehouse": warehouse,
        "spark.ui.enabled": "false",
        "spark.hadoop.fs.file.impl": "dev.icetug.benchmarks.PlainLocalFileSystem",
        "spark.sql.warehouse.dir": f"{warehouse}/unused",
        "spark.sql.catalog.peer": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.peer.type": "hadoop",
        "spark.sql.catalog.peer.warehouse": warehouse,
    }
    spark = SparkSession.builder.config(map=settings).getOrCreate()
    {"rewrite": rewrite, "digest": digest}[task](spark, *arguments)
    spark.stop()
    # Waiting for the JVM makes its CPU time and memory count as this process's.
    jvm = SparkContext._gateway.proc
    SparkContext._gateway.shutdown()
    jvm.stdin.close()
    jvm.wait()


if __name__ == "__main__":
    main()
