package dev.icetug.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A rehearsal with the user's own statements, and its trial of the way back. */
class WorkloadTest {
  private static final String QUERY =
      "-- name: all rows\nSELECT id, region FROM ${table} ORDER BY rand();\n";

  @TempDir Path dir;
  private TwoSites sites;
  private TestTable table;
  private ToyEngine engine;

  @BeforeEach
  void open() throws IOException, SQLException {
    sites = new TwoSites(dir);
    table = sites.create(Map.of());
    table.table().updateSchema().deleteColumn("amount").deleteColumn("tags").commit();
    table.append(1, 2, 3, 4).deleteByPosition(2);
    engine = new ToyEngine(sites.catalog("old"));
  }

  @AfterEach
  void close() throws SQLException {
    engine.close();
  }

  private Cli.Run rehearse(String path, String workload, Object... more) throws IOException {
    return Cli.run(
        "upgrade",
        sites.only("old"),
        "--table",
        "db.t",
        "--rehearse",
        Files.createTempDirectory(dir, "scratch"),
        "--repeats",
        3,
        "--json",
        "--engines",
        Files.writeString(
            dir.resolve("engines.csv"),
            "name,engine,version,catalog,access,jdbc_url\nbi,trino,483,lake," + path),
        "--workload",
        Files.writeString(dir.resolve("workload.sql"), workload),
        more);
  }

  @Test
  void writesRunOnFreshCopiesAndNothingIsLeftOrChanged() throws IOException {
    Map<String, ByteBuffer> before = Disk.contents(dir.resolve("old"));
    Path page = dir.resolve("record.html");

    JsonNode record =
        rehearse(
                "write,jdbc:toy:none",
                QUERY + "INSERT INTO ${table} SELECT id + 10, region FROM ${table}",
                "--gate",
                "p95 <= 60s",
                "--report",
                page)
            .exits(0)
            .json();

    JsonNode workload = record.path("workload");
    assertThat(workload.path("statements").findValues("repeats_ms"))
        .hasSize(6)
        .allMatch(times -> times.size() == 3);
    assertThat(workload.path("statements").findValuesAsText("same_results"))
        .containsExactly("true", "true");
    assertThat(engine.sent.stream().filter(sql -> sql.startsWith("INSERT")))
        .hasSize(12)
        .doesNotHaveDuplicates();
    assertThat(record.at("/downgrade/works").asBoolean()).isTrue();
    assertThat(page)
        .content()
        .contains("bi: all rows", "p95, converted", "bi is H2", "The way back works");
    assertThat(Disk.contents(dir.resolve("old"))).isEqualTo(before);
    assertThat(sites.namespaces("old").listNamespaces()).containsExactly(Namespace.of("db"));
    assertThat(Disk.find(dir, "_workload")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "is-slow-on-3, GATE_MISSED",
    "ignores-vectors, WORKLOAD_DIFFERS",
    "knows-only-2, WORKLOAD_FAILED",
    "is-down, WORKLOAD_FAILED"
  })
  void eachOfTheseBlocksUnlessItIsWaived(String flaw, String code) throws IOException {
    Cli.Run run = rehearse("read,jdbc:toy:" + flaw, QUERY, "--gate", "median<=399ms").exits(1);

    assertThat(run.json().path("outcome").asText()).isEqualTo("blocked");
    assertThat(run.codes()).contains(code);
    assertThat(
            rehearse("read,jdbc:toy:" + flaw, QUERY, "--gate", "median<=399ms", "--waive", "bi")
                .exits(0)
                .codes())
        .contains("ENGINE_WAIVED");
  }

  @Test
  void whatWouldNotRunOrMightReachARealTableIsRefusedFirst() throws IOException {
    rehearse("read,jdbc:toy:none", QUERY + "DELETE FROM ${table}")
        .exits(2)
        .says("line 3", "access write");
    rehearse("write,jdbc:toy:none", QUERY + "INSERT INTO db.t SELECT * FROM ${table}")
        .exits(3)
        .says("workload.sql, line 3");
    rehearse("read,jdbc:toy:none", QUERY, "--gate", "p95").exits(2).says("p95<=1.2x");

    rehearse("read,jdbc:toy:none", "-- only: bi, othre\n" + QUERY).exits(2).says("othre");

    assertThat(engine.sent).isEmpty();
  }

  @Test
  void theRecordSaysWhenThereIsNoWayBack() {
    table
        .set("format-version", "3")
        .table()
        .updateSchema()
        .addColumn("currency", Types.StringType.get(), Literal.of("USD"))
        .commit();

    Cli.Run run =
        Cli.run(
                "upgrade",
                "-l",
                table.metadataFile(),
                "--rehearse",
                dir.resolve("scratch"),
                "--json")
            .exits(0);

    assertThat(run.codes()).contains("NO_WAY_BACK");
    assertThat(run.json().at("/downgrade/reason").asText()).contains("currency");
  }
}
