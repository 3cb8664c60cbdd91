package dev.icetug.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.FaultyCatalog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A move that a release began goes on. The README of the samples tells each lake's history. */
class ReleasedStateTest {
  private static final String SAMPLE = "/srv/sample";

  @TempDir Path dir;

  private void openLakeOf(String release) throws IOException {
    Disk.copy(Path.of("src/test/resources/formats/lakes", release), dir);
    Files.writeString(
        dir.resolve("catalogs"),
        Cli.definition("old", FaultyCatalog.properties(dir.resolve("old.db")))
            + Cli.definition("new", FaultyCatalog.properties(dir.resolve("new.db"))));
  }

  private Cli.Run run(String command, Object... options) {
    return Cli.run(
        command,
        List.of("--catalogs", dir.resolve("catalogs")),
        List.of("--source-catalog", "old", "--target-catalog", "new"),
        List.of("-s", SAMPLE + "/old", "-t", SAMPLE + "/new", "--mount", SAMPLE + "=" + dir),
        List.of(options),
        "--json");
  }

  private JsonNode status() {
    return Cli.run("status", dir.resolve("new"), "--json").exits(0).json().path("tables");
  }

  /** The tables of which {@code decommission} lists a data file as deletable. */
  private List<String> deletableTables(String recheck, String... options) throws IOException {
    List<Object> lists = List.of("--output", dir.resolve("lists"), "--recheck", recheck);
    assertThat(run("decommission", lists, List.of(options)).exit()).isIn(0, 1);
    return Files.readAllLines(dir.resolve("lists/deletable.txt")).stream()
        .filter(file -> file.contains("/data/"))
        .map(file -> file.replaceFirst(".*/old/db/([^/]+)/data/.*", "$1"))
        .distinct()
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"1e1e81d", "993abc9"})
  void aTableIsCaughtUpCutOverAndFreedUnderOneRecord(String release) throws IOException {
    openLakeOf(release);
    JsonNode before = status();
    assertThat(before.findValuesAsText("name")).contains("db.live", "db.retired");

    assertThat(run("migrate", "--include", "db.live").exits(0).table().path("outcome").asText())
        .isEqualTo("migrated");
    JsonNode cutover = run("migrate", "--table", "db.live", "--retire-source").exits(0).table();

    assertThat(cutover.at("/verification/scope").asText()).isEqualTo("whole");
    assertThat(status()).hasSameSizeAs(before);
    assertThat(deletableTables("bytes")).contains("live");
  }

  /** That release did not record a retirement, so the user must say that the table is unused. */
  @Test
  void aTableThatTheFirstReleaseRetiredIsFreedOnTheUsersWord() throws IOException {
    openLakeOf("1e1e81d");

    assertThat(deletableTables("bytes")).isEmpty();
    assertThat(deletableTables("bytes", "--writers-stopped")).containsExactly("retired");
  }

  /** That release named a record by the source's location, which only the prefixes could give. */
  @Test
  void theVerifyThatDecommissionAdvisesProvesATableOfTheFirstRelease() throws IOException {
    openLakeOf("1e1e81d");
    Path record = Disk.first(dir.resolve("new/_icetug/tables"), "retired-");
    Files.writeString(
        record, Files.readString(record).replace("\"level\":\"bytes\"", "\"level\":\"structure\""));
    assertThat(deletableTables("bytes", "--writers-stopped")).isEmpty();

    Cli.run(
            "verify",
            List.of("--level", "bytes", "--allow-ahead", "--mount", SAMPLE + "=" + dir),
            List.of("--source", SAMPLE + "/old/db/retired", "--target", SAMPLE + "/new/db/retired"))
        .exits(0);

    assertThat(deletableTables("bytes", "--writers-stopped")).containsExactly("retired");
  }

  /** The record then has the name that another spelling of the source's location would give it. */
  @Test
  void verifyFindsWhatTheFirstReleaseRetiredHoweverItsSourceWasSpelled() throws IOException {
    openLakeOf("1e1e81d");
    Path record = Disk.first(dir.resolve("new/_icetug/tables"), "retired-");
    Files.move(record, record.resolveSibling("retired-0123456789abcdef.json"));

    assertThat(run("verify").json().path("tables").findValuesAsText("name")).contains("db.retired");
  }

  @Test
  void onlyTheSoundRetiredTableIsDeletable() throws IOException {
    openLakeOf("993abc9");

    assertThat(deletableTables("structure")).containsExactly("retired");
    assertThat(deletableTables("bytes")).containsExactly("retired");
  }

  @Test
  void aFileThatTheReleaseCopiedAndTheSourceExpiredIsPruned() throws IOException {
    openLakeOf("993abc9");
    assertThat(Disk.find(dir.resolve("new/db/live/metadata"), "^snap-")).hasSize(2);

    run("prune", "--include", "db.live", "--older-than", "0s", "--apply").exits(0);

    assertThat(Disk.find(dir.resolve("new/db/live/metadata"), "^snap-")).hasSize(1);
    run("migrate", "--include", "db.live").exits(0);
    run("verify", "--include", "db.live", "--level", "rows").exits(0);
  }

  @Test
  void pruneDeletesNothingOfAReleaseThatKeptNoRecordOfCopiedFiles() throws IOException {
    openLakeOf("1e1e81d");
    List<Path> copies = Disk.find(dir.resolve("new/db"), "");

    run("prune", "--older-than", "0s", "--apply").exits(0);

    assertThat(copies).allMatch(Files::exists);
  }

  @ParameterizedTest
  @ValueSource(strings = {"structure", "bytes"})
  void aFailureThatOnlyTheAuditRecordHoldsIsMendedBeforeTheCutover(String level)
      throws IOException {
    openLakeOf("993abc9");
    List<String> damaged = List.of("--include", "db.damaged-live", "--verify", level);

    run("migrate", damaged, "--retire-source").exits(0).says("Mended 1 file");

    assertThat(Disk.first(dir.resolve("new/db/damaged-live/data"), ""))
        .hasSameBinaryContentAs(Disk.first(dir.resolve("old/db/damaged-live/data"), ""));
    assertThat(deletableTables("structure")).containsExactlyInAnyOrder("damaged-live", "retired");
  }
}
