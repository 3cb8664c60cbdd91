"""Serves a local Spark over JDBC, and finds the driver that talks to it."""

from pathlib import Path

import pyspark
from pyspark.sql import SparkSession

PORT = 11000
URL = f"jdbc:hive2://127.0.0.1:{PORT}/"
DRIVER_JARS = [
    "hive-jdbc",
    "hive-service-rpc",
    "spark-hive-thriftserver",
    "hive-serde",
    "http",
    "spark-common-utils",
    "scala-library",
    "log4j-api",
]


def settings(work: Path) -> dict[str, str]:
    """Spark needs these from its start."""
    hive = {
        "hive.server2.thrift.port": str(PORT),
        "hive.server2.thrift.bind.host": "127.0.0.1",
        "hive.exec.scratchdir": str(work / "hive-scratch"),
        "hive.exec.local.scratchdir": str(work),
        "hive.server2.logging.operation.enabled": "false",
        "javax.jdo.option.ConnectionURL": "jdbc:derby:memory:hive;create=true",
    }
    own = {f"spark.hadoop.{key}": value for key, value in hive.items()}
    return own | {"spark.sql.catalogImplementation": "hive"}


def start(spark: SparkSession) -> None:
    server = spark._jvm.org.apache.spark.sql.hive.thriftserver.HiveThriftServer2
    server.startWithSparkSession(spark._jsparkSession, False)


def driver_jars() -> list[Path]:
    folder = Path(pyspark.__file__).parent / "jars"
    return [jar for name in DRIVER_JARS for jar in folder.glob(f"{name}*.jar")]
