"""Has Spark write to a copy and clean up after itself, which must never reach the source.

A source location left in a DELETED entry, a write path or the metadata log does no harm to reads.
It shows only when an engine writes there, or deletes the file.
"""

from pathlib import Path

from pyspark.sql import SparkSession

from moved_table import MovedTable
from spark_session import CATALOG
from tally import require, require_equal

WRITTEN_TABLES = (
    "expired_deleted_entries",
    "external_paths",
    "gzip_metadata",
    "table_stats",
    "v1_partitioned",
    "v2_mor_parquet_file",
    "v3_dv",
)
END_OF_TIME_MILLIS = 2**62


def check_source_untouched(spark: SparkSession, copy: MovedTable) -> None:
    before = _files(copy.source.root)
    _write_and_expire(spark, copy)
    after = _files(copy.source.root)
    changed = sorted(str(file) for file in before | after if before.get(file) != after.get(file))
    require(not changed, f"files of the source were added, changed or deleted: {changed}")

    # The source would also survive a Spark that deleted nothing.
    kept = [str(file) for file in before if (copy.folder / file).exists()]
    require(not kept, f"files that Spark should have deleted from the copy: {kept}")


def _write_and_expire(spark: SparkSession, copy: MovedTable) -> None:
    """Replaces every file of the copy, with both of Iceberg's ways to find expired files."""
    name = copy.register(spark, "writes")
    spark.sql(
        f"ALTER TABLE {name} SET TBLPROPERTIES ("
        "'write.metadata.delete-after-commit.enabled' = 'true', "
        "'write.metadata.previous-versions-max' = '1')"
    )
    spark.sql(f"INSERT INTO {name} SELECT * FROM {name}")
    # On any table, moved or not, Iceberg 1.12.0 deletes a Puffin file that a DELETED entry names
    # even while other vectors in it are live.
    if copy.source.format_version < 3:
        _expire_by_deleted_entries(spark, name)
    require_equal("rows after the append", spark.table(name).count(), 2 * copy.source.rows)

    spark.sql(f"INSERT OVERWRITE {name} SELECT * FROM {name}")
    spark.sql(f"INSERT INTO {name} SELECT * FROM {name}")
    # The procedure deletes what is no longer reachable.
    spark.sql(f"CALL {CATALOG}.system.expire_snapshots('{name}', TIMESTAMP '9999-01-01')")
    require_equal("rows at the end", len(spark.table(name).collect()), 4 * copy.source.rows)


def _expire_by_deleted_entries(spark: SparkSession, name: str) -> None:
    """Unlike the procedure, the Java API deletes the files that DELETED entries name."""
    spark_util = spark._jvm.org.apache.iceberg.spark.Spark3Util
    table = spark_util.loadIcebergTable(spark._jsparkSession, name)
    table.expireSnapshots().expireOlderThan(END_OF_TIME_MILLIS).commit()


def _files(root: Path) -> dict[Path, bytes]:
    return {file.relative_to(root): file.read_bytes() for file in root.rglob("*") if file.is_file()}
