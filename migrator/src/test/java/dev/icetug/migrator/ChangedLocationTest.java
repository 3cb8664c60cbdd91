package dev.icetug.migrator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.icetug.core.Progress;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.migrator.catalog.CatalogPair;
import dev.icetug.migrator.prune.PruneOutcome;
import dev.icetug.migrator.prune.PruneSettings;
import dev.icetug.migrator.replica.Event;
import dev.icetug.migrator.replica.ReplicateRequest;
import dev.icetug.migrator.replica.Replicator;
import dev.icetug.migrator.select.TableQuery;
import dev.icetug.migrator.service.OperationContext;
import dev.icetug.migrator.service.PruneOperation;
import dev.icetug.migrator.service.ReplicateOperation;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.Eventually;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Pruning follows a table to another location, and takes no other table for it. */
class ChangedLocationTest {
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

  private void prune(CatalogPair catalogs, TableQuery query, MoveSettings move) {
    PruneSettings now = new PruneSettings(Duration.ZERO, PruneSettings.Mode.DELETE, 0);
    for (PruneOutcome outcome :
        new PruneOperation(lake.operations())
            .run(Lake.pruning(catalogs, query, move, now))
            .tables()) {
      assertThat(outcome.error()).isEmpty();
    }
  }

  private void prune(CatalogPair catalogs, TableQuery query) {
    prune(catalogs, query, lake.request().build());
  }

  private void replicateAndPrune(CatalogPair catalogs) {
    ReplicateRequest request =
        ReplicateRequest.builder(Lake.all(), lake.request().build())
            .catalogs(catalogs)
            .rounds(Optional.of(1L))
            .pruneAfter(Optional.of(Duration.ZERO))
            .build();
    Replicator.Status status =
        new ReplicateOperation(lake.operations()).prepare(request, event -> {}).run(List.of());
    assertThat(status.succeeded()).as(status.toString()).isTrue();
  }

  private void change(TestTable table, String what, String folder) {
    String place = dir + "/old/db/" + folder;
    if (what.equals("location")) {
      table.table().updateLocation().setLocation(place).commit();
    } else {
      table.set(what, place + "/files");
    }
  }

  private List<String> filesOf(String side) throws IOException {
    Path folder = dir.resolve(side);
    return Disk.find(folder, "").stream()
        .map(file -> folder.relativize(file).toString())
        .filter(file -> !file.contains("_icetug/"))
        .sorted()
        .toList();
  }

  private void assertCopyEqualsSource(TestTable table) throws IOException {
    assertThat(filesOf("new")).isEqualTo(filesOf("old"));
    assertThat(Reading.ids(table.metadataFile().replace("/old/", "/new/")))
        .isEqualTo(Reading.ids(table.table()));
  }

