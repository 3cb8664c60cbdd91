package dev.icetug.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.testkit.Disk;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.Tamper;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code check} judges a table with no source to compare. */
class CheckTest {
  @TempDir Path dir;

  private static Cli.Run check(TestTable table, String level) {
    return Cli.run("check", "-l", table.location(), "--level", level, "--json");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void aWholeTablePassesAndIsNotChanged(int format) throws IOException {
    TestTable table = TestTable.withEverything(dir, format);
    Map<String, ByteBuffer> before = Disk.contents(dir);

    assertThat(check(table, "rows").exits(0).codes()).isEmpty();

    assertThat(Disk.contents(dir)).isEqualTo(before);
  }

  @Test
  void everyFileThatIsLostOrCutIsFoundAndNoSourceIsSpokenOf() throws IOException {
    TestTable table = TestTable.withEverything(dir, 3);
    List<Path> cited =
        Reading.reachable(table.table()).stream()
            .filter(file -> !file.endsWith(".json"))
            .map(Path::of)
            .toList();
    assertThat(cited).hasSizeGreaterThan(10);
    for (Path file : cited) {
      byte[] whole = Files.readAllBytes(file);
      Disk.shorten(file, 3);
      check(table, "structure").exits(1).says(file.toString());
      Files.delete(file);
      Cli.Run run =
          Cli.run("check", "-l", table.location()).exits(1).says("FILE_MISSING", file.toString());
      assertThat(run.out() + run.err()).doesNotContainIgnoringCase("source");
      Files.write(file, whole);
    }
  }

  @Test
  void aFlippedByteIsFoundByTheChecksumOfItsFormat() throws IOException {
    TestTable table = TestTable.create(dir, 2).append(LongStream.range(0, 500).toArray());
    Disk.flip(Path.of(table.fileOf(1).location()), 100);

    check(table, "structure").exits(0);
    check(table, "bytes").exits(1).says(table.fileOf(1).location());
  }

  @Test
  void aCopyInsideTheFolderOfItsOriginalIsNoTable() throws IOException {
    TestTable.create(dir.resolve("old"), 2).append(1);
    Disk.copy(dir.resolve("old"), dir.resolve("between"));
    Path copy = Files.move(dir.resolve("between"), dir.resolve("old/backup"));

    Cli.run("check", "-l", copy).exits(1).says("Run repair");
  }

  @Test
  void anEarlierMetadataFileThatIsLostIsOnlyAWarning() throws IOException {
    TestTable table = TestTable.create(dir, 2).append(1).append(2);
    Files.delete(dir.resolve("metadata/v1.metadata.json"));

    assertThat(check(table, "structure").exits(0).codes())
        .containsExactly("OLD_METADATA_UNREADABLE");
  }

  @Test
  void aWrongCountIsFound() throws IOException {
    TestTable table = TestTable.create(dir, 2).append(1, 2);
    new Tamper(table.metadataFile()).files(0, file -> file.put("record_count", 3L));

    assertThat(check(table, "rows").exits(1).codes()).contains("WRONG_COUNT");
  }

  @Test
  void aCatalogIsCheckedWithItsViewsAndAReport() throws IOException {
    TwoSites sites = new TwoSites(dir);
    sites.create(Map.of()).append(1);
    sites.createView("db.v", "SELECT 1");
    Files.delete(Path.of(sites.create("db.broken").append(2).fileOf(2).location()));

    Cli.Run run =
        Cli.run("check", sites.only("old"), "--report", dir.resolve("check.html"), "--json")
            .exits(1);

    assertThat(
            Stream.of("db.t", "db.v", "db.broken")
                .map(name -> run.table(name).path("outcome").asText()))
        .containsExactly("pass", "pass", "fail");
    assertThat(dir.resolve("check.html")).content().contains("db.broken", "FILE_MISSING");
    Cli.run("check", sites.only("old"), "--exclude", "*.broken").exits(0);
    Cli.run("inspect", sites.only("old"), "--table", "db.t").exits(0);
  }

  @Test
  void whatHoldsNoTableNeverPasses() {
    assertThat(Cli.run("check", "-l", dir.resolve("nothing")).exit()).isNotZero();
    assertThat(Cli.run("check", "--warehouse", dir).exit()).isNotZero();
  }
}
