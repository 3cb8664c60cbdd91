package dev.icetug.migrator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.table.MappingSpec;
import dev.icetug.migrator.catalog.CatalogPair;
import dev.icetug.migrator.claims.FileClass;
import dev.icetug.migrator.select.TableQuery;
import dev.icetug.migrator.service.RepairOperation;
import dev.icetug.migrator.service.RepairRequest;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a repair leaves in a table's folder is no second table, but anything else there is. */
class RepairedThenMovedTest {
  @TempDir Path dir;
  private Lake lake;
  private OldStorage old;
  private TestTable original;

  @BeforeEach
  void open() {
    lake = new Lake(dir);
    old = new OldStorage(lake);
    original = createAt(dir + "/lost/db/t").append(1, 2).deleteByPosition(1);
  }

  @AfterEach
  void close() {
    lake.close();
  }

  private TestTable createAt(String location) {
    return new TestTable(
        lake.source.createTable(
            Lake.id("t"),
            TestTable.SCHEMA,
            PartitionSpec.unpartitioned(),
            location,
            Map.of("write.metadata.previous-versions-max", "1")));
  }

  private String repair(String table) {
    RepairRequest request =
        RepairRequest.builder(TableQuery.at(table), MoveSettings.builder(MappingSpec.NONE).build())
            .catalogs(CatalogPair.NONE)
            .build();
    return new RepairOperation(lake.operations())
        .run(request)
        .tables()
        .get(0)
        .outcome()
        .targetMetadata()
        .orElseThrow();
  }

  private void restore(String from, String to) throws IOException {
    Files.move(dir.resolve(from), dir.resolve(to));
    lake.restore("t", repair(dir + "/" + to + "/db/t"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "once",
        "then written to",
        "twice",
        "twice, with a commit between",
        "twice, by its own file",
        "under two spellings"
      })
  void theOldStorageOfARepairedTableIsFreed(String repaired) throws IOException {
    switch (repaired) {
      case "twice" -> {
        restore("lost", "between");
        restore("between", "old");
      }
      case "twice, with a commit between" -> {
        restore("lost", "between");
        lake.atSource("t").set("owner", "them");
        restore("between", "old");
      }
      case "twice, by its own file" -> {
        restore("lost", "between");
        String file = lake.atSource("t").metadataFile();
        Files.move(dir.resolve("between"), dir.resolve("old"));
        lake.restore("t", repair(file.replace("/between/", "/old/")));
      }
      default -> restore("lost", "old");
    }
    if (repaired.equals("then written to")) {
      lake.atSource("t").set("a", "1").set("a", "2");
    } else if (repaired.equals("under two spellings")) {
      repair("file://" + dir + "/old/db/t");
    }
    old.cutOver();

    old.assertSafe();

    Disk.remove(dir.resolve("old"));
    assertThat(Reading.ids(lake.atTarget("t").table())).containsExactly(2L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLaterVersionThatASyncBroughtStillBlocks(boolean writtenTo) throws IOException {
    Disk.copy(dir.resolve("lost"), dir.resolve("old"));
    String repaired = repair(dir + "/old/db/t");
    String later = original.append(3).metadataFile();
    Disk.copyFile(Path.of(later), Path.of(later.replace("/lost/", "/old/")));
    lake.restore("t", repaired);
    if (writtenTo) {
      lake.atSource("t").set("write.metadata.delete-after-commit.enabled", "true").append(4);
    }
    old.cutOver();

    old.assertBlocked(FileClass.IN_USE, Path.of(later).getFileName().toString());
    assertThat(old.listed("deletable")).isEmpty();

    Files.delete(Path.of(later.replace("/lost/", "/old/")));
    old.assertSafe();
  }

  /** There are several, because a table's two metadata folders are searched in either order. */
  @Test
  void aRepairedTableInNoCatalogKeepsTheFilesThatItSharesWithAMovedOne() throws IOException {
    lake.source.dropTable(Lake.id("t"), false);
    TestTable moved = createAt(dir + "/old/db/t");
    List<Path> shared = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      DataFile file = moved.append(i).fileOf(i);
      TableIdentifier name = Lake.id("stray" + i);
      Path lost = dir.resolve("lost/db/" + name.name());
      PartitionSpec spec = PartitionSpec.unpartitioned();
      lake.source
          .createTable(name, TestTable.SCHEMA, spec, lost.toString(), Map.of())
          .newAppend()
          .appendFile(
              DataFiles.builder(spec)
                  .copy(file)
                  .withPath(file.location().replace("/old/", "/lost/"))
                  .build())
          .commit();
      lake.source.dropTable(name, false);
      repair(Files.move(lost, dir.resolve("old/db/" + name.name())).toString());
      shared.add(Path.of(file.location()));
    }
    old.cutOver();

    old.assertBlocked(FileClass.UNMOVED, "in neither catalog");
    assertThat(old.listed("deletable")).isNotEmpty().doesNotContainAnyElementsOf(shared);
  }

  @Test
  void anotherTableInTheFolderStillBlocks() throws IOException {
    restore("lost", "old");
    String repaired = lake.atSource("t").metadataFile();
    lake.source.dropTable(Lake.id("t"), false);
    Path file = Path.of(createAt(dir + "/old/db/t").append(9).fileOf(9).location());
    lake.restore("t", repaired);
    old.cutOver();

    old.assertBlocked(FileClass.UNMOVED, "in neither catalog");
    assertThat(old.listed("unmoved")).contains(file);
  }

  @Test
  void aSideFolderThatNoRepairMadeStillBlocks() throws IOException {
    restore("lost", "old");
    Path file = Path.of(lake.atSource("t").metadataFile());
    Disk.copy(file.getParent(), file.getParent().resolveSibling("relocated-0123abcd"));
    old.cutOver();

    old.assertBlocked(FileClass.UNMOVED, "relocated-0123abcd");
  }
}
