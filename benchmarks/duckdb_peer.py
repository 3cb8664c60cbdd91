"""The peer of verifying rows: duckdb_peer.py TABLE... prints a count and a sum of row hashes each.

It reads no metadata. Every Parquet file of a table is taken to be live, and is known for a position
delete file by its columns.
"""

import sys
from pathlib import Path

import duckdb

DELETE_FILES = "SELECT file_name FROM parquet_schema($files) WHERE name = 'file_path'"
DIGEST = """
    SELECT count(*), sum(hash(*COLUMNS(rows.* EXCLUDE (filename, file_row_number))))
    FROM read_parquet($data, filename = true, file_row_number = true) AS rows
    ANTI JOIN read_parquet($deletes) AS gone
    ON rows.filename = gone.file_path AND rows.file_row_number = gone.pos
"""


def main() -> None:
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    for table in sys.argv[1:]:
        files = [str(file) for file in Path(table, "data").rglob("*.parquet")]
        deletes = [name for (name,) in database.execute(DELETE_FILES, {"files": files}).fetchall()]
        data = sorted(set(files) - set(deletes))
        print(*database.execute(DIGEST, {"data": data, "deletes": deletes}).fetchall()[0])


if __name__ == "__main__":
    main()
