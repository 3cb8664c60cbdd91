package dev.icetug.migrator.replica;

import static java.util.Objects.requireNonNull;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.migrator.fleet.DroppedTable;
import dev.icetug.migrator.fleet.FleetAdmission;
import dev.icetug.migrator.fleet.FleetRun;
import dev.icetug.migrator.select.Selection;
import dev.icetug.migrator.source.TableRef;
import dev.icetug.migrator.state.ReplicaStatus;
import dev.icetug.migrator.table.ResolvedTable;
import dev.icetug.migrator.table.ResolvedView;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.migrator.table.TableTask;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;

/** Admits the tables of a replication that are new or have failed, and looks for dropped ones. */
final class ReplicaAdmission {
  private final Replication run;
  private final Drops drops;
  private final AtomicBoolean busy = new AtomicBoolean();
  private final Set<String> toldWarnings = new HashSet<>();
  private final AtomicBoolean mayHaveDrops = new AtomicBoolean(true);

  /** The source no longer lists them, and their work has not ended yet. */
  private final List<Replica> leaving = new ArrayList<>();

  ReplicaAdmission(Replication run, Drops drops) {
    this.run = run;
    this.drops = drops;
  }

  void remove(Replica replica) {
    replica.remove();
    leaving.add(replica);
    mayHaveDrops.set(true);
  }

  /**
   * Starts one admission, unless the last is still going. Only the thread of the rounds calls this.
   */
  void startIfDue(Selection selection, List<Replica> replicas, Set<String> claimed) {

    // A table that was renamed must not be worked on under both names.
    leaving.removeIf(replica -> replica.work() != Replica.Work.RUNNING);
    if (busy.get() || !leaving.isEmpty()) {
      return;
    }
    List<Replica> batch = claimBatch(replicas);
    if (!mayHaveDrops.getAndSet(false) && batch.isEmpty()) {
      return;
    }
    List<ResolvedTable> others = new ArrayList<>();
    Set<Replica> inBatch = new HashSet<>(batch);
    for (Replica replica : replicas) {
      if (!inBatch.contains(replica)) {
        replica.task().ifPresent(task -> others.add(task.table()));
      }
    }
    busy.set(true);
    run.lanes().submit(Lanes.Lane.ADMISSION, () -> admit(selection, batch, others, claimed));
  }

  /**
   * Tables that have swapped names can be admitted only together, so failing tables whose pause has
   * not ended come along with those that are due.
   */
  private static List<Replica> claimBatch(List<Replica> replicas) {

    List<Replica> waiting =
        replicas.stream()
            .filter(
                replica ->
                    replica.task().isEmpty()
                        && !replica.isView()
                        && !replica.isLetGo()
                        && replica.isIdle())
            .toList();
    List<Replica> batch = new ArrayList<>();
    if (waiting.stream().noneMatch(Replica::isDue)) {
      return batch;
    }
    Map<Replica, Integer> failures = new HashMap<>();
    for (Replica replica : waiting) {
      if ((replica.isDue() || replica.health().phase() == ReplicaStatus.Phase.FAILING)
          && replica.tryBegin(Replica.Work.ADMITTING)) {
        batch.add(replica);
        failures.put(replica, replica.health().failuresInARow());
      }
    }
    batch.sort(Comparator.comparing(replica -> failures.getOrDefault(replica, 0)));
    return batch;
  }

  private void admit(
      Selection selection, List<Replica> batch, List<ResolvedTable> others, Set<String> claimed) {
    try (Connections.Connection connection = run.connections().use()) {
      run.lease().requireHeld();
      RunContext context = run.newContext();
      FleetRun fleet = new FleetRun(run.setup(connection), selection, context);
      FleetAdmission admission = new FleetAdmission(fleet);
      FleetAdmission.Resolved resolved =
          admission.resolve(batch.stream().map(Replica::ref).toList());
      run.lease().requireHeld();
      admission.moveNamespaces(resolved);
      tellOfNamespaces(context.warnings());
      FleetAdmission.Result found = admission.admit(resolved, others);
      Set<TableRef> views =
          resolved.views().stream().map(ResolvedView::ref).collect(Collectors.toSet());
      batch.forEach(replica -> replica.setView(views.contains(replica.ref())));
      List<TableTask> free = admission.checkTargets(found.tasks());
      run.lease().requireHeld();
      settle(
          fleet,
          batch.stream().filter(replica -> !replica.isView()).toList(),
          admission.renameEntries(free));
      // A cutover takes a claimed table's name away, and that is no drop.
      List<DroppedTable> dropped =
          found.dropped().stream().filter(table -> !claimed.contains(table.ref().name())).toList();
      boolean handledAll = drops.handle(fleet, dropped);
      if (!handledAll || fleet.mayHaveMissedDrops()) {
        mayHaveDrops.set(true);
      } else {
        drops.noteAllFound();
      }
    } catch (RuntimeException e) {
      IcetugException failure = IcetugException.expected(e);
      if (failure.code() == ErrorCode.USAGE) {
        throw failure;
      }
      mayHaveDrops.set(true);
      batch.stream()
          .filter(replica -> replica.task().isEmpty())
          .forEach(replica -> run.fail(replica, failure));
    } finally {
      batch.forEach(replica -> replica.goOnTo(Replica.Work.IDLE));
      busy.set(false);
    }
    for (Replica replica : batch) {
      if (replica.task().isPresent()) {
        new ReplicaWork(run).startCatchUp(replica, Set.of());
      }
    }
  }

  private void tellOfNamespaces(Warnings warnings) {
    warnings.forEach(
        warning -> {
          if (toldWarnings.add(warning.message())) {
            run.tell(Event.Kind.WARNING, "", warning.message());
          }
        });
  }

  private void settle(FleetRun fleet, List<Replica> batch, List<TableTask> ready) {
    Map<TableRef, TableTask> tasks = new HashMap<>();
    ready.forEach(task -> tasks.put(task.ref(), task));
    Map<TableRef, TableOutcome> outcomes = fleet.outcomes();
    run.parallel()
        .forEach(
            batch,
            replica -> {
              TableTask task = tasks.get(replica.ref());
              run.warn(replica, fleet.runner().contextOf(replica.ref()).warnings());
              try {
                if (task == null) {
                  throw requireNonNull(outcomes.get(replica.ref()))
                      .error()
                      .orElseGet(() -> alreadyMoved(replica));
                }
                fleet
                    .states()
                    .requireFreeElsewhere(task.table().key(), fleet.runner().contextOf(task.ref()));
                replica.admit(task, fleet.recordOf(task));
              } catch (IcetugException e) {
                run.fail(replica, e);
              }
            });
  }

  private static IcetugException alreadyMoved(Replica replica) {
    String name = replica.ref().name();
    return new IcetugException(
        ErrorCode.NO_TABLE,
        name,
        "%s has been moved to the target, so it has no source to follow.".formatted(name),
        "Leave it out with --exclude.");
  }
}
