"""The benchmarks between MinIO servers, whose peer is rclone."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from uuid import uuid4

from bench import ICETUG, Bench, require
from measure import Cost, measure
from servers import Server, delayed, minio

# icetug's default, which is more than rclone's.
STREAMS = 10
DELAY_SECONDS = 0.02


@contextmanager
def table_in_minio(bench: Bench, workload: str) -> Iterator[Server]:
    """rclone uploads it, so that no checksum is equal only because icetug wrote both sides."""
    bench.generate(workload, bench.source)
    bucket = bench.work / "bucket"
    places = ["-l", bench.source, "-t", "s3://old/t", "--mount", f"s3://old={bucket}"]
    measure([ICETUG, "migrate", *places, "--state-dir", bench.work / "state"])
    shutil.rmtree(bench.source)
    with minio(bench.options.minio, bench.work / "first") as server:
        rclone(bench, server.remote("first"), "copy", bucket, "first:old")
        shutil.rmtree(bucket)
        yield server


def rclone(bench: Bench, remotes: dict[str, str], *task: object) -> Cost:
    limits = [f"--transfers={STREAMS}", f"--checkers={STREAMS}"]
    return measure([bench.options.rclone, "--config=/dev/null", *limits, *task], remotes)


def copy_and_check(bench: Bench) -> None:
    with (
        table_in_minio(bench, bench.name) as first,
        minio(bench.options.minio, bench.work / "second") as second,
    ):
        sides = [*first.settings("--source-conf"), *second.settings("--target-conf")]
        remotes = first.remote("first") | second.remote("second")

        def empty_target() -> None:
            rclone(bench, remotes, "delete", "second:new")

        def copy_with_rclone() -> Cost:
            empty_target()
            return rclone(bench, remotes, "copy", "first:old/t", "second:new/t")

        def copy() -> Cost:
            empty_target()
            staging = bench.fresh("staging")
            places = ["-l", "s3://old/t", "-t", "s3://new/t", "--staging", staging]
            measure([ICETUG, "rewrite-path", *places, *sides])
            return measure([ICETUG, "copy", staging, *sides])

        theirs = bench.median(copy_with_rclone)
        ours = bench.median(copy)
        bench.report("copy", ours)
        bench.report_peer("rclone copy", theirs, ours)

        tables = ["--source", "s3://old/t", "--target", "s3://new/t"]
        verify = [ICETUG, "verify", *tables, "--level", "bytes", "--json", *sides]
        ours = bench.median(lambda: measure(verify))
        read = json.loads(ours.output)["bytes_coverage"]
        bench.report("verify bytes", ours, f"{read['streamed']} of {read['files']} streamed")
        check = ["check", "--download", "first:old/t/data", "second:new/t/data"]
        theirs = bench.median(lambda: rclone(bench, remotes, *check))
        bench.report_peer("rclone check --download", theirs, ours)


def latency(bench: Bench) -> None:
    with table_in_minio(bench, "history") as near, delayed(near, DELAY_SECONDS) as far:

        def rewrite(threads: int) -> Cost:
            places = ["-l", "s3://old/t", "-t", "s3://new/t", "--staging", f"s3://new/{uuid4()}"]
            options = ["--threads", threads, "--json", *far.settings("-D")]
            return measure([ICETUG, "rewrite-path", *places, *options])

        costs = []
        for threads in (1, 10, 40):
            costs.append(bench.median(partial(rewrite, threads)))
            files = {json.loads(cost.output)["files"] for cost in costs}
            require(len(files) == 1, "The plans differ")
            speed = f"{costs[0].wall / costs[-1].wall:.1f}x as fast as one thread"
            bench.report(f"rewrite-path, {threads} threads", costs[-1], speed)
