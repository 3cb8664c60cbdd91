package dev.icetug.migrator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.ErrorCode;
import dev.icetug.migrator.prune.PruneSettings;
import dev.icetug.migrator.service.PruneOperation;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A REST entry gets to the source's version past writers, old servers and unusual histories. */
class CommitChainTest {
  @TempDir Path dir;
  private RestLake rest;
  private Lake lake;

  @BeforeEach
  void open() {
    rest = new RestLake(dir, true);
    lake = rest.lake;
  }

  @AfterEach
  void close() {
    rest.close();
  }

  private TestTable createInServer() {
    lake.target.createNamespace(Lake.DB);
    lake.target
        .buildTable(Lake.id("t"), TestTable.SCHEMA)
        .withLocation(dir + "/old/db/t")
        .withProperties(Lake.CLEANUP)
        .create();
    return lake.atTarget("t").append(1).append(2);
  }

  private void beforeCommit(int number, Runnable writer) {
    AtomicInteger commits = new AtomicInteger();
    rest.server.setHook(
        (call, done) -> {
          if (call.equals("commit") && !done && commits.incrementAndGet() == number) {
            writer.run();
          }
        });
  }

  @ParameterizedTest
  @CsvSource({"1,false", "2,false", "2,true", "3,true"})
  void aWriterBetweenTheCommitsOfAMoveInPlaceCostsNoProperty(int commit, boolean appends) {
    TestTable table = createInServer();
    Map<String, String> properties = new HashMap<>(table.table().properties());
    String oldFile = table.metadataFile();
    if (appends) {
      beforeCommit(commit, () -> lake.atTarget("t").append(3));
    } else {
      beforeCommit(commit, () -> lake.atTarget("t").set("owner", "them"));
      properties.put("owner", "them");
    }
    rest.moveInPlace();

    rest.moveInPlace().succeeds();

    Table moved = lake.atTarget("t").table();
    assertThat(moved.properties()).isEqualTo(properties);
    assertThat(Reading.ids(moved)).hasSize(appends ? 3 : 2);
    assertThat(Reading.reachable(moved)).allMatch(file -> file.startsWith(dir + "/new/"));
    assertThat(Path.of(oldFile)).exists();
  }

