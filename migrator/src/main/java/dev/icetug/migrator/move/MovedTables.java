package dev.icetug.migrator.move;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.core.table.ServedMark;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.catalog.CatalogTables;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.cutover.Cutover;
import dev.icetug.migrator.cutover.Subject;
import dev.icetug.migrator.proof.Proof;
import dev.icetug.migrator.proof.Revocation;
import dev.icetug.migrator.served.ServedFiles;
import dev.icetug.migrator.served.UndoneCommit;
import dev.icetug.migrator.source.TablePointer;
import dev.icetug.migrator.source.TableRef;
import dev.icetug.migrator.state.StateSearch;
import dev.icetug.migrator.state.StateStore;
import dev.icetug.migrator.state.TableKey;
import dev.icetug.migrator.state.TableState;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.verifier.Verifier;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.StagedMetadata;
import dev.icetug.verifier.options.VerifyOptions;
import java.util.Optional;
import org.apache.iceberg.catalog.TableIdentifier;

/** Settles a table whose source has no entry left, because an earlier run finished its move. */
final class MovedTables {
  private final MigrationSetup setup;
  private final StateStore states;

  MovedTables(MigrationSetup setup, StateStore states) {
    this.setup = setup;
    this.states = states;
  }

  /** For a source entry that already points into the target. */
  TableOutcome afterMoveInPlace(TableRef ref, TablePointer pointer, RunContext context) {
    Optional<TableCatalog> target = setup.catalogs().target();
    if (target.isPresent()
        && !targetEntry(ref).map(CatalogEntry::pointer).equals(Optional.of(pointer.file()))) {
      requireWhole(ref, pointer, context);
      throw new IcetugException(
          ErrorCode.NOT_REGISTERED,
          ref.name(),
          "%s already lies at the target, so there is nothing to move, but the target catalog does not point to %s."
              .formatted(ref.name(), pointer.file()),
          "Use register.");
    }
    return settle(
        ref, target.isPresent() ? finishCommits(ref, pointer, context) : pointer, context);
  }

  /**
   * A move in place takes several commits in a REST catalog. A kill or a writer's commit may come
   * between them.
   */
  private TablePointer finishCommits(TableRef ref, TablePointer pointer, RunContext context) {
    TableCatalog catalog = setup.catalogs().target().orElseThrow();
    if (setup.request().dryRun() || new CatalogTables(catalog).serving().isEmpty()) {
      return pointer;
    }
    try (Storage storage = setup.sides().target().withSettings(pointer.settings())) {
      new UndoneCommit(storage, pointer.file(), context.warnings())
          .requireNone(setup.request().discardTargetCommits());
      ServedFiles.Origin origin = new ServedFiles(storage).originOf(pointer.file()).orElse(null);
      TableIdentifier name = setup.catalogs().targetName(ref.identifier().orElseThrow());
      if (origin == null) {
        Optional<String> movedTo = unfinishedMove(storage, pointer.file());
        movedTo.ifPresent(
            file -> new CatalogTables(catalog, storage, false).restoreProperties(name, file));
        return movedTo.flatMap(file -> targetEntry(ref)).map(TablePointer::of).orElse(pointer);
      }
      if (origin.whole()) {
        return pointer;
      }
      CatalogEntry entry = new CatalogEntry(name, pointer.file(), pointer.settings());
      TableKey key = keyOf(ref, entry);
      Cutover cutover =
          new Cutover(
              new Subject.Table(storage, origin.registered()),
              catalog,
              name,
              Cutover.Ledger.ofMove(
                  states.open(key, context.warnings()), key, setup.sourceCatalogOf(ref)),
              context.warnings());
      if (cutover.register(Optional.of(entry), Optional::empty) == Cutover.Registered.LOST_RACE) {
        throw Cutover.committedTo(name, catalog);
      }
      return targetEntry(ref).map(TablePointer::of).orElse(pointer);
    }
  }

  /** The file that the entry was being moved to, if that move's end was never recorded. */
  private static Optional<String> unfinishedMove(Storage storage, String pointer) {
    return new ServedFiles(storage)
        .markOf(pointer)
        .flatMap(ServedMark::move)
        .map(ServedMark.Move::to)
        .filter(file -> storage.file(file).isPresent());
  }

