package dev.icetug.migrator.replica;

import dev.icetug.core.IcetugException;
import dev.icetug.core.Moment;
import dev.icetug.migrator.state.TableClaims;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/**
 * Lets go of the tables that a run of {@code migrate} has claimed, and tells that run when all work
 * on them has ended. Only the thread of the rounds calls this.
 */
final class ClaimedTables {
  private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(1);

  private final Replication run;

  private final ReplicaViews views;
  private final TableClaims.Watcher watcher = new TableClaims.Watcher();
  private final Set<String> granted = new HashSet<>();
  private List<TableClaims.Claim> claims = List.of();
  private Set<String> names = Set.of();
  private boolean started;
  private Moment nextLook = Moment.MIN;

  ClaimedTables(Replication run, ReplicaViews views) {
    this.run = run;
    this.views = views;
  }

  boolean hasStarted() {
    return started;
  }

  /** Reads the claims for the first time. No work may begin until this has succeeded. */
  void start() {
    look();
    started = true;
  }

  /** Reads the claims when that is due, and grants those whose tables are idle. */
  void serve(Collection<Replica> replicas) {
    if (!started) {
      return;
    }
    try {
      if (!run.clock().now().isBefore(nextLook)) {
        look();
        letGo(replicas);
      }
      for (TableClaims.Claim claim : readyToGrant(replicas)) {
        withStored(stored -> stored.grant(claim));
        granted.add(claim.id());
      }
    } catch (IcetugException e) {
      // A claimant waits for the grant, so a failure here only keeps it waiting.
      run.connections().noteFailure(e);
      LoggerFactory.getLogger(ClaimedTables.class).debug("Cannot read the claims", e);
    }
  }

  private void withStored(Consumer<TableClaims> action) {
    try (Connections.Connection connection = run.connections().use()) {
      action.accept(new TableClaims(run.stateFolder(run.setup(connection).sides())));
    }
  }

  private void look() {
    try {
      withStored(stored -> claims = stored.sweep(watcher));
    } finally {
      nextLook = run.clock().now().plus(BETWEEN_LOOKS);
    }
    names =
        claims.stream()
            .flatMap(claim -> claim.names().stream())
            .collect(Collectors.toUnmodifiableSet());
    granted.retainAll(claims.stream().map(TableClaims.Claim::id).toList());
  }

  Set<String> names() {
    return names;
  }

  /** Stops new work on those of the replicas that are claimed. */
  void letGo(Collection<Replica> replicas) {
    for (Replica replica : replicas) {
      if (names.contains(replica.ref().name()) && replica.letGo()) {
        run.tell(
            Event.Kind.CLAIMED,
            replica.ref().name(),
            "A run of migrate has claimed it, so it is left alone until that run ends.");
      }
    }
  }

  /** The claims that are not granted yet, although no work on their tables is left. */
  private List<TableClaims.Claim> readyToGrant(Collection<Replica> replicas) {
    return claims.stream()
        .filter(claim -> !granted.contains(claim.id()))
        .filter(
            claim ->
                replicas.stream()
                    .filter(replica -> claim.names().contains(replica.ref().name()))
                    .noneMatch(this::isBusy))
        .toList();
  }

  /** Work that only waits for its turn does not count, since it will find the table let go. */
  private boolean isBusy(Replica replica) {
    Replica.Work work = replica.work();
    return work == Replica.Work.RUNNING
        || work == Replica.Work.ADMITTING
        || run.lanes().isRunning(replica)
        || (replica.isView() && views.isBusy());
  }
}
