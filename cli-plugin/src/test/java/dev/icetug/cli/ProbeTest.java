package dev.icetug.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The probe, against drivers with known flaws. The checks try real engines. */
@Tag("slow")
class ProbeTest {
  @TempDir Path dir;
  private TwoSites sites;
  private ToyEngine engine;

  @BeforeEach
  void open() throws IOException, SQLException {
    sites = new TwoSites(dir);
    engine = new ToyEngine(sites.catalog("old"));
  }

  @AfterEach
  void close() throws SQLException {
    engine.close();
  }

  private Path inventory(String row) throws IOException {
    return Files.writeString(
        dir.resolve("engines.csv"), "name,engine,version,access,JDBC URL,Catalog\n" + row);
  }

  private Cli.Run probe(String row, Object... more) throws IOException {
    return Cli.runIn(
        Map.of("PASS", "hidden-word"),
        "probe",
        "--engines",
        inventory(row),
        "--catalogs",
        dir.resolve("catalogs"),
        "--target-catalog",
        "old",
        "--namespace",
        "db",
        "--output",
        dir.resolve("probed.json"),
        "--json",
        more);
  }

  private Cli.Run probeToy(String access, String flaw) throws IOException {
    return probe("bi,toy,1,%s,jdbc:toy:%s;key=${env:PASS},lake".formatted(access, flaw));
  }

  private static String verdict(Cli.Run run, String feature) {
    return run.json().at("/paths/0/features").path(feature).asText();
  }

  private static List<JsonNode> cells(Cli.Run run) {
    return run.json().at("/paths/0/cells").valueStream().toList();
  }

  private Cli.Run upgrade(TestTable table, Object... more) {
    return Cli.run(
        "upgrade",
        "-l",
        table.metadataFile(),
        "--engines",
        dir.resolve("engines.csv"),
        "--probed",
        dir.resolve("probed.json"),
        "--convert-deletes",
        "--json",
        more);
  }

  @Test
  void aSoundReaderIsSentNoWriteAndOutranksFactsThatDoNotKnowIt() throws IOException {
    TestTable table = sites.create(Map.of()).append(1, 2).deleteByPosition(1);

    Cli.Run run = probeToy("read", "none").exits(1);

    assertThat(
            Stream.of("format-3", "deletion-vectors", "timestamp-ns", "column-defaults")
                .map(feature -> verdict(run, feature)))
        .as(run.out())
        .containsOnly("works");
    assertThat(verdict(run, "geometry")).isEqualTo("refuses");
    assertThat(verdict(run, "variant")).isEqualTo("not tried");
    assertThat(engine.sent).allMatch(sql -> sql.startsWith("SELECT"));
    assertThat(sites.catalog("old").listTables(Namespace.of("db"))).containsExactly(TwoSites.NAME);
    assertThat(Disk.find(dir, "icetug_")).isEmpty();
    JsonNode cell = upgrade(table).exits(0).json().at("/matrix/0/features/deletion-vectors");
    assertThat(List.of(cell.path("status").asText(), cell.path("basis").asText()))
        .containsExactly("ready", "tested");

    inventory("bi,toy,2,read,,");
    upgrade(table).exits(1).says("NOT_PROBED");
    inventory("bi,toy,1,write,,");
    upgrade(table).exits(1).says("ENGINE_UNKNOWN");
  }

  @ParameterizedTest
  @CsvSource({
    "cuts-nanoseconds, timestamp-ns, deletion-vectors",
    "ignores-vectors, deletion-vectors, timestamp-ns"
  })
  void aSilentDifferenceIsWrongAndHasBothAnswers(String flaw, String wrong, String sound)
      throws IOException {
    Cli.Run run = probeToy("read", flaw).exits(1);

    assertThat(List.of(verdict(run, wrong), verdict(run, sound))).containsExactly("wrong", "works");
    assertThat(cells(run))
        .filteredOn(cell -> cell.path("result").asText().equals("wrong"))
        .hasSizeGreaterThan(4)
        .allMatch(
            cell ->
                cell.path("statement").asText().startsWith("SELECT")
                    && !cell.path("expected").equals(cell.path("actual")));
  }

  @Test
  void whatAProbeSawBlocksAnEngineThatTheFactsCallReady() throws IOException {
    Path dialects =
        Files.writeString(
            dir.resolve("dialects.json"),
            """
            {"format": "icetug-dialects", "version": 1, "dialects": {"spark": {"extends": "standard", "statements": {"count": null}}}}\
            """);
    probe("etl,spark,4.1 + 1.12.0,read,jdbc:toy:ignores-vectors,lake", "--dialects", dialects)
        .exits(1)
        .says("has no statement count");

    upgrade(sites.create(Map.of()).append(1, 2).deleteByPosition(1))
        .exits(1)
        .says("gave a wrong answer");
  }

