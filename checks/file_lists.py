"""Checks that a plain copy of the rows of rewrite-path's file list gives a whole table."""

import argparse
import csv
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from corpus import Table, unpack_tables
from launcher import build, icetug
from tally import Check, Tally, require, require_equal

# The version at which a move in two runs pauses. None of its snapshots has expired at the source.
MIDDLE_VERSIONS = {
    "add_files_odd_names": 2,
    "expired_live_files": 5,
    "expired_middle": 2,
    "gzip_metadata": 2,
    "table_stats": 2,
    "v2_mor_orc": 3,
    "v2_mor_parquet_partition": 3,
    "v3_dv": 3,
}


@dataclass(frozen=True)
class Staged:
    folder: Path
    rows: list[tuple[str, str]]

    @property
    def targets(self) -> set[str]:
        return {target for _, target in self.rows}

    def copy(self) -> None:
        for source, target in self.rows:
            Path(target).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)


@dataclass(frozen=True)
class Scenario:
    table: Table
    work: Path
    audit_program: Path

    @property
    def target(self) -> Path:
        return self.work / "target"

    @property
    def latest(self) -> Path:
        return Path(self.table.metadata)

    @property
    def middle(self) -> Path:
        pattern = f"{MIDDLE_VERSIONS[self.table.name]:05}-*.metadata.json"
        (file,) = (self.table.root / self.latest.parent).glob(pattern)
        return file.relative_to(self.table.root)

    def rewrite(self, run: str, *options: str) -> Staged:
        staging = self.work / run
        result = icetug(
            "rewrite-path",
            f"--table-location={self.table.recorded_metadata}",
            f"--staging={staging}",
            *self.table.relocation(self.target),
            *options,
        )
        with Path(result["file_list_location"]).open(newline="", encoding="utf-8") as lines:
            staged = Staged(staging, [(source, target) for source, target in csv.reader(lines)])
        require_equal("distinct targets in the file list", len(staged.targets), len(staged.rows))
        return staged

    def rewrite_to_middle(self) -> Staged:
        return self.rewrite("first", f"--end-version={self.middle.name}")

    def rewrite_rest(self, first: Staged, *options: str) -> Staged:
        rest = self.rewrite("rest", f"--start-version={self.middle.name}", *options)
        repeated = sorted(first.targets & rest.targets)
        require(not repeated, f"the incremental run lists files again: {repeated}")
        return rest

    def audit(self, version: Path, *options: str) -> None:
        sides = [self.table.root / version, self.target / version]
        result = subprocess.run(
            [sys.executable, self.audit_program, *sides, *self.table.relocation(self.target)]
            + list(options),
            check=False,
            capture_output=True,
            encoding="utf-8",
        )
        require(result.returncode == 0, f"audit of {version}:\n{result.stdout}{result.stderr}")


def one_run(scenario: Scenario) -> None:
    scenario.rewrite("all").copy()
    scenario.audit(scenario.latest)


def two_runs_with_first_copy_in_place(scenario: Scenario) -> None:
    first = scenario.rewrite_to_middle()
    first.copy()
    scenario.audit(scenario.middle)
    shutil.rmtree(first.folder)
    scenario.rewrite_rest(first).copy()
    scenario.audit(scenario.latest)


def two_runs_before_any_copy(scenario: Scenario) -> None:
    first = scenario.rewrite_to_middle()
    rest = scenario.rewrite_rest(first, f"--previous={first.folder}")
    require(not scenario.target.exists(), "rewrite-path wrote to the target")
    first.copy()
    rest.copy()
    scenario.audit(scenario.latest)


def current_snapshot_only(scenario: Scenario) -> None:
    scenario.rewrite("current", "--current-snapshot-only").copy()
    scenario.audit(scenario.latest, "--current-snapshot-only")


def plan_checks(shared: Path, work: Path) -> dict[str, Check]:
    tables = unpack_tables(shared, work)
    cases = [
        (name, steps)
        for name in MIDDLE_VERSIONS
        for steps in (one_run, two_runs_with_first_copy_in_place, two_runs_before_any_copy)
    ]
    cases.append(("v3_dv", current_snapshot_only))
    return {
        f"{name}: {steps.__name__.replace('_', ' ')}": partial(
            steps, Scenario(tables[name], work / steps.__name__ / name, shared / "tools/audit.py")
        )
        for name, steps in cases
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds tables/ and tools/")
    shared = parser.parse_args().shared
    build()
    tally = Tally()
    with TemporaryDirectory() as work:
        tally.run(plan_checks(shared, Path(work)))
    return tally.finish()


if __name__ == "__main__":
    sys.exit(main())
