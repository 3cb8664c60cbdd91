package dev.icetug.migrator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.icetug.core.Progress;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.location.Locations;
import dev.icetug.migrator.catalog.CatalogPair;
import dev.icetug.migrator.replica.Event;
import dev.icetug.migrator.replica.ReplicateRequest;
import dev.icetug.migrator.replica.Replicator;
import dev.icetug.migrator.select.TableQuery;
import dev.icetug.migrator.service.FleetVerifyOperation;
import dev.icetug.migrator.service.FleetVerifyRequest;
import dev.icetug.migrator.service.OperationContext;
import dev.icetug.migrator.service.ReplicateOperation;
import dev.icetug.migrator.service.StatusOperation;
import dev.icetug.migrator.service.StatusRequest;
import dev.icetug.migrator.state.ReplicaStatus;
import dev.icetug.migrator.state.ReplicaStatus.Phase;
import dev.icetug.testkit.BusyWriter;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.Eventually;
import dev.icetug.testkit.FaultyCatalog;
import dev.icetug.testkit.FaultyFileSystem;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.options.VerifyOptions.Level;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A replication that runs in this process while the test changes the lake. */
class ReplicatorTest {
  @TempDir Path dir;
  private Lake lake;
  private final List<Event> events = new CopyOnWriteArrayList<>();
  private final AtomicBoolean stopped = new AtomicBoolean();
  private Replicator replicator;
  private CompletableFuture<Replicator.Status> running = CompletableFuture.completedFuture(null);
  private boolean propagatesDrops;
  private Optional<Duration> pruneAfter = Optional.empty();

  @BeforeEach
  void open() {
    lake = new Lake(dir).withThreads(4).withFaultyFolders("old", "new");
  }

  @AfterEach
  void close() {
    stop();
    lake.close();
  }

  private Replicator replicator(CatalogPair catalogs, TableQuery query, Optional<Long> rounds) {
    OperationContext plain = lake.operations();
    RunContext context =
        new RunContext(
            plain.context().parallel().cancelledBy(stopped::get), Progress.SILENT, new Warnings());
    ReplicateRequest request =
        ReplicateRequest.builder(query, lake.request().build())
            .catalogs(catalogs)
            .every(Duration.ofMillis(40))
            .rounds(rounds)
            .propagateDrops(propagatesDrops)
            .pruneAfter(pruneAfter)
            .build();
    stopped.set(false);
    return new ReplicateOperation(new OperationContext(plain.sides(), context))
        .prepare(request, events::add);
  }

  private void start() {
    start(lake.catalogs(), Lake.all());
  }

  private void start(CatalogPair catalogs, TableQuery query) {
    replicator = replicator(catalogs, query, Optional.empty());
    running =
        CompletableFuture.supplyAsync(
            () -> replicator.run(List.of()), work -> new Thread(work).start());
  }

  private void stop() {
    stopped.set(true);
    running.join();
  }

  private Replicator.Status runOnce() {
    return replicator(lake.catalogs(), Lake.all(), Optional.of(1L)).run(List.of());
  }

  private void awaitIds(String name, Long... ids) {
    Eventually.holds(
        () -> {
          assertThat(Lake.names(lake.target)).as(events.toString()).contains(name);
          assertThat(Reading.ids(lake.atTarget(name).table()))
              .as(events.toString())
              .containsExactly(ids);
        });
  }

  private ReplicaStatus status(String name) {
    return replicator.status().tables().stream()
        .filter(table -> table.name().equals("db." + name))
        .findFirst()
        .orElseThrow();
  }

  private void awaitPhase(String name, Phase phase) {
    Eventually.holds(() -> assertThat(status(name).phase()).as(events.toString()).isEqualTo(phase));
  }

  private void awaitRounds(int count) {
    long wanted = replicator.status().rounds() + count;
    Eventually.holds(() -> assertThat(replicator.status().rounds()).isGreaterThanOrEqualTo(wanted));
  }

