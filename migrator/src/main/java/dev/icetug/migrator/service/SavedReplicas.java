package dev.icetug.migrator.service;

import dev.icetug.core.Clock;
import dev.icetug.core.Moment;
import dev.icetug.core.RunContext;
import dev.icetug.migrator.state.ReplicaStatus;
import dev.icetug.migrator.state.ReplicationFile;
import dev.icetug.migrator.state.RunRecord;
import dev.icetug.migrator.state.StateFolder;
import dev.icetug.migrator.state.TableState;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/**
 * Reads what a replication has saved of its tables, and decides whether that still holds. A run
 * that cannot write cannot say so, and so the reader has to notice that the file stands still.
 */
record SavedReplicas(StateFolder state, RunRecord run, RunContext context) {
  /** How late a run may be with the next version of its file. */
  private static final Duration LEEWAY = Duration.ofSeconds(1);

  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(200);

  /** {@code stale} says why no table can be called current, if none can. */
  record Reading(List<ReplicaStatus> tables, Optional<String> stale) {}

  /** Nothing unless the run is a replication. {@code records} stand in for a lost file. */
  Optional<Reading> read(List<TableState> records) {
    ReplicationFile file = new ReplicationFile(state);
    Optional<ReplicationFile.Saved> saved = file.savedBy(run);
    if (saved.isEmpty() && !file.isReplication(run)) {
      return Optional.empty();
    }
    if (saved.isEmpty()) {
      return stale(
          file.rebuilt(records),
          "The run could not save its status, or that file was damaged. See its log, and whether"
              + " the state's disk is full. A replication that can write the file rebuilds it.");
    }
    List<ReplicaStatus> tables = saved.get().tables();
    boolean going = run.isGoing();
    if (!going && !run.finished()) {
      return stale(tables, "The run has died, so nothing watches the replica.");
    }
    Instant savedAt = saved.get().savedAt().orElse(null);
    if (savedAt == null || saved.get().last() || (going && isRecent(savedAt))) {
      return Optional.of(new Reading(tables, Optional.empty()));
    }
    if (going && !run.beatsSlowly()) {
      Optional<ReplicationFile.Saved> next = awaitNext(file, savedAt);
      if (next.isPresent()) {
        return Optional.of(new Reading(next.get().tables(), Optional.empty()));
      }
    }
    return stale(
        tables,
        "The run has not saved its status since %s. It cannot write its state, or it was paused."
            .formatted(savedAt.truncatedTo(ChronoUnit.SECONDS)));
  }

  /** A time in the future shows only that a clock was set, or that two clocks differ. */
  private boolean isRecent(Instant savedAt) {
    Duration allowed = run.beat().plus(run.beatsSlowly() ? run.beat() : LEEWAY);
    return Duration.between(savedAt, context.clock().wallTime()).abs().compareTo(allowed) <= 0;
  }

  /** A file that changes is being saved, whatever time it gives. */
  private Optional<ReplicationFile.Saved> awaitNext(ReplicationFile file, Instant seen) {
    Clock clock = context.clock();
    Moment deadline = clock.now().plus(run.beat()).plus(LEEWAY.multipliedBy(2));
    while (clock.now().isBefore(deadline)) {
      context.cancellation().check();
      clock.pause(BETWEEN_LOOKS);
      Optional<ReplicationFile.Saved> now = file.savedBy(run);
      if (now.isEmpty() || !now.get().savedAt().equals(Optional.of(seen))) {
        return now;
      }
    }
    return Optional.empty();
  }

  private static Optional<Reading> stale(List<ReplicaStatus> tables, String why) {
    return Optional.of(
        new Reading(
            tables.stream().map(table -> table.asUnconfirmed(why)).toList(), Optional.of(why)));
  }
}
