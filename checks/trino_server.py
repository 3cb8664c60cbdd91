"""Starts and stops a one-node Trino on a SQLite catalog, and asks it questions."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from launcher import sqlite_driver
from tally import CheckError, require

PORT = 18080
CATALOG = "iceberg"
START_SECONDS = 300


@dataclass(frozen=True)
class Trino:
    process: subprocess.Popen[bytes]
    log: Path

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        rows = []
        url, body = f"http://127.0.0.1:{PORT}/v1/statement", sql.encode()
        while url:
            request = Request(url, body, {"X-Trino-User": "check"})
            with build_opener(ProxyHandler({})).open(request) as reply:
                page = json.load(reply)
            require("error" not in page, f"Trino failed: {page.get('error', {}).get('message')}")
            rows += [tuple(row) for row in page.get("data", [])]
            url, body = page.get("nextUri"), None
        return rows

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                self.rows(f"SHOW SCHEMAS FROM {CATALOG}")
                return
            except (OSError, CheckError):
                time.sleep(1)
        raise RuntimeError(f"Trino did not start:\n{self.log.read_text()[-4000:]}")


def _write_properties(file: Path, properties: dict[str, object]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(f"{key}={value}\n" for key, value in properties.items()))


@contextmanager
def local_trino(home: Path, folder: Path, name: str, catalog: dict[str, str]) -> Iterator[Trino]:
    """It starts in the background. The catalog is given by its name and Iceberg's properties."""
    plugin = folder / "plugin/iceberg"
    plugin.mkdir(parents=True)
    for jar in [*(home / "plugin/iceberg").iterdir(), Path(sqlite_driver())]:
        (plugin / jar.name).symlink_to(jar)
    server = {
        "coordinator": "true",
        "node.environment": "check",
        "node.internal-address": "127.0.0.1",
        "node.bind-ip": "127.0.0.1",
        "http-server.http.port": PORT,
        "discovery.uri": f"http://127.0.0.1:{PORT}",
        "plugin.dir": plugin.parent,
    }
    _write_properties(folder / "etc/config.properties", server)
    connector = {
        "connector.name": "iceberg",
        "iceberg.catalog.type": "jdbc",
        "iceberg.jdbc-catalog.catalog-name": name,
        "iceberg.jdbc-catalog.driver-class": "org.sqlite.JDBC",
        "iceberg.jdbc-catalog.connection-url": catalog["uri"],
        "iceberg.jdbc-catalog.default-warehouse-dir": catalog["warehouse"],
    }
    _write_properties(folder / f"etc/catalog/{CATALOG}.properties", connector)
    options = ["-Xmx2g", "-XX:TieredStopAtLevel=1", "-Djdk.attach.allowAttachSelf=true"]
    command = ["java", *options, "-Dconfig=etc/config.properties", "-cp", f"{home}/lib/*"]
    log = folder / "trino.log"
    with log.open("wb") as out:
        process = subprocess.Popen(
            [*command, "io.trino.server.TrinoServer"], cwd=folder, stdout=out, stderr=out
        )
        try:
            yield Trino(process, log)
        finally:
            process.kill()
            process.wait()
