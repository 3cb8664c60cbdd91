package dev.icetug.migrator.replica;

import static java.util.Objects.requireNonNull;

import dev.icetug.core.IcetugException;
import dev.icetug.core.Warnings;
import dev.icetug.migrator.catalog.CatalogViews;
import dev.icetug.migrator.move.Preflight;
import dev.icetug.migrator.source.Lag;
import dev.icetug.migrator.source.SourceViews;
import dev.icetug.migrator.source.TableRef;
import dev.icetug.migrator.state.ReplicaDamage;
import dev.icetug.migrator.state.ReplicaStatus.Phase;
import dev.icetug.migrator.state.StateStore;
import dev.icetug.migrator.state.TableKey;
import dev.icetug.migrator.state.TableRecord;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.ResolvedView;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.migrator.view.ViewMigration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Follows the views of a replication. A pass reads each view's two pointers, and moves those that
 * have changed.
 */
final class ReplicaViews {
  private final Replication run;

  ReplicaViews(Replication run) {
    this.run = run;
  }

  boolean isBusy() {
    return run.lanes().isRunning(this);
  }

  /** Starts a pass, unless the last is still going. */
  void start(List<Replica> replicas) {
    if (replicas.stream().anyMatch(Replica::isView)) {
      run.lanes().submitOnce(Lanes.Lane.ADMISSION, this, () -> pass(replicas));
    }
  }

  private void pass(List<Replica> replicas) {
    try (Connections.Connection connection = run.connections().use()) {
      pass(run.setup(connection), replicas);
    } catch (IcetugException e) {
      replicas.stream().filter(Replica::isView).forEach(view -> run.fail(view, e));
    }
  }

  private void pass(MigrationSetup setup, List<Replica> replicas) {
    StateStore states = run.states(setup);

    Map<TableRef, Replica> views = new HashMap<>();
    for (Replica replica : replicas) {
      if (replica.isView() && replica.isDue() && !run.isCancelled(replica)) {
        views.put(replica.ref(), replica);
      }
    }
    Preflight preflight = new Preflight(setup, states);
    Queue<ResolvedView> changed = new ConcurrentLinkedQueue<>();
    run.parallel()
        .forEach(
            views.values(),
            view ->
                attempt(
                    view, () -> resolveIfChanged(setup, preflight, view).ifPresent(changed::add)));
    if (changed.isEmpty()) {
      return;
    }
    Map<TableIdentifier, ReplicaHealth> byName = new HashMap<>();
    for (Replica replica : replicas) {
      replica.ref().identifier().ifPresent(name -> byName.put(name, replica.health()));
    }
    Predicate<TableIdentifier> moved = name -> requireNonNull(byName.get(name)).hasSucceeded();
    Predicate<TableIdentifier> starting = moved.negate().and(hasPhase(byName, Phase.STARTING));
    Predicate<TableIdentifier> failing = moved.negate().and(hasPhase(byName, Phase.FAILING));
    ViewMigration migration = new ViewMigration(setup, states, byName.keySet(), run.parallel());
    for (List<ResolvedView> group : migration.inOrder(List.copyOf(changed))) {
      for (ResolvedView view : group) {
        Replica replica = requireNonNull(views.get(view.ref()));
        if (migration.waitsInCircle(view) || migration.firstReadOf(view, starting).isEmpty()) {
          Supplier<TableOutcome> move = () -> migration.move(view, moved, failing, new Warnings());
          attempt(replica, () -> move(replica, states, view.key(), move));
        }
      }
    }
  }

  private static Predicate<TableIdentifier> hasPhase(
      Map<TableIdentifier, ReplicaHealth> byName, Phase phase) {
    return name -> requireNonNull(byName.get(name)).phase() == phase;
  }

  private void attempt(Replica replica, Runnable step) {
    try {
      step.run();
    } catch (RuntimeException e) {
      run.fail(replica, IcetugException.expected(e));
    }
  }

  /** A name that is no longer a view's goes back to the admission. */
  private Optional<ResolvedView> resolveIfChanged(
      MigrationSetup setup, Preflight preflight, Replica replica) {
    Optional<String> pointer =
        new SourceViews(setup.sides().source(), setup.catalogs().source()).find(replica.ref());
    run.damages().readIfDue(replica, setup);
    if (pointer.equals(Optional.of(replica.held().source()))
        && isTargetAsLeft(setup, replica)
        && replica.health().damage().isEmpty()) {
      replica.observe(replica.copiedFile(), Lag.NONE);
      run.succeed(replica);
      return Optional.empty();
    }
    replica.health().doubt("The view has changed on either side, and is being examined.");
    if (pointer.isPresent()
        && preflight.resolve(replica.ref(), run.newContext(replica)) instanceof ResolvedView view) {
      return Optional.of(view);
    }
    replica.forgetTask();
    replica.setView(false);
    return Optional.empty();
  }

  private static boolean isTargetAsLeft(MigrationSetup setup, Replica replica) {
    if (setup.catalogs().target().isEmpty() || replica.ref().identifier().isEmpty()) {
      return true;
    }
    return new CatalogViews(setup.catalogs().target().get())
        .find(setup.catalogs().targetName(replica.ref().identifier().get()))
        .filter(entry -> replica.held().targetPointers().contains(entry.pointer()))
        .isPresent();
  }

  private void move(Replica replica, StateStore states, TableKey key, Supplier<TableOutcome> move) {
    Optional<ReplicaDamage> damage =
        run.damages().beforeMove(replica, states.open(key, new Warnings()));
    TableOutcome outcome = move.get();
    TableRecord record = states.open(key, new Warnings());
    replica.health().addCopied(outcome.copy());
    run.warn(replica, outcome.warnings());
    if (outcome.outcome() == TableOutcome.Outcome.FAILED) {
      run.damages().afterFailedMove(replica, record);
      throw outcome.error().orElseGet(() -> ReplicaWork.failedVerification(outcome));
    }
    String file = outcome.targetMetadata().orElseThrow();
    // The record also knows the file that a REST server wrote for the commit.
    Set<String> own = new HashSet<>(Set.of(file));
    record.versions().forEach(version -> own.add(version.file()));
    replica.noteRecord(record);
    replica.takeView(new Replica.Held(outcome.sourceMetadata().orElseThrow(), 0, own));
    replica.health().noteMended(damage);
    run.succeed(replica);
    if (outcome.outcome() == TableOutcome.Outcome.MIGRATED) {
      run.tell(Event.Kind.REPLICATED, outcome.name(), "Verified the view %s.".formatted(file));
    }
  }
}