  @Test
  void aRevocationByAnotherCommandEndsCallingTheTableCurrent() throws IOException {
    lake.create("t").append(1);
    start();
    awaitIds("t", 1L);
    awaitPhase("t", Phase.CURRENT);
    Path file = Disk.first(dir.resolve("new/db"), "/data/");
    byte[] sound = Files.readAllBytes(file);
    Disk.flip(file, sound.length - 20);
    VerifyOptions options = VerifyOptions.builder(lake.mappings()).level(Level.BYTES).build();
    FleetVerifyRequest verify =
        FleetVerifyRequest.builder(Lake.all(), options).catalogs(lake.catalogs()).build();

    assertThat(new FleetVerifyOperation(lake.operations()).run(verify).outcome())
        .isEqualTo(Verification.Outcome.FAIL);

    awaitPhase("t", Phase.DAMAGED);
    Files.write(file, sound);
    awaitPhase("t", Phase.CURRENT);
  }

  private List<String> messages(Event.Kind kind) {
    return events.stream()
        .filter(event -> event.kind() == kind)
        .map(event -> event.table() + ": " + event.message())
        .toList();
  }

  private static void during(FaultyFileSystem.Hook hook, Runnable steps) {
    FaultyFileSystem.with(
        hook,
        () -> {
          steps.run();
          return true;
        });
  }

  private static void duringCatalogHook(FaultyCatalog.Hook hook, Runnable steps) {
    FaultyCatalog.with(
        hook,
        () -> {
          steps.run();
          return true;
        });
  }

  @Test
  void newRenamedAndSwappedTablesAreFollowed() {
    TestTable first = lake.create("a").append(1);
    start();
    awaitIds("a", 1L);

    first.append(2);
    lake.create("b").append(3);
    awaitIds("a", 1L, 2L);
    awaitIds("b", 3L);

    lake.source.renameTable(Lake.id("a"), Lake.id("c"));
    lake.atSource("c").append(4);
    awaitIds("c", 1L, 2L, 4L);

    lake.swap("b", "c");
    awaitIds("b", 1L, 2L, 4L);
    awaitIds("c", 3L);
    stop();
    assertThat(Lake.names(lake.target)).containsExactly("b", "c");
    assertThat(lake.targetIds("b")).containsExactly(1L, 2L, 4L);
    assertThat(events).noneMatch(event -> event.message().contains("--retire-source"));
  }

  @Test
  void anIdleTableCostsOnePointerReadARoundAndOpensNoDataFile() {
    lake.create("t").append(1);
    List<String> calls = new CopyOnWriteArrayList<>();
    int rounds = 20;

    try (DrivenReplication run = new DrivenReplication(lake)) {
      run.await("t", Phase.CURRENT);
      Eventually.holds(
          () -> {
            run.round();
            assertThat(run.table("t").coverage()).isPresent();
          });
      during(
          (call, path) -> calls.add(call + " " + path),
          () ->
              duringCatalogHook(
                  (call, done) -> calls.add(done ? "" : call),
                  () -> IntStream.range(0, rounds).forEach(unused -> run.round())));
    }

    // The round before may still be reading pointers.
    assertThat(Collections.frequency(calls, "old load db.t")).isBetween(1, rounds + 1);
    assertThat(Collections.frequency(calls, "new load db.t")).isLessThanOrEqualTo(rounds / 10 + 1);
    assertThat(calls)
        .noneMatch(call -> call.contains("/old/db/t") || call.matches("open .*/data/.*"));
    // The scrub lists the table once in the time of 20 rounds.
    assertThat(calls).filteredOn(call -> call.contains("/data/")).hasSizeLessThanOrEqualTo(2);
    assertThat(calls)
        .filteredOn(call -> call.matches("open .*metadata.json"))
        .hasSizeLessThanOrEqualTo(3);
  }

  @Test
  void aTableThatHangsOrFailsHoldsUpNoOther() throws IOException {
    TestTable slow = lake.create("slow").append(1);
    Files.delete(Path.of(lake.create("broken").append(1).fileOf(1).location()));
    TestTable sound = lake.create("sound").append(1);
    CompletableFuture<Void> released = new CompletableFuture<>();

    during(
        (call, path) -> {
          if (path.contains("/new/db/slow/data")) {
            released.join();
          }
        },
        () -> {
          start();
          awaitIds("sound", 1L);
          sound.append(2);
          slow.append(2);
          awaitIds("sound", 1L, 2L);
          Eventually.holds(() -> assertThat(status("slow").commitsBehind()).contains(3L));
          awaitPhase("broken", Phase.FAILING);
          released.complete(null);
          awaitIds("slow", 1L, 2L);
        });

    long failures = status("broken").failures();
    Eventually.holds(
        () -> assertThat(status("broken").failures()).isGreaterThan(Math.max(failures, 4)));
    assertThat(status("broken").failures()).isLessThan(replicator.status().rounds() / 2);
    assertThat(messages(Event.Kind.TABLE_FAILED))
        .singleElement()
        .asString()
        .contains("db.broken", "does not exist");
  }

