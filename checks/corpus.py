"""The corpus tables that Spark and PyIceberg wrote, and what is known about them."""

import json
import tarfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

# Where the tables were written, and so what their metadata records.
RECORDED_ROOT = Path("/tmp/iceberg-corpus")


class Contents(NamedTuple):
    """The rows of one snapshot: their number, and the SHA-256 of their sorted JSON lines."""

    rows: int
    sha256: str


@dataclass(frozen=True)
class Table:
    name: str
    root: Path
    """The unpacked folder that stands for the recorded prefixes."""
    metadata: str
    """The latest metadata file, relative to the root."""
    prefixes: tuple[str, ...]
    format_version: int
    rows: int
    spark_snapshots: dict[int, Contents]

    @property
    def recorded_metadata(self) -> str:
        return f"{RECORDED_ROOT}/{self.metadata}"

    def relocation(self, target: Path) -> list[str]:
        """The options, of icetug and of the audit alike, for a move to the target folder."""
        options = []
        for prefix in self.prefixes:
            options += ["--map", f"{prefix}={target}", "--mount", f"{prefix}={self.root}"]
        return options

    def relocated(self, location: str, target: Path) -> str:
        """What a recorded location has to become in a move to the target folder."""
        for prefix in self.prefixes:
            if location.startswith(f"{prefix}/"):
                return f"{target}{location.removeprefix(prefix)}"
        return location


def unpack_tables(shared: Path, work: Path) -> dict[str, Table]:
    """Unpacks the whole corpus into the work folder, and returns its engines/ tables by name."""
    with tarfile.open(shared / "tables/tables.tar.gz") as bundle:
        bundle.extractall(work, filter="data")
    return {
        entry["name"]: Table(
            name=entry["name"],
            root=work / "engines",
            metadata=entry["metadata"],
            prefixes=tuple(entry["prefixes"]),
            format_version=entry["format_version"],
            rows=entry["rows"],
            spark_snapshots={
                snapshot["id"]: Contents(snapshot["rows"], snapshot["sha256"])
                for snapshot in entry["spark_snapshots"]
            },
        )
        for entry in json.loads((shared / "tables/index.json").read_bytes())
        if entry["folder"] == "engines"
    }
