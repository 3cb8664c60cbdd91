package dev.icetug.migrator;

import dev.icetug.core.location.Locations;
import dev.icetug.migrator.catalog.TableCatalog;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * The catalogs at the two ends of a migration, either of which may be absent.
 *
 * @param namespaces new names for namespaces at the target
 */
public record Catalogs(
    Optional<TableCatalog> source, Optional<TableCatalog> target, Map<String, String> namespaces)
    implements AutoCloseable {
  /** Ends the name under which an entry waits to be dropped, out of its writers' sight. */
  static final String RETIRING = "__icetug_retiring";

  /** The entries of the source catalog in some namespaces, or in all when none is given. */
  public List<SourceTable> list(List<String> chosen) {
    List<Namespace> roots =
        chosen.isEmpty()
            ? List.of(Namespace.empty())
            : chosen.stream().map(name -> Namespace.of(name.split("\\.", -1))).toList();
    return roots.stream()
        .flatMap(root -> source.orElseThrow().list(root).stream())
        .map(id -> id.toString().replaceFirst(RETIRING + "$", ""))
        .distinct()
        .sorted()
        .<SourceTable>map(SourceTable.InCatalog::new)
        .toList();
  }

  /**
   * A table's name in the target catalog. Without a name, it takes its folder's and its parent's.
   */
  TableIdentifier targetName(SourceTable table, String targetLocation) {
    String folder = Locations.trim(targetLocation);
    TableIdentifier name =
        table
            .identifier()
            .map(TableIdentifier::parse)
            .orElseGet(
                () ->
                    TableIdentifier.of(
                        Locations.name(Locations.parent(folder)).replaceFirst("\\.db$", ""),
                        Locations.name(folder)));
    String namespace = name.namespace().toString();
    return namespaces.keySet().stream()
        .filter(old -> namespace.equals(old) || namespace.startsWith(old + "."))
        .max(Comparator.comparingInt(String::length))
        .map(
            old ->
                TableIdentifier.parse(
                    namespaces.get(old) + namespace.substring(old.length()) + "." + name.name()))
        .orElse(name);
  }

  @Override
  public void close() {
    source.ifPresent(TableCatalog::close);
    target.ifPresent(TableCatalog::close);
  }
}
