"""Calls ./icetug as a user's script would."""

import json
import os
import shlex
import subprocess
from pathlib import Path
from typing import Any

from tally import require

TIMEOUT_SECONDS = 600


def build() -> None:
    """Lets the launcher build the product now, so that no timed call has to."""
    subprocess.run(["./icetug", "--version"], check=True, stdout=subprocess.DEVNULL)


def icetug(*arguments: str, exit_code: int = 0) -> dict[str, Any]:
    """Returns the JSON document of a call, which has to end with the given exit code."""
    command = ["./icetug", *arguments, "--json"]
    result = subprocess.run(
        command,
        check=False,
        capture_output=True,
        encoding="utf-8",
        timeout=TIMEOUT_SECONDS,
        env=os.environ | {"AWS_EC2_METADATA_DISABLED": "true"},
    )
    require(
        result.returncode == exit_code,
        f"{shlex.join(command)}\nexited with {result.returncode}, not {exit_code}\n"
        f"{result.stdout}{result.stderr}",
    )
    return json.loads(result.stdout)


def sqlite_driver() -> str:
    """The jar that icetug itself uses."""
    jars = Path("target/launcher/classpath").read_text().strip().split(":")
    return next(jar for jar in jars if "sqlite-jdbc" in jar)
