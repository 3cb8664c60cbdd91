package dev.icetug.upgrader;

import dev.icetug.core.BoundedGroups;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.JsonObject;
import dev.icetug.core.RunContext;
import dev.icetug.core.iceberg.StorageFileIO;
import dev.icetug.core.location.Locations;
import dev.icetug.core.plan.FileCounts;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.storage.access.Permissions;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.core.table.TableLocator;
import dev.icetug.migrator.catalog.CatalogTables;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.proof.SuspectTable;
import dev.icetug.migrator.source.SourceTables;
import dev.icetug.migrator.source.TablePointer;
import dev.icetug.migrator.source.TableRef;
import dev.icetug.migrator.state.AuditEvent;
import dev.icetug.migrator.state.AuditedRun;
import dev.icetug.migrator.state.RecordFinder;
import dev.icetug.migrator.state.StateFolder;
import dev.icetug.migrator.state.TableAudit;
import dev.icetug.migrator.state.TableKey;
import dev.icetug.upgrader.Decision.Outcome;
import dev.icetug.upgrader.commit.CatalogCommits;
import dev.icetug.upgrader.commit.FolderCommits;
import dev.icetug.upgrader.commit.PublishedTable;
import dev.icetug.upgrader.workload.Workload;
import dev.icetug.upgrader.workload.WorkloadReport;
import dev.icetug.verifier.baseline.Baseline;
import dev.icetug.verifier.findings.Finding;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Findings;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.table.PlainCopy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.TableMetadata;

/** All that happens to one table: the check, and then a rehearsal or the real thing. */
final class TableUpgrade {
  private final TableRef table;
  private final StoragePair sides;
  private final Optional<TableCatalog> catalog;
  private final UpgradeSettings options;
  private final RunContext context;
  private boolean entryIsReplaceable = true;
  private Outcome outcome = Outcome.FAILED;
  private Optional<Assessment> assessment = Optional.empty();
  private Optional<Baseline.Summary> baseline = Optional.empty();
  private Optional<String> target = Optional.empty();
  private Optional<String> recovery = Optional.empty();
  private Optional<FileCounts> deletesAfter = Optional.empty();
  private Optional<Verification> verification = Optional.empty();
  private Optional<Decision.Trials> trials = Optional.empty();
  private Optional<IcetugException> error = Optional.empty();

  TableUpgrade(
      TableRef table,
      StoragePair sides,
      Optional<TableCatalog> catalog,
      UpgradeSettings options,
      RunContext context) {
    this.table = table;
    this.sides = sides;
    this.catalog = table instanceof TableRef.InCatalog ? catalog : Optional.empty();
    this.options = options;
    this.context = context;
  }

  TableRef table() {
    return table;
  }

  Decision decision() {
    return new Decision(
        table.name(),
        catalog.isPresent() ? table.identifier() : Optional.empty(),
        entryIsReplaceable,
        outcome,
        assessment,
        baseline,
        target,
        recovery,
        deletesAfter,
        verification,
        trials,
        error);
  }

  void stop(IcetugException reason, Outcome ending) {
    outcome = ending;
    error = Optional.of(reason);
  }

  boolean mayGoOn(boolean force) {
    return error.isEmpty() && assessment.isPresent() && assessment.get().allows(force);
  }

  /** Runs one step on the current version. Damage that it meets revokes the proof of a copy. */
  private void withCurrent(Consumer<StoredTable> action) {
    SourceTables tables = new SourceTables(sides.source(), catalog);
    SuspectTable suspect = new SuspectTable(tables, table, context);
    try {
      checkAndRun(tables.read(table, context.warnings()), action);
    } catch (IcetugException e) {
      suspect.failedWith(e);
      throw e;
    } finally {
      suspect.found(signsOfDamage());
    }
  }

  private List<BoundedGroups.Group<FindingCode, Finding>> signsOfDamage() {
    Findings signs = new Findings();
    verification.ifPresent(check -> check.findings().forEach(signs::addAll));
    assessment.ifPresent(found -> found.addSignsOfDamageTo(signs));
    return signs.groups();
  }

  /** Gives a version, with any credentials that its catalog vends, after checking it. */
  private void checkAndRun(TablePointer entry, Consumer<StoredTable> action) {
    try (Storage storage = sides.source().withSettings(entry.settings())) {
      StoredTable current = StoredTable.read(storage, entry.file());
      if (assessment.isEmpty()) {
        PlainCopy.refuseForWriting(storage, context.parallel(), entry.file());
      }
      if (assessment.filter(found -> found.metadataFile().equals(entry.file())).isEmpty()) {
        assessment = Optional.of(UpgradeCheck.of(current, options, context));
      }
      outcome = assessment.orElseThrow().passes() ? Outcome.READY : Outcome.BLOCKED;
      action.accept(current);
    }
  }