  @Test
  void aWriterIsJudgedByWhatItStoredAndNotByAStatementThatItNeverHad() throws IOException {
    Cli.Run run = probeToy("write", "has-no-merge").exits(1);

    assertThat(verdict(run, "row-lineage")).isEqualTo("wrong");
    assertThat(cells(run))
        .filteredOn(
            cell ->
                cell.path("case").asText().startsWith("an update")
                    && !cell.path("compacted").asBoolean())
        .hasSize(4)
        .allMatch(cell -> cell.path("result").asText().equals("works"));
    assertThat(cells(run))
        .filteredOn(cell -> cell.path("case").asText().equals("a mixed merge"))
        .singleElement()
        .asString()
        .contains("not tried", "format 2 as well");
    upgrade(sites.create(Map.of()).append(1)).exits(1).says("probe of row-lineage");
  }

  @Test
  void anEngineOfFormat2Refuses() throws IOException {
    assertThat(verdict(probeToy("read", "knows-only-2").exits(1), "format-3")).isEqualTo("refuses");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:toy:is-down;key=${env:PASS},lake",
        "jdbc:toy:dies,lake",
        "jdbc:toy:lacks-a-jar,lake",
        "jdbc:toy:none,misspelt",
        "jdbc:nothing:${env:PASS},lake"
      })
  void whatCannotBeReachedIsNeverARefusalAndShowsNoCredential(String place) throws IOException {
    Cli.Run run = probe("bi,toy,1,read," + place).exits(5);

    assertThat(cells(run))
        .extracting(cell -> cell.path("result").asText())
        .contains("not tried")
        .doesNotContain("refuses", "wrong");
    assertThat(run.out() + run.err() + Files.readString(dir.resolve("probed.json")))
        .doesNotContain("hidden-word");
    upgrade(sites.create(Map.of()).append(1, 2).deleteByPosition(1))
        .exits(1)
        .says("ENGINE_UNKNOWN");
  }

  @Test
  void aScriptHasTheStatementsAndAnswersOfTablesThatStay() throws IOException {
    Cli.Run run =
        probe("../by hand,athena,,read,,my\"catalog", "--script", dir.resolve("scripts")).exits(0);

    assertThat(Disk.first(dir.resolve("scripts"), "sql$"))
        .content()
        .contains("--   3 | 'west' | 30\n", "FOR VERSION AS OF", "FROM \"my\"\"catalog\".\"db\".")
        .doesNotContain("INSERT", "could not be made");
    assertThat(sites.catalog("old").listTables(Namespace.of("db")))
        .hasSize(run.json().path("kept_tables").size())
        .hasSizeGreaterThan(20);
  }

  @Test
  void badInputIsRefusedBeforeAnyTableIsMade() throws IOException {
    probe("bi,toy,1,read,jdbc:toy:${env:UNSET},lake").exits(2).says("UNSET");
    probe("bi,toy,1,read,,lake").exits(2).says("--script");
    Path typo =
        Files.writeString(
            dir.resolve("dialects.json"),
            """
            {"format": "icetug-dialects", "version": 1, "dialects": {"toy": {"statements": {"row": "SELECT 1"}}}}\
            """);
    probe("bi,toy,1,read,jdbc:toy:none,lake", "--dialects", typo)
        .exits(3)
        .says("row", "dialects.json");
    Files.writeString(dir.resolve("probed.json"), "precious");
    probeToy("read", "none").exits(3);

    assertThat(dir.resolve("probed.json")).hasContent("precious");
    assertThat(engine.sent).isEmpty();
  }

  @Test
  void aLaterProbeThatWasCutShortErasesNoVerdict() throws IOException {
    probe("bi,flink,2.1,read,jdbc:toy:ignores-vectors,lake").exits(1);
    Path first =
        Files.writeString(
            dir.resolve("first.json"),
            Files.readString(dir.resolve("probed.json"))
                .replaceAll("(\"probed_at\":\")\\d{4}", "$12020"));
    engine.sent.clear();
    probe("bi,flink,2.1,read,jdbc:toy:dies,lake").exits(5);
    TestTable table = sites.create(Map.of()).append(1, 2).deleteByPosition(1);

    upgrade(table).says("NOT_PROBED");
    upgrade(table, "--probed", first).exits(1).says("gave a wrong answer");
  }
}
