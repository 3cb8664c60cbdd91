"""Runs a command as a whole process, and measures it."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    peak_mib: float
    output: str

    def __str__(self) -> str:
        return f"{self.wall:7.2f} s  {self.cpu:7.2f} s CPU  {self.peak_mib:6.0f} MiB"


def cost_of(process: subprocess.Popen[bytes], started: float) -> Cost:
    """Waits for the process to end, and sets its return code."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(time.monotonic() - started, cpu, usage.ru_maxrss / 1024, output="")


def measure(command: Sequence[object], environment: Mapping[str, str] | None = None) -> Cost:
    """Raises unless the command succeeds, since a failed run is no measurement."""
    words = [str(word) for word in command]
    os.sync()  # What the last step wrote must not be flushed at the cost of this one.
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        started = time.monotonic()
        process = subprocess.Popen(
            words, stdout=out, stderr=err, env={**os.environ, **(environment or {})}
        )
        cost = cost_of(process, started)
        out.seek(0)
        err.seek(0)
        if process.returncode != 0:
            raise RuntimeError(
                f"{' '.join(words)} failed:\n{out.read()[-2000:]}{err.read()[-2000:]}"
            )
        return replace(cost, output=out.read())


def median_of(runs: int, run: Callable[[], Cost]) -> Cost:
    """The run with the median wall time."""
    costs = [run() for _ in range(runs)]
    middle = statistics.median_low(cost.wall for cost in costs)
    return next(cost for cost in costs if cost.wall == middle)
