"""A corpus table that icetug has migrated."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pyspark.sql import SparkSession

from corpus import Table
from launcher import icetug
from spark_session import CATALOG
from tally import require_equal


@dataclass(frozen=True)
class MovedTable:
    source: Table
    folder: Path
    metadata: str

    @classmethod
    def migrate(cls, source: Table, folder: Path) -> Self:
        (result,) = icetug(
            "migrate", f"--table-location={source.recorded_metadata}", *source.relocation(folder)
        )["tables"]
        require_equal("outcome", result["outcome"], "migrated")
        return cls(source, folder, result["target_metadata"])

    def register(self, spark: SparkSession, namespace: str) -> str:
        """Adds the copy to Spark's catalog, and returns its full name there."""
        name = f"{namespace}.{self.source.name}"
        spark.sql(f"CALL {CATALOG}.system.register_table('{name}', '{self.metadata}')")
        return f"{CATALOG}.{name}"
