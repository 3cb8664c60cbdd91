package dev.icetug.migrator.replica;

import dev.icetug.core.BoundedGroups;
import dev.icetug.core.Clock;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Parallel;
import dev.icetug.core.Progress;
import dev.icetug.core.RunContext;
import dev.icetug.core.TableEnd;
import dev.icetug.core.Warnings;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.migrator.claims.TargetClaims;
import dev.icetug.migrator.state.ReplicaStatus;
import dev.icetug.migrator.state.StateFolder;
import dev.icetug.migrator.state.StateStore;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.verifier.findings.Finding;
import dev.icetug.verifier.findings.FindingCode;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * What all the work of one replication shares, and how a table's successes and failures are told.
 */
record Replication(
    ReplicateRequest request,
    Connections connections,
    Lanes lanes,
    Parallel parallel,
    Progress progress,
    Clock clock,
    Consumer<Event> events,
    ReplicaLease lease,
    TargetClaims claims) {
  private static final Duration SKIPPED_PAUSE = Duration.ofMinutes(10);

  Replication(
      ReplicateRequest request,
      Connections connections,
      Lanes lanes,
      Parallel parallel,
      Progress progress,
      Clock clock,
      Consumer<Event> events,
      ReplicaLease lease) {
    this(
        request,
        connections,
        lanes,
        parallel,
        progress,
        clock,
        events,
        lease,
        new TargetClaims(request.assumedUnrelated()));
  }

  MigrationSetup setup(Connections.Connection connection) {
    return connection.setup(request.move(), parallel);
  }

  /** Nothing is written to the state once this run has lost its lease. */
  StateStore states(MigrationSetup setup) {
    return StateStore.forFleet(
            setup.sides(), setup.request().mappings(), setup.request().stateDir())
        .guardedBy(lease::requireHeld);
  }

  StateFolder stateFolder(StoragePair connected) {
    return StateStore.forFleet(connected, request.move().mappings(), request.move().stateDir())
        .fleetFolder();
  }

  Damages damages() {
    return new Damages(this);
  }

  /** Takes the findings of a check from any thread, and starts the move that mends any damage. */
  void foundDamage(Replica replica, List<BoundedGroups.Group<FindingCode, Finding>> findings) {
    damages().found(replica, findings);
    if (replica.health().damage().isPresent() && replica.task().isPresent()) {
      new ReplicaWork(this).startCatchUp(replica, Set.of());
    }
  }

  RunContext newContext() {
    return new RunContext(parallel, Progress.SILENT, new Warnings(), clock);
  }

  /** Work on a table is cancelled with the run, and when the table is unlisted or claimed. */
  RunContext newContext(Replica replica) {
    return new RunContext(
        parallel.cancelledBy(() -> isCancelled(replica)), Progress.SILENT, new Warnings(), clock);
  }

  /** Runs one attempt to catch a replica up, and tells the progress how it went. */
  TableOutcome attempt(RunContext context, String name, Function<RunContext, TableOutcome> work) {
    RunContext watched = context.withProgress(progress.forTable(name));
    TableOutcome outcome = context.withProgress(progress).onTable(name, () -> work.apply(watched));
    progress.endTable(
        new TableEnd(
            name,
            outcome.outcome().label(),
            outcome.outcome() != TableOutcome.Outcome.FAILED,
            outcome.error()));
    return outcome;
  }

  boolean isCancelled(Replica replica) {
    return replica.mustStop() || parallel.cancellation().isRequested();
  }

  void tell(Event.Kind kind, String table, String message) {
    events.accept(new Event(clock.wallTime(), kind, table, message));
  }

  void succeed(Replica replica) {
    if (replica.health().succeed()) {
      tell(Event.Kind.RECOVERED, replica.ref().name(), "It is replicated again.");
    }
  }

  void fail(Replica replica, IcetugException reason) {
    if (replica.isLetGo() || isCancelled(replica)) {
      return;
    }
    String name = replica.ref().name();
    String message = String.valueOf(reason.getMessage());
    connections.noteFailure(reason);
    if (reason.code() == ErrorCode.DIVERGED_TARGET) {
      IcetugException stop =
          reason.withNextStep(
              "This run no longer replicates the table. If the replica was promoted, go back with"
                  + " migrate in the other direction, and then start replicate again.");
      replica.health().pause(ReplicaStatus.Phase.STOPPED, stop, Duration.ZERO);
      tell(Event.Kind.TABLE_STOPPED, name, String.valueOf(stop.getMessage()));
    } else if (reason.code() == ErrorCode.NOT_A_TABLE && replica.task().isPresent()) {
      // The name was a table's until now. The admission finds out whether it is a view's.
      replica.forgetTask();
    } else if (reason.code() == ErrorCode.NOT_A_TABLE) {
      if (replica.health().pause(ReplicaStatus.Phase.SKIPPED, reason, SKIPPED_PAUSE)) {
        tell(Event.Kind.SKIPPED, name, message);
      }
    } else if (replica.health().fail(reason, request)) {
      tell(Event.Kind.TABLE_FAILED, name, message);
    }
  }

  void warn(Replica replica, Warnings warnings) {
    warnings.forEach(
        warning -> {
          if (replica.isFirstWarning(warning.code())) {
            tell(Event.Kind.WARNING, replica.ref().name(), warning.message());
          }
        });
  }
}
