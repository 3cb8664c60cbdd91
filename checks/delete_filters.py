"""Filters rewritten Parquet position delete files on file_path.

Readers skip row groups and pages by their statistics and dictionaries. If those still described
the old paths, a full read would be right while a filtered one lost deletes.
"""

from collections import defaultdict
from functools import reduce
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession

from moved_table import MovedTable
from tally import require_equal

FILE_PATH_FIELD_ID = b"2147483546"

type Positions = dict[tuple[Path, str], list[int]]
"""The sorted positions that a delete file holds for a data file."""


def expected_positions(copy: MovedTable) -> Positions:
    """Works out from the source's delete files what those of the copy have to hold."""
    positions: Positions = defaultdict(list)
    for file in copy.folder.rglob("*.parquet"):
        original = copy.source.root / file.relative_to(copy.folder)
        if original.exists() and _holds_position_deletes(original):
            for row in pq.read_table(original, partitioning=None).to_pylist():
                data_file = copy.source.relocated(row["file_path"], copy.folder)
                positions[file, data_file].append(row["pos"])
    return {key: sorted(found) for key, found in positions.items()}


def check_pyarrow_filter(expected: Positions) -> None:
    for (file, data_file), positions in expected.items():
        found = pq.read_table(file, partitioning=None, filters=[("file_path", "=", data_file)])
        require_equal(f"{file} for {data_file}", sorted(found["pos"].to_pylist()), positions)


def check_duckdb_filter(expected: Positions) -> None:
    query = (
        "SELECT pos FROM read_parquet(?, hive_partitioning = false)"
        " WHERE file_path = ? ORDER BY pos"
    )
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        for (file, data_file), positions in expected.items():
            found = database.execute(query, [str(file), data_file]).fetchall()
            require_equal(f"{file} for {data_file}", [row[0] for row in found], positions)


def check_spark_filter(spark: SparkSession, expected: Positions) -> None:
    scans = []
    for index, (file, data_file) in enumerate(expected):
        deletes = spark.read.schema("file_path string, pos long").parquet(str(file))
        scans.append(deletes.where(deletes.file_path == data_file).selectExpr(str(index), "pos"))
    rows = reduce(DataFrame.union, scans).collect()
    for index, ((file, data_file), positions) in enumerate(expected.items()):
        found = sorted(position for scan, position in rows if scan == index)
        require_equal(f"{file} for {data_file}", found, positions)


def _holds_position_deletes(file: Path) -> bool:
    return any(
        (column.metadata or {}).get(b"PARQUET:field_id") == FILE_PATH_FIELD_ID
        for column in pq.read_schema(file)
    )
