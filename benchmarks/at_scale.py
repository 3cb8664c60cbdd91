"""The benchmarks of growth in a small heap. The peer is the same work at a tenth of the size."""

import json
from collections.abc import Callable

from bench import Bench, require
from measure import Cost
from on_disk import first_migration, rewrite


def grow(bench: Bench, step: str, workloads: tuple[str, str], run: Callable[[], Cost]) -> None:
    costs = []
    for workload in workloads:
        bench.fresh("warehouse")
        bench.generate(workload, bench.source)
        costs.append(bench.median(run))
    tenth, whole = costs
    bench.report(f"{step}, a tenth", tenth)
    bench.report(step, whole, f"{whole.wall / tenth.wall:.1f}x as long")


def tenfold(bench: Bench) -> None:
    """The wide table without its data files, and then with ten times the entries."""
    heap = "-Xmx128m"
    grow(bench, f"rewrite-path, {heap}", ("bare", "tenfold"), lambda: rewrite(bench, heap))


def snapshots(bench: Bench) -> None:
    heap = "-Xmx256m"
    workloads = ("few-snapshots", "snapshots")
    grow(bench, f"migrate, {heap}", workloads, lambda: first_migration(bench, "-l", heap))


def fleet(bench: Bench) -> None:
    heap = "-Xmx512m"

    def migrate_all() -> Cost:
        cost = first_migration(bench, "--warehouse", heap)
        tables = sum(1 for _ in bench.source.glob("*/*"))
        require(json.loads(cost.output)["counts"] == {"migrated": tables}, "Tables were left out")
        return cost

    grow(bench, f"migrate, {heap}", ("small-fleet", "fleet"), migrate_all)
