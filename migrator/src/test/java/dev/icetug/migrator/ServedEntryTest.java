package dev.icetug.migrator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.TableLocator;
import dev.icetug.migrator.prune.PruneSettings;
import dev.icetug.migrator.replica.Event;
import dev.icetug.migrator.replica.ReplicateRequest;
import dev.icetug.migrator.service.PruneOperation;
import dev.icetug.migrator.service.ReplicateOperation;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.VerifyOptions.ComparisonMode;
import dev.icetug.verifier.options.VerifyOptions.Level;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every command knows the files that a server wrote for icetug, and takes no other for them. */
class ServedEntryTest {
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

  /** The source makes more commits than the server, so the published file has the higher number. */
  private TestTable servedByCommit(Map<String, String> properties) {
    TestTable source = lake.create("t", properties).append(1);
    rest.migrate().succeeds();
    source.set("a", "1").set("b", "1").set("c", "1").append(2);
    String published = rest.migrate().succeeds().table().targetMetadata().orElseThrow();
    assertThat(lake.atTarget("t").metadataFile()).isNotEqualTo(published);
    return source;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCommitOfOnePropertyIsSomebodyElses(boolean recordsAreLost) throws IOException {
    TestTable source = servedByCommit(Map.of());
    lake.atTarget("t").set("owner", "them");
    source.append(3);
    if (recordsAreLost) {
      rest.loseEveryRecord();
    }

    rest.migrate().failsWith(ErrorCode.DIVERGED_TARGET);
    assertThat(lake.atTarget("t").table().properties()).containsKey("owner");

    rest.migrate(Flag.DISCARD_TARGET_COMMITS).succeeds();
    assertThat(lake.atTarget("t").table().properties()).doesNotContainKey("owner");
    source.append(4);
    rest.migrate().succeeds();
    assertThat(lake.targetIds("t")).containsExactly(1L, 2L, 3L, 4L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCommitThatRestoresAnEarlierVersionIsSomebodyElses(boolean recordsAreLost)
      throws IOException {
    TestTable source = servedByCommit(Map.of());
    source.set("a", "2");
    rest.migrate().succeeds();
    lake.atTarget("t").set("a", "1");
    if (recordsAreLost) {
      rest.loseEveryRecord();
    }

    rest.migrate().failsWith(ErrorCode.DIVERGED_TARGET);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCommitThatSlipsInBeforeIcetugsIsNeverLost(boolean recordsAreLost) throws IOException {
    TestTable source = servedByCommit(Map.of()).append(3);
    AtomicBoolean slipped = new AtomicBoolean();
    rest.server.setHook(
        (call, done) -> {
          if (call.equals("commit") && !slipped.getAndSet(true)) {
            lake.atTarget("t").set("owner", "them");
          }
        });
    assertThat(rest.migrate().report().succeeded()).isFalse();
    source.append(4);
    if (recordsAreLost) {
      rest.loseEveryRecord();
    }

    rest.migrate().failsWith(ErrorCode.DIVERGED_TARGET);
    assertThat(lake.atTarget("t").table().properties()).containsKey("owner");
  }

  @Test
  void anEntryThatIsHalfwayDoesNotPassAndIsFinished() {
    servedByCommit(Map.of()).append(3).append(4).append(5);
    assertThat(rest.migrateUntilCommit(1).report().succeeded()).isFalse();
    assertThat(rest.migrateUntilCommit(1).report().succeeded()).isFalse();

    assertThat(lake.targetIds("t")).containsExactly(1L, 2L, 3L, 4L);
    assertThat(rest.verify(Level.STRUCTURE, ComparisonMode.SAME).outcome())
        .isEqualTo(Verification.Outcome.FAIL);
    rest.migrate().succeeds();
    assertThat(lake.targetIds("t")).containsExactly(1L, 2L, 3L, 4L, 5L);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void aMoveInPlaceThatWasKilledIsFinished(int commits) {
    lake.target.createNamespace(Lake.DB);
    lake.target.buildTable(Lake.id("t"), TestTable.SCHEMA).withLocation(dir + "/old/db/t").create();
    Map<String, String> properties = lake.atTarget("t").append(1).append(2).table().properties();
    rest.untilCommit(commits, rest::moveInPlace);

    rest.moveInPlace().succeeds();

    assertThat(lake.atTarget("t").table().properties()).isEqualTo(properties);
    assertThat(Reading.reachable(lake.atTarget("t").table()))
        .allMatch(file -> file.startsWith(dir + "/new/"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void withoutRecordsACopyIsAheadOnlyIfItHeldTheSourcesVersion(boolean sourceWentOn)
      throws IOException {
    TestTable source = servedByCommit(Map.of());
    if (sourceWentOn) {
      source.set("a", "2");

      lake.migrate(lake.sourceCatalogOnly(), Lake.all(), lake.request()).succeeds();
    }
    lake.atTarget("t").append(3).append(4);
    rest.loseEveryRecord();

    Verification check = rest.verify(Level.BYTES, ComparisonMode.AHEAD);

    assertThat(check.outcome())
        .as("%s", check.findings())
        .isEqualTo(sourceWentOn ? Verification.Outcome.FAIL : Verification.Outcome.PASS);
  }

  @Test
  void aServerFileThatWasEditedDoesNotPassAndIsMended() throws IOException {
    servedByCommit(Map.of());
    Path served = Path.of(lake.atTarget("t").metadataFile());
    Files.writeString(served, Files.readString(served).replace("\"a\":\"1\"", "\"a\":\"9\""));

    assertThat(rest.verify(Level.STRUCTURE, ComparisonMode.SAME).outcome())
        .isEqualTo(Verification.Outcome.FAIL);
    rest.migrate().succeeds();
    assertThat(lake.atTarget("t").table().properties()).containsEntry("a", "1");
    assertThat(Disk.first(dir.resolve("new"), "_damaged/.*bytes"))
        .content()
        .contains("\"a\":\"9\"");
  }

  @Test
  void theFolderLeadsToACommitBeneathThePublishedNumber() {
    servedByCommit(Map.of());
    String folder = dir + "/new/db/t";
    assertThat(Reading.ids(TableLocator.locate(Storage.local(), folder).file()))
        .containsExactly(1L, 2L);

    String committed = lake.atTarget("t").append(3).metadataFile();

    assertThat(TableLocator.locate(Storage.local(), folder).file()).isEqualTo(committed);
    lake.migrate(lake.sourceCatalogOnly(), Lake.all(), lake.request())
        .failsWith(ErrorCode.DIVERGED_TARGET);
  }

  @Test
  void aRestoredSourceIsFollowedOnlyOnRequest() {
    TestTable source = servedByCommit(Map.of());
    String earlier = source.metadataFile();
    source.set("a", "2").set("a", "3");
    rest.migrate().succeeds();
    lake.restore("t", earlier);

    rest.migrate().failsWith(ErrorCode.DIVERGED_TARGET);
    rest.migrate(Flag.DISCARD_TARGET_COMMITS).succeeds();
    lake.atSource("t").append(3);
    rest.migrate().succeeds();
    assertThat(lake.atTarget("t").table().properties()).containsEntry("a", "1");
  }

  @Test
  void pruningKeepsWhatIsServedAndTakesTheServersOldFiles() throws IOException {
    // The server keeps two files in its log, and deletes none.
    TestTable source = servedByCommit(Map.of("write.metadata.previous-versions-max", "2"));
    Path first = Path.of(lake.atTarget("t").metadataFile());
    for (long id = 3; id <= 6; id++) {
      source.append(id);
      rest.migrate().succeeds();
    }
    for (Path file : Disk.find(dir.resolve("old"), "metadata.json$")) {
      if (!Reading.reachable(source.table()).contains(file.toString())) {
        Files.delete(file);
      }
    }

    PruneSettings now = new PruneSettings(Duration.ZERO, PruneSettings.Mode.DELETE, 0);
    assertThat(
            new PruneOperation(lake.operations())
                .run(Lake.pruning(rest.catalogs(), Lake.all(), lake.request().build(), now))
                .succeeded())
        .isTrue();

    assertThat(first).doesNotExist();
    assertThat(Reading.reachable(lake.atTarget("t").table()))
        .allMatch(file -> Files.exists(Path.of(file)));
    assertThat(rest.migrate().succeeds().table().outcome())
        .isEqualTo(TableOutcome.Outcome.UP_TO_DATE);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void replicationGoesOnAfterAFailback(boolean written) {
    servedByCommit(Lake.CLEANUP);
    if (written) {
      lake.atTarget("t").append(3);
    }
    rest.failBack().succeeds();
    lake.atSource("t").append(4);

    rest.migrate().succeeds();
    lake.atSource("t").append(5);
    rest.migrate().succeeds();

    assertThat(lake.targetIds("t")).isEqualTo(Reading.ids(lake.atSource("t").table()));
    assertThat(lake.targetIds("t").contains(3L)).isEqualTo(written);
  }

  private List<Event.Kind> replicate(int rounds) {
    List<Event> events = new CopyOnWriteArrayList<>();
    new ReplicateOperation(lake.operations())
        .prepare(
            ReplicateRequest.builder(Lake.all(), lake.request().build())
                .catalogs(rest.catalogs())
                .every(Duration.ofMillis(1))
                .rounds(rounds)
                .propagateDrops(true)
                .build(),
            events::add)
        .run(List.of());
    return events.stream().map(Event::kind).toList();
  }

  @Test
  void aRenameAndADropAtTheSourceAreFollowed() {
    servedByCommit(Map.of());
    lake.create("other").append(1);
    lake.source.renameTable(Lake.id("t"), Lake.id("u"));
    lake.atSource("u").append(3);
    assertThat(replicate(1)).contains(Event.Kind.REPLICATED);
    assertThat(Lake.names(lake.target)).containsExactly("other", "u");

    lake.source.dropTable(Lake.id("u"), false);

    assertThat(replicate(3)).contains(Event.Kind.ENTRY_DROPPED);
    assertThat(Lake.names(lake.target)).containsExactly("other");
  }

  @Test
  void theSourceOfAServedCopyMayBeDeleted() throws IOException {
    servedByCommit(Map.of());
    lake.migrate(rest.catalogs(), Lake.all(), lake.request(Flag.RETIRE_SOURCE).level(Level.BYTES))
        .succeeds();
    OldStorage old = new OldStorage(lake);

    assertThat(old.decommission(old.request().catalogs(rest.catalogs())).isSafe()).isTrue();
    lake.atTarget("t").append(3);
    assertThat(old.decommission(old.request().catalogs(rest.catalogs())).isSafe()).isTrue();
  }

  @Test
  void aCopyOnOneStoreIsGuardedUntilItsSourceIsRetired() throws IOException {
    Files.createSymbolicLink(dir.resolve("new"), Files.createDirectories(dir.resolve("old")));
    TestTable source = servedByCommit(Map.of());
    assertThat(lake.atTarget("t").table().properties()).containsEntry("gc.enabled", "false");
    source.append(3);

    rest.migrate(Flag.RETIRE_SOURCE).succeeds();

    assertThat(lake.atTarget("t").table().properties()).isEqualTo(source.table().properties());
    assertThat(rest.server.calls()).doesNotContain("rename", "drop");
  }
}