  @Test
  void aTagThatACommitUndidIsNamed() {
    createInServer();
    beforeCommit(1, () -> lake.atTarget("t").tag("audit"));

    assertThat(rest.moveInPlace().failsWith(ErrorCode.DIVERGED_TARGET).reasons())
        .contains("undone", "the branch or tag audit");

    lake.atTarget("t").append(3);
    assertThat(rest.moveInPlace().failsWith(ErrorCode.DIVERGED_TARGET).reasons())
        .contains("undone", "--discard-target-commits");
    rest.moveInPlace(Flag.DISCARD_TARGET_COMMITS).succeeds();
    rest.moveInPlace().succeeds();
    assertThat(lake.targetIds("t")).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCatchUpThatUndidACommitFailsUntilThatIsAccepted(boolean killed) throws IOException {
    TestTable source = lake.create("t").set("owner", "us").append(1);
    rest.migrate().succeeds();
    source.set("owner", "all of us");
    AtomicInteger calls = new AtomicInteger();
    rest.server.setHook(
        (call, done) -> {
          if (call.equals("commit") && calls.incrementAndGet() == 1) {
            lake.atTarget("t").set("owner", "them");
          }
          if (killed && calls.get() > 1) {
            throw new SecurityException("The run is gone");
          }
        });
    assertThat(rest.migrate().report().succeeded()).isFalse();
    rest.server.setHook((call, done) -> {});

    rest.migrate().failsWith(ErrorCode.DIVERGED_TARGET);
    source.append(2);
    Lake.Run refused = rest.migrate(Flag.RETIRE_SOURCE).failsWith(ErrorCode.DIVERGED_TARGET);

    Path kept = Disk.first(dir.resolve("new"), "-undone$");
    assertThat(refused.reasons()).contains(kept.toString());
    assertThat(kept).content().contains("\"them\"");
    assertThat(lake.source.tableExists(Lake.id("t"))).isTrue();
    rest.migrate(Flag.DISCARD_TARGET_COMMITS).succeeds();
    rest.migrate(Flag.RETIRE_SOURCE).succeeds();
    assertThat(lake.targetIds("t")).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void pruningKeepsTheFileThatALaggingEntryStandsFor(int commits) {
    TestTable source = lake.create("t", Lake.CLEANUP).append(1);
    rest.migrate().succeeds();
    source.append(2);
    rest.migrate().succeeds();
    source.append(3).append(4).append(5).append(6);
    beforeCommit(
        commits + 1,
        () -> {
          throw new SecurityException("The run is gone");
        });
    assertThat(rest.migrate().report().succeeded()).isFalse();

    PruneSettings now = new PruneSettings(Duration.ZERO, PruneSettings.Mode.DELETE, 0);
    assertThat(
            new PruneOperation(lake.operations())
                .run(Lake.pruning(rest.catalogs(), Lake.all(), lake.request().build(), now))
                .succeeded())
        .isTrue();

    rest.migrate().succeeds();
    assertThat(lake.targetIds("t")).hasSize(6);
  }

  @Test
  void aServersFileIsPrunedAlthoughTheRunsAfterItsCommitFailed() throws IOException {
    TestTable source = lake.create("t").set("write.metadata.previous-versions-max", "2").append(1);
    rest.migrate().succeeds();
    source.append(2).append(3);
    List<Path> before = Disk.find(dir.resolve("new/db/t"), "json$");
    assertThat(rest.migrateUntilCommit(2).report().succeeded()).isFalse();
    List<Path> ofChain = new ArrayList<>(Disk.find(dir.resolve("new/db/t"), "json$"));
    ofChain.removeAll(before);
    source.set("owner", "us");
    beforeCommit(
        1,
        () -> {
          throw new SecurityException("The catalog is down");
        });
    assertThat(rest.migrate().report().succeeded()).isFalse();
    for (long id = 4; id <= 6; id++) {
      source.append(id);
      rest.migrate().succeeds();
    }
    for (Path file : Disk.find(Path.of(source.location()), "^metadata/0.*json$")) {
      if (!file.toString().equals(source.metadataFile())) {
        Files.delete(file);
      }
    }

    PruneSettings now = new PruneSettings(Duration.ZERO, PruneSettings.Mode.DELETE, 0);
    new PruneOperation(lake.operations())
        .run(Lake.pruning(rest.catalogs(), Lake.all(), lake.request().build(), now));

    assertThat(ofChain).hasSize(4).noneMatch(Files::exists);
    assertThat(lake.targetIds("t")).hasSize(6);
  }

  @Test
  void aChainGoesOnAfterTheServerDeletedTheFileThatItBeganAt() throws IOException {
    TestTable source = lake.create("t", Lake.CLEANUP).append(1).tag("audit");
    rest.migrate().succeeds();
    for (long id = 2; id <= 10; id++) {
      source.append(id);
    }
    assertThat(rest.migrateUntilCommit(4).report().succeeded()).isFalse();
    assertThat(rest.migrateUntilCommit(4).report().succeeded()).isFalse();

    rest.migrate().succeeds();

    assertThat(lake.targetIds("t")).hasSize(10);
    assertThat(Disk.find(dir.resolve("new"), "icetug-served")).hasSize(1);
  }

  @Test
  void aCopyOfTheCurrentSnapshotFollowsARollbackAndAFastForward() {
    TestTable source = lake.create("t").append(1);
    long first = source.table().currentSnapshot().snapshotId();
    source.append(2);
    rest.migrate(Flag.CURRENT_SNAPSHOT_ONLY).succeeds();

    source.table().manageSnapshots().rollbackTo(first).commit();
    rest.migrate(Flag.CURRENT_SNAPSHOT_ONLY).succeeds();
    assertThat(lake.targetIds("t")).containsExactly(1L);

    source.appendToBranch("audit", 3);
    rest.migrate(Flag.CURRENT_SNAPSHOT_ONLY).succeeds();
    source.table().manageSnapshots().fastForwardBranch("main", "audit").commit();
    rest.migrate(Flag.CURRENT_SNAPSHOT_ONLY).succeeds();

    assertThat(lake.targetIds("t")).containsExactly(1L, 3L);
    assertThat(lake.atTarget("t").append(4).table().currentSnapshot().sequenceNumber())
        .isEqualTo(4);
  }

  @Test
  void fieldsThatCameAndWentUnseenStillUseUpTheirIds() {
    Table source = lake.create("t").append(1).table();
    rest.migrate().succeeds();
    source.updateSchema().addColumn("brief", Types.StringType.get()).commit();
    source.updateSchema().deleteColumn("brief").commit();
    source.updateSpec().addField("bucket", Expressions.bucket("id", 2)).commit();
    source.updateSpec().removeField("bucket").commit();
    source.expireSnapshots().cleanExpiredMetadata(true).commit();

    rest.migrate().succeeds();

    Table served = lake.atTarget("t").table();
    assertThat(served.schemas()).hasSize(1);
    assertThat(served.specs()).hasSize(1);
    for (Table table : new Table[] {source, served}) {
      table.updateSchema().addColumn("next", Types.StringType.get()).commit();
      table.updateSpec().addField("next").commit();
    }
    assertThat(served.schema().asStruct()).isEqualTo(source.schema().asStruct());
    assertThat(served.spec().fields()).isEqualTo(source.spec().fields());
  }

  @Test
  void anOldServerTakesSnapshotsFromBeforeItsLastCommit() {
    rest.server.dateFilesBySnapshot();
    TestTable source = lake.create("t", Map.of("format-version", "3")).append(1);
    rest.migrate().succeeds();
    String earlier = source.set("a", "1").metadataFile();
    String later = source.append(2).append(3).metadataFile();
    lake.restore("t", earlier);
    rest.migrate().succeeds();
    lake.restore("t", later);

    rest.migrate().succeeds();

    assertThat(lake.atTarget("t").table().history()).isEqualTo(source.table().history());
  }

  @Test
  void anOldServerMovesATableInPlaceThatChangedAfterItsLastSnapshot() {
    rest.server.dateFilesBySnapshot();
    createInServer().set("a", "1");

    rest.moveInPlace().succeeds();

    assertThat(lake.targetIds("t")).containsExactly(1L, 2L);
  }
}
