"""Compares what Spark reads from a copy with what it once read from the source."""

import hashlib
from collections import defaultdict

from pyspark.sql import SparkSession

from corpus import Contents
from moved_table import MovedTable
from tally import require_equal

# Spark has no type for timestamp_ns.
UNREADABLE_BY_SPARK = frozenset({"v3_timestamp_ns"})


def check_every_snapshot(spark: SparkSession, copy: MovedTable) -> None:
    name = copy.register(spark, "reads")
    expected = copy.source.spark_snapshots
    listed = {row.snapshot_id for row in spark.table(f"{name}.snapshots").collect()}
    require_equal("snapshots", listed, set(expected))

    columns = "*"
    if copy.source.format_version >= 3:
        columns += ", _row_id, _last_updated_sequence_number"
    selects = [f"SELECT 'current', to_json(struct({columns})) FROM {name}"] + [
        f"SELECT '{snapshot}', to_json(struct({columns})) FROM {name} VERSION AS OF {snapshot}"
        for snapshot in expected
    ]
    lines: dict[str, list[str]] = defaultdict(list)
    for version, line in spark.sql(" UNION ALL ".join(selects)).collect():
        lines[version].append(line)

    require_equal("current rows", len(lines["current"]), copy.source.rows)
    for snapshot, recorded in expected.items():
        require_equal(f"snapshot {snapshot}", contents(lines[str(snapshot)]), recorded)


def contents(lines: list[str]) -> Contents:
    return Contents(len(lines), hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest())
