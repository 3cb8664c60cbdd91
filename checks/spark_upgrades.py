"""Rehearses the upgrade of a corpus table, and has Spark read it before and after."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pyspark.sql import SparkSession

from corpus import Table
from launcher import icetug
from moved_table import MovedTable
from spark_reads import contents
from tally import require_equal


@dataclass(frozen=True)
class Rehearsal:
    copy: MovedTable

    @classmethod
    def run(cls, source: Table, folder: Path) -> Self:
        mounts = [f"--mount={prefix}={source.root}" for prefix in source.prefixes]
        table = f"--table-location={source.recorded_metadata}"
        record = icetug("upgrade", table, "--convert-deletes", f"--rehearse={folder}", *mounts)
        require_equal("outcome", record["outcome"], "ready")
        after = record["deletes_after"]
        require_equal("position delete files", after["position_deletes"]["count"], 0)
        return cls(MovedTable(source, folder, record["target_metadata"]))

    def read_source(self, spark: SparkSession) -> list[str]:
        source = self.copy.source
        original = MovedTable(source, source.root, source.recorded_metadata)
        return _rows(spark, original.register(spark, "originals"))

    def check(self, spark: SparkSession, before: list[str]) -> None:
        name = self.copy.register(spark, "rehearsals")
        require_equal("rows at the source", len(before), self.copy.source.rows)
        require_equal("rows", contents(_rows(spark, name)), contents(before))
        ids = spark.sql(f"SELECT count(DISTINCT _row_id) FROM {name}").collect()[0][0]
        require_equal("distinct row ids", ids, len(before))


def _rows(spark: SparkSession, name: str) -> list[str]:
    return [row[0] for row in spark.sql(f"SELECT to_json(struct(*)) FROM {name}").collect()]
