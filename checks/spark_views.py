"""Checks that Spark queries a view that it made and icetug moved, without the source."""

import shutil
from pathlib import Path

from pyspark.sql import SparkSession

from launcher import icetug
from tally import require

CATALOGS = ("before", "after")


def define_catalogs(spark: SparkSession, folder: Path) -> Path:
    """Gives Spark and icetug the same two catalogs, and returns icetug's file."""
    lines = []
    for name in CATALOGS:
        spark.conf.set(f"spark.sql.catalog.{name}", "org.apache.iceberg.spark.SparkCatalog")
        properties = {
            "type": "jdbc",
            "uri": f"jdbc:sqlite:{folder}/{name}.db",
            "jdbc.schema-version": "V1",
            "warehouse": f"{folder}/{name}",
            "cache-enabled": "false",
        }
        for key, value in properties.items():
            spark.conf.set(f"spark.sql.catalog.{name}.{key}", value)
            lines.append(f"{name}.{key}={value}\n")
    file = folder / "catalogs.properties"
    file.write_text("".join(lines))
    return file


def check_moved_view(shared_spark: SparkSession, folder: Path) -> None:
    folder.mkdir()
    spark = shared_spark.newSession()
    catalogs = define_catalogs(spark, folder)
    for statement in (
        "CREATE NAMESPACE before.sales",
        "USE before.sales",
        "CREATE TABLE orders USING iceberg AS SELECT id FROM range(5)",
        "CREATE VIEW late AS SELECT id FROM orders WHERE id > 1",
        "CREATE VIEW total AS SELECT sum(id) AS total FROM late",
    ):
        spark.sql(statement)

    icetug(
        *("migrate", "--catalogs", str(catalogs), "--retire-source"),
        *("--source-catalog", "before", "--target-catalog", "after"),
        *("-s", f"{folder}/before", "-t", f"{folder}/after", "--rename-namespace", "sales=shop"),
    )
    shutil.rmtree(folder / "before")

    total = spark.sql("SELECT total FROM after.shop.total").collect()[0].total
    require(total == 2 + 3 + 4, f"The view gives {total}")
