"""Checks that Spark, PyIceberg, PyArrow and DuckDB can use icetug's copies, without the source."""

import argparse
import shutil
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from pyspark.sql import SparkSession

from corpus import RECORDED_ROOT, Table, unpack_tables
from delete_filters import (
    check_duckdb_filter,
    check_pyarrow_filter,
    check_spark_filter,
    expected_positions,
)
from launcher import build
from moved_table import MovedTable
from private_tmp import enter_private_tmp
from pyiceberg_reads import check_same_rows, read_source
from spark_evolution import SEEDS, check_random_upgrade
from spark_reads import UNREADABLE_BY_SPARK, check_every_snapshot
from spark_session import FOLDERS, local_spark
from spark_upgrades import Rehearsal
from spark_views import check_moved_view
from spark_writes import WRITTEN_TABLES, check_source_untouched
from tally import Check, Tally


def migrate_all(tally: Tally, tables: list[Table], folder: Path) -> list[MovedTable]:
    """Returns the copies that were made. A migration that fails counts as a failed check."""
    copies: list[MovedTable] = []

    def migrate(table: Table) -> None:
        copies.append(MovedTable.migrate(table, folder / table.name))

    tally.run({f"{t.name}: migrates to {folder.name}": partial(migrate, t) for t in tables})
    return sorted(copies, key=lambda copy: copy.source.name)


def rehearse_all(tally: Tally, tables: list[Table], folder: Path) -> list[Rehearsal]:
    rehearsals: list[Rehearsal] = []

    def rehearse(table: Table) -> None:
        rehearsals.append(Rehearsal.run(table, folder / table.name))

    older = [table for table in tables if table.format_version < 3]
    tally.run({f"{t.name}: upgrades in a rehearsal": partial(rehearse, t) for t in older})
    return rehearsals


def upgrade_checks(spark: SparkSession, rehearsals: list[Rehearsal]) -> dict[str, Check]:
    """Reads the source now. The checks then need only the copies."""
    return {
        f"{rehearsal.copy.source.name}: Spark reads the same rows in format 3": partial(
            rehearsal.check, spark, rehearsal.read_source(spark)
        )
        for rehearsal in rehearsals
    }


def evolution_checks(spark: SparkSession, warehouse: Path) -> dict[str, Check]:
    return {
        f"random specs and columns {seed}: Spark reads the same rows in format 3": partial(
            check_random_upgrade, spark, warehouse, seed
        )
        for seed in SEEDS
    }


def write_checks(spark: SparkSession, copies: list[MovedTable]) -> dict[str, Check]:
    return {
        f"{copy.source.name}: Spark's writes and expiry spare the source": partial(
            check_source_untouched, spark, copy
        )
        for copy in copies
    }


def spark_checks(spark: SparkSession, copies: list[MovedTable]) -> dict[str, Check]:
    return {
        f"{copy.source.name}: Spark reads every snapshot": partial(
            check_every_snapshot, spark, copy
        )
        for copy in copies
        if copy.source.name not in UNREADABLE_BY_SPARK
    }


def pyiceberg_checks(copies: list[MovedTable]) -> dict[str, Check]:
    """Reads the source now. The checks then need only the copies."""
    checks: dict[str, Check] = {}
    for copy in copies:
        name, reading = copy.source.name, read_source(copy.source)
        if reading.obstacle:
            extent = "only part" if reading.rows else "nothing"
            print(f"note  {name}: PyIceberg reads {extent} of the source ({reading.obstacle})")
        if reading.rows:
            checks[f"{name}: PyIceberg reads the same rows"] = partial(
                check_same_rows, copy, reading
            )
    return checks


def filter_checks(spark: SparkSession, copies: list[MovedTable]) -> dict[str, Check]:
    """Reads the source now. The checks then need only the copies."""
    checks: dict[str, Check] = {}
    for copy in copies:
        if expected := expected_positions(copy):
            name = f"{copy.source.name}: a filter on file_path finds the deletes"
            checks[f"{name} in PyArrow"] = partial(check_pyarrow_filter, expected)
            checks[f"{name} in DuckDB"] = partial(check_duckdb_filter, expected)
            checks[f"{name} in Spark"] = partial(check_spark_filter, spark, expected)
    return checks


def run_checks(tally: Tally, shared: Path, runtime_jar: Path, work: Path) -> None:
    tables = unpack_tables(shared, work)
    source = work / "engines"
    # The engines have no --mount, so the source has to be where its metadata says it is.
    RECORDED_ROOT.symlink_to(source)
    to_read = migrate_all(tally, list(tables.values()), work / "read-only-copies")
    to_write = migrate_all(tally, [tables[name] for name in WRITTEN_TABLES], work / "live-copies")
    rehearsals = rehearse_all(tally, list(tables.values()), work / "rehearsals")

    with local_spark(runtime_jar, work) as spark:
        reads = [
            spark_checks(spark, to_read),
            pyiceberg_checks(to_read),
            filter_checks(spark, to_read),
            upgrade_checks(spark, rehearsals),
        ]
        tally.run(write_checks(spark, to_write))
        tally.run(evolution_checks(spark, work / FOLDERS))
        tally.run({"Spark queries a moved view": partial(check_moved_view, spark, work / "views")})
        RECORDED_ROOT.unlink()
        shutil.rmtree(source)
        for checks in reads:
            tally.run(checks)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds tables/")
    parser.add_argument("runtime_jar", type=Path, help="Iceberg's runtime jar for Spark 4.1")
    arguments = parser.parse_args()
    build()
    enter_private_tmp(hidden=RECORDED_ROOT.name)
    tally = Tally()
    with TemporaryDirectory() as work:
        run_checks(tally, arguments.shared, arguments.runtime_jar, Path(work))
    return tally.finish()


if __name__ == "__main__":
    sys.exit(main())
