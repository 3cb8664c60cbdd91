package dev.icetug.upgrader.service;

import static dev.icetug.upgrader.service.Decisions.blockedBy;
import static dev.icetug.upgrader.service.Decisions.succeeded;
import static dev.icetug.upgrader.service.Decisions.target;
import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.IcetugException;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.FaultyFileSystem;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.Tamper;
import dev.icetug.testkit.TestTable;
import dev.icetug.upgrader.Concern;
import dev.icetug.upgrader.Decision;
import dev.icetug.verifier.findings.FindingCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopTables;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The check and the upgrade agree about the files that main's current snapshot does not need. */
class UpgradeHistoryTest {
  @TempDir Path dir;
  private Site site;
  private TestTable table;

  @BeforeEach
  void open() {
    site = new Site(dir);
    table = TestTable.create(dir.resolve("t"), 2).append(1, 2);
  }

  @AfterEach
  void close() {
    site.close();
  }

  private Decision check() {
    return site.upgrade(Site.checking(table.location()));
  }

  private Decision apply() {
    return site.upgrade(Site.checking(table.location()).apply(true));
  }

  private Decision assertReadyAndUpgraded(Long... ids) {
    succeeded(check());
    Decision done = apply();
    assertThat(Reading.ids(target(done))).containsExactly(ids);
    return done;
  }

  /** Leaves main with the row 9 alone, and returns one file of the snapshot before that. */
  private Path replaceAllRows(String kind) throws IOException {
    table.deleteByPosition(1).addStatistics();
    Path file =
        switch (kind) {
          case "data" -> Path.of(table.fileOf(2).location());
          case "deletes" -> Path.of(table.tasks().get(0).deletes().get(0).location());
          case "manifest" ->
              Path.of(
                  table.table().currentSnapshot().dataManifests(table.table().io()).get(0).path());
          case "list" -> Path.of(table.table().currentSnapshot().manifestListLocation());
          case "statistics" -> Path.of(table.table().statisticsFiles().get(0).path());
          default -> Path.of(table.metadataFile());
        };
    table.table().newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    table.append(9);
    return file;
  }

  private static void damage(Path file, String fault) throws IOException {
    if (fault.equals("missing")) {
      Files.delete(file);
    } else {
      Disk.shorten(file, 30);
    }
  }

  private void expireAllButTheHeads() {
    table
        .table()
        .expireSnapshots()
        .expireOlderThan(Long.MAX_VALUE)
        .cleanExpiredFiles(false)
        .commit();
  }

  @ParameterizedTest
  @CsvSource({
    "data, missing",
    "data, cut",
    "deletes, missing",
    "deletes, cut",
    "manifest, missing",
    "manifest, cut",
    "list, missing",
    "list, cut"
  })
  void aLostFileOfHistoryBlocksUntilItsSnapshotsAreExpired(String kind, String fault)
      throws IOException {
    Path file = replaceAllRows(kind);
    long needing = table.table().history().get(1).snapshotId();
    damage(file, fault);

    for (Decision blocked : List.of(check(), apply())) {
      assertThat(blocked.outcome()).as("%s", blocked.error()).isEqualTo(Decision.Outcome.BLOCKED);
      assertThat(blocked.row().problem().orElseThrow().message())
          .contains(file.toString(), Long.toString(needing))
          .containsIgnoringCase("expire");
    }
    expireAllButTheHeads();
    assertReadyAndUpgraded(9L);
  }

  @ParameterizedTest
  @CsvSource({"tag, data", "tag, list", "branch, manifest", "branch, deletes"})
  void aLostFileOfAnotherRefBlocksAndNamesThatRef(String ref, String kind) throws IOException {
    Files.delete(replaceAllRows(kind));
    long needing = table.table().history().get(1).snapshotId();
    if (ref.equals("tag")) {
      table.table().manageSnapshots().createTag("kept", needing).commit();
    } else {
      table.table().manageSnapshots().createBranch("kept", needing).commit();
    }

    assertThat(blockedBy(Concern.Code.FILE_UNREADABLE, check()))
        .containsIgnoringCase("drop " + ref + " `kept`");
  }

  @ParameterizedTest
  @CsvSource({"statistics, missing", "metadata, missing", "metadata, cut"})
  void theUpgradeDoesWithoutStatisticsAndOlderMetadata(String kind, String fault)
      throws IOException {
    damage(replaceAllRows(kind), fault);

    assertReadyAndUpgraded(9L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"data", "statistics"})
  void anArchivedFileOfHistoryBlocks(String kind) throws IOException {
    String file = replaceAllRows(kind).toString();
    site.watch(dir);

    Decision decision =
        FaultyFileSystem.with(
            (call, path) -> {
              if (call.equals("open") && path.equals(file)) {
                throw IcetugException.archived(file);
              }
            },
            this::check);

    assertThat(blockedBy(Concern.Code.ARCHIVED, decision)).contains(file, "is archived");
  }

  @Test
  void aCutStatisticsFileBlocksUntilItIsDeleted() throws IOException {
    Path file = replaceAllRows("statistics");
    damage(file, "cut");

    assertThat(blockedBy(Concern.Code.FILE_UNREADABLE, check())).contains(file.toString());

    Files.delete(file);
    assertReadyAndUpgraded(9L);
  }

  @Test
  void olderMetadataInAStoreThatIsGoneIsNotNeeded() throws IOException {
    new Tamper(table.metadataFile())
        .json(
            root ->
                root.withObject("/metadata-log/0")
                    .put("metadata-file", "gone://store/v1.metadata.json"));

    assertReadyAndUpgraded(1L, 2L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"file:", "file://"})
  void anotherSpellingOfALocationIsNoRenaming(String scheme) throws IOException {
    new Tamper(table.metadataFile())
        .files(0, file -> file.put("file_path", scheme + file.get("file_path")));
    table =
        new TestTable(new HadoopTables().load(table.location()))
            .set("write.data.path", scheme + table.location() + "/data");

    assertThat(assertReadyAndUpgraded(1L, 2L).verification().orElseThrow().codes())
        .doesNotContain(FindingCode.FILES_RENAMED);
  }

  @Test
  void aRerunMovesTheHintThatAKillLeftBehind() throws IOException {
    Path hint = dir.resolve("t/metadata/version-hint.text");
    Decision done = assertReadyAndUpgraded(1L, 2L);
    String upgraded = Files.readString(hint);
    Files.writeString(hint, "2");
    Files.createFile(Path.of(done.baseline().orElseThrow().file() + ".pending"));

    assertThat(target(apply())).isEqualTo(target(done));

    assertThat(hint).hasContent(upgraded);
  }
}
