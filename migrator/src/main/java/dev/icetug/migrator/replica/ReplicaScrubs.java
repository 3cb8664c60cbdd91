package dev.icetug.migrator.replica;

import dev.icetug.core.IcetugException;
import dev.icetug.core.Progress;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.migrator.scrub.CopyScrub;
import dev.icetug.migrator.scrub.HeldCopy;
import dev.icetug.migrator.scrub.ScrubOutcome;
import dev.icetug.migrator.scrub.ScrubProgress;
import dev.icetug.migrator.scrub.ScrubSchedule;
import dev.icetug.migrator.scrub.Scrubber;
import dev.icetug.migrator.state.Coverage;
import dev.icetug.migrator.state.ReplicaStatus;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Starts the looks and slices of each replica's scrub, and passes on what they find. */
final class ReplicaScrubs {
  private final Replication run;

  private final Scrubber scrubber;
  private final Map<Replica, CopyScrub> scrubs = new ConcurrentHashMap<>();

  /** The replicas of which the user has been told that they are overdue, or cannot be checked. */
  private final Set<Replica> overdue = ConcurrentHashMap.newKeySet();

  private final Set<Replica> failing = ConcurrentHashMap.newKeySet();
  private boolean toldOfShortfall;

  ReplicaScrubs(Replication run) {
    this.run = run;
    ScrubSchedule schedule = new ScrubSchedule(run.request().scrubEvery(), run.request().every());
    this.scrubber = new Scrubber(schedule, run.request().move().bandwidth());
  }

  /** For the thread of the rounds. It waits for nothing. */
  void startIfDue(Collection<Replica> replicas, long round) {
    Set<Replica> followed = Set.copyOf(replicas);
    scrubs.keySet().retainAll(followed);
    overdue.retainAll(followed);
    failing.retainAll(followed);
    for (Replica replica : replicas) {
      HeldCopy held = heldBy(replica).orElse(null);
      if (held == null) {
        continue;
      }
      CopyScrub scrub = scrubs.computeIfAbsent(replica, added -> scrubber.newScrub());
      boolean view = held.table().isEmpty();
      if (scrub.takesLook(round, view)) {
        run.lanes().submitOnce(Lanes.Lane.SCRUBS, replica, () -> look(replica, scrub));
      }
      if (!view && scrub.isSliceDue(run.clock().now())) {
        run.lanes()
            .submitOnce(
                Lanes.Lane.SCRUB_READS, replica, () -> slice(replica, scrub, followed.size()));
      }
      showCoverage(replica, scrub);
    }
  }

  /** A replica whose source fails is still scrubbed. A damaged one is left to its mending. */
  private Optional<HeldCopy> heldBy(Replica replica) {
    boolean scrubbed =
        !replica.isLetGo()
            && !run.isCancelled(replica)
            && replica.health().phase() != ReplicaStatus.Phase.STOPPED
            && replica.health().damage().isEmpty();
    return scrubbed ? replica.heldCopy() : Optional.empty();
  }

  /** A replica whose metadata cannot be read is not current. */
  private void look(Replica replica, CopyScrub scrub) {
    try (Connections.Connection connection = run.connections().use()) {
      report(replica, scrub.look(run.setup(connection), () -> heldBy(replica), contextOf(replica)));
    } catch (RuntimeException e) {
      run.fail(replica, IcetugException.expected(e));
    }
    showCoverage(replica, scrub);
  }

  private void slice(Replica replica, CopyScrub scrub, int tables) {
    RunContext context = contextOf(replica);
    Optional<IcetugException> failure;
    try (Connections.Connection connection = run.connections().use()) {
      ScrubOutcome outcome =
          scrub.slice(
              run.setup(connection),
              () -> heldBy(replica),
              tables,
              run.lease()::requireHeld,
              context);
      report(replica, outcome);
      failure = outcome.failure();
    } catch (RuntimeException e) {
      failure = Optional.of(IcetugException.expected(e));
    }
    if (!context.cancellation().isRequested()) {
      run.warn(replica, context.warnings());
      tellOfFailure(replica, failure);
      showCoverage(replica, scrub);
      tellOfShortfall();
    }
  }

  /**
   * A scrub ends as soon as a cutover claims its table, since the next slice can go on from there.
   */
  private RunContext contextOf(Replica replica) {
    return new RunContext(
        run.parallel().cancelledBy(() -> replica.isLetGo() || run.isCancelled(replica)),
        Progress.SILENT,
        new Warnings(),
        run.clock());
  }

  private void report(Replica replica, ScrubOutcome outcome) {
    if (!outcome.damage().isEmpty()) {
      run.foundDamage(replica, outcome.damage());
    }
  }

  private void tellOfFailure(Replica replica, Optional<IcetugException> failure) {
    if (failure.isEmpty()) {
      failing.remove(replica);
      return;
    }
    run.connections().noteFailure(failure.get());
    if (failing.add(replica)) {
      run.tell(
          Event.Kind.WARNING,
          replica.ref().name(),
          "Cannot scrub all of it, and will try again. " + failure.get().problem());
    }
  }

  private void showCoverage(Replica replica, CopyScrub scrub) {
    ScrubProgress progress = scrub.progress().orElse(null);
    if (progress == null) {
      return;
    }
    boolean late = scrub.isOverdue(run.clock().wallTime());
    replica
        .health()
        .noteCoverage(new Coverage(progress.oldestProof(), progress.unprovenFiles(), late));
    if (!late) {
      overdue.remove(replica);
    } else if (overdue.add(replica)) {
      run.tell(
          Event.Kind.WARNING,
          replica.ref().name(),
          "Some of its files have not been read within --scrub-every. They are read first. If this"
              + " lasts, raise --bandwidth, --threads or --scrub-every.");
    }
  }

  private synchronized void tellOfShortfall() {
    long bytes =
        scrubs.values().stream()
            .flatMap(scrub -> scrub.progress().stream())
            .mapToLong(ScrubProgress::bytes)
            .sum();
    Optional<String> shortfall = scrubber.shortfall(bytes);
    if (!toldOfShortfall) {
      shortfall.ifPresent(message -> run.tell(Event.Kind.WARNING, "", message));
    }
    toldOfShortfall = shortfall.isPresent();
  }
}
