"""Runs probe, a workload and downgrade against Spark 4.1's Thrift server and Trino 434."""

import argparse
import os
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from pyspark.sql import SparkSession

import thrift_server
import trino_server
from lake import NAME, Lake
from launcher import build, icetug
from round_trip import MODES, check_round_trip
from spark_session import local_spark
from tally import Tally, require, require_equal

SEEDS = range(int(os.environ.get("ICETUG_SEEDS", "4")))
HEADER = "name,engine,version,access,jdbc_url,catalog\n"
SPARK = f"spark,spark,4.1 + 1.12.0,write,{thrift_server.URL};user=${{env:ENGINE_USER}},{NAME}\n"
TRINO = (
    f"trino,trino,434,read,jdbc:trino://127.0.0.1:{trino_server.PORT}?user=${{env:ENGINE_USER}},"
    f"{trino_server.CATALOG}\n"
)
SPARK_WORKS_WITH = ["format-3", "deletion-vectors", "row-level-changes", "row-lineage", "variant"]

# A copy's form is in the names of its files, which lets a statement treat the forms differently.
SLEEP = "reflect('java.lang.Thread', 'sleep', if(_file LIKE '%original%', 0L, 3000L))"
BLOCKING_WORKLOAD = f"""
-- name: slowed
SELECT id, {SLEEP} FROM ${{table}} WHERE id = 1;
-- name: different
SELECT _file LIKE '%original%' FROM ${{table}};
"""
PASSING_WORKLOAD = """
SELECT id % 7, count(*), sum(id / 3) FROM ${table} GROUP BY 1;
DELETE FROM ${table} WHERE id = 2;
"""


def check_probe(lake: Lake) -> None:
    inventory = ["--engines", lake.write("engines.csv", HEADER + SPARK + TRINO)]
    results = str(lake.folder / "probed.json")
    scratch = [*lake.options("target"), "--namespace", "scratch"]
    spark, trino = icetug("probe", *inventory, *scratch, "--output", results, exit_code=1)["paths"]

    for path in (spark, trino):
        print(f"note  {path['engine_version']}: {path['features']}")
    for feature in SPARK_WORKS_WITH:
        cells = [c for c in spark["cells"] if c["feature"] == feature and c["result"] != "works"]
        require_equal(f"Spark with {feature}", (spark["features"][feature], cells), ("works", []))
    require_equal("Trino with format 3", trino["features"]["format-3"], "refuses")
    left = [file for file in (lake.folder / "warehouse").rglob("*") if "icetug_" in file.name]
    require_equal("Files of the probe", left, [])

    table = [*lake.options("source"), "--table", "db.events"]
    matrix = icetug("upgrade", *table, *inventory, "--probed", results, exit_code=1)["matrix"]
    formats = [row["features"]["format-3"] for row in matrix]
    found = [(cell["status"], cell["basis"]) for cell in formats]
    require_equal("The matrix", found, [("ready", "tested"), ("blocked", "tested")])


def rehearse(lake: Lake, name: str, workload: str, gate: str, exit_code: int) -> list[str]:
    """Returns the codes and messages of the errors."""
    record = icetug(
        *("upgrade", *lake.options("source"), "--table", "db.events", "--convert-deletes"),
        *("--engines", lake.write(f"{name}.csv", HEADER + SPARK)),
        *("--rehearse", str(lake.folder / name), "--scratch-namespace", name),
        *("--workload", lake.write(f"{name}.sql", workload), "--gate", gate, "--repeats", "2"),
        exit_code=exit_code,
    )
    require_equal("Statements", len(record["workload"]["statements"]), 2)
    require(record["downgrade"]["works"], "The way back does not work")
    errors = [finding for finding in record["findings"] if finding["severity"] == "error"]
    return [f"{error['code']} {error['message']}" for error in errors]


def check_passing_workload(lake: Lake) -> None:
    require_equal("Errors", rehearse(lake, "passing", PASSING_WORKLOAD, "median<=20x", 0), [])


def check_blocking_workload(lake: Lake) -> None:
    errors = rehearse(lake, "blocking", BLOCKING_WORKLOAD, "p95<=2900ms", 1)
    for start in ("GATE_MISSED spark: slowed", "WORKLOAD_DIFFERS spark: different"):
        require(any(error.startswith(start) for error in errors), f"No {start} in {errors}")


def create_events(spark: SparkSession) -> None:
    spark.sql(f"CREATE NAMESPACE {NAME}.db")
    spark.sql(
        f"CREATE TABLE {NAME}.db.events USING iceberg "
        f"TBLPROPERTIES ('format-version'='2', {MODES}) AS SELECT id FROM range(1000)"
    )
    spark.sql(f"DELETE FROM {NAME}.db.events WHERE id % 10 = 0")


def run_checks(tally: Tally, arguments: argparse.Namespace, work: Path) -> None:
    lake = Lake(work)
    lake.define()
    settings = lake.spark_settings() | thrift_server.settings(work)
    with local_spark(arguments.runtime_jar, work, settings) as spark:
        create_events(spark)
        start_trino = trino_server.local_trino(
            arguments.trino.resolve(), work / "trino", NAME, lake.properties()
        )
        with start_trino as trino:
            thrift_server.start(spark)
            trino.wait_until_ready()
            trip = partial(check_round_trip, spark, trino, lake)
            # Trino retries for 90 seconds before it refuses, so the probe goes first.
            checks = {
                "Spark works and Trino refuses in a probe": partial(check_probe, lake),
                "A workload passes its gate": partial(check_passing_workload, lake),
                "A slow and a different statement block": partial(check_blocking_workload, lake),
            }
            trips = {f"Trino reads downgraded table {seed}": partial(trip, seed) for seed in SEEDS}
            tally.run(checks | trips)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runtime_jar", type=Path, help="Iceberg's runtime jar for Spark 4.1")
    parser.add_argument("trino", type=Path, help="the folder of Trino's lib/ and plugin/")
    parser.add_argument("trino_driver", type=Path, help="Trino's JDBC jar")
    arguments = parser.parse_args()
    build()
    drivers = [*thrift_server.driver_jars(), arguments.trino_driver.resolve()]
    os.environ.update(ICETUG_CLASSPATH=":".join(map(str, drivers)), ENGINE_USER="analyst")
    tally = Tally()
    with TemporaryDirectory() as work:
        run_checks(tally, arguments, Path(work))
    return tally.finish()


if __name__ == "__main__":
    sys.exit(main())