  @ParameterizedTest
  @CsvSource({
    "location, fleet, true",
    "location, fleet, false",
    "location, alone, true",
    "location, alone, false",
    "location, replica, true",
    "location, replica, false",
    "write.data.path, replica, true",
    "write.metadata.path, replica, true",
    "write.metadata.path, fleet, false",
  })
  void theCopyLosesWhatTheSourceDeletesInEveryPlaceThatItHasHad(
      String what, String run, boolean withCatalog) throws IOException {
    CatalogPair catalogs = withCatalog ? lake.catalogs() : lake.sourceCatalogOnly();
    TableQuery query = run.equals("alone") ? Lake.named("t") : Lake.all();
    Runnable follow =
        run.equals("replica")
            ? () -> replicateAndPrune(catalogs)
            : () -> lake.migrate(catalogs, query, lake.request()).succeeds();
    TestTable table = lake.create("t", Lake.CLEANUP).append(1);
    follow.run();

    for (String folder : List.of("second", "third", "t")) {
      change(table, what, folder);
      table.append(folder.length());
      follow.run();
      if (!folder.equals("second")) {
        table.compact().append(9).expire();
        follow.run();
        if (!run.equals("replica")) {
          prune(catalogs, query);
        }
        assertCopyEqualsSource(table);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aReplicationThatIsRunningFollowsTheChanges(boolean withCatalog) {
    TestTable table = lake.create("t", Lake.CLEANUP).append(1);
    AtomicBoolean stopped = new AtomicBoolean();
    OperationContext plain = lake.operations();
    RunContext context =
        new RunContext(
            plain.context().parallel().cancelledBy(stopped::get), Progress.SILENT, new Warnings());
    ReplicateRequest request =
        ReplicateRequest.builder(Lake.all(), lake.request().build())
            .catalogs(withCatalog ? lake.catalogs() : lake.sourceCatalogOnly())
            .every(Duration.ofMillis(40))
            .pruneAfter(Optional.of(Duration.ZERO))
            .build();
    List<Event> events = new CopyOnWriteArrayList<>();
    Replicator replicator =
        new ReplicateOperation(new OperationContext(plain.sides(), context))
            .prepare(request, events::add);
    CompletableFuture<Replicator.Status> running =
        CompletableFuture.supplyAsync(
            () -> replicator.run(List.of()), work -> new Thread(work).start());
    try {
      awaitSameFiles(events);
      for (String folder : List.of("second", "t")) {
        change(table, "location", folder);
        table.compact().append(folder.length()).expire();
        awaitSameFiles(events);
      }
    } finally {
      stopped.set(true);
      running.join();
    }
    assertThat(events)
        .extracting(Event::kind)
        .as(events.toString())
        .doesNotContain(Event.Kind.TABLE_STOPPED);
  }

  private void awaitSameFiles(List<Event> events) {
    Eventually.holds(
        () ->
            assertThatCode(() -> assertThat(filesOf("new")).isEqualTo(filesOf("old")))
                .as(events.toString())
                .doesNotThrowAnyException());
  }

  @Test
  void aLocationThatChangedLongBeforeTheNextRunIsFollowed() throws IOException {
    TestTable table = lake.create("t", Lake.CLEANUP).append(1);
    table.set("a", "b");
    replicateAndPrune(lake.catalogs());
    change(table, "location", "second");
    table.compact().append(2).append(3).expire();

    replicateAndPrune(lake.catalogs());

    assertCopyEqualsSource(table);
  }

  @Test
  void aTableIsStillFollowedAfterARename() throws IOException {
    TestTable table = lake.create("t", Lake.CLEANUP).append(1);
    lake.migrate().succeeds();
    change(table, "location", "second");
    lake.migrate().succeeds();
    lake.source.renameTable(Lake.id("t"), Lake.id("u"));
    assertThat(Disk.find(dir.resolve("new/_icetug"), "taken/")).isNotEmpty();
    table = lake.atSource("u").compact().append(2).expire();
    lake.migrate().succeeds();

    prune(lake.catalogs(), Lake.all());

    assertThat(Lake.names(lake.target)).containsExactly("u");
    assertThat(Disk.find(dir.resolve("new/_icetug"), "taken/")).isEmpty();
    assertCopyEqualsSource(table);
  }

  @Test
  void olderMetadataInAnotherFolderIsNotTakenForATable() throws IOException {
    TestTable table = lake.create("t").append(1);
    change(table, "location", "second");
    replicateAndPrune(lake.sourceCatalogOnly());
    table.compact().expire();

    replicateAndPrune(lake.sourceCatalogOnly());

    assertCopyEqualsSource(table);
  }

  @Test
  void theCopyOfACloneWithTheSameUuidKeepsItsFiles() {
    TestTable table = lake.create("t").append(1);
    String copyOfOriginal = table.metadataFile().replace("/old/", "/new/");
    lake.migrate(lake.sourceCatalogOnly(), Lake.all(), lake.request()).succeeds();
    lake.source.registerTable(Lake.id("clone"), table.metadataFile());
    TestTable clone = lake.atSource("clone");
    change(clone, "location", "clone");
    lake.migrate(lake.sourceCatalogOnly(), Lake.named("clone"), lake.request()).succeeds();
    clone.compact().expire();
    lake.migrate(lake.sourceCatalogOnly(), Lake.named("clone"), lake.request()).succeeds();

    prune(lake.sourceCatalogOnly(), Lake.named("clone"));

    assertThat(Reading.ids(copyOfOriginal)).containsExactly(1L);
  }

  @Test
  void aSecondReplicaWithTheSameStateKeepsItsFiles() {
    TestTable table = lake.create("t").append(1);
    String behind = table.metadataFile().replace("/old/", "/other/");
    Optional<String> state = Optional.of(dir + "/state");
    MappingSpec toOther =
        new MappingSpec(Optional.of(dir + "/old"), Optional.of(dir + "/other"), List.of());
    lake.migrate(
            lake.sourceCatalogOnly(), Lake.all(), MoveSettings.builder(toOther).stateDir(state))
        .succeeds();
    table.compact().expire();
    lake.migrate(lake.sourceCatalogOnly(), Lake.all(), lake.request().stateDir(state)).succeeds();

    prune(lake.sourceCatalogOnly(), Lake.all(), lake.request().stateDir(state).build());

    assertThat(Reading.ids(behind)).containsExactly(1L);
  }
}
