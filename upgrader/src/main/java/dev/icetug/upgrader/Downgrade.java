package dev.icetug.upgrader;

import dev.icetug.copy.CopyResult;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.storage.access.EncryptionGuard;
import dev.icetug.core.table.WriteProperties;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.catalog.Catalogs;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.catalog.TemporaryEntries;
import dev.icetug.migrator.cutover.Cutover;
import dev.icetug.migrator.cutover.Registration;
import dev.icetug.migrator.move.Preflight;
import dev.icetug.migrator.result.Change;
import dev.icetug.migrator.source.Lag;
import dev.icetug.migrator.source.LiveSource;
import dev.icetug.migrator.source.SourceTables;
import dev.icetug.migrator.source.TableRef;
import dev.icetug.migrator.state.TableAudit;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.migrator.table.TableOutcome.Outcome;
import dev.icetug.upgrader.commit.FolderCommits;
import dev.icetug.upgrader.downgrade.Format2Draft;
import dev.icetug.upgrader.downgrade.Format2Metadata;
import dev.icetug.upgrader.downgrade.HeadComparison;
import dev.icetug.upgrader.downgrade.KeptSnapshots;
import dev.icetug.upgrader.downgrade.Obstacles;
import dev.icetug.upgrader.downgrade.Placement;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.table.PlainCopy;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Builds a format 2 table from a format 3 table as it is now, compares the rows, and registers it.
 * The original's files are never changed.
 */
public final class Downgrade {
  private static final int ROUNDS = 3;

  /** {@code lost} is what the format 2 table does not have. */
  public record Result(TableOutcome outcome, List<String> lost) {
    public boolean succeeded() {
      return outcome.outcome() != Outcome.FAILED;
    }
  }

  private final StoragePair sides;
  private final Catalogs catalogs;
  private final TableRef table;
  private final DowngradeRequest request;
  private final RunContext context;
  private final SourceTables sources;
  private final FinishedDowngrade finished;
  private final TableOutcome.Builder report;
  private List<String> lost = List.of();
  private CopyResult copied = CopyResult.NOTHING;
  private Change change = Change.NONE;
  private boolean leftTwoEntries;

  public Downgrade(
      StoragePair sides, RunContext context, Catalogs catalogs, DowngradeRequest request) {
    this.sides = catalogs.reaching(sides);
    this.catalogs = catalogs;
    this.table = request.table();
    this.request = request;
    this.context = context;
    this.sources = new SourceTables(sides.source(), catalogs.source());
    this.finished = new FinishedDowngrade(this.sides, catalogs, request, context);
    this.report = TableOutcome.builder(table, context.warnings());
  }

  /** A failure is an outcome too. */
  public Result run() {
    Outcome outcome;
    try {
      outcome = rounds();
    } catch (IcetugException e) {
      report.error(e);
      outcome = Outcome.FAILED;
    }
    if (outcome == Outcome.FAILED && leftTwoEntries) {
      warnOfTwoEntries();
    }
    return new Result(report.copy(copied).change(change).build(outcome), lost);
  }

  private Outcome rounds() {
    for (TableCatalog catalog :
        Stream.concat(catalogs.source().stream(), catalogs.target().stream()).toList()) {
      if (!request.dryRun()) {
        table
            .identifier()
            .ifPresent(name -> new TemporaryEntries(catalog).recover(name, context.warnings()));
      }
    }
    if (table instanceof TableRef.InCatalog && sources.find(table, new Warnings()).isEmpty()) {
      return alreadyRetired();
    }
    try (LiveSource source = new LiveSource(sources, table)) {
      for (int round = 0; round < ROUNDS; round++) {
        Optional<Outcome> outcome =
            source.follow(
                () -> {
                  try (LiveSource.Pin pin = source.pin(context.warnings())) {
                    return round(StoredTable.read(pin.storage(), pin.file()));
                  }
                });
        if (outcome.isPresent()) {
          return outcome.get();
        }
      }
    }
    throw new IcetugException(
        ErrorCode.POINTER_MOVED,
        table.name(),
        "%s was committed to during each of %d attempts.".formatted(table.name(), ROUNDS),
        "Stop its writers, and run the command again.");
  }

