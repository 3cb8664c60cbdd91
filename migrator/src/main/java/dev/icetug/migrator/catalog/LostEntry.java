package dev.icetug.migrator.catalog;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Warnings;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.TableIdentity;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;

/**
 * A table's entry whose metadata file is gone or damaged.
 *
 * @param loads false for a REST server that can no longer load the table
 */
public record LostEntry(TableCatalog catalog, CatalogEntry entry, boolean loads) {
  /**
   * Nothing unless the entry points to {@code expected} and that file is lost. A REST server that
   * cannot load the table shows its pointer only by naming it in the failure.
   */
  public static Optional<LostEntry> find(
      TableCatalog catalog, Storage storage, TableIdentifier name, String expected) {
    Optional<CatalogEntry> entry;
    boolean loads = true;
    try {
      entry = catalog.find(name);
    } catch (IcetugException e) {
      if (!(catalog.operations().catalog instanceof RESTCatalog) || !names(e, expected)) {
        throw e;
      }
      entry = Optional.of(new CatalogEntry(name, expected, Map.of()));
      loads = false;
    }
    if (entry.isEmpty()
        || !entry.get().pointer().equals(expected)
        || catalog.isFolderBased()
        || TableIdentity.tryRead(storage, expected).isPresent()) {
      return Optional.empty();
    }
    return Optional.of(new LostEntry(catalog, entry.get(), loads));
  }

  /** Only a whole name counts, since a part of the pointer could be that of any file. */
  private static boolean names(IcetugException failure, String file) {
    Pattern whole = Pattern.compile("(?<![\\w/.-])" + Pattern.quote(file) + "(?![\\w/-])");
    return MetadataFiles.isMetadataName(file)
        && IcetugException.causes(failure).stream()
            .anyMatch(cause -> whole.matcher(String.valueOf(cause.getMessage())).find());
  }

  /** The table's UUID, from a REST server that keeps the metadata itself, or from Hive. */
  public Optional<String> uuid() {
    Optional<TableMetadata> served = loads ? catalog.served(entry.name()) : Optional.empty();
    return served.map(TableMetadata::uuid).or(() -> parameter("uuid"));
  }

  /** The file that the entry pointed to before the lost one. */
  public Optional<String> previousPointer() {
    return catalog
        .call("load " + entry.name(), () -> catalog.operations().previousPointer(entry.name()))
        .or(() -> parameter("previous_metadata_location"));
  }

  private Optional<String> parameter(String key) {
    if (!(catalog.operations() instanceof Metastore metastore)) {
      return Optional.empty();
    }
    return catalog
        .call("load " + entry.name(), () -> metastore.entryOf(entry.name()))
        .map(found -> found.parameters().get(key));
  }

  /** Points the entry at a file. Returns false, and changes nothing, if its pointer has changed. */
  public boolean mend(Entries entries, String metadataFile, Warnings warnings) {
    if (loads) {
      return CatalogFileIO.standingIn(
          entry.pointer(), metadataFile, () -> entries.advance(entry, metadataFile, warnings));
    }
    // Registering over an entry has no condition, but nobody can commit to a table that does not
    // load.
    try {
      catalog.operations().catalog.registerTable(entry.name(), metadataFile, true);
      return true;
    } catch (RuntimeException e) {
      throw new IcetugException(
              ErrorCode.CATALOG_REFUSES,
              entry.name().toString(),
              "The server of %s can neither load %s nor register over it: %s."
                  .formatted(catalog.name(), entry.name(), IcetugException.reason(e)),
              "Copy %s to %s, which the entry points to. Or drop the entry with purgeRequested=false, and run register without --expect."
                  .formatted(metadataFile, entry.pointer()))
          .causedBy(e);
    }
  }
}
