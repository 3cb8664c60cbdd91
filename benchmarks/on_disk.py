"""The benchmarks on local disk, whose peer is Spark."""

import csv
import json
import shutil
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from bench import HERE, ICETUG, Bench, require
from measure import Cost, measure, median_of

SMALL_HEAP = "-Xmx128m"
VECTOR_HEAP = "-Xmx256m"
FREEING_HEAP = "-Xmx256m"


def rewrite(bench: Bench, java_options: str = "") -> Cost:
    places = ["-l", bench.source, "-t", bench.target, "--staging", bench.fresh("staging")]
    return measure([ICETUG, "rewrite-path", *places], {"ICETUG_OPTS": java_options})


def migrate(bench: Bench, *selection: object) -> Cost:
    return measure([ICETUG, "migrate", *selection, "-t", bench.target, "--json"])


def verify(bench: Bench, level: str, java_options: str = "") -> Cost:
    tables = ["--source", bench.source, "--target", bench.target]
    command = [ICETUG, "verify", *tables, "--level", level, "--json"]
    return measure(command, {"ICETUG_OPTS": java_options})


def spark(bench: Bench, *task: object) -> Cost:
    classpath = f"{bench.options.spark_runtime.resolve()}:{HERE}/target/classes"
    script = [sys.executable, HERE / "spark_peer.py"]
    return measure([*script, classpath, bench.work / "warehouse", *task])


def targets(staging: Path) -> set[str]:
    with (staging / "file-list").open(newline="") as rows:
        return {target for _, target in csv.reader(rows)}


def list_same_files(one: Path, other: Path) -> bool:
    return targets(one) == targets(other)


def race(bench: Bench) -> Cost:
    """Rewrites with both tools, and then copies and verifies what icetug staged."""
    bench.generate(bench.name, bench.source)
    ours = median_of(bench.options.runs, lambda: rewrite(bench))
    bench.report("rewrite-path", ours)
    if bench.options.spark_runtime:
        staging = bench.fresh("spark-staging")
        theirs = spark(bench, "rewrite", f"db.{bench.name}", bench.source, bench.target, staging)
        # A child's peak memory starts at its parent's, so this process has to stay small.
        with ProcessPoolExecutor(1) as apart:
            same = apart.submit(list_same_files, staging, bench.work / "staging").result()
        require(same, "Spark lists other files")
        bench.report_peer("Spark", theirs, ours)
    measure([ICETUG, "copy", bench.work / "staging"])
    checked = verify(bench, "structure")
    bench.report("verify structure", checked, f"{checked.wall / ours.wall:.1f}x the rewrite")
    return ours


def manifest_bytes(table: Path) -> int:
    return sum(file.stat().st_size for file in (table / "metadata").glob("*-m0.avro"))


def wide(bench: Bench) -> None:
    race(bench)
    before, longer = manifest_bytes(bench.source), manifest_bytes(bench.target)
    cost = rewrite(bench, SMALL_HEAP)
    growth = f"manifests of {before / 1e6:.0f} MB grow by {longer / before - 1:.1%}"
    bench.report(f"rewrite-path, {SMALL_HEAP}", cost, growth + ", longer paths included")


def tenfold(bench: Bench) -> None:
    """The wide table without its data files, and then with ten times the entries."""
    costs = []
    for workload in ("bare", "tenfold"):
        bench.fresh("warehouse")
        bench.generate(workload, bench.source)
        costs.append(rewrite(bench, SMALL_HEAP))
    bench.report(f"rewrite-path, {SMALL_HEAP}", costs[0])
    bench.report("ten times the entries", costs[1], f"{costs[1].wall / costs[0].wall:.1f}x as long")


def history(bench: Bench) -> None:
    race(bench)
    shutil.rmtree(bench.target)
    first = migrate(bench, "-l", bench.source)
    bench.report("migrate", first)
    bench.generate("commit", Path(json.loads(first.output)["tables"][0]["source_metadata"]))
    second = migrate(bench, "-l", bench.source)
    require(json.loads(second.output)["counts"] == {"migrated": 1}, "Nothing was caught up")
    bench.report("catch-up", second, f"{second.wall / first.wall:.0%} of the first run")


def rows(bench: Bench) -> None:
    bench.generate("rows", bench.source)
    migrate(bench, "-l", bench.source)
    ours = median_of(bench.options.runs, lambda: verify(bench, "rows"))
    count = json.loads(ours.output)["rows"]
    bench.report("verify rows", ours, f"{count:,} rows are left")
    if bench.options.spark_runtime:
        theirs = spark(bench, "digest", bench.source, bench.target)
        source, target = theirs.output.splitlines()
        require(source == target and int(source.split()[0]) == count, "Spark reads other rows")
        bench.report_peer("Spark", theirs, ours)


def vectors(bench: Bench) -> None:
    """Many deletion vectors, verified in a small heap and in the default one."""
    bench.generate("vectors", bench.source)
    migrate(bench, "-l", bench.source)
    for level in ("structure", "rows"):
        roomy, small = verify(bench, level), verify(bench, level, VECTOR_HEAP)
        require(json.loads(small.output)["outcome"] == "pass", "The copy did not pass")
        bench.report(f"verify {level}", roomy)
        bench.report(
            f"verify {level}, {VECTOR_HEAP}", small, f"{small.wall / roomy.wall:.2f}x as long"
        )


def fleet(bench: Bench) -> None:
    bench.generate("fleet", bench.source)
    cost = migrate(bench, "--warehouse", bench.source)
    tables = json.loads(cost.output)["counts"]["migrated"]
    bench.report("migrate", cost, f"{1000 * cost.wall / tables:.1f} ms a table")


def freeing(bench: Bench) -> None:
    """Cuts the wide table over, and lists its old files in a small heap. The peer is find."""
    bench.generate("wide", bench.source)
    catalogs = bench.work / "catalogs.properties"
    catalogs.write_text(
        "".join(
            f"{name}.type=jdbc\n{name}.uri=jdbc:sqlite:{bench.work}/{name}.db\n"
            f"{name}.warehouse={bench.work}\n"
            for name in ("old", "new")
        )
    )
    entry = ["--catalogs", catalogs, "--target-catalog", "old", "--table", "db.wide"]
    measure([ICETUG, "register", *entry, "-l", bench.source])
    move = ["--catalogs", catalogs, "--source-catalog", "old", "--target-catalog", "new"]
    move += ["-s", bench.source, "-t", bench.target]
    measure([ICETUG, "migrate", *move, "--verify", "bytes", "--retire-source"])
    lists = bench.work / "lists"
    command = [ICETUG, "decommission", *move, "--output", lists, "--json"]
    cost = measure(command, {"ICETUG_OPTS": FREEING_HEAP})
    found = bench.work / "found"
    listing = measure(["find", bench.source, "-type", "f", "-fprintf", found, "%s\\n"])
    with (lists / "deletable.txt").open() as deletable, found.open() as every:
        files = sum(1 for _ in deletable)
        require(files == sum(1 for _ in every), "Not every file is deletable")
    bench.report(f"decommission, {FREEING_HEAP}", cost, f"{files:,} files")
    checked = verify(bench, "bytes", FREEING_HEAP)
    bench.report("verify bytes", checked, f"decommission is {cost.wall / checked.wall:.1f}x this")
    bench.report_peer("find", listing, cost)
