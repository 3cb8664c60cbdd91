package dev.icetug.migrator.prune;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.migrator.claims.TargetClaims;
import dev.icetug.migrator.proof.Proof;
import dev.icetug.migrator.served.ServedFiles;
import dev.icetug.migrator.source.LiveSource;
import dev.icetug.migrator.state.CopiedFiles;
import dev.icetug.migrator.state.CopyHistory;
import dev.icetug.migrator.state.KnownVersion;
import dev.icetug.migrator.state.Relocations;
import dev.icetug.migrator.state.StateStore;
import dev.icetug.migrator.state.TableRecord;
import dev.icetug.migrator.state.TableState;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.OpenTable;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.migrator.table.TableTask;
import dev.icetug.migrator.target.GuardedCopy;
import dev.icetug.migrator.target.TargetInspector;
import dev.icetug.migrator.target.TargetState;
import dev.icetug.verifier.table.ReachedFiles;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.LoggerFactory;

/**
 * Prunes one table: finds its current version at the target, and sweeps the files that icetug
 * copied.
 */
public record TablePruning(
    MigrationSetup setup, StateStore states, PruneSettings request, TargetClaims claims) {
  /**
   * Throws for a table that cannot be pruned. A failure during the sweep is in the outcome, which
   * counts what was deleted before it.
   */
  public PruneOutcome run(TableTask task, RunContext context) {
    TargetClaims.Target reach =
        new TargetClaims.Target(
            setup.sides(), setup.catalogs().target(), setup.request().mappings(), states);
    DueFiles dueFiles = new DueFiles(task.table(), claims, reach, context);
    TableRecord record = states.open(task.table().key(), context.warnings());
    try (LiveSource source = new LiveSource(setup.sources(), task.ref());
        OpenTable table = new OpenTable(setup, task, source, context)) {
      TargetState target = new TargetInspector(setup, table, record.versions()).inspect();
      if (target.kind() == TargetState.Kind.EMPTY) {
        return PruneOutcome.nothing(task.table().name(), request);
      }
      requirePrunable(table, target, record);
      Storage storage = table.sides().target();
      ReachedFiles reached = new ReachedFiles(storage);
      for (String file : currentVersions(table, target, record)) {
        reached.addVersion(file, context.parallel());
      }
      Instant now = Instant.now();
      PruneRule rule =
          new PruneRule(
              TableIdentity.read(storage, target.file()).lastUpdatedMillis(),
              currentSince(record, target.file()).filter(now::isAfter).orElse(now),
              request.olderThan(),
              now);
      List<CopiedFiles> copied = new ArrayList<>(states.copiedFiles(task.table().key()));
      List<CopyHistory.Saved> former = claims.formerRecords(record, reach, context);
      former.forEach(saved -> copied.add(Relocations.copiedFilesOf(saved)));
      PruneOutcome outcome =
          new Sweep(
                  table,
                  request,
                  rule,
                  reached,
                  dueFiles,
                  () -> requireSourceTable(task),
                  record.audit())
              .run(copied);
      if (request.deletes() && outcome.error().isEmpty()) {
        tidyState(record, former, storage, reached);
      }
      return outcome;
    }
  }

  /** The next pruning makes up for a failure, which must not hide what was deleted. */
  private void tidyState(
      TableRecord record, List<CopyHistory.Saved> former, Storage storage, ReachedFiles reached) {
    try {
      for (CopyHistory.Saved saved : former) {
        // If the table returns to that location, its pruned version must not be taken for a lost
        // one.
        List<KnownVersion> versions = saved.state().versions();
        if (storage.file(versions.get(versions.size() - 1).file()).isEmpty()) {
          Proof.of(saved.folder(), saved.state()).spare().discard();
        }
      }
      claims.removeSpentNotes(
          record, storage, file -> reached.contains(file) || storage.file(file).isPresent());
    } catch (IcetugException e) {
      LoggerFactory.getLogger(TablePruning.class)
          .debug("Cannot tidy the state of {}", record.key().name(), e);
    }
  }

  private void requirePrunable(OpenTable table, TargetState target, TableRecord record) {
    switch (target.kind()) {
      case BEHIND, BEHIND_AND_STALE, CURRENT -> {}
      default ->
          throw TargetState.refusal(target.kind(), target.file(), table.sourceMetadata())
              .withNextStep(
                  "Nothing was deleted. Only a copy that follows its source can be pruned; maintain"
                      + " any other table with your engine.");
    }
    String entry = record.remembered().map(TableState::targetEntry).orElse("");
    if (!entry.isEmpty() && setup.catalogs().target().isEmpty()) {
      throw new IcetugException(
          ErrorCode.NOT_REGISTERED,
          table.table().name(),
          "The copy of %s is registered as %s, and only that catalog knows which version is current."
              .formatted(table.table().name(), entry),
          "Add --target-catalog.");
    }
  }

  /**
   * A version may be published and not yet registered, and then both count. A server's file is
   * known as icetug's only by the published one that it stands for, so that stays too.
   */
  private static Set<String> currentVersions(
      OpenTable table, TargetState target, TableRecord record) {
    Set<String> files = new LinkedHashSet<>(List.of(target.file()));
    if (target.entry() == TargetState.Entry.AT_TARGET) {
      String pointer = table.targetEntry().orElseThrow().pointer();
      List<String> published = new ArrayList<>();
      record.versions().forEach(version -> published.add(0, version.file()));
      files.add(pointer);
      new ServedFiles(table.sides().target())
          .originOf(pointer, () -> published)
          .ifPresent(origin -> files.add(GuardedCopy.publishedFile(origin.registered())));
    }
    return files;
  }

  /** The end of the last run, if that left this version published and registered. */
  private static Optional<Instant> currentSince(TableRecord record, String file) {
    Set<String> settled =
        Set.of(TableOutcome.Outcome.MIGRATED.label(), TableOutcome.Outcome.UP_TO_DATE.label());
    return record
        .remembered()
        .filter(
            state ->
                settled.contains(state.lastRun().status())
                    && state.targetMetadata().equals(Optional.of(file)))
        .map(state -> state.lastRun().updated());
  }

  /** A source that was dropped, moved or unmounted lacks every file, and that is no maintenance. */
  private void requireSourceTable(TableTask task) {
    try (LiveSource source = new LiveSource(setup.sources(), task.ref());
        LiveSource.Pin pin = source.pin(new Warnings())) {
      TableIdentity found = TableIdentity.read(pin.storage(), pin.file());
      if (!TableIdentity.isSameTable(found.uuid(), task.table().uuid())) {
        throw new IcetugException(
            ErrorCode.POINTER_MOVED,
            task.table().name(),
            "%s was replaced at the source during this run.".formatted(task.table().name()),
            "Run the command again.");
      }
    }
  }
}
