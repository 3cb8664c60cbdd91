package dev.icetug.upgrader.engines;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EngineFactsTest {
  private static final EngineFacts FACTS = EngineFacts.builtIn();

  @TempDir Path dir;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "spark | 3.3 + Iceberg 1.10.0 | BLOCKED | BLOCKED",
        "spark | 3.4 + Iceberg 1.8.1 | BLOCKED | BLOCKED",
        "spark | 3.4 + Iceberg 1.9.0 | READY | BLOCKED",
        "spark | 3.4 + Iceberg 1.10.0 | READY | READY",
        "spark | 3.5 + Iceberg 1.6.1-amzn-2 | BLOCKED | BLOCKED",
        "spark | 3.5 + Iceberg 1.8.1 | READY | BLOCKED",
        "spark | 4.0 + Iceberg 1.10.0-amzn-0 | READY | READY",
        "flink | 1.20 + Iceberg 1.10.1 | READY | BLOCKED",
        "flink | 2.1 + Iceberg 1.11.0 | READY | READY",
        "trino | 479 | BLOCKED | BLOCKED",
        "trino | 480 | READY | READY",
        "trino | 484 | READY | READY",
        "emr | 7.9 | BLOCKED | BLOCKED",
        "emr | 7.12 | READY | READY",
        "emr trino | 7.14.0 | BLOCKED | BLOCKED",
        "glue | 5.1 | READY | READY",
        "snowflake | '' | READY | READY",
        "databricks | 16.4 LTS | BLOCKED | BLOCKED",
        "databricks | 18 LTS | READY | READY",
        "duckdb | 1.4.4 | BLOCKED | BLOCKED",
        "duckdb | 1.5.3 | READY | READY",
        "pyiceberg | 0.9.1 | BLOCKED | BLOCKED",
        "pyiceberg | 0.11.1 | READY | BLOCKED",
        "impala | 4.5.0 | BLOCKED | BLOCKED",
        "impala | 5.0.0 | READY | READY",
        "hive | 3.1.3 | BLOCKED | BLOCKED",
        "hive | 7.1.9 | BLOCKED | BLOCKED",
        "hive | 7.3.5 | READY | READY",
        "dremio | cloud | READY | READY",
        "starrocks | 4.0 | BLOCKED | BLOCKED",
        "clickhouse | 25.8 | BLOCKED | BLOCKED",
        "clickhouse | 26.11 | READY | BLOCKED",
        "Google BigQuery | '' | READY | READY",
        "presto | 0.296 | BLOCKED | BLOCKED"
      })
  void aTableWithVectorsIsJudgedForReadersAndWritersApart(
      String engine, String version, Support.Status reader, Support.Status writer)
      throws IOException {
    Path file =
        Files.writeString(
            dir.resolve("engines.csv"),
            "name,engine,version,access\nr,%1$s,%2$s,read\nw,%1$s,%2$s,write"
                .formatted(engine, version));

    List<Matrix.Row> rows =
        Matrix.of(
                Inventory.read(Storage.local(), file.toString()),
                Set.of(Feature.DELETION_VECTORS),
                FACTS,
                new ProbeResults(List.of()))
            .rows();

    assertThat(rows).extracting(Matrix.Row::status).containsExactly(reader, writer);
  }

  @Test
  void sourcesThatDisagreeGiveACaution() {
    Support disputed =
        FACTS.support(new AccessPath("etl", "trino", "483", true), Feature.ROW_LEVEL_CHANGES);
    Support settled =
        FACTS.support(new AccessPath("etl", "trino", "484", true), Feature.ROW_LEVEL_CHANGES);

    assertThat(disputed.status()).isEqualTo(Support.Status.READY);
    assertThat(disputed.reason()).contains("release notes", "documentation");
    assertThat(settled).isEqualTo(new Support(Support.Status.READY, ""));
  }

  @Test
  void everyRangeNamesItsSource() throws IOException {
    JsonObject engines = Json.parse(EngineFacts.builtInText()).object("engines");

    assertThat(engines.values().keySet())
        .isNotEmpty()
        .allSatisfy(
            name ->
                assertThat(engines.objects(name))
                    .allMatch(range -> range.text("source").contains("https://")));
  }
}
