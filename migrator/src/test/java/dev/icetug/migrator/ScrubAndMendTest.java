package dev.icetug.migrator;

import static dev.icetug.migrator.ScrubbedTable.PERIOD;
import static dev.icetug.migrator.ScrubbedTable.damaged;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.icetug.migrator.catalog.CatalogPair;
import dev.icetug.migrator.catalog.CatalogSpec;
import dev.icetug.migrator.scrub.ScrubOutcome;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.AppendFiles;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The scrub and the move agree: one move mends all that the scrub calls damaged. */
class ScrubAndMendTest {
  @TempDir Path dir;
  private Lake lake;
  private ScrubbedTable copy;

  @BeforeEach
  void open() {
    lake = new Lake(dir);
    copy = new ScrubbedTable(lake, lake.catalogs());
  }

  @AfterEach
  void close() {
    lake.close();
  }

  private Path file(String side, String regex) throws IOException {
    return Disk.first(dir.resolve(side + "/db"), regex);
  }

  private void replicateToHadoopCatalog() {
    CatalogSpec hadoop =
        CatalogSpec.defined("new", Map.of("type", "hadoop", "warehouse", dir + "/new"));
    copy =
        new ScrubbedTable(
            lake, new CatalogPair(Optional.of(lake.spec("old")), Optional.of(hadoop), Map.of()));
    TestTable table = lake.create("t").append(1);
    copy.catchUp();
    table.append(2);
    copy.catchUp();
    assertThat(damaged(copy.look())).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"v2.metadata.json, edited", "v2.metadata.json, lost", "version-hint.text, lost"})
  void theFilesOfAHadoopCatalogAreFoundDamagedEachTime(String name, String how) throws IOException {
    replicateToHadoopCatalog();
    Path file = file("new", "/" + name);

    for (int time = 0; time < 2; time++) {
      if (how.equals("lost")) {
        Files.delete(file);
      } else {
        Files.writeString(file, Files.readString(file).replace("region", "legion"));
      }
      ScrubOutcome found = copy.look();
      assertThat(damaged(found)).containsExactly(file.toString());
      copy.mend(found);
    }
    assertThat(damaged(copy.look())).isEmpty();
  }

  @Test
  void theMoveIsToldOfDecayedFilesBeyondThoseThatAFindingNames() throws IOException {
    TestTable table = lake.withFaultyStorage().create("t");
    AppendFiles append = table.table().newAppend();
    for (long id = 0; id < 101; id++) {
      table.write(List.of(table.row(id))).forEach(append::appendFile);
    }
    append.commit();
    copy.catchUp();
    Path data = dir.resolve("new/db/t/data");
    Map<String, ?> sound = Disk.contents(data);
    for (Path file : Disk.find(data, "")) {
      FileTime time = Files.getLastModifiedTime(file);
      Disk.flip(file, -1);
      Files.setLastModifiedTime(file, time);
    }
    copy.pass(PERIOD);

    ScrubOutcome found = copy.slice();
    assertThat(found.damage())
        .singleElement()
        .satisfies(group -> assertThat(group.count()).isEqualTo(101));
    copy.mend(found);

    assertThat(Disk.contents(data)).isEqualTo(sound);
  }

  @ParameterizedTest
  @ValueSource(strings = {"00001-.*json", "stats$"})
  void aLostFileThatNoRowNeedsIsDamageOnlyIfTheSourceCanSupplyIt(String regex) throws IOException {
    lake.create("t").append(1).addStatistics();
    copy.catchUp();
    Path lost = file("new", regex);
    Files.delete(lost);
    assertThat(damaged(copy.slice())).containsExactly(lost.toString());

    if (regex.endsWith("json")) {
      Disk.shorten(file("old", regex), 20);
    } else {
      Files.delete(file("old", regex));
    }

    assertThat(damaged(copy.slice())).isEmpty();
  }

  @Test
  void aDamagedDeleteFileKeepsTheChecksumThatExposesItsRottedSource() throws IOException {
    TestTable table = lake.create("t").append(1, 2, 3);
    List<Map.Entry<String, Long>> otherRow = List.of(Map.entry(table.fileOf(1).location(), 1L));
    Path rotted = Path.of(table.positionDeletes(table.fileOf(1), otherRow).location());
    Path cited = Path.of(table.deleteByPosition(1).tasks().get(0).deletes().get(0).location());
    copy.catchUp();
    Files.write(cited, Files.readAllBytes(rotted));
    Disk.shorten(file("new", cited.getFileName().toString()), 9);
    ScrubOutcome found = copy.slice();

    assertThatThrownBy(() -> copy.mend(found)).hasMessageContaining("damaged at the source");
  }
}
