package dev.icetug.migrator.fleet;

import static java.util.Objects.requireNonNull;

import dev.icetug.copy.CopyResult;
import dev.icetug.copy.SharedDistCp;
import dev.icetug.core.RunContext;
import dev.icetug.core.storage.WorkFolder;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.select.Selection;
import dev.icetug.migrator.state.RunLease;
import dev.icetug.migrator.state.StateFolder;
import dev.icetug.migrator.state.TableRecord;
import dev.icetug.migrator.table.MigrateRequest;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.StagedRewrite;
import dev.icetug.migrator.table.TableMigration;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.migrator.table.TableRef;
import dev.icetug.migrator.table.TableTask;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Moves any number of tables: {@link FleetAdmission} first, and then a {@link TableMigration} for
 * each.
 */
public final class FleetMigration {
  private final MigrationSetup setup;
  private final Selection selection;
  private final RunContext context;
  private final FleetRun fleet;
  private final FleetAdmission admission;
  private final TableMigration migration;

  public FleetMigration(MigrationSetup setup, Selection selection, RunContext context) {
    this.setup = setup;
    this.selection = selection;
    this.context = context;
    this.fleet = new FleetRun(setup, selection, context);
    this.admission = new FleetAdmission(fleet);
    this.migration = new TableMigration(setup);
  }

  public MigrationReport run() {
    setup.catalogs().target().ifPresent(TableCatalog::checkReachable);
    FleetAdmission.Result found = admission.admit(selection.tables(), List.of());
    for (DroppedTable dropped : found.dropped()) {
      TableOutcome.warnOfDrop(context.warnings(), dropped.ref().name(), dropped.copy());
    }
    if (setup.request().has(MigrateRequest.Flag.DRY_RUN)) {
      dryRun(found.tasks());
    } else {
      List<TableTask> ready = admission.checkTargets(found.tasks());
      // One table's state lies under its target, which stays untouched if the table is refused.
      boolean writesState = selection.single() ? !ready.isEmpty() : !found.admitted().isEmpty();
      if (writesState) {
        moveUnderLease(
            ready,
            fleet.states().folderFor(found.admitted().get(0).table().key().targetLocation()));
      }
    }
    fleet.runner().collectWarnings();
    Map<TableRef, TableOutcome> outcomes = fleet.outcomes();
    return new MigrationReport(
        selection.tables().stream().map(table -> requireNonNull(outcomes.get(table))).toList(),
        selection.single());
  }

  private void dryRun(List<TableTask> tasks) {
    fleet
        .forEachTable(
            "Planning tables",
            tasks,
            (task, tableContext) -> {
              TableOutcome outcome = migration.dryRun(task, fleet.recordOf(task), tableContext);
              EntryRenamer.announce(task, tableContext.warnings());
              return outcome;
            })
        .forEach(fleet::recordOutcome);
  }

  private void moveUnderLease(List<TableTask> ready, StateFolder folder) {
    try (RunLease lease = new RunLease(folder, selection.tables().size())) {
      List<TableTask> tasks = admission.renameEntries(ready);
      Map<TableRef, SharedCopy> copies =
          setup.request().distCp().isPresent() && !selection.single()
              ? copyDataInOneJob(tasks)
              : Map.of();
      saveEarlyOutcomes(folder);
      fleet
          .forEachTable(
              "Migrating tables",
              fleet.withoutOutcome(tasks),
              (task, tableContext) -> {
                lease.requireHeld();
                return migrateTable(
                    task, Optional.ofNullable(copies.get(task.ref())), tableContext);
              })
          .forEach(fleet::recordOutcome);
    }
  }

  private TableOutcome migrateTable(
      TableTask task, Optional<SharedCopy> shared, RunContext tableContext) {
    TableRecord record = fleet.recordOf(task);
    shared.ifPresent(copy -> record.addCopied(copy.copied()));
    return migration.run(task, record, shared.map(SharedCopy::rewrite), tableContext);
  }

  /** A table's rewrite, and what the shared job copied for it. */
  private record SharedCopy(StagedRewrite rewrite, CopyResult copied) {}

  /** Starting a job takes longer than moving a small table, so all tables share one. */
  private Map<TableRef, SharedCopy> copyDataInOneJob(List<TableTask> tasks) {
    record Staged(TableRef table, WorkFolder work, Optional<StagedRewrite> rewrite) {}
    try (SharedDistCp job =
        new SharedDistCp(
            setup.sides(), setup.request().distCp().orElseThrow(), setup.request().preserve())) {
      List<Staged> all =
          fleet.forEachTable(
              "Planning the DistCp job",
              tasks,
              (task, tableContext) -> {
                TableRecord record = fleet.recordOf(task);
                return new Staged(
                    task.ref(), record.work(), migration.stageFor(job, task, record, tableContext));
              });
      job.run(context);
      Map<TableRef, SharedCopy> copies = new HashMap<>();
      for (Staged staged : all) {
        staged
            .rewrite()
            .ifPresent(
                rewrite ->
                    copies.put(
                        staged.table(), new SharedCopy(rewrite, job.copiedFor(staged.work()))));
      }
      return copies;
    }
  }

  /** Records the tables that were refused or skipped before their turn, for {@code status}. */
  private void saveEarlyOutcomes(StateFolder folder) {
    context
        .parallel()
        .uncancellable()
        .forEach(
            fleet.outcomes().values(),
            outcome ->
                fleet.orWarn(
                    "the state of " + outcome.name(),
                    () -> outcome.saveTo(recordOf(outcome, folder))));
  }

  private TableRecord recordOf(TableOutcome outcome, StateFolder folder) {
    return fleet
        .resolved(outcome.table())
        .map(table -> fleet.states().open(table.key(), outcome.warnings()))
        .orElseGet(() -> fleet.states().blank(folder, outcome.name(), outcome.warnings()));
  }
}
