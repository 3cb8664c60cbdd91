"""The benchmarks of replicate on local disk, whose peer is a run of migrate on the same tables."""

import sqlite3
import statistics
import subprocess
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from bench import ICETUG, Bench, require, run_java
from measure import Cost, cost_of, measure

HEAP = "-Xmx256m"
PREFIX = "icetug_replication_"


@dataclass(frozen=True)
class Replication:
    process: subprocess.Popen[bytes]
    metrics: Path

    def values(self, metric: str) -> list[float]:
        require(self.process.poll() is None, "replicate has ended")
        lines = self.metrics.read_text().splitlines() if self.metrics.exists() else []
        return [float(line.split()[-1]) for line in lines if line.startswith(PREFIX + metric)]

    def wait_until_current(self, tables: int) -> None:
        while sum(map(bool, self.values("last_success_timestamp_seconds"))) < tables:
            require(not any(self.values("failures_total")), "A table has failed")
            time.sleep(0.5)

    def rounds(self) -> int:
        return int(sum(self.values("rounds_total")))

    def live_heap_mib(self) -> float:
        """The histogram counts what a full collection leaves."""
        histogram = measure(["jcmd", self.process.pid, "GC.class_histogram"]).output
        return int(histogram.split()[-1]) / 2**20


def scaled(bench: Bench, size: int) -> int:
    return max(4, int(size * bench.options.scale))


def define_catalogs(bench: Bench) -> list[object]:
    """Returns the options that select the whole lake."""
    definitions = []
    for name in ("old", "new"):
        file = bench.work / f"{name}.db"
        with closing(sqlite3.connect(file)) as database:
            database.execute("pragma journal_mode=wal")
        definitions += [
            f"{name}.type=jdbc",
            f"{name}.uri=jdbc:sqlite:{file}?busy_timeout=30000",
            f"{name}.warehouse={bench.work / name}",
            f"{name}.jdbc.schema-version=V1",
        ]
    (bench.work / "catalogs").write_text("\n".join(definitions))
    return [
        *("--catalogs", bench.work / "catalogs", "--source-catalog", "old"),
        *("--target-catalog", "new", "-s", bench.work / "old", "-t", bench.work / "new"),
    ]


def create_lake(bench: Bench, tables: int) -> list[object]:
    lake = define_catalogs(bench)
    run_java("BusyLake", "create", bench.work, tables)
    return lake


@dataclass(frozen=True)
class Observation:
    """The median of what one run of replicate was watched for, and what else was seen."""

    seconds: float
    remark: str


def observe(
    bench: Bench, options: list[object], watch: Callable[[Replication], Observation]
) -> Cost:
    """Runs replicate once. The wall time of the result is the observed one."""
    metrics = bench.work / "icetug.prom"
    metrics.unlink(missing_ok=True)
    command = [ICETUG, "replicate", *options, "--metrics-file", metrics]
    words = ["env", f"ICETUG_OPTS={HEAP}", *map(str, command)]
    started = time.monotonic()
    with (bench.work / "log").open("wb") as log:
        process = subprocess.Popen(words, stdout=log, stderr=log)
    try:
        replication = Replication(process, metrics)
        seen = watch(replication)
        require(not any(replication.values("failures_total")), "A table has failed")
    finally:
        process.terminate()
        cost = cost_of(process, started)
    require(process.returncode == 0, f"replicate ended with {process.returncode}")
    return replace(cost, wall=seen.seconds, output=f"{seen.remark}; ran for {cost.wall:.0f} s")


def migrate(lake: list[object]) -> Cost:
    return measure([ICETUG, "migrate", *lake, "--json"])


def report(bench: Bench, what: str, ours: Cost, lake: list[object]) -> None:
    """The peer is what a scheduler that repeats migrate pays each time, at the least."""
    bench.report(what, ours, ours.output)
    peer = bench.median(lambda: migrate(lake))
    bench.report("migrate, nothing new", peer, f"{peer.wall / max(ours.wall, 0.001):.1f}x as long")


def lag(bench: Bench) -> None:
    """The time from a commit to its registration, at ten commits a second."""
    tables, commits = scaled(bench, 200), scaled(bench, 600)
    lake = create_lake(bench, tables)
    migrate(lake)

    def watch(replication: Replication) -> Observation:
        replication.wait_until_current(tables)
        output = run_java("BusyLake", "commit", bench.work, tables, commits).output
        figures = [line.split() for line in output.splitlines()]
        lags = [int(value) / 1000 for name, value, *_ in figures if name == "lag"]
        seconds = next(float(value) for name, value, *_ in figures if name == "seconds")
        require(len(lags) == commits, "Not every commit arrived")
        p99 = statistics.quantiles(lags, n=100, method="inclusive")[98]
        remark = f"99th percentile {p99:.2f} s at {commits / seconds:.1f} commits a second"
        return Observation(statistics.median(lags), remark)

    ours = bench.median(lambda: observe(bench, [*lake, "--every", "1s"], watch))
    report(bench, "median lag", ours, lake)


def idle(bench: Bench) -> None:
    """The time of a round and the live heap, while nothing changes."""
    tables, rounds = scaled(bench, 2000), scaled(bench, 1000)
    lake = create_lake(bench, tables)
    migrate(lake)

    def watch(replication: Replication) -> Observation:
        replication.wait_until_current(tables)
        times: list[float] = []
        heaps: list[str] = []
        first = replication.rounds()
        for share in (0.1, 0.4, 0.7, 1):
            while replication.rounds() < first + share * rounds:
                time.sleep(0.5)
                times += replication.values("round_seconds")
            heaps.append(f"{replication.live_heap_mib():.1f}")
        remark = f"longest {max(times):.2f} s; live heap {', '.join(heaps)} MiB in {rounds} rounds"
        return Observation(statistics.median(times), remark)

    ours = bench.median(lambda: observe(bench, [*lake, "--every", "100ms"], watch))
    report(bench, f"median round of {tables} tables", ours, lake)