  /** Nothing if somebody committed meanwhile. */
  private Optional<Outcome> round(StoredTable current) {
    TableDocument source = current.document();
    report.sourceMetadata(source.file());
    if (source.formatVersion() < 3) {
      return Optional.of(alreadyDone(current));
    }
    PlainCopy.refuseForWriting(current.storage(), context.parallel(), source.file());
    StoragePair own = new StoragePair(current.storage(), sides.target());
    DowngradeFolders folders = new DowngradeFolders(current, own, request.mappings(), context);
    Placement placement = folders.place();
    DowngradeTarget target = new DowngradeTarget(own, source, placement.metadataFolder());

    Optional<DowngradeEntry> entry =
        catalogs
            .target()
            .map(
                catalog ->
                    new DowngradeEntry(
                        catalog,
                        Preflight.targetName(catalogs, table, placement.location()),
                        target,
                        sourceCatalog(),
                        request.replaceEntry()));
    Optional<StoredTable> inUse = committedSinceDowngrade(target, placement, entry);
    if (inUse.isPresent()) {
      return finishWith(inUse.get(), target, placement, entry);
    }
    Optional<TableDocument> held = target.requireUntouched();
    entry.ifPresent(found -> found.requireAccepted(placement, request.retireSource()));
    KeptSnapshots kept = new KeptSnapshots(source, request.givenUp());
    kept.requireNoLoss(context.warnings());
    WriteProperties.requireMovable(source.location(), source.properties(), placement.map());
    new Obstacles(current.storage(), source, context).requireNone(kept);
    EncryptionGuard.require(own.source(), source.file(), own.target(), placement.metadataFolder());
    lost = new Format2Metadata(source).losses(kept);
    if (request.dryRun()) {
      return Optional.of(Outcome.PLANNED);
    }

    folders.prepare(placement);
    HeadComparison comparison = new HeadComparison(own, placement, context);
    Optional<TableDocument> earlier =
        held.filter(
            found ->
                found.formatVersion() == 2
                    && found.lastUpdatedMillis() == source.lastUpdatedMillis()
                    && kept.missingIn(found).isEmpty());
    Verification check =
        earlier.isPresent()
            ? comparison.of(kept, earlier.get())
            : build(target, kept, placement, comparison);
    report.verification(check);
    if (check.outcome() != Verification.Outcome.PASS) {
      return Optional.of(Outcome.FAILED);
    }
    String file = check.target().metadataFile();
    report.targetMetadata(file);
    if (earlier.isPresent()) {
      recordOf(target, placement).settlePublication();
      FolderCommits.finishHint(own.target(), file, context.warnings());
    }
    if (entry.isPresent()
        ? !cutOver(entry.get(), source.file(), file)
        : hasMovedOn(source.file())) {
      return Optional.empty();
    }
    report.lag(Lag.NONE);
    return Optional.of(change == Change.NONE ? Outcome.UP_TO_DATE : Outcome.MIGRATED);
  }

  private DowngradeRecord recordOf(DowngradeTarget target, Placement placement) {
    return DowngradeRecord.of(
        target.sides(),
        table.name(),
        target.source().uuid(),
        placement.location(),
        context.warnings());
  }

  /**
   * The target's current version, if its writers have gone on from the downgrade of this version.
   */
  private Optional<StoredTable> committedSinceDowngrade(
      DowngradeTarget target, Placement placement, Optional<DowngradeEntry> entry) {
    return (entry.isPresent() ? entry.get().pointerInTarget() : target.newest())
        .map(file -> StoredTable.read(sides.target(), file))
        .filter(current -> current.document().uuid().equalsIgnoreCase(target.source().uuid()))
        .filter(current -> target.untouched(current.document().file()).isEmpty())
        .filter(
            current ->
                recordOf(target, placement)
                    .follows(current.document(), DowngradeRecord.Original.of(target.source())));
  }

  /** Nothing is left to build, but the original's entry may still have to be retired. */
  private Optional<Outcome> finishWith(
      StoredTable inUse,
      DowngradeTarget target,
      Placement placement,
      Optional<DowngradeEntry> entry) {
    String file = inUse.document().file();
    finished.requireSound(inUse);
    if (request.retireSource()) {
      entry.orElseThrow().requireOriginalServed(placement, request.givenUp(), context.warnings());
      report.verification(compareBeforeRetiring(target, placement));
      if (request.dryRun()) {
        return Optional.of(Outcome.PLANNED);
      }
    }
    report.targetMetadata(file);
    String sourceFile = target.source().file();
    if (entry.isPresent() ? !settleSource(entry.get(), sourceFile, file) : hasMovedOn(sourceFile)) {
      return Optional.empty();
    }
    report.lag(Lag.NONE);
    return Optional.of(change == Change.NONE ? Outcome.UP_TO_DATE : Outcome.MIGRATED);
  }

  /**
   * A retirement needs a comparison in the same run, for which the downgrade's own version serves.
   */
  private Verification compareBeforeRetiring(DowngradeTarget target, Placement placement) {
    KeptSnapshots kept = new KeptSnapshots(target.source(), request.givenUp());
    kept.requireNoLoss(context.warnings());
    Optional<Verification> check =
        recordOf(target, placement)
            .resultOf(DowngradeRecord.Original.of(target.source()))
            .filter(file -> sides.target().file(file).isPresent())
            .map(
                file ->
                    new HeadComparison(target.sides(), placement, context)
                        .of(kept, StoredTable.read(sides.target(), file).document()));
    return check
        .filter(result -> result.outcome() == Verification.Outcome.PASS)
        .orElseThrow(
            () ->
                new IcetugException(
                    ErrorCode.DIVERGED_TARGET,
                    target.folder(),
                    "%s is downgraded and its target has been written to since, but the version that the downgrade wrote no longer compares with the original. %s."
                        .formatted(
                            table.name(),
                            check
                                .flatMap(Verification::firstProblem)
                                .orElse("That version is gone")),
                    "An expiry at the target has that effect. Check the table yourself, and drop"
                        + " the original's entry without purge."));
  }

