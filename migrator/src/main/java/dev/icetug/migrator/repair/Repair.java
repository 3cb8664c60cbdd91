package dev.icetug.migrator.repair;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.location.Locations;
import dev.icetug.core.location.Mapping;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.core.table.ViewFile;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.catalog.Catalogs;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.cutover.Registration;
import dev.icetug.migrator.fleet.FleetCollector;
import dev.icetug.migrator.fleet.FleetMigration;
import dev.icetug.migrator.fleet.FleetReport;
import dev.icetug.migrator.move.Preflight;
import dev.icetug.migrator.proof.Revocation;
import dev.icetug.migrator.result.Change;
import dev.icetug.migrator.result.Grade;
import dev.icetug.migrator.result.Problem;
import dev.icetug.migrator.result.TableResult;
import dev.icetug.migrator.result.TableRow;
import dev.icetug.migrator.select.Selection;
import dev.icetug.migrator.source.SourceTables;
import dev.icetug.migrator.source.TableRef;
import dev.icetug.migrator.state.RepairState;
import dev.icetug.migrator.state.StateSearch;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.migrator.table.TableOutcome.Outcome;
import dev.icetug.verifier.check.Checked;
import dev.icetug.verifier.check.TableCheck;
import dev.icetug.verifier.findings.Finding;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.table.PlainCopy;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Makes plain copies usable where they lie. It is a side-by-side move whose source is the copy
 * itself, mounted under the prefix that it records. So the original is never read, and no existing
 * file is changed but a version hint.
 *
 * @param request its mappings are added to the one that is worked out
 * @param command goes into the audit record
 */
