"""The benchmark of a long replication, whose costs must be the same late as they were early."""

import json
import os
import re
import statistics
import subprocess
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from bench import Bench, java, require, run_java
from replication import Observation, Replication, define_catalogs, migrate, observe, scaled

SECOND, LAST = 1, 9
SAMPLES_PER_TENTH = 5
LIMIT = 1.5
# In a shorter tenth, the ratios say more about the rhythm of the rounds than about growth.
JUDGED_FROM_SECONDS = 20


@dataclass(frozen=True)
class Load:
    """The work of the writer."""

    tables: int
    commits: int
    per_second: int

    @staticmethod
    def of(bench: Bench) -> "Load":
        """A tiny run only shows that the benchmark works, so its tables get fewer commits."""
        tables = scaled(bench, 200)
        per_table = 50 if bench.options.scale >= 0.01 else 10
        return Load(tables, tables * per_table, per_second=min(20, tables))

    def tenth_seconds(self) -> float:
        return self.commits / self.per_second / 10


@dataclass(frozen=True)
class Tenth:
    """What was measured during one tenth of the commits."""

    lags: list[float] = field(default_factory=list)
    heaps: list[float] = field(default_factory=list)
    states: list[float] = field(default_factory=list)

    def medians(self) -> list[float]:
        return [statistics.median(values) for values in (self.lags, self.heaps, self.states)]


def kib_in(folder: Path) -> float:
    size = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):  # The replication replaces its files meanwhile.
                size += Path(parent, name).stat().st_size
    return size / 1024


def write(bench: Bench, replication: Replication, load: Load) -> dict[int, Tenth]:
    """Runs the writer, and takes samples as its commits arrive."""
    per_tenth = load.commits // 10
    per_sample = max(1, per_tenth // SAMPLES_PER_TENTH)
    tenths = {number: Tenth() for number in range(10)}
    command = java(
        "MaintainedLake", "commit", bench.work, load.tables, load.commits, load.per_second
    )
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
        for line in writer.stdout or []:
            _, millis, commit = line.split()
            number, place = divmod(int(commit), per_tenth)
            tenths[number].lags.append(int(millis) / 1000)
            if number in (SECOND, LAST) and (place + 1) % per_sample == 0:
                tenths[number].states.append(kib_in(bench.work / "new/_icetug"))
                tenths[number].heaps.append(replication.live_heap_mib())
    require(writer.returncode == 0, "The writer has failed")
    arrived = sum(len(tenth.lags) for tenth in tenths.values())
    require(arrived == load.commits, "Not every commit arrived")
    return tenths


def pruned_files(bench: Bench) -> Counter[str]:
    """By table, from the events of the replication."""
    files: Counter[str] = Counter()
    for line in (bench.work / "log").read_text().splitlines(keepends=True):
        if line.startswith("{") and line.endswith("\n"):
            event = json.loads(line)
            if event.get("event") == "pruned":
                files[event["table"]] += int(
                    re.findall(r"[\d,]+", event["message"])[0].replace(",", "")
                )
    return files


def await_upkeep(bench: Bench, replication: Replication, load: Load, half_time: float) -> None:
    """Each table has a file from before the run, whose proof only a scrub can have renewed."""
    deadline = time.monotonic() + 60
    while True:
        proofs = replication.values("oldest_proof_timestamp_seconds")
        scrubbed = len(proofs) == load.tables and min(proofs) > half_time
        files = pruned_files(bench)
        pruned = len(files) == load.tables and files.total() >= load.commits
        if scrubbed and pruned:
            return
        if time.monotonic() > deadline:
            require(scrubbed, "Not every table was scrubbed in the second half of the run")
            require(pruned, f"Only {files.total()} files of {len(files)} tables were pruned")
        time.sleep(0.5)


def steady(bench: Bench) -> None:
    """The lag, the live heap and the state's size in the second and the last tenth of a run."""
    load = Load.of(bench)
    tables, tenth_seconds = load.tables, load.tenth_seconds()
    lake = define_catalogs(bench)
    run_java("MaintainedLake", "create", bench.work, tables)
    migrate(lake)
    tenths: dict[int, Tenth] = {}

    def watch(replication: Replication) -> Observation:
        replication.wait_until_current(tables)
        began = time.time()
        tenths.update(write(bench, replication, load))
        ended = time.time()
        await_upkeep(bench, replication, load, (began + ended) / 2)
        commits = f"{load.commits} commits over {tables} tables"
        return Observation(ended - began, f"{commits}; {pruned_files(bench).total()} files pruned")

    # Pruning is in full swing when the second tenth begins, and the scrub goes round four times.
    upkeep = [
        *("--prune-after", f"{round(800 * tenth_seconds)}ms"),
        *("--scrub-every", f"{round(2500 * tenth_seconds)}ms"),
    ]
    cost = observe(bench, [*lake, "--every", "1s", *upkeep, "--log-format", "json"], watch)
    run_java("MaintainedLake", "compare", bench.work, tables)
    bench.report("the whole run", cost, cost.output)
    ratios = []
    measures = (("median lag", "s"), ("live heap", "MiB"), ("size of the state", "KiB"))
    for (what, unit), early, late in zip(
        measures, tenths[SECOND].medians(), tenths[LAST].medians(), strict=True
    ):
        ratios.append(late / early)
        figures = f"second tenth {early:.2f} {unit}, last tenth {late:.2f} {unit}"
        bench.say(what, f"{figures}, ratio {late / early:.2f}")
    if tenth_seconds >= JUDGED_FROM_SECONDS:
        require(max(ratios) <= LIMIT, f"A cost grew to more than {LIMIT} times its early value")
