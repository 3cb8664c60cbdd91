package dev.icetug.upgrader;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.FolderTables;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.catalog.Catalogs;
import dev.icetug.migrator.proof.Revocation;
import dev.icetug.migrator.state.AuditEvent;
import dev.icetug.migrator.state.StateSearch;
import dev.icetug.verifier.check.Checked;
import dev.icetug.verifier.check.TableCheck;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.options.VerifyOptions;
import java.util.Optional;

/**
 * Recognises a downgrade that an earlier run has finished, and checks that its result still stands.
 */
record FinishedDowngrade(
    StoragePair sides, Catalogs catalogs, DowngradeRequest request, RunContext context) {
  /**
   * The version that the table's name has in the target catalog, if it lies under a target prefix.
   */
  Optional<StoredTable> registered() {
    return request
        .table()
        .identifier()
        .flatMap(
            name -> catalogs.target().flatMap(catalog -> catalog.find(catalogs.targetName(name))))
        .map(CatalogEntry::pointer)
        .filter(pointer -> request.mappings().isTarget(pointer, sides.target()))
        .map(pointer -> StoredTable.read(sides.target(), pointer));
  }

  private DowngradeRecord recordOf(TableDocument downgraded) {
    return DowngradeRecord.of(
        sides,
        request.table().name(),
        downgraded.uuid(),
        downgraded.location(),
        context.warnings());
  }

  /**
   * For a table that the source catalog no longer has. Refuses unless a downgrade retired it, and
   * the target holds all that it had. Returns the version that was retired.
   */
  String requireRetired(StoredTable current) {
    String name = request.table().name();
    String catalog = catalogs.source().orElseThrow().name();
    TableDocument table = current.document();
    DowngradeRecord record = recordOf(table);
    DowngradeRecord.Original original =
        record
            .retiredFrom(name, catalog)
            .orElseThrow(
                () ->
                    new IcetugException(
                        ErrorCode.NO_TABLE,
                        name,
                        "%s is not in the catalog %s. The target has a table of that name at %s, but no record shows that a downgrade retired the original."
                            .formatted(name, catalog, table.file()),
                        "If the original was renamed, give its new name, since it may have later"
                            + " commits."));
    if (!record.follows(table, original)) {
      throw new IcetugException(
          ErrorCode.DIVERGED_TARGET,
          table.file(),
          "%s was downgraded and retired, but its entry now points to %s, which is no format 2 version that follows that downgrade."
              .formatted(name, table.file()),
          "If it was upgraded again, give its catalog as --source-catalog. Otherwise register %s again."
              .formatted(record.resultOf(original).orElseThrow()));
    }
    requireNoLaterVersion(original, table.uuid());
    requireSound(current);
    if (!request.dryRun()) {
      record
          .audit()
          .settle(
              AuditEvent.Kind.RETIRED,
              intent -> intent.text("source_metadata").equals(original.file()));
    }
    return original.file();
  }

  /** A writer that goes by the folder, or by another entry, shows only there. */
  private void requireNoLaterVersion(DowngradeRecord.Original original, String uuid) {
    FolderTables.Version retired =
        new FolderTables.Version(
            original.file(), new TableIdentity(uuid, "", original.writtenMillis()));
    Optional<String> later =
        new FolderTables(sides.source(), Locations.parent(original.file()))
            .laterThan(retired, context.parallel());
    if (later.isPresent()) {
      throw new IcetugException(
          ErrorCode.DIVERGED_TARGET,
          later.get(),
          "%s was downgraded and retired, but its old folder holds a later version: %s."
              .formatted(request.table().name(), later.get()),
          "Recover that commit, or remove the file if the commit failed.");
    }
  }

  /** Refuses a format 2 table that cites a file outside the target, or that is not whole. */
  void requireSound(StoredTable current) {
    Storage storage = sides.target();
    String name = request.table().name();
    for (String root : TableCopy.rootsOf(current, context)) {
      if (request.mappings().targetPrefixes().stream()
          .noneMatch(prefix -> storage.normalizer().contains(storage.absolute(prefix), root))) {
        throw new IcetugException(
            ErrorCode.DAMAGED_TARGET,
            root,
            "%s is format 2, but a later commit cites files in %s.".formatted(name, root),
            "Keep that folder until an engine has rewritten those files and expired their"
                + " snapshots.");
      }
    }
    String file = current.document().file();
    Checked check =
        new TableCheck(
                current.storage(),
                context,
                VerifyOptions.Level.STRUCTURE,
                VerifyOptions.Snapshots.REFS)
            .check(file);
    Revocation.onDamage(
        new StateSearch(sides, MappingSpec.NONE, Optional.empty()),
        current.storage(),
        file,
        check.findings());
    Optional<String> problem = check.firstProblem();
    if (check.outcome() == Verification.Outcome.NOT_VERIFIED) {
      throw new IcetugException(
          ErrorCode.STORAGE_FAILURE,
          file,
          "%s is format 2, but could not be checked. %s.".formatted(name, problem.orElseThrow()),
          "Keep the original's folder, and run the command again once its files can be read.");
    }
    if (problem.isPresent()) {
      throw new IcetugException(
          ErrorCode.DAMAGED_TARGET,
          file,
          "%s is format 2, but does not pass its check. %s.".formatted(name, problem.get()),
          "Keep the original's folder. Run check for every finding, and restore the files that it"
              + " names.");
    }
  }
}
