"""Has Spark change an upgraded table at random, and Trino 434 read its downgrade."""

import random
import shutil

from pyspark.sql import SparkSession

from lake import NAME, Lake
from launcher import icetug
from tally import require, require_equal
from trino_server import CATALOG, Trino

PARTITIONING = ["", "region", "bucket(3, id)", "region, truncate(20, id)"]
MODES = ", ".join(f"'write.{name}.mode'='merge-on-read'" for name in ("delete", "update", "merge"))


class ChangingTable:
    def __init__(self, spark: SparkSession, seed: int) -> None:
        self._spark = spark
        self._chance = random.Random(seed)
        self._next_id = 0
        self.name = f"db.changing_{seed}"
        self._full_name = f"{NAME}.{self.name}"
        fields = PARTITIONING[seed % len(PARTITIONING)]
        spark.sql(
            f"CREATE TABLE {self._full_name} (id bigint, region string, amount bigint) "
            f"USING iceberg {f'PARTITIONED BY ({fields})' if fields else ''} "
            f"TBLPROPERTIES ('format-version'='2', {MODES})"
        )

    def _rows_from(self, first: int) -> str:
        self._next_id += self._chance.randint(10, 30)
        amount = self._chance.randrange(1000)
        return (
            f"SELECT id, concat('r', id % 3) AS region, id + {amount} AS amount "
            f"FROM range({first}, {self._next_id})"
        )

    def _some_rows(self) -> str:
        return f"t.id % {self._chance.randint(5, 9)} = {self._chance.randrange(5)}"

    def append(self) -> None:
        self._spark.sql(f"INSERT INTO {self._full_name} {self._rows_from(self._next_id)}")

    def delete(self) -> None:
        self._spark.sql(f"DELETE FROM {self._full_name} t WHERE {self._some_rows()}")

    def merge(self) -> None:
        self._spark.sql(
            f"MERGE INTO {self._full_name} t USING ({self._rows_from(self._next_id - 8)}) s "
            f"ON t.id = s.id WHEN MATCHED AND {self._some_rows()} THEN DELETE "
            "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
        )

    def compact(self) -> None:
        self._spark.sql(
            f"CALL {NAME}.system.rewrite_data_files('{self.name}', "
            "options => map('rewrite-all', 'true'))"
        )

    def change_in_every_way(self) -> None:
        """It ends with a delete, so that there are vectors to convert."""
        changes = [self.append, self.merge, self.delete, self.compact]
        for change in [*self._chance.sample(changes, len(changes)), self.delete]:
            change()


def check_round_trip(spark: SparkSession, trino: Trino, lake: Lake, seed: int) -> None:
    table = ChangingTable(spark, seed)
    table.append()
    table.delete()
    entry = [*lake.options("source"), "--table", table.name]
    back = str(lake.folder / f"back-{seed}")
    convert = ["--convert-deletes"] if seed % 2 else []
    icetug("upgrade", *entry, "--apply", "--yes", "--recovery-copy", back, *convert)
    table.change_in_every_way()
    query = f"SELECT id, region, amount FROM %s.{table.name} ORDER BY id"
    expected = [tuple(row) for row in spark.sql(query % NAME).collect()]
    formats = spark.sql(f"SELECT file_format FROM {NAME}.{table.name}.delete_files").collect()
    require(("PUFFIN",) in formats, "The table has no vector")

    icetug("downgrade", *entry, "--target-catalog", NAME, "-t", back)
    shutil.rmtree(lake.folder / "warehouse" / table.name.replace(".", "/"))

    require_equal("Trino's rows", trino.rows(query % CATALOG), expected)
