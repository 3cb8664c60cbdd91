package dev.icetug.migrator.replica;

import dev.icetug.core.IcetugException;
import dev.icetug.core.Moment;
import dev.icetug.migrator.state.ReplicaStatus;
import dev.icetug.migrator.state.ReplicationFile;
import dev.icetug.migrator.state.ReplicationNotes;
import dev.icetug.migrator.state.RunLease;
import dev.icetug.migrator.state.RunRecord;
import dev.icetug.migrator.state.StateFolder;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Saves how the tables stand, for {@code status} and for the next run. It saves at every heartbeat
 * even if nothing has changed, because a reader takes a file that stands still for stale.
 */
final class StatusSaver {
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(500);

  private final Replication run;
  private final Replicas replicas;
  private final Supplier<List<ReplicaStatus>> statuses;
  private List<ReplicaStatus> saved = List.of();
  private Optional<ReplicationNotes> savedNotes = Optional.empty();
  private Moment nextLook = Moment.MIN;
  private Moment nextBeat = Moment.MIN;
  private boolean failing;
  private boolean ended;

  StatusSaver(Replication run, Replicas replicas, Supplier<List<ReplicaStatus>> statuses) {
    this.run = run;
    this.replicas = replicas;
    this.statuses = statuses;
  }

  /** Saves now, and from then on in a thread of its own, which a slow listing does not hold up. */
  void start() {
    saveIfDue();
    run.lanes()
        .startLasting(
            "status",
            () -> {
              while (saveIfDue()) {
                run.clock().pause(BETWEEN_LOOKS.dividedBy(5));
              }
            });
  }

  /** Saves for the last time. */
  synchronized void end() {
    ended = true;
    savedNotes = Optional.empty();
    heldRun().ifPresent(own -> save(own, statuses.get()));
  }

  private Optional<RunRecord> heldRun() {
    return run.lease().get().filter(lease -> !lease.isLost()).map(RunLease::run);
  }

  /** Returns false once there is nothing more to save. */
  private synchronized boolean saveIfDue() {
    Optional<RunRecord> own = ended ? Optional.empty() : heldRun();
    Moment now = run.clock().now();
    if (own.isPresent() && !now.isBefore(nextLook)) {
      nextLook = now.plus(BETWEEN_LOOKS);
      List<ReplicaStatus> tables = statuses.get();
      // A versioned bucket keeps every save, so only bad news goes there before the next heartbeat.
      boolean isNews =
          own.get().beatsSlowly()
              ? !inTrouble(saved).containsAll(inTrouble(tables))
              : !tables.equals(saved);
      if (isNews || failing || !now.isBefore(nextBeat)) {
        nextBeat = now.plus(own.get().beat());
        save(own.get(), tables);
      }
    }
    return own.isPresent();
  }

  private static Set<String> inTrouble(List<ReplicaStatus> tables) {
    return tables.stream()
        .filter(ReplicaStatus::needsAttention)
        .map(ReplicaStatus::name)
        .collect(Collectors.toSet());
  }

  private void save(RunRecord own, List<ReplicaStatus> tables) {
    ReplicationNotes notes = replicas.notes(own.id(), tables);
    Optional<IcetugException> notesFailure = Optional.empty();
    if (!savedNotes.equals(Optional.of(notes))) {
      notesFailure = attempt(notes::write);
      if (notesFailure.isEmpty()) {
        savedNotes = Optional.of(notes);
      }
    }
    ReplicationFile.Saved next =
        new ReplicationFile.Saved(
            own.id(), tables, Optional.of(run.clock().wallTime()), ended, notes.complete());
    Optional<IcetugException> failure = attempt(state -> new ReplicationFile(state).write(next));
    if (failure.isEmpty()) {
      saved = tables;
    } else if (savedNotes.isPresent()) {
      // The notes still say that this run is a replication, and which tables are missing.
      attempt(state -> new ReplicationFile(state).withdraw());
    }
    tellOnce(failure.isPresent() ? failure : notesFailure);
  }

  private Optional<IcetugException> attempt(Consumer<StateFolder> write) {
    try (Connections.Connection connection = run.connections().use()) {
      write.accept(run.stateFolder(run.setup(connection).sides()));
      return Optional.empty();
    } catch (IcetugException e) {
      run.connections().noteFailure(e);
      return Optional.of(e);
    }
  }

  private void tellOnce(Optional<IcetugException> failure) {
    if (failure.isPresent() && !failing) {
      run.tell(
          Event.Kind.WARNING,
          "",
          "Cannot save the status, and keeps trying. " + failure.get().problem());
    }
    failing = failure.isPresent();
  }
}