  @Test
  void outagesOfTheStoresAndTheCatalogsAreWaitedOut() {
    TestTable table = lake.create("t").append(1);
    FaultyCatalog.Hook catalogsDown =
        (call, done) -> {
          throw new IllegalStateException("connection refused");
        };
    duringCatalogHook(
        catalogsDown,
        () -> {
          start();
          awaitRounds(3);
        });
    awaitIds("t", 1L);

    during(
        (call, path) -> {
          throw new IOException("connection reset");
        },
        () -> {
          table.append(2);
          awaitPhase("t", Phase.FAILING);
        });
    awaitIds("t", 1L, 2L);

    duringCatalogHook(
        catalogsDown,
        () -> {
          table.append(3);
          awaitPhase("t", Phase.FAILING);
        });
    awaitIds("t", 1L, 2L, 3L);
    awaitPhase("t", Phase.CURRENT);
    assertThat(messages(Event.Kind.ROUND_FAILED)).isNotEmpty();
    assertThat(messages(Event.Kind.RECOVERED)).isNotEmpty();
  }

  @Test
  void aPromotedReplicaIsStoppedEvenIfItsSourceIsIdle() {
    TestTable table = lake.create("t").append(1);
    TestTable other = lake.create("other").append(1);
    start();
    awaitPhase("t", Phase.CURRENT);

    lake.atTarget("t").append(7);
    awaitPhase("t", Phase.STOPPED);
    table.append(2);
    other.append(2);
    awaitIds("other", 1L, 2L);
    awaitRounds(5);

    assertThat(messages(Event.Kind.TABLE_STOPPED))
        .singleElement()
        .asString()
        .contains("db.t", "commits of its own", "no longer replicates");
    awaitIds("t", 1L, 7L);
  }

  @Test
  void anEntryThatWasDroppedAtTheTargetIsRegisteredAgain() {
    lake.create("t").append(1);
    start();
    awaitPhase("t", Phase.CURRENT);

    lake.target.dropTable(Lake.id("t"), false);

    awaitIds("t", 1L);
  }

  @Test
  void aDropIsReportedOnceAndPropagatedOnlyOnRequest() throws IOException {
    lake.create("gone").append(1);
    lake.create("stays").append(2);
    start();
    awaitPhase("gone", Phase.CURRENT);
    lake.source.dropTable(Lake.id("gone"), true);
    Eventually.holds(() -> assertThat(messages(Event.Kind.SOURCE_DROPPED)).isNotEmpty());
    lake.create("late").append(3);
    awaitIds("late", 3L);
    stop();
    assertThat(messages(Event.Kind.SOURCE_DROPPED)).singleElement().asString().contains("db.gone");
    String copy = lake.atTarget("gone").metadataFile();

    propagatesDrops = true;
    runOnce();

    assertThat(Lake.names(lake.target)).containsExactly("late", "stays");
    assertThat(Reading.ids(copy)).containsExactly(1L);
  }

  @Test
  void noDropIsPropagatedForAPromotedTableOrOneThatLivesOnElsewhere() {
    propagatesDrops = true;
    List.of("promoted", "renamed", "stays").forEach(name -> lake.create(name).append(1));
    runOnce();
    lake.atTarget("promoted").append(2);
    lake.source.dropTable(Lake.id("promoted"), false);
    lake.source.createNamespace(Namespace.of("other"));
    lake.source.renameTable(Lake.id("renamed"), TableIdentifier.of("other", "renamed"));

    replicator(
            lake.catalogs(),
            TableQuery.builder().namespaces(List.of(Lake.DB)).build(),
            Optional.of(1L))
        .run(List.of());

    assertThat(Lake.names(lake.target)).containsExactly("promoted", "renamed", "stays");
    assertThat(messages(Event.Kind.SOURCE_DROPPED)).hasSize(2);
  }

