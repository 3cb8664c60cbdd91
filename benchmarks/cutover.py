"""The benchmarks of a cutover on local disk, under a writer that commits all the time."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from bench import ICETUG, Bench, java, require, run_java
from measure import Cost, measure
from replication import HEAP, Observation, Replication, define_catalogs, observe, scaled

COMMITS_PER_SECOND_TO_A_TABLE = 2
COMMITS_PER_SECOND_TO_A_WAVE = 10
STATE = "new/_icetug"


def icetug(*arguments: object) -> Cost:
    return measure([ICETUG, *arguments, "--json"], {"ICETUG_OPTS": HEAP})


def copied_lake(bench: Bench, tables: int, files: int) -> list[object]:
    """Makes a new lake with this many files in each table, and copies it."""
    for name in ("old", "new"):
        bench.fresh(name)
        for database in bench.work.glob(f"{name}.db*"):
            database.unlink()
    lake = define_catalogs(bench)
    run_java("CutoverLake", "create", bench.work, tables, files)
    icetug("migrate", *lake)
    return lake


@contextmanager
def writer(bench: Bench, commits_per_second: int) -> Iterator[None]:
    """Commits during the block, after which the target must have every acknowledged commit."""
    command = java("CutoverLake", "write", bench.work, commits_per_second)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        require(process.stdout and process.stdout.readline(), "The writer did not start")
        yield
        process.communicate()
    require(process.returncode == 0, "The writer failed, or an acknowledged commit is lost")


def cut_over(bench: Bench, lake: list[object], commits_per_second: int, *options: str) -> Cost:
    """The wall time of the result is the longest window of a table."""
    with writer(bench, commits_per_second):
        cost = icetug("migrate", *lake, "--retire-source", *options)
    windows = [table["window_seconds"] for table in json.loads(cost.output)["tables"]]
    return replace(cost, wall=max(windows), output=f"ran for {cost.wall:.0f} s")


def files_under(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file()]


def report_proof(bench: Bench, files: int) -> None:
    proof = sum(file.stat().st_size for file in files_under(bench.work / STATE / "proof"))
    require(proof > 0, "No proof was kept")
    bench.say(f"proof of {files:,} files", f"{proof / files:.0f} bytes a file")


class Checkpoint:
    """Undoes a cutover, which is much quicker than making a million files again."""

    def __init__(self, bench: Bench) -> None:
        self.work = bench.work
        self.saved = bench.fresh("checkpoint")
        shutil.copytree(self.work / STATE, self.saved / STATE)
        for database in self.work.glob("*.db*"):
            shutil.copy(database, self.saved)
        self.entries = self.table_entries()

    def table_entries(self) -> set[Path]:
        """What lies in the tables' folders, and directly in their metadata and data folders."""
        return {*self.work.glob("*/db/*/*"), *self.work.glob("*/db/*/*/*")}

    def restore(self) -> None:
        added = self.table_entries() - self.entries
        for path in [*sorted(added, reverse=True), *self.work.glob("*.db*"), self.work / STATE]:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
        shutil.copytree(self.saved, self.work, dirs_exist_ok=True)


def table_window(bench: Bench, files: int) -> Cost:
    lake = copied_lake(bench, 1, files)
    copied = Checkpoint(bench)

    def run() -> Cost:
        copied.restore()
        cost = cut_over(bench, lake, COMMITS_PER_SECOND_TO_A_TABLE)
        bench.report(f"one window, {files:,} files", cost, cost.output)
        return cost

    return bench.median(run)


def window(bench: Bench) -> None:
    """The window of one table. Its peer is that of a table with a thousandth of the files."""
    few, many = scaled(bench, 1000), scaled(bench, 1_000_000)
    small = table_window(bench, few)
    bench.report(f"window, {few:,} files", small, small.output)
    large = table_window(bench, many)
    remark = f"{large.output}; {large.wall / small.wall:.1f}x as long"
    bench.report(f"window, {many:,} files", large, remark)
    report_proof(bench, many)


def wave(bench: Bench) -> None:
    tables = scaled(bench, 200)

    def run() -> Cost:
        lake = copied_lake(bench, tables, 10)
        return cut_over(bench, lake, COMMITS_PER_SECOND_TO_A_WAVE, "--together")

    cost = bench.median(run)
    bench.report(f"window, {tables} tables", cost, cost.output)


def state(bench: Bench) -> None:
    """The number of state files, while replicate moves one table's commits as they come."""
    lake = copied_lake(bench, 1, 10)
    commits = scaled(bench, 300)
    folder = bench.work / STATE

    def watch(replication: Replication) -> Observation:
        replication.wait_until_current(1)
        before = len(files_under(folder))
        writing = run_java("BusyLake", "commit", bench.work, 1, commits)
        after = len(files_under(folder))
        return Observation(writing.wall, f"{before} state files before and {after} after")

    cost = observe(bench, [*lake, "--every", "100ms"], watch)
    bench.report(f"replicate, {commits} commits", cost, cost.output)
