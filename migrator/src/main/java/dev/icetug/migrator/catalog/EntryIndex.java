package dev.icetug.migrator.catalog;

import static java.util.Objects.requireNonNull;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Parallel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NotFoundException;

/**
 * Finds a catalog's entries by where they point, which is the only way to find a table whose name
 * has changed. Each entry is read at most once, and only when a search needs it.
 */
public final class EntryIndex {
  private final TableCatalog catalog;
  private final Parallel parallel;
  private final Map<Namespace, List<TableIdentifier>> names = new HashMap<>();
  private final Map<TableIdentifier, Optional<CatalogEntry>> entries = new ConcurrentHashMap<>();

  public EntryIndex(TableCatalog catalog, Parallel parallel) {
    this.catalog = catalog;
    this.parallel = parallel;
  }

  public List<CatalogEntry> all() {
    return under(Namespace.empty(), name -> true);
  }

  /** All entries, or those of these namespaces if the caller may not list the catalog's. */
  public List<CatalogEntry> allOrUnder(Set<Namespace> known) {
    try {
      return all();
    } catch (IcetugException e) {
      if (e.getCause() == null || !catalog.operations().isDenial(e.getCause())) {
        throw e;
      }
      return known.stream()
          .flatMap(namespace -> under(namespace, name -> true).stream())
          .distinct()
          .toList();
    }
  }

  /** The chosen tables in a namespace and below it, as they were when first read. */
  public synchronized List<CatalogEntry> under(Namespace root, Predicate<TableIdentifier> chosen) {
    List<TableIdentifier> wanted =
        names.computeIfAbsent(root, this::list).stream().filter(chosen).toList();
    parallel.forEach(
        wanted.stream().filter(name -> !entries.containsKey(name)).toList(),
        name -> entries.put(name, unlessOutOfReach(() -> catalog.find(name), Optional.empty())));
    return wanted.stream().flatMap(name -> requireNonNull(entries.get(name)).stream()).toList();
  }

  private List<TableIdentifier> list(Namespace root) {
    List<TableIdentifier> all = new ArrayList<>();
    if (root.isEmpty() || catalog.hasNamespace(root)) {
      for (Namespace namespace : catalog.namespacesFrom(root)) {
        all.addAll(unlessOutOfReach(() -> catalog.listOne(namespace), List.<TableIdentifier>of()));
      }
    }
    return all;
  }

  /**
   * Returns the fallback if access is forbidden, the metadata file is missing or the format is
   * unsupported. Such an entry is assumed not to be a copy that icetug made.
   */
  private <T> T unlessOutOfReach(Supplier<T> read, T otherwise) {
    try {
      return read.get();
    } catch (IcetugException e) {
      Throwable cause = e.getCause();
      if (e.code() == ErrorCode.UNSUPPORTED_FORMAT
          || (cause != null && catalog.operations().isDenial(cause))
          || cause instanceof NotFoundException) {
        return otherwise;
      }
      throw e;
    }
  }
}
