package dev.icetug.migrator.decommission;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.Shell;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.FolderTables;
import dev.icetug.core.table.ViewFile;
import dev.icetug.migrator.decommission.Owner.Standing;
import dev.icetug.migrator.state.StateSearch;
import dev.icetug.migrator.table.LiveSource;
import dev.icetug.migrator.table.SourceTables;
import dev.icetug.migrator.table.TableRef;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.table.FileWalk;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Claims the files of all that stays: the entries of the catalogs, and tables that only the listing
 * has shown.
 */
record LiveClaims(
    Claims claims, DecommissionRequest request, StateSearch states, RunContext context) {
  /** {@code standingOf} says what the files of an entry are. */
  void addCatalog(
      CatalogContents contents,
      Function<CatalogContents.Entry, Standing> standingOf,
      Storage side) {
    context.step(
        "Reading the tables that stay",
        contents.entries(),
        entry -> addEntry(entry, standingOf.apply(entry)));
    contents
        .otherFormats()
        .forEach(
            (name, folders) -> {
              Owner owner =
                  claims.newOwner(
                      name,
                      Standing.inUse(
                          "It is not an Iceberg table, and reads whatever lies in its folders."));
              folders.forEach(folder -> claims.reserve(owner, side, folder));
            });
    contents.unreadable().forEach(this::addUnreadable);
  }

  private void addEntry(CatalogContents.Entry entry, Standing standing) {
    Owner owner = claims.newOwner(entry.name(), standing);
    try (Storage storage = entry.openStorage()) {
      if (ViewFile.isView(storage, entry.entry().pointer())) {
        addVersion(owner, storage, entry.entry().pointer());
      } else {
        followTable(owner, entry);
      }
    } catch (IcetugException e) {
      IcetugException reason = Decommission.unlessFatal(e);
      if (!isKnownToStandAlone(entry)) {
        addUnreadable(entry.name(), reason);
      }
    }
  }

  private void followTable(Owner owner, CatalogContents.Entry entry) {
    SourceTables tables = new SourceTables(entry.side(), Optional.of(entry.catalog()));
    try (LiveSource table =
        new LiveSource(tables, TableRef.InCatalog.listed(entry.entry().name()))) {
      table.follow(
          () -> {
            try (LiveSource.Pin pin = table.pin(context.warnings())) {
              addVersion(owner, pin.storage(), pin.file());
              return pin.file();
            }
          });
    }
  }

  private void addVersion(Owner owner, Storage storage, String file) {
    claims.addVersion(
        owner,
        storage,
        file,
        visitor -> new FileWalk(storage, context.parallel()).visit(file, visitor));
  }

  /**
   * A copy that is damaged since it passed, and has had no commit, still cites no file of the
   * source.
   */
  private boolean isKnownToStandAlone(CatalogContents.Entry entry) {
    return states.historyOf(entry.identity()).newest().stream()
        .flatMap(state -> state.versions().stream())
        .anyMatch(
            version ->
                version.file().equals(entry.entry().pointer())
                    && version
                        .evidence()
                        .filter(evidence -> evidence.sharing() == Verification.Sharing.NO)
                        .isPresent());
  }

  private void addUnreadable(String name, IcetugException reason) {
    if (!request.assumedUnrelated().contains(name)) {
      claims.addUnreadable(
          claims.newOwner(
              name,
              Standing.inUse(
                  "It cannot be read, so it may cite any file. %s If it cites none here, add --assume-unrelated %s."
                      .formatted(reason.problem(), Shell.quote(name)))));
    }
  }

  /** Call it after all known tables are claimed, for each folder that holds a metadata file. */
  void addStrays(Storage storage, String metadataFolder) {
    Set<String> known = Set.copyOf(claims.uuidsIn(metadataFolder));
    String home =
        Locations.name(metadataFolder).equals("metadata")
            ? Locations.parent(metadataFolder)
            : metadataFolder;
    Owner owner =
        claims.newOwner(
            home,
            Standing.unmoved(
                "It holds a table or view that is in neither catalog, and of which the state knows"
                    + " no registered copy. Move it, or delete it yourself."));
    if (known.isEmpty()) {
      claims.addTableFolder(owner, storage, home);
    }
    for (FolderTables.Version version : new FolderTables(storage, metadataFolder).newest()) {
      try {
        if (!known.contains(version.identity().uuid().toLowerCase(Locale.ROOT))) {
          FileWalk walk = new FileWalk(storage, context.parallel()).pastMissingFiles();
          claims.addVersion(
              owner, storage, version.file(), visitor -> walk.visit(version.file(), visitor));
        }
      } catch (IcetugException e) {
        // A purge may remove the metadata file while it is read.
        if (Decommission.unlessFatal(e).code() != ErrorCode.MISSING_FILE) {
          addUnreadable(home, e);
        }
      }
    }
  }
}
