"""Checks that verify accepts the sound copies that Spark made, and explains the damaged ones."""

import argparse
import json
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from corpus import Table, unpack_tables
from launcher import build, icetug
from tally import Check, Tally, require, require_equal


@dataclass(frozen=True)
class Cause:
    code: str
    """The finding that names the cause."""
    words: str
    """What that finding's message has to mention."""
    consequences: frozenset[str] = frozenset()
    """Errors that follow from the cause. Any other error is a false alarm."""


STALE_LENGTH = Cause("WRONG_SIZE", "manifest_length")
CAUSES = {
    ("spark/full", "expired_live_files"): Cause("FILE_MISSING", ".parquet"),
    ("spark/full", "v2_compaction_race"): Cause("SEQUENCE_NUMBER_DIFFERS", "data sequence number"),
    ("spark/full", "v2_cow_evolution"): Cause("PARTITION_DIFFERS", "null"),
    ("spark/full", "v2_referenced_data_file"): Cause(
        "SOURCE_LOCATION", "referenced_data_file", frozenset({"DELETES_DIFFER"})
    ),
    ("spark/incremental", "table_stats"): STALE_LENGTH,
    ("spark/incremental", "v2_mor_parquet_partition"): STALE_LENGTH,
    ("spark/incremental", "v3_dv"): STALE_LENGTH,
}


@dataclass(frozen=True)
class SparkCopy:
    table: Table
    folder: Path
    source_prefix: str
    target_prefix: str

    def verify(self, level: str, exit_code: int) -> dict[str, Any]:
        return icetug(
            "verify",
            f"--level={level}",
            f"--source={self.source_prefix}/{self.table.metadata}",
            f"--target={self.target_prefix}/{self.table.metadata}",
            f"--map={self.source_prefix}={self.target_prefix}",
            f"--mount={self.source_prefix}={self.table.root}",
            f"--mount={self.target_prefix}={self.folder}",
            exit_code=exit_code,
        )


def check_sound(copy: SparkCopy, level: str) -> None:
    report = copy.verify(level, exit_code=0)
    require_equal("outcome", report["outcome"], "pass")
    if level == "rows":
        require_equal("rows", report["rows"], copy.table.rows)


def check_damaged(copy: SparkCopy, cause: Cause) -> None:
    report = copy.verify("structure", exit_code=1)
    require_equal("outcome", report["outcome"], "fail")
    errors = [finding for finding in report["findings"] if finding["severity"] == "error"]
    shown = json.dumps(errors, indent=2)
    require(
        any(error["code"] == cause.code and cause.words in error["message"] for error in errors),
        f"no {cause.code} mentions {cause.words!r}: {shown}",
    )
    unrelated = {error["code"] for error in errors} - {cause.code} - cause.consequences
    require(not unrelated, f"{sorted(unrelated)} do not follow from the damage: {shown}")
    require_equal("sides at fault", {error["side"] for error in errors}, {"target"})


def plan_checks(shared: Path, work: Path) -> dict[str, Check]:
    tables = unpack_tables(shared, work)
    checks: dict[str, Check] = {}
    for entry in json.loads((shared / "tables/spark-copies.json").read_bytes()):
        folder, name = entry["folder"], entry["table"]
        copy = SparkCopy(
            tables[name], work / folder, entry["source_prefix"], entry["target_prefix"]
        )
        if entry["outcome"] == "pass":
            for level in ("structure", "rows"):
                checks[f"{folder}/{name}: passes at {level}"] = partial(check_sound, copy, level)
        else:
            cause = CAUSES[folder, name]
            checks[f"{folder}/{name}: {cause.code}"] = partial(check_damaged, copy, cause)
    return checks


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds tables/")
    shared = parser.parse_args().shared
    build()
    tally = Tally()
    with TemporaryDirectory() as work:
        tally.run(plan_checks(shared, Path(work)))
    return tally.finish()


if __name__ == "__main__":
    sys.exit(main())
