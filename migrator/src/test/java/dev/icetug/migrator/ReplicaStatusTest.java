package dev.icetug.migrator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.Clock;
import dev.icetug.migrator.replica.Event;
import dev.icetug.migrator.service.FleetVerifyOperation;
import dev.icetug.migrator.service.FleetVerifyRequest;
import dev.icetug.migrator.service.OperationContext;
import dev.icetug.migrator.service.StatusOperation;
import dev.icetug.migrator.service.StatusRequest;
import dev.icetug.migrator.state.ReplicaStatus;
import dev.icetug.migrator.state.ReplicaStatus.Phase;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.Eventually;
import dev.icetug.testkit.FaultyCatalog;
import dev.icetug.testkit.FaultyFileSystem;
import dev.icetug.testkit.TestTable;
import dev.icetug.verifier.options.VerifyOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A replica is current only while its run confirms that, and can save it. */
class ReplicaStatusTest {
  @TempDir Path dir;
  private Lake lake;
  private TestTable table;
  private DrivenReplication run;

  @BeforeEach
  void start() {
    lake = new Lake(dir).withThreads(2).withFaultyStorage();
    table = lake.create("t").append(1);
    run = new DrivenReplication(lake);
    run.await("t", Phase.CURRENT);
    run.passTimeUntil(() -> assertThat(shown(Duration.ZERO).phase()).isEqualTo(Phase.CURRENT));
  }

  @AfterEach
  void close() {
    run.close();
    lake.close();
  }

  /** What {@code status} shows on a machine whose clock is that far ahead. */
  private ReplicaStatus shown(Duration ahead) {
    DrivenClock clock = DrivenClock.skippingPauses();
    clock.jump(ahead);
    return shown(clock);
  }

  private ReplicaStatus shown(Clock clock) {
    OperationContext plain = lake.operations();
    return new StatusOperation(
            new OperationContext(plain.sides(), plain.context().withClock(clock)))
        .run(StatusRequest.builder(dir + "/new").build())
        .replicas()
        .orElseThrow()
        .get(0);
  }

  private static void failing(Set<String> calls, String part, Runnable steps) {
    FaultyFileSystem.with(
        (call, path) -> {
          if (calls.contains(call) && path.contains(part)) {
            throw new IOException("No space left on device");
          }
        },
        () -> {
          steps.run();
          return true;
        });
  }

  @Test
  void onAFullDiskNothingIsCurrentUntilThereIsRoomAgain() {
    failing(
        Set.of("create"),
        "/new/",
        () -> {
          table.append(2);
          run.runUntil("t", Phase.FAILING);
          // The file is not yet old, so its age cannot tell a reader.
          run.passTimeUntil(
              () -> assertThat(dir.resolve("new/_icetug/replication.json")).doesNotExist());
          assertThat(shown(Duration.ZERO).phase()).isEqualTo(Phase.UNCONFIRMED);
        });

    run.runUntil("t", Phase.CURRENT);
    run.passTimeUntil(() -> assertThat(shown(Duration.ZERO).phase()).isEqualTo(Phase.CURRENT));
    assertThat(lake.targetIds("t")).containsExactly(1L, 2L);
    assertThat(run.events)
        .filteredOn(event -> event.message().contains("save the status"))
        .hasSize(1);
  }

  @Test
  void aStatusThatStandsStillIsStaleWhicheverWayTheClockWasSet() {
    assertThat(shown(Duration.ofMinutes(1)).phase()).isEqualTo(Phase.UNCONFIRMED);
    assertThat(shown(Duration.ofMinutes(-1)).phase()).isEqualTo(Phase.UNCONFIRMED);
  }

  @Test
  void aStatusThatIsBeingSavedHoldsAlthoughTheClocksDiffer() {
    run.clock.jump(Duration.ofHours(-5));
    run.passTimeUntil(() -> assertThat(shown(Duration.ZERO).phase()).isEqualTo(Phase.UNCONFIRMED));

    CompletableFuture<ReplicaStatus> reading =
        CompletableFuture.supplyAsync(
            () -> shown(new DrivenClock()), work -> new Thread(work).start());
    run.passTimeUntil(() -> assertThat(reading).isDone());

    assertThat(reading.join().phase()).isEqualTo(Phase.CURRENT);
  }

