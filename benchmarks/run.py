"""Generates each workload, runs icetug and its peer in turn, checks the results and prints costs."""

import argparse
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import at_scale
import cutover
import on_disk
import on_s3
import replication
import steady
from bench import HERE, ICETUG, Bench

ON_DISK: dict[str, Callable[[Bench], object]] = {
    "small": on_disk.race,
    "deletes": on_disk.race,
    "history": on_disk.history,
    "wide": on_disk.wide,
    "rows": on_disk.rows,
    "mixed": on_disk.rows,
    "vectors": on_disk.vectors,
    "tenfold": at_scale.tenfold,
    "snapshots": at_scale.snapshots,
    "fleet": at_scale.fleet,
    "freeing": on_disk.freeing,
    "lag": replication.lag,
    "idle": replication.idle,
    "steady": steady.steady,
    "window": cutover.window,
    "wave": cutover.wave,
    "state": cutover.state,
}
ON_S3: dict[str, Callable[[Bench], object]] = {
    "many": on_s3.copy_and_check,
    "large": on_s3.copy_and_check,
    "latency": on_s3.latency,
}
WORKLOADS = ON_DISK | ON_S3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", choices=WORKLOADS)
    parser.add_argument("--scale", type=float, default=1.0, help="1 is the full size")
    parser.add_argument("--runs", type=int, default=3, help="of each step; the median counts")
    parser.add_argument("--spark-runtime", type=Path, help="Iceberg's jar; without it, no Spark")
    for program in ("minio", "rclone"):
        parser.add_argument(f"--{program}", type=Path, default=shutil.which(program))
    options = parser.parse_args()
    chosen = options.workloads or list(WORKLOADS)
    if set(chosen) & set(ON_S3) and not (options.minio and options.rclone):
        parser.error(f"{', '.join(ON_S3)} need --minio and --rclone. Give them, or name others.")
    os.environ.update(AWS_EC2_METADATA_DISABLED="true", SPARK_LOCAL_IP="127.0.0.1")
    subprocess.run([ICETUG, "--version"], check=True)
    if not (HERE / "target/classpath").exists():
        build = ["mvn", "-B", "-q", "-Dquick", "-pl", "benchmarks", "-am", "compile"]
        subprocess.run(build, check=True, cwd=HERE.parent)
    for name in chosen:
        with tempfile.TemporaryDirectory() as work:
            WORKLOADS[name](Bench(name, Path(work), options))


if __name__ == "__main__":
    main()
