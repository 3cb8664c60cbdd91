"""The peer: spark_rewrite.py CLASSPATH WAREHOUSE TABLE SOURCE TARGET STAGING."""

import sys

from pyspark import SparkContext
from pyspark.sql import SparkSession


def main() -> None:
    classpath, warehouse, table, source, target, staging = sys.argv[1:]
    settings = {
        "spark.master": "local[2]",
        "spark.driver.memory": "4g",
        "spark.driver.extraClassPath": classpath,
        "spark.ui.enabled": "false",
        "spark.hadoop.fs.file.impl": "dev.icetug.benchmarks.PlainLocalFileSystem",
        "spark.sql.warehouse.dir": f"{warehouse}/unused",
        "spark.sql.catalog.peer": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.peer.type": "hadoop",
        "spark.sql.catalog.peer.warehouse": warehouse,
    }
    spark = SparkSession.builder.config(map=settings).getOrCreate()
    spark.sql(
        f"CALL peer.system.rewrite_table_path(table => '{table}', source_prefix => '{source}',"
        f" target_prefix => '{target}', staging_location => '{staging}')"
    ).collect()
    spark.stop()
    # Waiting for the JVM makes its CPU time and memory count as this process's.
    jvm = SparkContext._gateway.proc
    SparkContext._gateway.shutdown()
    jvm.stdin.close()
    jvm.wait()


if __name__ == "__main__":
    main()
