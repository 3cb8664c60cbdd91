package dev.icetug.migrator.claims;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Parallel;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.catalog.CatalogViews;
import dev.icetug.migrator.catalog.MaterializedViews;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.catalog.TableNames;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Everything that one catalog holds at one time. What cannot be read is kept as such, and never
 * passed over.
 */
public record CatalogContents(
    List<Entry> entries,
    Map<TableIdentifier, List<String>> otherFormats,
    Map<TableIdentifier, MaterializedViews.StorageTable> materializedViews,
    Map<String, IcetugException> unreadable) {
  private static final int MAX_LISTINGS = 5;
  private static final int MAX_ATTEMPTS = 100;

  /** An Iceberg table or view. {@code side} reaches its files, once it has the entry's settings. */
  public record Entry(
      TableCatalog catalog,
      CatalogEntry entry,
      Storage side,
      TableIdentity identity,
      boolean isView) {
    public String name() {
      return TableNames.printed(entry.name());
    }

    /** The caller closes it. */
    public Storage openStorage() {
      return side.withSettings(entry.settings());
    }

    /**
     * Reads the newest version. Maintenance commits before it deletes, so a failure is final only
     * if there has been no commit meanwhile.
     */
    void withNewestVersion(BiConsumer<Storage, String> reader) {
      CatalogEntry version = reloaded();
      for (int attempt = 1; ; attempt++) {
        try (Storage storage = side.withSettings(version.settings())) {
          reader.accept(storage, version.pointer());
          return;
        } catch (IcetugException e) {
          CatalogEntry failed = version;
          boolean lostFile =
              e.code() == ErrorCode.MISSING_FILE || e.code() == ErrorCode.STORAGE_FAILURE;
          version = lostFile ? reloaded() : failed;
          if (version.equals(failed) || attempt == MAX_ATTEMPTS) {
            throw e;
          }
        }
      }
    }

    /** A table that has lost its name may live on under another, so it still counts. */
    private CatalogEntry reloaded() {
      return isView ? entry : catalog.find(entry.name()).orElse(entry);
    }
  }

  /**
   * It lists again while new names appear, since a table that is renamed meanwhile would otherwise
   * be missed.
   */
  public static CatalogContents read(
      TableCatalog catalog, Function<String, Storage> sideOf, Parallel parallel) {
    CatalogContents contents = empty();
    Set<TableIdentifier> seen = ConcurrentHashMap.newKeySet();
    for (int listing = 0; listing < MAX_LISTINGS; listing++) {
      List<TableIdentifier> names =
          catalog.list(Namespace.empty()).stream().filter(name -> !seen.contains(name)).toList();
      if (names.isEmpty()) {
        break;
      }
      parallel.forEach(
          names,
          name -> {
            if (contents.add(catalog, name, sideOf)) {
              seen.add(name);
            }
          });
    }
    return contents;
  }

  /** Only the folders of these entries, which are known to be no Iceberg tables. */
  public static CatalogContents ofOtherFormats(
      TableCatalog catalog, List<TableIdentifier> names, Parallel parallel) {
    CatalogContents contents = empty();
    parallel.forEach(
        names,
        name -> {
          try {
            contents.addOtherFormat(catalog, name);
          } catch (IcetugException e) {
            contents.unreadable.put(TableNames.printed(name), Claims.unlessFatal(e));
          }
        });
    return contents;
  }

  private static CatalogContents empty() {
    return new CatalogContents(
        Collections.synchronizedList(new ArrayList<>()),
        new ConcurrentHashMap<>(),
        new ConcurrentHashMap<>(),
        new ConcurrentHashMap<>());
  }

  private void addOtherFormat(TableCatalog catalog, TableIdentifier name) {
    // A view's location may be the empty text.
    otherFormats.put(
        name, catalog.foldersOfOther(name).stream().filter(folder -> !folder.isBlank()).toList());
  }

  /** The names of the tables of any format, without the views. */
  public List<TableIdentifier> tableNames() {
    return Stream.concat(
            entries.stream().filter(entry -> !entry.isView()).map(entry -> entry.entry().name()),
            otherFormats.entrySet().stream()
                .filter(other -> !other.getValue().isEmpty())
                .map(Map.Entry::getKey))
        .toList();
  }

  /** The materialized views that name their storage tables, by the names of those tables. */
  public Map<TableIdentifier, TableIdentifier> viewsByStorageTable() {
    Map<TableIdentifier, TableIdentifier> views = new HashMap<>();
    materializedViews.forEach(
        (view, storage) -> storage.name().ifPresent(table -> views.put(table, view)));
    return views;
  }

  /** Returns false if the name has become free since it was listed. */
  private boolean add(
      TableCatalog catalog, TableIdentifier name, Function<String, Storage> sideOf) {
    try {
      Optional<CatalogEntry> table = catalog.find(name);
      CatalogEntry entry = table.or(() -> new CatalogViews(catalog).find(name)).orElse(null);
      if (entry != null) {
        Storage side = sideOf.apply(entry.pointer());
        try (Storage storage = side.withSettings(entry.settings())) {
          entries.add(
              new Entry(
                  catalog,
                  entry,
                  side,
                  TableIdentity.read(storage, entry.pointer()),
                  table.isEmpty()));
        }
      } else if (catalog.describeOther(name).isPresent()) {
        addOtherFormat(catalog, name);
        new MaterializedViews(catalog)
            .storageOf(name)
            .ifPresent(storage -> materializedViews.put(name, storage));
      } else {
        return false;
      }
    } catch (IcetugException e) {
      unreadable.put(TableNames.printed(name), Claims.unlessFatal(e));
    }
    return true;
  }
}