  /** For a name that the source catalog lacks. That is a failure, unless the table was retired. */
  TableOutcome afterRetirement(TableRef ref, RunContext context) {
    boolean named = ref instanceof TableRef.InCatalog inCatalog && inCatalog.named();
    CatalogEntry entry = named ? targetEntry(ref).orElse(null) : null;
    if (entry == null || !setup.isAtTarget(entry.pointer())) {
      throw setup.sources().absent(ref);
    }
    TableKey key = keyOf(ref, entry);
    TableState state = states.open(key, context.warnings()).remembered().orElse(null);
    // Version 1 of the state did not record retirements, so there the request is the only sign of
    // one.
    boolean retired =
        state != null
            && (state.source().retired()
                || (state.source().uuid().isEmpty() && setup.request().retireSource()));
    if (!retired) {
      TableOutcome.warnOfDrop(context.warnings(), ref.name(), entry.pointer());
      throw setup
          .sources()
          .absent(ref)
          .withNextStep(
              "Check whether it was renamed or dropped. If a run with another state folder retired"
                  + " it, nothing is left to do.");
    }
    requireNotRenamed(key);
    return settle(ref, TablePointer.of(entry), context);
  }

  /** A level that reads data is never met by looking at the copy alone, if it has an original. */
  private TableOutcome settle(TableRef ref, TablePointer copy, RunContext context) {
    MoveSettings request = setup.request();
    boolean compares =
        request.recheck()
            && request.level().includes(VerifyOptions.Level.BYTES)
            && !request.dryRun()
            && !request.replica();
    Optional<Verification> check =
        compares ? new FormerSource(setup).compare(ref, copy, context) : Optional.empty();
    if (check.isEmpty()) {
      requireWhole(ref, copy, context);
      return TableOutcome.alreadyMoved(ref, copy.file(), context.warnings());
    }
    return TableOutcome.builder(ref, context.warnings())
        .targetMetadata(copy.file())
        .verification(check.get())
        .build(
            check.get().outcome() == Verification.Outcome.PASS
                ? TableOutcome.Outcome.UP_TO_DATE
                : TableOutcome.Outcome.FAILED);
  }

  private Optional<CatalogEntry> targetEntry(TableRef ref) {
    return setup
        .catalogs()
        .target()
        .flatMap(
            catalog -> catalog.find(setup.catalogs().targetName(ref.identifier().orElseThrow())));
  }

  private TableKey keyOf(TableRef ref, CatalogEntry entry) {
    try (Storage storage = setup.sides().target().withSettings(entry.settings())) {
      TableIdentity copy = TableIdentity.read(storage, entry.pointer());
      return new TableKey(
          ref.name(),
          copy.uuid(),
          setup.request().mappings().sourceOf(copy.location(), storage).orElse(""),
          copy.location());
    }
  }

  /** A table that lives on under another name may have commits that its copy lacks. */
  private void requireNotRenamed(TableKey key) {
    Storage source = setup.sides().source();
    String folder = source.absolute(key.sourceLocation());
    Optional<TableIdentifier> renamed =
        setup.findInSourceCatalog(
            key.uuid(),
            file ->
                !setup.isAtTarget(file)
                    && (folder.isEmpty() || source.normalizer().contains(folder, file)));
    if (renamed.isPresent()) {
      throw new IcetugException(
          ErrorCode.NO_TABLE,
          key.name(),
          "%s was renamed to %s at the source.".formatted(key.name(), renamed.get()),
          "Give its new name.");
    }
  }

  /** Compares the table with itself, which shows that it is whole and lies all at the target. */
  private void requireWhole(TableRef ref, TablePointer pointer, RunContext context) {
    VerifyOptions.Level level = setup.request().level();
    if (level != VerifyOptions.Level.STRUCTURE && setup.request().recheck()) {
      context
          .warnings()
          .add(
              Warnings.Code.NOT_COMPARED,
              pointer.file(),
              "%s already lies at the target, and was only checked by itself. If it has an original, give verify that metadata file."
                  .formatted(ref.name()));
    }
    MappingSpec given = setup.request().mappings();
    String source = given.source().orElse("none://source");
    MappingSpec mappings = given.withSource(source).forCopy(source, pointer.file());
    try (Storage storage = setup.sides().target().withSettings(pointer.settings())) {
      Verification check =
          Verifier.verify(
              new StoragePair(storage, storage),
              context,
              pointer.file(),
              pointer.file(),
              StagedMetadata.NONE,
              VerifyOptions.builder(mappings)
                  .level(level == VerifyOptions.Level.ROWS ? level : VerifyOptions.Level.STRUCTURE)
                  .build());
      StateSearch states =
          new StateSearch(new StoragePair(storage, storage), given, setup.request().stateDir());
      Revocation.onDamage(states, storage, pointer.file(), check.findings());
      if (check.firstProblem().isPresent()) {
        throw new IcetugException(
            ErrorCode.DAMAGED_TARGET,
            pointer.file(),
            "%s already points into the target, at %s, but is not whole there. %s."
                .formatted(ref.name(), pointer.file(), check.firstProblem().get()),
            "Run inspect on it.");
      }
      Revocation.identityOf(storage, pointer.file())
          .map(states::historyOf)
          .flatMap(Proof::of)
          .ifPresent(Proof::requireUndamaged);
    }
  }
}