public record Repair(
    StoragePair sides, Catalogs catalogs, MoveSettings request, List<String> command) {
  /**
   * One table.
   *
   * @param check of the repaired metadata, read with no mount
   * @param offers the versions to take instead if that check failed, each as a line of text
   */
  public record Repaired(
      TableOutcome outcome, Optional<Mapping> mapping, Optional<Checked> check, List<String> offers)
      implements TableResult {
    Repaired(TableOutcome outcome, Optional<Mapping> mapping, Optional<Checked> check) {
      this(outcome, mapping, check, List.of());
    }

    private Problem withOffers(Problem problem) {
      return offers.isEmpty()
          ? problem
          : new Problem(problem.code(), problem.message() + "\n" + String.join("\n", offers));
    }

    @Override
    public Optional<IcetugException> error() {
      return outcome.error();
    }

    @Override
    public TableRow row() {
      TableRow.Builder row = outcome.row().toBuilder();
      check.ifPresent(
          found ->
              row.grade(Grade.of(found.outcome()))
                  .problem(Problem.of(found.findings()).map(this::withOffers)));
      return row.build();
    }
  }

  public FleetReport<Repaired> run(Selection selection, RunContext context) {
    catalogs.target().ifPresent(TableCatalog::checkReachable);
    FleetCollector<Repaired> collector =
        new FleetCollector<>(
            selection,
            context,
            (table, reason, skipped, warnings) ->
                new Repaired(
                    TableOutcome.stopped(table, reason, skipped, warnings),
                    Optional.empty(),
                    Optional.empty()));
    collector.finishAll("Repairing tables", this::repair);
    return collector.report(FleetReport.Purpose.ACTION);
  }

  /** A version that is incomplete fails, with offers of what can be repaired in its place. */
  private Repaired repair(TableRef table, RunContext context) {
    String found;
    try {
      found = locate(table, context);
    } catch (IcetugException e) {
      throw MetadataFiles.isMetadataName(e.location())
          ? withOffers(e, table, e.location(), context)
          : e;
    }
    Repaired repaired;
    try {
      repaired = repairVersion(table, found, context);
    } catch (IcetugException e) {
      throw withOffers(e, table, found, context);
    }
    return repaired
            .check()
            .filter(check -> check.outcome() == Verification.Outcome.FAIL)
            .isPresent()
        ? new Repaired(
            repaired.outcome(), repaired.mapping(), repaired.check(), offers(table, found, context))
        : repaired;
  }

  private String locate(TableRef table, RunContext context) {
    String found =
        new SourceTables(sides.target(), Optional.empty()).read(table, context.warnings()).file();
    FolderVersion inFolder =
        new FolderVersion(sides.target(), Locations.parent(found), context.warnings());
    if (!MetadataFiles.isMetadataName(table.name())) {
      inFolder.requireHintedVersion();
    }
    return continuationOf(found, table, inFolder).orElse(found);
  }

  /**
   * The version that the table has now, if an earlier run has repaired this file and put it in use.
   */
  private Optional<String> continuationOf(String file, TableRef table, FolderVersion inFolder) {
    Storage storage = sides.target();
    if (PlainCopy.findByPlace(storage, file).isEmpty()) {
      return Optional.empty();
    }
    RepairState home = RepairState.around(inFolder.folder());
    Optional<TableDocument> inUse =
        catalogs
            .target()
            .flatMap(
                catalog -> catalog.find(Preflight.targetName(catalogs, table, home.tableFolder())))
            .map(CatalogEntry::pointer)
            .filter(pointer -> storage.normalizer().contains(home.metadataFolder(), pointer))
            .filter(pointer -> PlainCopy.findByPlace(storage, pointer).isEmpty())
            .or(inFolder::ownVersion)
            .flatMap(current -> WholeVersions.readTable(storage, current));
    return inUse
        .filter(current -> comesFrom(current, file))
        .filter(
            current ->
                inFolder.copiesAfter(file).stream().noneMatch(later -> hasVersion(current, later)))
        .map(TableDocument::file);
  }

  /** The rewritten form in a side folder does not count, so that a rerun mends its files. */
  private boolean comesFrom(TableDocument current, String file) {
    return !Locations.name(current.file()).equals(Locations.name(file))
        && hasVersion(current, file);
  }

  /** A rewritten version keeps its time, by which the log of each later one knows it. */
  private boolean hasVersion(TableDocument table, String file) {
    TableIdentity version = TableIdentity.read(sides.target(), file);
    long written = version.lastUpdatedMillis();
    return TableIdentity.isSameTable(table.uuid(), version.uuid())
        && (table.lastUpdatedMillis() == written || table.metadataLog().containsValue(written));
  }

  private IcetugException withOffers(
      IcetugException failure, TableRef table, String file, RunContext context) {
    IcetugException explained = failure;
    if (failure.code() == ErrorCode.MISSING_FILE || failure.code() == ErrorCode.DAMAGED_FILE) {
      for (String offer : offers(table, file, context)) {
        explained = explained.withLine(offer);
      }
    }
    return explained;
  }

  private List<String> offers(TableRef table, String incomplete, RunContext context) {
    boolean named =
        command.stream().anyMatch(word -> word.equals("--table") || word.startsWith("--table="));
    Optional<TableIdentifier> name =
        table.identifier().filter(unused -> catalogs.target().isPresent() && !named);
    return new WholeVersions(sides.target(), request, context)
        .insteadOf(incomplete).stream()
            .map(version -> new Offer(sides.target(), version).describe(command, name))
            .toList();
  }

  private Repaired repairVersion(TableRef table, String found, RunContext context) {
    Storage storage = sides.target();
    boolean view = ViewFile.isView(storage, found);
    String holder = Locations.parent(found);
    FolderVersion inFolder = new FolderVersion(storage, holder, context.warnings());
    TableOutcome.Builder report =
        TableOutcome.builder(table, context.warnings()).sourceMetadata(found);
    if (view) {
      report.view(true);
    }
    String file = found;
    Outcome outcome = Outcome.UP_TO_DATE;
    Change change = Change.NONE;
    Optional<Mapping> mapping = Optional.empty();
    Optional<PlainCopy> copy = PlainCopy.find(storage, context.parallel(), found);
    if (copy.isPresent() && copy.get().kind() == PlainCopy.Kind.EDITED) {
      throw copy.get().refusal();
    }
    if (copy.isPresent()) {
      CopyPlace place = CopyPlace.of(storage, found, request.mappings());
      mapping = Optional.of(place.workedOut());

      TableOutcome rewritten =
          rewrite(found, place, replacesIncomplete(found, inFolder, context), context);
      file = rewritten.targetMetadata().orElseThrow();
      outcome = rewritten.outcome();
      change = outcome == Outcome.UP_TO_DATE ? Change.NONE : Change.REPAIR;
      rewritten.plan().ifPresent(report::plan);
      report.copy(rewritten.copy()).size(rewritten.size());
    }
    report.targetMetadata(file).change(change);
    if (request.dryRun()) {
      new WholeVersions(storage, request, context).requireFiles(found);
      return new Repaired(report.build(outcome), mapping, Optional.empty());
    }
    Checked check =
        new TableCheck(storage, context, request.level(), VerifyOptions.Snapshots.REFS).check(file);
    Revocation.onDamage(
        new StateSearch(sides, MappingSpec.NONE, Optional.empty()),
        storage,
        file,
        check.findings());
    if (check.outcome() != Verification.Outcome.PASS) {
      return new Repaired(report.build(Outcome.FAILED), mapping, Optional.of(check));
    }
    if (copy.isPresent()) {
      file = inFolder.publish(file);
      report.targetMetadata(file);
    } else {
      inFolder.updateHint();
    }
    if (catalogs.target().isPresent()) {
      TableIdentifier name =
          Preflight.targetName(catalogs, table, TableIdentity.read(storage, file).location());
      requireNotTheOriginals(name, RepairState.around(holder).metadataFolder());
      if (new Registration(catalogs.target().get(), storage, context)
          .register(name, file, Optional.empty())) {
        outcome = Outcome.MIGRATED;
        report.change(change.and(Change.REGISTRATION));
      }
      report.registeredAs(name);
    }
    return new Repaired(report.build(outcome), mapping, Optional.of(check));
  }

  /**
   * Whether every later version is incomplete. An earlier run may have rewritten one of them before
   * it failed its check, and only such a file may be discarded.
   */
  private boolean replacesIncomplete(String file, FolderVersion inFolder, RunContext context) {
    List<String> later = inFolder.copiesAfter(file);
    return !later.isEmpty()
        && inFolder.sideFoldersHaveNoCommit()
        && new WholeVersions(sides.target(), request, context)
            .insteadOf(later.get(0)).stream().anyMatch(whole -> whole.file().equals(file));
  }

  /** A restore drill must not send a table's readers and writers to the backup. */
  private void requireNotTheOriginals(TableIdentifier name, String metadataFolder) {
    TableCatalog catalog = catalogs.target().orElseThrow();
    CatalogEntry entry = catalog.find(name).orElse(null);
    if (entry != null
        && !catalog.isFolderBased()
        && !sides.target().normalizer().contains(metadataFolder, entry.pointer())) {
      throw new IcetugException(
          ErrorCode.CONFLICT,
          name.toString(),
          "The copy is repaired, but %s in the catalog %s points to %s, and was left as it is."
              .formatted(name, catalog.name(), entry.pointer()),
          "Choose another name or catalog. To replace that entry, run repair without a catalog and"
              + " then register with --expect.");
    }
  }

  private TableOutcome rewrite(String file, CopyPlace place, boolean goesBack, RunContext context) {
    Storage storage = sides.target();
    RepairState state = RepairState.around(Locations.parent(file));
    MoveSettings move =
        MoveSettings.builder(request.equivalence().withMappings(MappingSpec.of(place.mappings())))
            .stateDir(state.location())
            .discardTargetCommits(goesBack)
            .givenUp(request.givenUp())
            .sideBySide(true)
            .recheck(true)
            .dryRun(request.dryRun())
            .build();
    Catalogs none = new Catalogs(Optional.empty(), Optional.empty(), catalogs.namespaces());
    MigrationSetup setup =
        MigrationSetup.of(
            new StoragePair(place.mountedIn(storage), storage), none, move, context.parallel());
    TableRef asRecorded = new TableRef.AtLocation(place.recordedName(file), Optional.empty());
    RunContext quiet = new RunContext(context.parallel(), context.progress(), new Warnings());
    TableOutcome outcome = FleetMigration.moveAsStep(setup, asRecorded, quiet, command);
    // That both sides are one store is the point here, and no danger.
    context.warnings().addAllBut(Warnings.Code.SHARED_STORAGE, quiet.warnings());
    if (outcome.outcome() == Outcome.FAILED) {
      throw outcome
          .error()
          .orElseGet(() -> notWhole(state.tableFolder(), outcome.verification().orElseThrow()));
    }
    return outcome;
  }

  private static IcetugException notWhole(String folder, Verification check) {
    Finding first =
        check.findings().stream()
            .filter(group -> group.key().severity() != Finding.Severity.WARNING)
            .findFirst()
            .orElseThrow()
            .samples()
            .get(0);
    return new IcetugException(
        ErrorCode.DAMAGED_FILE,
        first.location(),
        "%s is not a whole table: %s at %s.".formatted(folder, first.code(), first.location()),
        "Restore that file. If only older snapshots need it, add --current-snapshot-only.");
  }
}