  @Test
  void roundsFailWithNoTableOrAMissingOneButNotAfterACutover() {
    Supplier<Replicator.Status> round =
        () -> replicator(lake.catalogs(), Lake.all(), Optional.of(1L)).run(List.of());
    assertThatThrownBy(round::get).hasMessageContaining("lists no table");
    String file = lake.create("a").append(1).metadataFile();
    assertThat(round.get().succeeded()).isTrue();

    lake.source.dropTable(Lake.id("a"), false);
    assertThat(round.get().succeeded()).isFalse();
    lake.source.registerTable(Lake.id("a"), file);
    assertThat(round.get().succeeded()).isTrue();

    lake.migrate(Flag.RETIRE_SOURCE).succeeds();
    assertThat(round.get().succeeded()).isTrue();
  }

  @Test
  void noDropIsPropagatedWhenTheCatalogListsNothing() {
    propagatesDrops = true;
    List.of("a", "b").forEach(name -> lake.create(name).append(1));
    runOnce();
    List.of("a", "b").forEach(name -> lake.source.dropTable(Lake.id(name), false));

    start();
    Eventually.holds(() -> assertThat(messages(Event.Kind.SOURCE_DROPPED)).hasSize(2));
    lake.create("c").append(1);
    awaitIds("c", 1L);
    stop();

    assertThat(Lake.names(lake.target)).containsExactly("a", "b", "c");
  }

  @Test
  void tablesThatVanishedTogetherStayInTheStatusAndAreSparedByLaterRuns() {
    propagatesDrops = true;
    List.of("a", "keep").forEach(name -> lake.create(name).append(1));
    TableQuery query = TableQuery.builder().included(List.of("db.a*", "db.keep")).build();
    Instant checked =
        replicator(lake.catalogs(), query, Optional.of(1L))
            .run(List.of())
            .tables()
            .get(0)
            .checkedAt()
            .orElseThrow();
    List.of("a", "keep").forEach(name -> lake.source.dropTable(Lake.id(name), false));

    ReplicaStatus missing =
        replicator(lake.catalogs(), query, Optional.of(1L)).run(List.of()).tables().get(0);
    lake.create("a2").append(1);
    replicator(lake.catalogs(), query, Optional.of(1L)).run(List.of());

    assertThat(Lake.names(lake.target)).containsExactly("a", "a2", "keep");
    assertThat(missing.phase().label()).isEqualTo("missing");
    assertThat(missing.checkedAt()).contains(checked);
  }

  @Test
  void aTableThatIsDroppedWhileItWaitsForItsFirstCopyHoldsUpNoRename() {
    lake.create("old").append(1);
    runOnce();
    List.of("slow1", "slow2", "waiting").forEach(name -> lake.create(name).append(1));
    CompletableFuture<Void> released = new CompletableFuture<>();
    AtomicInteger hanging = new AtomicInteger();

    during(
        (call, path) -> {
          if (path.matches(".*/new/db/slow./data/.*")) {
            hanging.incrementAndGet();
            released.join();
          }
        },
        () -> {
          try {
            start();
            Eventually.holds(() -> assertThat(hanging).hasValue(2));
            awaitRounds(2);
            lake.source.dropTable(Lake.id("waiting"), false);
            lake.source.renameTable(Lake.id("old"), Lake.id("renamed"));
            awaitIds("renamed", 1L);
          } finally {
            released.complete(null);
          }
        });
  }

  @Test
  void afterARestartTheLagCountsFromTheVersionThatTheReplicaHolds() throws IOException {
    TestTable table = lake.create("t").append(1).append(2).append(3);
    runOnce();
    Files.delete(Path.of(table.append(4).fileOf(4).location()));

    start();

    Eventually.holds(() -> assertThat(status("t").commitsBehind()).isPresent());
    assertThat(status("t").commitsBehind()).contains(1L);
  }

  @Test
  void aRollbackThatWasExpiredBetweenTwoRoundsIsFollowed() {
    TestTable table = lake.create("t", Lake.CLEANUP).append(1);
    long first = table.table().currentSnapshot().snapshotId();
    long second = table.append(2).table().currentSnapshot().snapshotId();
    runOnce();
    table.table().manageSnapshots().rollbackTo(first).commit();
    table.append(3).table().expireSnapshots().expireSnapshotId(second).commit();
    table.append(4).append(5);

    runOnce();

    assertThat(lake.targetIds("t")).containsExactly(1L, 3L, 4L, 5L);
  }