  @Test
  void aRunThatCouldNotSaveAsItEndedLeavesNothingCurrent() {
    failing(Set.of("rename", "delete"), "/replication.json", run::close);

    assertThat(shown(Duration.ZERO).phase()).isEqualTo(Phase.UNCONFIRMED);
  }

  @Test
  void aCheckThatHangsEndsCallingTheTableCurrent() {
    CompletableFuture<Void> answered = new CompletableFuture<>();
    FaultyCatalog.with(
        (call, done) -> {
          if (call.equals("old load db.t")) {
            answered.join();
          }
        },
        () -> {
          try {
            IntStream.range(0, 3).forEach(unused -> run.round());
            assertThat(run.table("t").phase()).isEqualTo(Phase.UNCONFIRMED);
            run.passTimeUntil(
                () ->
                    assertThat(shown(Duration.ZERO).reason())
                        .get()
                        .asString()
                        .contains("does not answer"));
          } finally {
            answered.complete(null);
          }
          return true;
        });

    run.runUntil("t", Phase.CURRENT);
  }

  @Test
  void aWallClockThatJumpsNeitherHurriesNorStallsTheRounds() {
    long before = run.rounds();
    run.clock.jump(Duration.ofDays(400));
    run.passTimeUntil(
        () -> assertThat(shown(Duration.ofDays(400)).phase()).isEqualTo(Phase.CURRENT));
    assertThat(run.rounds()).isEqualTo(before);

    failing(
        Set.of("create"),
        "/new/db/",
        () -> {
          table.append(2);
          run.runUntil("t", Phase.FAILING);
        });
    run.clock.jump(Duration.ofDays(-800));

    run.runUntil("t", Phase.CURRENT);
    assertThat(lake.targetIds("t")).containsExactly(1L, 2L);
  }

  @Test
  void damageThatAnotherCommandFindsShowsBeforeTheNextRound() throws IOException {
    Files.delete(Disk.first(dir.resolve("new/db"), "/data/"));
    long before = run.rounds();
    VerifyOptions options = VerifyOptions.builder(lake.mappings()).build();

    new FleetVerifyOperation(lake.operations())
        .run(FleetVerifyRequest.builder(Lake.all(), options).catalogs(lake.catalogs()).build());

    assertThat(shown(Duration.ZERO).phase()).isEqualTo(Phase.DAMAGED);
    run.passTimeUntil(() -> assertThat(run.table("t").phase()).isEqualTo(Phase.DAMAGED));
    assertThat(run.rounds()).isEqualTo(before);
    assertThat(run.table("t").damage().orElseThrow().codes()).contains("FILE_MISSING");
    assertThat(run.table("t").needsAttention()).isTrue();
    run.runUntil("t", Phase.CURRENT);
    assertThat(lake.targetIds("t")).containsExactly(1L);
    assertThat(run.events)
        .extracting(Event::kind)
        .containsSubsequence(Event.Kind.TABLE_DAMAGED, Event.Kind.RECOVERED);
  }

  @Test
  void damageWhoseRevocationCannotBeSavedOutlastsTheRun() throws IOException {
    Path metadata = Path.of(lake.atTarget("t").metadataFile());
    byte[] sound = Files.readAllBytes(metadata);
    Files.delete(metadata);

    failing(
        Set.of("create", "delete"),
        "/proof/",
        () -> {
          run.runUntil("t", Phase.DAMAGED);
          run.close();
          assertThat(shown(Duration.ZERO).phase()).isEqualTo(Phase.DAMAGED);
          // The next run would find nothing wrong by itself.
          restore(metadata, sound);
          run = new DrivenReplication(lake);
          Eventually.holds(() -> assertThat(run.table("t").failures()).isPositive());
          assertThat(run.table("t").phase()).isEqualTo(Phase.DAMAGED);
        });

    run.runUntil("t", Phase.CURRENT);
  }

  private static void restore(Path file, byte[] content) {
    try {
      Files.write(file, content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
