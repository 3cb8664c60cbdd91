package dev.icetug.migrator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.icetug.copy.Bandwidth;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Parallel;
import dev.icetug.core.Progress;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.migrator.replica.Event;
import dev.icetug.migrator.replica.ReplicateRequest;
import dev.icetug.migrator.replica.Replicator;
import dev.icetug.migrator.select.TableQuery;
import dev.icetug.migrator.service.OperationContext;
import dev.icetug.migrator.service.ReplicateOperation;
import dev.icetug.migrator.state.ReplicaStatus;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.Eventually;
import dev.icetug.testkit.FaultyFileSystem;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.FileFormat;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A replication at its default settings, whose rounds the test drives. */
class ScrubbingReplicationTest {
  @TempDir Path dir;
  private ViewLake views;
  private Lake lake;
  private final DrivenClock clock = new DrivenClock();
  private final List<Event> events = new CopyOnWriteArrayList<>();
  private final AtomicBoolean stopped = new AtomicBoolean();
  private Replicator replicator;
  private CompletableFuture<Replicator.Status> running = CompletableFuture.completedFuture(null);

  @BeforeEach
  void open() {
    views = new ViewLake(dir);
    lake = views.lake.withThreads(2).withFaultyStorage();
  }

  @AfterEach
  void close() {
    stopped.set(true);
    running.join();
    views.close();
  }

  private ReplicateRequest.Builder request() {
    return ReplicateRequest.builder(Lake.all(), lake.request().build()).catalogs(lake.catalogs());
  }

  private Replicator prepare(ReplicateRequest.Builder request) {
    OperationContext plain = lake.operations();
    Parallel parallel = plain.context().parallel().cancelledBy(stopped::get);
    RunContext context = new RunContext(parallel, Progress.SILENT, new Warnings(), clock);
    return new ReplicateOperation(new OperationContext(plain.sides(), context))
        .prepare(request.build(), events::add);
  }

  private ReplicaStatus runOnce(ReplicateRequest.Builder request) {
    return prepare(request.rounds(1L)).run(List.of()).tables().get(0);
  }

  /** Returns once the scrub has given the coverage of every replica. */
  private void start(ReplicateRequest.Builder request) {
    replicator = prepare(request);
    running =
        CompletableFuture.supplyAsync(
            () -> replicator.run(List.of()), work -> new Thread(work).start());
    inRounds(
        () ->
            assertThat(replicator.status().tables())
                .isNotEmpty()
                .allMatch(table -> table.coverage().isPresent()));
  }

  private void inRounds(Runnable check) {
    Eventually.holds(
        () -> {
          clock.advance(ReplicateRequest.DEFAULT_EVERY);
          check.run();
        });
  }

  private List<String> told(Event.Kind kind) {
    return events.stream().filter(event -> event.kind() == kind).map(Event::message).toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"t", "v"})
  void aLostMetadataFileIsNoticedWithinFourRounds(String name) throws IOException {
    views.view("v", "SELECT 1").create();
    start(request());
    Path file =
        Disk.find(dir.resolve("new/db/" + name), "metadata.json$").stream()
            .max(Comparator.naturalOrder())
            .orElseThrow();

    Files.delete(file);
    for (int round = 0; round < 4; round++) {
      long before = replicator.status().rounds();
      clock.advance(ReplicateRequest.DEFAULT_EVERY);
      Eventually.holds(() -> assertThat(replicator.status().rounds()).isGreaterThan(before));
    }

    Eventually.holds(
        () ->
            assertThat(told(Event.Kind.TABLE_DAMAGED))
                .anyMatch(text -> text.contains(file.toString())));
  }

  @ParameterizedTest
  @ValueSource(strings = {"version-hint.text", "v2.metadata.json"})
  void aHadoopTableThatLosesItsPointerGetsItBack(String name) throws IOException {
    TestTable.create(dir.resolve("old/folders/h"), 2).writing(FileFormat.AVRO).append(1);
    TableQuery folders = TableQuery.builder().warehouse(dir + "/old/folders").build();
    start(ReplicateRequest.builder(folders, lake.request().build()));
    Path file = dir.resolve("new/folders/h/metadata/" + name);

    Files.delete(file);

    inRounds(() -> assertThat(file).exists());
    assertThat(Reading.ids(dir + "/new/folders/h/metadata/v2.metadata.json")).containsExactly(1L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/data/", "-m0", "/snap-", "stats$", "/00001-"})
  void oneRoundFindsAndMendsDecayOnceItIsDue(String kind) throws IOException {
    lake.atSource("t").addStatistics();
    assertThat(runOnce(request()).coverage().orElseThrow().oldestProof()).isPresent();
    Path file = Disk.first(dir.resolve("new/db"), kind);
    byte[] sound = Files.readAllBytes(file);
    Disk.flip(file, -1);
    clock.jump(Duration.ofDays(23));

    assertThat(runOnce(request()).phase())
        .as(events.toString())
        .isEqualTo(ReplicaStatus.Phase.CURRENT);
    assertThat(file).hasBinaryContent(sound);

    clock.jump(Duration.ofDays(23));
    runOnce(request());
    assertThat(told(Event.Kind.TABLE_DAMAGED)).singleElement().asString().contains(file.toString());
  }

  @Test
  void aScrubThatHangsHoldsUpNoCatchUpAndIsToldAsOverdue() {
    start(request());
    CompletableFuture<Boolean> hangs = new CompletableFuture<>();
    CompletableFuture<Boolean> goesOn = new CompletableFuture<>();
    FaultyFileSystem.with(
        (call, path) -> {
          if (call.equals("open") && path.contains("/data/") && hangs.complete(true)) {
            goesOn.join();
          }
        },
        () -> {
          try {
            clock.jump(Duration.ofDays(31));
            inRounds(() -> assertThat(hangs).isDone());
            lake.atSource("t").append(2);
            inRounds(
                () -> assertThat(Reading.ids(lake.atTarget("t").table())).containsExactly(1L, 2L));
            assertThat(replicator.status().tables().get(0).coverage().orElseThrow().overdue())
                .isTrue();
            assertThat(told(Event.Kind.WARNING)).anyMatch(text -> text.contains("--scrub-every"));
          } finally {
            goesOn.complete(true);
          }
          return true;
        });
  }

  @Test
  void aBandwidthThatCannotCoverThePeriodIsTold() {
    runOnce(request());
    assertThat(told(Event.Kind.WARNING)).isEmpty();

    runOnce(
        request()
            .move(lake.request().bandwidth(Bandwidth.ofMegabytes(1)).build())
            .scrubEvery(Duration.ofMillis(4)));

    assertThat(told(Event.Kind.WARNING)).anyMatch(text -> text.contains("--bandwidth allows"));
  }

  @ParameterizedTest
  @ValueSource(longs = {0, -1, 3651})
  void aPeriodThatMakesNoSenseIsRefused(long days) {
    assertThatExceptionOfType(IcetugException.class)
        .isThrownBy(() -> request().scrubEvery(Duration.ofDays(days)).build())
        .withMessageContaining("--scrub-every");
  }
}