  /** Returns those of the named branches that the table has. */
  List<String> check(boolean toApply) {
    List<String> branches = new ArrayList<>();
    withCurrent(
        current -> {
          branches.addAll(options.branchesOf(current.document()));
          if (toApply && mayGoOn(false)) {
            requireCommittable(current);
          }
        });
    return branches;
  }

  private void requireCommittable(StoredTable current) {
    String file = current.document().file();
    if (catalog.isPresent()) {
      return;
    }
    if (!FolderCommits.isFoundByName(file)) {
      throw new IcetugException(
          ErrorCode.NOT_REGISTERED,
          file,
          "%s is named as a catalog names its files, and only that catalog can commit to the table."
              .formatted(file),
          "Give it with --catalogs, --source-catalog and --table.");
    }
    String newest = TableLocator.newestIn(current.storage(), Locations.parent(file)).orElse(file);
    if (!Locations.name(newest).equals(Locations.name(file))
        && MetadataFiles.isMetadataName(table.name())) {
      throw new IcetugException(
          ErrorCode.CONFLICT,
          file,
          "%s is not the table's newest version, which is %s.".formatted(file, newest),
          "Give that, or the table's folder.");
    }
  }

  /** A draft that does not pass must be removed again. */
  private void requireDeletes(StoredTable current) {
    String location = current.document().location();
    if (!current.storage().features(location).deletes()) {
      throw new IcetugException(
          ErrorCode.STORE_LACKS_FEATURE,
          location,
          "%s lies in S3 Tables, where icetug cannot upgrade it.".formatted(table.name()),
          "Upgrade it with an engine, or before it is moved there.");
    }
  }

  /** {@code scratchCatalog} is needed only for a workload. */
  void rehearse(String folder, Optional<Workload> workload, Optional<TableCatalog> scratchCatalog) {
    withCurrent(
        current -> {
          Rehearsal rehearsal =
              new Rehearsal(current, sides.target(), folder, options.key(), context);
          baseline = Optional.of(rehearsal.baseline());
          FormatChange.Result result = rehearsal.upgrade(assessment.orElseThrow(), options);
          if (!take(result) || !hasPassed()) {
            outcome = Outcome.BLOCKED;
            return;
          }
          Optional<String> noWayBack = rehearsal.tryWayBack(result.published().orElseThrow());
          Optional<WorkloadReport> report =
              workload.map(
                  given ->
                      rehearsal.tryWorkload(
                          given, scratchCatalog.orElseThrow(), result.assessment(), options));
          trials = Optional.of(new Decision.Trials(noWayBack, report));
          List<Concern> concerns = new ArrayList<>();
          noWayBack.ifPresent(
              reason ->
                  concerns.add(
                      new Concern(
                          Concern.Code.NO_WAY_BACK,
                          current.document().file(),
                          reason.replaceFirst("\\.$", ""))));
          report.ifPresent(
              found -> found.problems().stream().map(Rehearsal::concernOf).forEach(concerns::add));
          assessment = Optional.of(result.assessment().with(concerns));
          outcome = assessment.get().passes() ? outcome : Outcome.BLOCKED;
        });
  }

  void apply(
      boolean force, Optional<String> recoveryFolder, Optional<String> stateDir, AuditedRun run) {
    withCurrent(
        current -> {
          // The table may have changed since the check, and has then been checked again.
          if (!mayGoOn(force)) {
            return;
          }
          requireDeletes(current);
          entryIsReplaceable = catalog.isEmpty() || new CatalogTables(catalog.get()).canRegister();
          Baselines baselines =
              new Baselines(
                  current.storage(),
                  stateDir.orElseGet(
                      () ->
                          Locations.join(current.document().location(), StateFolder.DEFAULT_NAME)),
                  current);
          TableAudit audit = auditOf(current, stateDir);
          audit.settle(AuditEvent.Kind.UPGRADED, intent -> wasCommitted(intent, current));
          List<String> unverified = baselines.pending();
          boolean hasWork = assessment.orElseThrow().hasWork();
          List<String> roots =
              hasWork || !unverified.isEmpty() ? TableCopy.rootsOf(current, context) : List.of();
          if (hasWork) {
            // A refused upgrade leaves nothing behind, not even in the audit record.
            requireCommittable(current);
            StoragePair own = new StoragePair(current.storage(), sides.target());
            recoveryFolder.ifPresent(folder -> TableCopy.requireOutside(own, roots, folder));
            run.startIn(audit.log());
          }
          if (!hasWork) {
            target = Optional.of(current.document().file());
            if (!unverified.isEmpty() && catalog.isEmpty()) {
              FolderCommits.finishHint(
                  current.storage(), current.document().file(), context.warnings());
            }
          } else if (!upgrade(current, roots, baselines, audit, force, recoveryFolder)) {
            outcome = Outcome.BLOCKED;
            return;
          }
          for (String earlier : unverified) {
            verifyPendingBaseline(earlier, current, roots, baselines);
          }
          outcome = Outcome.UPGRADED;
        });
  }

