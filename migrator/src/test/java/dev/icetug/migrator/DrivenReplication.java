package dev.icetug.migrator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.Progress;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.migrator.replica.Event;
import dev.icetug.migrator.replica.ReplicateRequest;
import dev.icetug.migrator.replica.Replicator;
import dev.icetug.migrator.service.OperationContext;
import dev.icetug.migrator.service.ReplicateOperation;
import dev.icetug.migrator.state.ReplicaStatus;
import dev.icetug.migrator.state.ReplicaStatus.Phase;
import dev.icetug.testkit.Eventually;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;

/** A replication of a whole lake, whose next round begins only when the test lets time pass. */
final class DrivenReplication implements AutoCloseable {
  static final Duration EVERY = Duration.ofMinutes(10);

  final DrivenClock clock = new DrivenClock();
  final List<Event> events = new CopyOnWriteArrayList<>();
  private final AtomicBoolean stopped = new AtomicBoolean();
  private final Replicator replicator;
  private final CompletableFuture<Replicator.Status> running;

  DrivenReplication(Lake lake) {
    OperationContext plain = lake.operations();
    RunContext context =
        new RunContext(
            plain.context().parallel().cancelledBy(stopped::get),
            Progress.SILENT,
            new Warnings(),
            clock);
    ReplicateRequest request =
        ReplicateRequest.builder(Lake.all(), lake.request().build())
            .catalogs(lake.catalogs())
            .every(EVERY)
            .build();
    replicator =
        new ReplicateOperation(new OperationContext(plain.sides(), context))
            .prepare(request, events::add);
    running =
        CompletableFuture.supplyAsync(
            () -> replicator.run(List.of()), work -> new Thread(work).start());
    Eventually.holds(() -> assertThat(rounds()).isPositive());
  }

  long rounds() {
    return replicator.status().rounds();
  }

  /** How the table {@code db.NAME} stands within the run, as the metrics show it. */
  ReplicaStatus table(String name) {
    return replicator.status().tables().stream()
        .filter(table -> table.name().equals("db." + name))
        .findFirst()
        .orElseThrow();
  }

  /** Returns once the round has begun its work. */
  void round() {
    long before = rounds();
    clock.advance(EVERY);
    Eventually.holds(() -> assertThat(rounds()).isGreaterThan(before));
  }

  /** Waits with the clock standing still. */
  void await(String name, Phase phase) {
    Eventually.holds(() -> assertThat(table(name).phase()).as("%s", events).isEqualTo(phase));
  }

  /** Runs rounds until the table has that phase. */
  void runUntil(String name, Phase phase) {
    Eventually.holds(
        () -> {
          if (table(name).phase() != phase) {
            round();
            throw new AssertionError("%s after %s".formatted(table(name), events));
          }
        });
  }

  /** Lets time pass a second at a time until the check holds. */
  void passTimeUntil(Eventually.Check check) {
    Eventually.holds(
        () -> {
          clock.advance(Duration.ofSeconds(1));
          check.run();
        });
  }

  @Override
  public void close() {
    stopped.set(true);
    running.join();
  }
}
