"""Runs named checks two at a time, and counts how they end."""

import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor

type Check = Callable[[], object]

WORKERS = 2


class CheckError(Exception):
    """An expectation that was not met. Its message says enough without a stack trace."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise CheckError(complaint)


def require_equal(subject: str, actual: object, expected: object) -> None:
    require(actual == expected, f"{subject}: expected {expected!r}, got {actual!r}")


class Tally:
    def __init__(self) -> None:
        self._passed = 0
        self._failed = 0

    def run(self, checks: Mapping[str, Check]) -> None:
        """Prints a line for each check. No checks at all is a failure: nothing was tested."""
        if not checks:
            self._record("selection", "a group of checks is empty")
        with ThreadPoolExecutor(WORKERS) as pool:
            for name, failure in zip(checks, pool.map(_attempt, checks.values()), strict=True):
                self._record(name, failure)

    def finish(self) -> int:
        """Prints the totals and returns the exit code."""
        print(f"{self._passed} passed, {self._failed} failed", flush=True)
        return int(self._failed > 0)

    def _record(self, name: str, failure: str | None) -> None:
        if failure is None:
            self._passed += 1
            print(f"ok    {name}", flush=True)
        else:
            self._failed += 1
            print(f"FAIL  {name}\n{failure}", flush=True)


def _attempt(check: Check) -> str | None:
    try:
        check()
    except CheckError as error:
        return str(error)
    except Exception:  # noqa: BLE001 - one crash must not hide the other results
        return traceback.format_exc()
    return None