  /** An earlier run may have dropped the table's entry. */
  private Outcome alreadyRetired() {
    StoredTable current = finished.registered().orElseThrow(() -> sources.absent(table));
    report.sourceMetadata(finished.requireRetired(current));
    report.targetMetadata(current.document().file());
    report.registeredAs(catalogs.targetName(table.identifier().orElseThrow()));
    report.retired(true);
    return Outcome.UP_TO_DATE;
  }

  /** An earlier run may have moved the table's own entry. */
  private Outcome alreadyDone(StoredTable current) {
    TableDocument source = current.document();
    boolean ownEntry =
        table instanceof TableRef.InCatalog named
            && catalogs
                .target()
                .flatMap(catalog -> catalog.find(catalogs.targetName(named.entry())))
                .filter(entry -> entry.pointer().equals(source.file()))
                .isPresent();
    if (!ownEntry || !request.mappings().isTarget(source.file(), sides.target())) {
      throw new IcetugException(
          ErrorCode.UNSUPPORTED_FORMAT,
          source.file(),
          "%s is format %d already.".formatted(table.name(), source.formatVersion()),
          "Use migrate to copy it, or register to put it in a catalog.");
    }
    finished.requireSound(current);
    report.targetMetadata(source.file());
    report.registeredAs(catalogs.targetName(table.identifier().orElseThrow()));
    return Outcome.UP_TO_DATE;
  }

  /** Publishes the new table only if it passes. */
  private Verification build(
      DowngradeTarget target, KeptSnapshots kept, Placement placement, HeadComparison comparison) {
    try (Format2Draft draft = new Format2Draft(target.sides(), kept, placement, context)) {
      byte[] metadata = draft.write();
      copied = copied.then(draft.copyDataFiles());
      String file = target.nextFile();
      Verification check =
          comparison.of(kept, TableDocument.read(file, SeekableInput.of(metadata)));
      if (check.outcome() == Verification.Outcome.PASS) {
        // The copy may have taken days.
        boolean hadVersion = target.requireUntouched().isPresent();
        TableAudit.Intent intent =
            recordOf(target, placement)
                .intend(
                    table.name(),
                    sourceCatalog(),
                    DowngradeRecord.Original.of(target.source()),
                    file);
        draft.publish(file, metadata);
        intent.done();
        change = change.and(hadVersion ? Change.CATCH_UP : Change.FIRST_COPY);
      }
      return check;
    }
  }

  /** Empty for a table that was given by its location. */
  private String sourceCatalog() {
    return catalogs.source().map(TableCatalog::name).orElse("");
  }

  private String sourcePointer() {
    return sources.read(table, new Warnings()).file();
  }

  private boolean hasMovedOn(String sourceFile) {
    return !sourcePointer().equals(sourceFile);
  }

  /**
   * Returns false if a commit came first, which is then in the source and has to be taken along.
   */
  private boolean cutOver(DowngradeEntry entry, String sourceFile, String file) {
    if (hasMovedOn(sourceFile)) {
      return false;
    }
    if (!entry.pointsTo(file)) {
      if (!entry.pointAt(file, context)) {
        return false;
      }
      change = change.and(Change.REGISTRATION);
    }
    return settleSource(entry, sourceFile, file);
  }

  /** Retires the original's entry, or warns that it stays. Returns false if it has had a commit. */
  private boolean settleSource(DowngradeEntry entry, String sourceFile, String file) {
    report.registeredAs(entry.name());
    if (!(table instanceof TableRef.InCatalog named)) {
      return !hasMovedOn(sourceFile);
    }
    String now = sourcePointer();
    leftTwoEntries = !entry.isInTarget(now);
    if (now.equals(sourceFile)) {
      if (request.retireSource()) {
        new Registration(entry.catalog(), sides.target(), context)
            .requireSourceNotNeeded(entry.name(), file, request.givenUp());
      }
      return leave(
          entry.cutoverTo(file, context), new CatalogEntry(named.entry(), sourceFile, Map.of()));
    }
    return entry.isInTarget(now);
  }

  private void warnOfTwoEntries() {
    context
        .warnings()
        .add(
            Warnings.Code.TWO_CATALOGS,
            report.build().sourceMetadata().orElse(""),
            "%s now has an entry in each format, and a commit to one does not reach the other."
                .formatted(table.name()));
  }

  private boolean leave(Cutover cutover, CatalogEntry old) {
    if (!request.retireSource()) {
      warnOfTwoEntries();
      return true;
    }
    cutover.announceRetirement(old.pointer(), false);
    boolean dropped = cutover.retire(catalogs.source().orElseThrow(), old);
    report.retired(dropped);
    if (dropped) {
      change = Change.RETIREMENT;
    } else {
      cutover.withdrawRetirement();
    }
    return dropped;
  }
}
