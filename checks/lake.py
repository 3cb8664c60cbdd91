"""One SQLite catalog that icetug, Spark and Trino share."""

from dataclasses import dataclass
from pathlib import Path

NAME = "lake"


@dataclass(frozen=True)
class Lake:
    folder: Path

    def properties(self) -> dict[str, str]:
        return {
            "type": "jdbc",
            "uri": f"jdbc:sqlite:{self.folder}/lake.db?busy_timeout=30000&synchronous=off",
            "warehouse": f"{self.folder}/warehouse",
            "cache-enabled": "false",
        }

    def spark_settings(self) -> dict[str, str]:
        prefix = f"spark.sql.catalog.{NAME}"
        own = {f"{prefix}.{key}": value for key, value in self.properties().items()}
        return own | {prefix: "org.apache.iceberg.spark.SparkCatalog"}

    def write(self, name: str, text: str) -> str:
        (self.folder / name).write_text(text)
        return str(self.folder / name)

    def define(self) -> None:
        lines = [f"{NAME}.{key}={value}\n" for key, value in self.properties().items()]
        self.write("catalogs.properties", "".join(lines))

    def options(self, role: str) -> list[str]:
        """Names it as the source or the target catalog."""
        return ["--catalogs", f"{self.folder}/catalogs.properties", f"--{role}-catalog", NAME]
