package dev.icetug.migrator.claims;

import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.storage.Storage;
import dev.icetug.migrator.catalog.TableNames;
import dev.icetug.migrator.claims.Owner.Standing;
import dev.icetug.verifier.table.FileWalk;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.catalog.TableIdentifier;

/** Claims the files of the entries of a catalog. */
public record LiveClaims(Claims claims, Doubts doubts, RunContext context) {
  /** Says what becomes of a table that cannot be read. */
  public interface Doubts {
    /** Why it counts as citing every file; nothing if it is known to cite none of the area. */
    Optional<String> reasonToKeepAll(String name, IcetugException failure);

    /** Whether an entry whose files cannot all be read is known to cite none of the area. */
    default boolean standsAlone(CatalogContents.Entry entry) {
      return false;
    }
  }

  /** {@code ownerOf} makes the owner of an entry's files, and none for an entry to leave out. */
  public void addCatalog(
      CatalogContents contents,
      Function<CatalogContents.Entry, Optional<Owner>> ownerOf,
      Storage side) {
    context.step(
        "Reading the tables that stay",
        contents.entries(),
        entry -> ownerOf.apply(entry).ifPresent(owner -> addEntry(entry, owner)));
    contents
        .otherFormats()
        .forEach(
            (name, folders) -> {
              Owner owner =
                  claims.newOwner(
                      TableNames.printed(name),
                      Standing.inUse(
                          "It is not an Iceberg table, and reads whatever lies in its folders."));
              folders.forEach(folder -> claims.reserve(owner, side, folder));
            });
    contents
        .materializedViews()
        .forEach(
            (view, storage) ->
                storage.metadataFile().ifPresent(file -> addStorageTable(view, side, file)));
    contents.unreadable().forEach(this::addUnreadable);
  }

  private void addStorageTable(TableIdentifier view, Storage storage, String file) {
    Owner owner =
        claims.newOwner(
            TableNames.printed(view),
            Standing.inUse(
                "It is a materialized view, and keeps its rows here. Create it anew at the target,"
                    + " and drop this one."));
    try {
      FileWalk walk = new FileWalk(storage, context.parallel());
      claims.addVersion(owner, storage, file, visitor -> walk.visit(file, visitor));
    } catch (IcetugException e) {
      addUnreadable(TableNames.printed(view), Claims.unlessFatal(e));
    }
  }

  private void addEntry(CatalogContents.Entry entry, Owner owner) {
    try {
      entry.withNewestVersion(
          (storage, file) ->
              claims.addVersion(
                  owner,
                  storage,
                  file,
                  visitor -> new FileWalk(storage, context.parallel()).visit(file, visitor)));
    } catch (IcetugException e) {
      IcetugException reason = Claims.unlessFatal(e);
      if (!doubts.standsAlone(entry)) {
        addUnreadable(entry.name(), reason);
      }
    }
  }

  void addUnreadable(String name, IcetugException failure) {
    doubts
        .reasonToKeepAll(name, failure)
        .ifPresent(reason -> claims.addUnreadable(claims.newOwner(name, Standing.inUse(reason))));
  }
}
