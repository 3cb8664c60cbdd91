package dev.icetug.migrator.state;

import dev.icetug.core.Cancellation;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.LoggerFactory;

/**
 * One run's hold on its tables, in every state folder from which another run may work on them. The
 * run writes its claim and then looks for others, so of two runs at least one sees the other.
 */
public final class RunClaim implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(1);

  /** A replication lets a table go once the file that it is copying has arrived. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final List<RunLease> leases = new CopyOnWriteArrayList<>();
  private final List<Runnable> removals = new ArrayList<>();
  private final Set<String> ids = new HashSet<>();
  private final long selected;
  private final Cancellation cancellation;

  RunClaim(long selected, Cancellation cancellation) {
    this.selected = selected;
    this.cancellation = cancellation;
  }

  /** Takes the lease of the run's own folder, and claims the tables under it. */
  void hold(StateFolder state, Collection<TableKey> tables) {
    RunLease lease = new RunLease(state, selected);
    leases.add(lease);
    claim(state, lease.run().id(), lease, tables);
  }

  /** Claims the tables in a folder whose lease another run may hold. */
  void visit(StateFolder state, Collection<TableKey> tables) {
    String id = UUID.randomUUID().toString();
    TableClaims claims = new TableClaims(state);
    RunLease lease = new RunLease(state, claims.heartbeatOf(id), selected);
    leases.add(lease);
    claim(state, id, lease, tables);
    replicationIn(state).ifPresent(run -> awaitGrant(state, id, run));
  }

  private void claim(StateFolder state, String id, RunLease lease, Collection<TableKey> tables) {
    TableClaims claims = new TableClaims(state);
    ids.add(id);
    removals.add(() -> claims.remove(id));
    claims.write(id, tables);
    lease.endsWithout(claims.file(id));
    requireUnclaimed(state, id, tables, cancellation);
  }

  /** Refuses tables that a run other than {@code ownId} has claimed in the folder. */
  static void requireUnclaimed(
      StateFolder state, String ownId, Collection<TableKey> tables, Cancellation cancellation) {
    TableClaims claims = new TableClaims(state);
    TableClaims.Watcher watcher = new TableClaims.Watcher();
    while (true) {
      boolean undecided = false;
      for (TableClaims.Claim other : claims.sweep(watcher)) {
        Optional<TableKey> shared =
            tables.stream().filter(key -> other.records().contains(key.fileName())).findFirst();
        if (other.id().equals(ownId) || shared.isEmpty()) {
          continue;
        }
        if (other.seenAlive()) {
          throw inUse(state, shared.get().name());
        }
        undecided = true;
      }
      if (!undecided) {
        return;
      }
      cancellation.check();
      LockSupport.parkNanos(BETWEEN_LOOKS.toNanos());
    }
  }

  static IcetugException inUse(StateFolder state, String table) {
    return new IcetugException(
        ErrorCode.STATE_IN_USE,
        state.location(),
        "Another run is working on %s, as the state folder %s shows."
            .formatted(table, state.location()),
        "Wait for it to end, or stop it.");
  }

  /** The folder's latest run, if that is a replication and may still be going. */
  static Optional<RunRecord> replicationIn(StateFolder state) {
    return RunLease.latest(state)
        .filter(run -> new RunWatch(run).see(run) != RunWatch.Sign.DEAD || isDistantAndOpen(run))
        .filter(new ReplicationFile(state)::isReplication);
  }

  /** Such a run may only be paused, so its lease has to be taken from it. */
  private static boolean isDistantAndOpen(RunRecord run) {
    return !run.finished() && run.isAliveHere().isEmpty();
  }

  private void awaitGrant(StateFolder state, String id, RunRecord replication) {
    TableClaims claims = new TableClaims(state);
    RunWatch watch = new RunWatch(replication);
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!claims.isGranted(id)) {
      RunRecord now = RunLease.latest(state).orElse(replication);
      if (!now.id().equals(replication.id())) {
        // A later run has looked at the claims before it began.
        return;
      }
      if (watch.see(now) == RunWatch.Sign.DEAD) {
        if (isDistantAndOpen(now)) {
          leases.add(new RunLease(state, selected));
        }
        return;
      }
      if (watch.isSilent() || System.nanoTime() - deadline > 0) {
        throw new IcetugException(
            ErrorCode.STATE_IN_USE,
            state.location(),
            "The replication in %s (process %d) has not let the tables go."
                .formatted(state.location(), now.pid()),
            "See whether it is paused or of an earlier release. Stop it, or try again.");
      }
      cancellation.check();
      LockSupport.parkNanos(POLL.toNanos());
    }
  }

  /** Refuses to go on once another run has taken this one for dead. */
  public void requireHeld() {
    leases.forEach(RunLease::requireHeld);
  }

  Set<String> ids() {
    return Set.copyOf(ids);
  }

  /** For cancelling work that is under way. */
  public boolean isLost() {
    return leases.stream().anyMatch(RunLease::isLost);
  }

  @Override
  public void close() {
    leases.forEach(RunLease::close);
    for (Runnable removal : removals) {
      try {
        removal.run();
      } catch (IcetugException e) {
        // The next run removes the claim of one that has ended.
        LoggerFactory.getLogger(RunClaim.class).debug("Cannot remove a claim", e);
      }
    }
  }
}
