package dev.icetug.migrator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.ErrorCode;
import dev.icetug.migrator.catalog.CatalogPair;
import dev.icetug.migrator.select.TableQuery;
import dev.icetug.testkit.FaultyFileSystem;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.hadoop.HadoopTables;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A catch-up into a metadata folder of many files neither goes through them nor misses a commit.
 */
class LargeFolderTest {
  private static final int MANY = 1100;

  @TempDir Path dir;
  private Lake lake;

  @BeforeEach
  void open() {
    lake = new Lake(dir);
  }

  @AfterEach
  void close() {
    lake.close();
  }

  private Path folder() {
    return dir.resolve("new/db/t/metadata");
  }

  private void fill(String prefix) throws IOException {
    for (int number = 0; number < MANY; number++) {
      Files.createFile(folder().resolve(prefix + number + ".avro"));
    }
  }

  private Lake.Run migrate(CatalogPair catalogs) {
    return lake.migrate(catalogs, Lake.all(), lake.request());
  }

  /** The calls about the table's metadata folder, by kind. */
  private Map<String, Long> costOfCatchUp(TestTable table) {
    table.compact().expire();
    Map<String, Long> calls = new TreeMap<>();
    long listedBefore = FaultyFileSystem.listedEntries(folder().toString());
    FaultyFileSystem.with(
            (call, path) -> {
              if (path.startsWith(folder().toString())
                  && List.of("list", "open", "stat").contains(call)) {
                calls.merge(call, 1L, Long::sum);
              }
            },
            lake::migrate)
        .succeeds();
    calls.put("listed", FaultyFileSystem.listedEntries(folder().toString()) - listedBefore);
    return calls;
  }

  @Test
  void withACatalogTheCallsAreTheSameForTwiceAsManyFiles() throws IOException {
    lake.withFaultyStorage();
    TestTable table = lake.create("t", Lake.CLEANUP).append(1).compact().expire();
    lake.migrate().succeeds();
    fill("a");
    Map<String, Long> before = costOfCatchUp(table);

    fill("b");

    assertThat(costOfCatchUp(table)).containsKeys("listed", "open").isEqualTo(before);
    assertThat(lake.targetIds("t")).containsExactly(1L);
  }

  /** A link to itself fails whoever looks it up or opens it, as a listing of the folder does. */
  private void plantFileThatNobodyMayTouch() throws IOException {
    Files.createSymbolicLink(folder().resolve("loop.avro"), folder().resolve("loop.avro"));
  }

  @Test
  void withoutACatalogNoOtherFileIsLookedUpOrOpened() throws IOException {
    TestTable table = lake.create("t").append(1);
    migrate(lake.sourceCatalogOnly()).succeeds();
    fill("a");
    plantFileThatNobodyMayTouch();
    table.append(2);

    Lake.Run run = migrate(lake.sourceCatalogOnly()).succeeds();

    assertThat(Reading.ids(run.table().targetMetadata().orElseThrow())).containsExactly(1L, 2L);
  }

  @Test
  void behindAServerTheEntryAloneShowsACommit() throws IOException {
    lake.close();
    try (RestLake rest = new RestLake(dir, true)) {
      lake = rest.lake;
      TestTable table = lake.create("t").append(1);
      rest.migrate().succeeds();
      fill("a");
      plantFileThatNobodyMayTouch();
      for (long id = 2; id <= 3; id++) {
        table.set("a", "" + id).append(id);
        rest.migrate().succeeds();
      }
      assertThat(lake.targetIds("t")).containsExactly(1L, 2L, 3L);

      Files.delete(folder().resolve("loop.avro"));
      lake.atTarget("t").set("owner", "them");
      table.append(4);

      rest.migrate().failsWith(ErrorCode.DIVERGED_TARGET);
    }
  }

  @Test
  void aCommitThroughTheTargetCatalogIsCaught() throws IOException {
    TestTable table = lake.create("t").append(1);
    lake.migrate().succeeds();
    fill("a");
    lake.atTarget("t").append(7);
    table.append(2).append(3);

    lake.migrate().failsWith(ErrorCode.DIVERGED_TARGET);
  }

  @Test
  void aCommitThroughACatalogThatIcetugWasNotGivenIsCaught() throws IOException {
    TestTable table = lake.create("t").append(1);
    Lake.Run first = migrate(lake.sourceCatalogOnly()).succeeds();
    fill("a");
    promote(first).append(7);
    table.append(2).append(3);

    migrate(lake.sourceCatalogOnly()).failsWith(ErrorCode.DIVERGED_TARGET);
  }

  /** A writer that goes by the folder, and one of a Hadoop catalog that has taken up the copy. */
  @ParameterizedTest
  @ValueSource(strings = {"v4", "v4-0a1b", "v2"})
  void aCommitUnderAnotherKindOfNameIsCaught(String stem) throws IOException {
    TestTable table = lake.create("t").append(1).append(2).append(3);
    Lake.Run first = migrate(lake.sourceCatalogOnly()).succeeds();
    fill("a");
    Path commit = Path.of(promote(first).append(7).metadataFile());
    Files.move(commit, folder().resolve(stem + ".metadata.json"));
    table.append(4);

    migrate(lake.sourceCatalogOnly()).failsWith(ErrorCode.DIVERGED_TARGET);
  }

  @Test
  void aCommitByAWriterThatDoesNotPadItsNumbersIsCaught() throws IOException {
    Path padded = Path.of(lake.create("t").append(1).metadataFile());
    lake.restore("t", Files.move(padded, padded.resolveSibling("1-a.metadata.json")).toString());
    Lake.Run first = migrate(lake.sourceCatalogOnly()).succeeds();
    fill("a");
    Path commit = Path.of(promote(first).append(7).metadataFile());
    Files.move(commit, folder().resolve("2-b.metadata.json"));
    lake.atSource("t").append(2).append(3);

    migrate(lake.sourceCatalogOnly()).failsWith(ErrorCode.DIVERGED_TARGET);
  }

  private TestTable promote(Lake.Run run) {
    lake.target.createNamespace(Lake.DB);
    lake.target.registerTable(Lake.id("t"), run.table().targetMetadata().orElseThrow());
    return lake.atTarget("t");
  }

  @Test
  void aHadoopTableIsCaughtUpWithItsHintUntilItsCopyIsRegisteredAndWritten() throws IOException {
    TestTable table =
        new TestTable(
                new HadoopTables(new Configuration())
                    .create(TestTable.SCHEMA, PartitionSpec.unpartitioned(), dir + "/old/db/t"))
            .append(1);
    TableQuery query = TableQuery.builder().warehouse(dir + "/old").build();
    lake.migrate(CatalogPair.NONE, query, lake.request()).succeeds();
    fill("a");
    plantFileThatNobodyMayTouch();
    table.append(2);
    Lake.Run caughtUp = lake.migrate(CatalogPair.NONE, query, lake.request()).succeeds();
    assertThat(folder().resolve("version-hint.text")).hasContent("3");

    Files.delete(folder().resolve("loop.avro"));
    promote(caughtUp).append(7);
    table.append(3);

    lake.migrate(CatalogPair.NONE, query, lake.request()).failsWith(ErrorCode.DIVERGED_TARGET);
  }
}