  @Test
  void aPromotionIsNoticedWhileTheSourceIsDown() {
    lake.create("t").append(1);
    start();
    awaitPhase("t", Phase.CURRENT);

    duringCatalogHook(
        (call, done) -> {
          if (call.startsWith("old")) {
            throw new IllegalStateException("connection refused");
          }
        },
        () -> {
          awaitPhase("t", Phase.FAILING);
          lake.atTarget("t").append(2);
          awaitPhase("t", Phase.STOPPED);
        });
  }

  @Test
  void aPromotionIsNoticedWhenTheSourceWentDownDuringACatchUp() {
    TestTable table = lake.create("t").append(1);
    start();
    awaitPhase("t", Phase.CURRENT);

    duringCatalogHook(
        (call, done) -> {
          if (call.startsWith("old") && lake.atTarget("t").table().history().size() > 1) {
            throw new IllegalStateException("connection refused");
          }
        },
        () -> {
          table.append(2);
          awaitPhase("t", Phase.FAILING);
          awaitRounds(25);
          assertThat(status("t").phase()).as("its own version").isEqualTo(Phase.FAILING);
          lake.atTarget("t").append(3);
          awaitPhase("t", Phase.STOPPED);
        });
  }

  @Test
  void aHadoopTableThatIsCreatedAgainIsNotTakenForCurrent() throws IOException {
    TestTable.create(dir.resolve("old/db/t"), 2).append(1);
    start(CatalogPair.NONE, TableQuery.at(dir + "/old/db/t"));
    Eventually.holds(
        () ->
            assertThat(replicator.status().tables())
                .extracting(ReplicaStatus::phase)
                .containsExactly(Phase.CURRENT));

    // The file is replaced in one step, so that no round sees the table absent.
    TestTable other = TestTable.create(dir.resolve("other"), 2).append(2);
    Files.move(
        Path.of(other.metadataFile()),
        dir.resolve("old/db/t/metadata/v2.metadata.json"),
        StandardCopyOption.ATOMIC_MOVE);

    Eventually.holds(
        () ->
            assertThat(replicator.status().tables())
                .extracting(ReplicaStatus::phase)
                .containsExactly(Phase.FAILING));
  }

  @Test
  void theLastRoundTakesInWhatCameDuringTheWorkOfEarlierOnes() {
    TestTable table = lake.create("t").append(1);
    AtomicBoolean changed = new AtomicBoolean();
    replicator = replicator(lake.catalogs(), Lake.all(), Optional.of(3L));

    during(
        (call, path) -> {
          if (path.contains("/new/db/t/data/") && !changed.getAndSet(true)) {
            table.append(2);
            Eventually.holds(
                () -> assertThat(replicator.status().rounds()).isGreaterThanOrEqualTo(2));
            LockSupport.parkNanos(Duration.ofMillis(300).toNanos());
          }
        },
        () -> replicator.run(List.of()));

    assertThat(lake.targetIds("t")).containsExactly(1L, 2L);
  }

  @Test
  void aRunThatCrashesIsShownAsDead() {
    lake.create("t").append(1);

    assertThatThrownBy(
            () ->
                during(
                    (call, path) -> {
                      if (path.contains("/new/db/t/data/")) {
                        throw new OutOfMemoryError("planted");
                      }
                    },
                    this::runOnce))
        .hasMessageContaining("memory");

    assertThat(
            new StatusOperation(lake.operations())
                .run(StatusRequest.builder(dir + "/new").build())
                .hasDied())
        .isTrue();
  }

  @Test
  void anEntryThatServesTheSourceIsNotMadeAReplica() {
    TestTable table = lake.create("t").append(1);
    CatalogPair inPlace =
        new CatalogPair(Optional.of(lake.spec("old")), Optional.of(lake.spec("old")), Map.of());

    Replicator.Status status = replicator(inPlace, Lake.all(), Optional.of(1L)).run(List.of());

    assertThat(status.tables())
        .singleElement()
        .extracting(ReplicaStatus::phase)
        .isEqualTo(Phase.FAILING);
    assertThat(lake.atSource("t").metadataFile()).isEqualTo(table.metadataFile());
  }

