package dev.icetug.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icetug.testkit.TestTable;
import java.nio.file.Path;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands that read rows say which Parquet files the fast reader left to the slow one. */
class SlowReadsTest {
  private static final String LINE =
      "Slow reads: the fast reader left 2 Parquet files to Iceberg's reader: a variant (2).";

  @TempDir Path dir;

  /** The first file lacks the column, and the fast reader takes it. */
  private TestTable withVariants() {
    TestTable table = TestTable.create(dir.resolve("old/t"), 3).append(1);
    table.table().updateSchema().addColumn("v", Types.VariantType.get()).commit();
    return table.append(2).append(3);
  }

  @Test
  void theTextGivesTheCountAndTheReason() {
    String table = withVariants().location();

    Cli.run("check", "-l", table, "--level", "rows").exits(0).says(LINE);
    Cli.run("check", "--warehouse", dir + "/old", "--level", "rows").exits(0).says(LINE);
    Cli.run("migrate", "-l", table, "-t", dir + "/new/t", "--verify", "rows").exits(0).says(LINE);
    Cli.run("verify", "--source", table, "--target", dir + "/new/t", "--level", "rows")
        .exits(0)
        .says(LINE);
  }

  @Test
  void aJobReportsThemToo() {
    Cli.Run run =
        Cli.run(
                "migrate",
                "-l",
                withVariants().location(),
                "-t",
                dir + "/new/t",
                "--json",
                "--verify",
                "rows",
                "--verify-engine",
                "mapreduce",
                "--maps",
                "2")
            .exits(0);

    JsonNode verification = run.table().path("verification");
    assertThat(verification.path("read_in_job").asInt()).isPositive();
    assertThat(verification.at("/rows_decoded/slow_reads"))
        .hasToString("{\"files\":2,\"reasons\":[{\"reason\":\"a variant\",\"files\":2}]}");
  }
}
