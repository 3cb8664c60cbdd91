"""Generates each workload, runs icetug and its peer in turn, checks the results and prints costs."""

import argparse
import csv
import json
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from measure import Cost, measure, median_of

HERE = Path(__file__).resolve().parent
ICETUG = HERE.parent / "icetug"
WORKLOADS = ("small", "deletes", "history", "wide", "fleet")


def report(workload: str, what: str, cost: Cost, remark: str = "") -> None:
    print(f"{workload:8} {what:26} {cost}  {remark}".rstrip(), flush=True)


def targets(staging: Path) -> set[str]:
    with (staging / "file-list").open(newline="") as rows:
        return {target for _, target in csv.reader(rows)}


@dataclass(frozen=True)
class Bench:
    name: str
    work: Path
    options: argparse.Namespace

    @property
    def source(self) -> Path:
        return self.work / "warehouse/db" / self.name

    @property
    def target(self) -> Path:
        return self.work / "moved-to-a-longer-prefix" / self.name

    def generate(self, workload: str, place: Path) -> None:
        classpath = f"{HERE}/target/classes:{(HERE / 'target/classpath').read_text()}"
        main = "dev.icetug.benchmarks.Workloads"
        quiet = "-Dorg.slf4j.simpleLogger.defaultLogLevel=off"
        measure(["java", quiet, "-cp", classpath, main, workload, place, self.options.scale])

    def fresh(self, name: str) -> Path:
        shutil.rmtree(self.work / name, ignore_errors=True)
        return self.work / name

    def rewrite(self, java_options: str = "") -> Cost:
        places = ["-l", self.source, "-t", self.target, "--staging", self.fresh("staging")]
        return measure([ICETUG, "rewrite-path", *places], {"ICETUG_OPTS": java_options})

    def spark(self) -> Cost:
        classpath = f"{self.options.spark_runtime.resolve()}:{HERE}/target/classes"
        table = [self.work / "warehouse", f"db.{self.name}", self.source, self.target]
        script = [sys.executable, HERE / "spark_rewrite.py"]
        return measure([*script, classpath, *table, self.fresh("spark-staging")])

    def migrate(self, *selection: object) -> Cost:
        return measure([ICETUG, "migrate", *selection, "-t", self.target, "--json"])

    def run(self) -> None:
        self.generate(self.name, self.source)
        if self.name == "fleet":
            self.fleet()
            return
        ours = self.race()
        measure([ICETUG, "copy", self.work / "staging"])
        verify = measure([ICETUG, "verify", "--source", self.source, "--target", self.target])
        report(self.name, "verify structure", verify, f"{verify.wall / ours.wall:.1f}x the rewrite")
        if self.name == "wide":
            report(self.name, "rewrite-path, -Xmx128m", self.rewrite("-Xmx128m"))
        if self.name == "history":
            self.catch_up()

    def race(self) -> Cost:
        ours = median_of(self.options.runs, self.rewrite)
        report(self.name, "rewrite-path", ours)
        if self.options.spark_runtime:
            peer = self.spark()
            if targets(self.work / "spark-staging") != targets(self.work / "staging"):
                raise RuntimeError(f"{self.name}: Spark and icetug list different files")
            report(self.name, "Spark", peer, f"icetug is {peer.wall / ours.wall:.1f}x as fast")
        return ours

    def catch_up(self) -> None:
        shutil.rmtree(self.target)
        first = self.migrate("-l", self.source)
        report(self.name, "migrate", first)
        self.generate("commit", Path(json.loads(first.output)["tables"][0]["source_metadata"]))
        second = self.migrate("-l", self.source)
        report(self.name, "catch-up", second, f"{second.wall / first.wall:.0%} of the first run")

    def fleet(self) -> None:
        cost = self.migrate("--warehouse", self.source)
        tables = json.loads(cost.output)["counts"]["migrated"]
        report(self.name, "migrate", cost, f"{1000 * cost.wall / tables:.1f} ms a table")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", choices=WORKLOADS)
    parser.add_argument("--scale", type=float, default=1.0, help="1 is the full size")
    parser.add_argument("--runs", type=int, default=3, help="of rewrite-path; the median counts")
    parser.add_argument("--spark-runtime", type=Path, help="Iceberg's jar; without it, no peer")
    options = parser.parse_args()
    subprocess.run([ICETUG, "--version"], check=True)
    if not (HERE / "target/classpath").exists():
        build = ["mvn", "-B", "-q", "-Dquick", "-pl", "benchmarks", "-am", "compile"]
        subprocess.run(build, check=True, cwd=HERE.parent)
    for name in options.workloads or WORKLOADS:
        with tempfile.TemporaryDirectory() as work:
            Bench(name, Path(work), options).run()


if __name__ == "__main__":
    main()
