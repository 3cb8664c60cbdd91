"""Compares what PyIceberg reads from a copy with what it read from the source."""

from dataclasses import dataclass, field

from pyiceberg.exceptions import ValidationError
from pyiceberg.table import StaticTable

from corpus import Table
from moved_table import MovedTable
from tally import require_equal

CURRENT = None


@dataclass
class Reading:
    rows: dict[int | None, list[str]] = field(default_factory=dict)
    """The rows of each snapshot that PyIceberg can read."""
    obstacle: str | None = None
    """Why it cannot read the others."""


def read_source(source: Table) -> Reading:
    reading = Reading()
    try:
        table = StaticTable.from_metadata(source.recorded_metadata)
    except ValidationError as error:
        return Reading(obstacle=_summary(error))
    for snapshot in [CURRENT, *(snapshot.snapshot_id for snapshot in table.snapshots())]:
        try:
            reading.rows[snapshot] = _rows(table, snapshot)
        except Exception as error:  # noqa: BLE001 - PyIceberg has no one type for what it lacks
            reading.obstacle = _summary(error)
    return reading


def check_same_rows(copy: MovedTable, at_source: Reading) -> None:
    table = StaticTable.from_metadata(copy.metadata)
    for snapshot, expected in at_source.rows.items():
        require_equal(f"snapshot {snapshot or 'current'}", _rows(table, snapshot), expected)


def _rows(table: StaticTable, snapshot: int | None) -> list[str]:
    return sorted(map(repr, table.scan(snapshot_id=snapshot).to_arrow().to_pylist()))


def _summary(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split()):.120}"