  @Test
  void aReplicaThatIsPrunedAsItGoesHoldsOnlyItsTable() {
    pruneAfter = Optional.of(Duration.ofMillis(200));
    BusyWriter writer = new BusyWriter(lake.create("t", Lake.CLEANUP), 1, 0);
    start();
    for (int burst = 0; burst < 4; burst++) {
      IntStream.range(0, 4).forEach(unused -> writer.step());
      writer.compactAndExpire();
      awaitIds("t", writer.ids().toArray(Long[]::new));
    }

    Eventually.holds(() -> assertThat(lake.surplus("t")).isEmpty());
    stop();
    assertThat(messages(Event.Kind.PRUNED)).isNotEmpty();
    assertThat(lake.targetIds("t")).isEqualTo(writer.ids());
  }

  @Test
  void pruningRemovesAMarkerThatAnOutageLeftAmongTheDataFiles() {
    pruneAfter = Optional.of(Duration.ofMillis(200));
    TestTable table = lake.create("t").append(1);
    start();
    awaitIds("t", 1L);
    awaitRounds(10);

    during(
        (call, path) -> {
          if (call.equals("delete") && path.matches(".*/data/.*icetug-tmp.*")) {
            throw new IOException("connection reset");
          }
        },
        () -> {
          table.append(2);
          awaitIds("t", 1L, 2L);
          Eventually.holds(
              () -> assertThat(lake.surplus("t")).anyMatch(file -> file.contains("icetug-tmp")));
        });

    Eventually.holds(() -> assertThat(lake.surplus("t")).isEmpty());
  }

  @Test
  void pruningRemovesWhatAKilledRunLeftBesideFilesThatArrived() throws IOException {
    lake.create("t").append(1);
    runOnce();
    Path leftover = Files.writeString(dir.resolve("new/db/t/data/.icetug-tmp-1f"), "half");
    pruneAfter = Optional.of(Duration.ofMillis(200));

    runOnce();

    assertThat(leftover).doesNotExist();
    assertThat(lake.targetIds("t")).containsExactly(1L);
  }

  @Test
  void aVersionThatArrivedJustBeforeAFailureIsPrunedToo() {
    pruneAfter = Optional.of(Duration.ofMillis(200));
    BusyWriter writer = new BusyWriter(lake.create("t", Lake.CLEANUP).append(1).append(2), 1, 3);
    start();
    awaitIds("t", 1L, 2L);
    awaitRounds(10);
    AtomicBoolean frozen = new AtomicBoolean(true);

    duringCatalogHook(
        (call, done) -> {
          boolean arrived =
              Locations.name(lake.atTarget("t").metadataFile())
                  .equals(Locations.name(lake.atSource("t").metadataFile()));
          if (call.startsWith("old load") && (frozen.get() || arrived)) {
            throw new IllegalStateException("connection reset");
          }
        },
        () -> {
          awaitPhase("t", Phase.FAILING);
          writer.compactAndExpire();
          frozen.set(false);
          Eventually.holds(() -> assertThat(lake.atTarget("t").table().snapshots()).hasSize(1));
          long failures = status("t").failures();
          Eventually.holds(() -> assertThat(status("t").failures()).isGreaterThan(failures));
        });

    Eventually.holds(() -> assertThat(lake.surplus("t")).isEmpty());
  }

  @Test
  void aWarehouseIsReplicatedWithoutAnyCatalog() {
    TestTable table = TestTable.create(dir.resolve("old/db/t"), 2).append(1);
    start(CatalogPair.NONE, TableQuery.builder().warehouse(dir + "/old").build());
    table.append(2);
    String copy = table.metadataFile().replace("/old/", "/new/");
    Eventually.holds(
        () -> assertThat(dir.resolve("new/db/t/metadata/version-hint.text")).hasContent("3"));
    assertThat(Reading.ids(copy)).containsExactly(1L, 2L);

    TestTable.open(copy).append(9);

    Eventually.holds(() -> assertThat(messages(Event.Kind.TABLE_STOPPED)).hasSize(1));
  }
}