  private TableAudit auditOf(StoredTable current, Optional<String> stateDir) {
    TableIdentity identity = TableIdentity.read(current.storage(), current.document().file());
    return new RecordFinder(
            new StoragePair(current.storage(), current.storage()),
            MappingSpec.NONE,
            stateDir.stream().toList())
        .auditOf(
            new TableKey(table.name(), identity.uuid(), identity.location(), identity.location()),
            context.warnings());
  }

  /** The target's file is known only once the upgrade is committed. */
  private AuditEvent upgraded(TableDocument before) {
    return AuditEvent.of(
        AuditEvent.Kind.UPGRADED,
        table.name(),
        new JsonObject()
            .put("source_metadata", before.file())
            .put("source_format_version", (long) before.formatVersion())
            .put("target_metadata", target.orElse(null)));
  }

  /** A table that was in format 3 already had only its deletes to convert. */
  private boolean wasCommitted(AuditEvent intent, StoredTable current) {
    return current.document().formatVersion() > intent.facts().number("source_format_version")
        || !assessment.orElseThrow().hasWork();
  }

  /** Returns false if it committed nothing, because the draft or a later version did not pass. */
  private boolean upgrade(
      StoredTable current,
      List<String> roots,
      Baselines baselines,
      TableAudit audit,
      boolean force,
      Optional<String> recoveryFolder) {
    Storage storage = current.storage();
    TableDocument before = current.document();
    StoragePair own = new StoragePair(storage, sides.target());
    Baseline.Summary saved = baselines.save(options.key(), context);
    baseline = Optional.of(saved);
    recovery =
        recoveryFolder.map(folder -> RecoveryCopy.ensure(own, context, before, roots, folder));
    StorageFileIO io =
        new StorageFileIO(Permissions.writingLike(storage, before.file(), context.warnings()));
    PublishedTable published =
        catalog.isPresent()
            ? new CatalogCommits(catalog.get(), table.identifier().orElseThrow(), io)
            : new FolderCommits(before.file(), io);
    TableAudit.Intent intent = audit.intend(upgraded(before));
    baselines.markPending(saved.file());
    boolean committed;
    try {
      committed =
          change(
              current,
              published,
              BaselineComparison.inPlace(storage, saved.file(), roots, context),
              force);
    } catch (RuntimeException e) {
      noteAfterFailure(published, e);
      throw e;
    }
    if (committed) {
      intent.done(upgraded(before));
    } else {
      intent.abandoned();
    }
    if (!committed || hasPassed()) {
      baselines.clearPending(saved.file());
    }
    return committed;
  }

  /**
   * Makes the comparison that an earlier run failed or never finished. One that committed nothing
   * needs none.
   */
  private void verifyPendingBaseline(
      String earlier, StoredTable current, List<String> roots, Baselines baselines) {
    if (current.document().formatVersion() >= 3 && hasPassed()) {
      verification =
          Optional.of(
              BaselineComparison.inPlace(current.storage(), earlier, roots, context)
                  .of(target.orElseThrow(), VerifyOptions.ComparisonMode.WRITTEN_SINCE));
    }
    if (hasPassed()) {
      baselines.clearPending(earlier);
    }
  }

  private boolean hasPassed() {
    return verification.map(result -> result.outcome() == Verification.Outcome.PASS).orElse(true);
  }

  /** Returns whether the commit was made. */
  private boolean change(
      StoredTable before, PublishedTable published, BaselineComparison comparison, boolean force) {
    return take(
        new FormatChange(before, assessment.orElseThrow(), published, comparison, options, context)
            .run(force));
  }

  private boolean take(FormatChange.Result result) {
    assessment = Optional.of(result.assessment());
    verification = result.verification();
    target = result.published().map(after -> after.document().file());
    deletesAfter = result.published().map(after -> after.deletes("main"));
    return result.published().isPresent();
  }

  /**
   * A failed commit may have landed, so the table is read again to report whether it is format 3.
   */
  private void noteAfterFailure(PublishedTable published, RuntimeException failure) {
    try {
      noteTarget(published.current());
      noteTarget(published.refresh());
    } catch (RuntimeException unreachable) {
      failure.addSuppressed(unreachable);
    }
  }

  private void noteTarget(TableMetadata now) {
    target = now.formatVersion() >= 3 ? Optional.of(now.metadataFileLocation()) : Optional.empty();
  }
}
