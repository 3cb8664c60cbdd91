package dev.icetug.migrator.select;

import dev.icetug.core.Warnings;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.MetadataHome;
import dev.icetug.migrator.catalog.TableNames;
import dev.icetug.migrator.source.TableRef;
import dev.icetug.migrator.state.TableState;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Says whether a query would choose a table that is known from the state or from its copy. It asks
 * neither the source catalog nor the source's folders, which may be gone.
 */
public final class QueryScope {
  private final TableQuery query;
  private final Storage source;
  private final TableFilter filter;
  private final List<TableRef> named = new ArrayList<>();
  private final Set<TableIdentifier> names = new HashSet<>();
  private final Set<TableIdentifier> known;
  private final Set<String> folders = new HashSet<>();

  /** A list may hold names only if the tables are in a source catalog. */
  public QueryScope(TableQuery query, Storage source, boolean hasCatalog) {
    this.query = query;
    this.source = source;
    this.filter = new TableFilter(query);
    this.known = Set.of();
    if (query.location().isPresent()) {
      named.add(
          new TableRef.AtLocation(query.location().get(), query.names().stream().findFirst()));
    } else {
      query.names().forEach(name -> named.add(TableRef.InCatalog.named(name)));
      query.listFile().ifPresent(file -> named.addAll(TableList.read(source, file, hasCatalog)));
    }
    for (TableRef table : named) {
      if (table instanceof TableRef.AtLocation) {
        folders.add(folderOf(table.name()));
      } else {
        table.identifier().ifPresent(names::add);
      }
    }
  }

  private QueryScope(QueryScope scope, List<TableRef> tables) {
    this.query = scope.query;
    this.source = scope.source;
    this.filter = scope.filter.among(tables);
    this.known =
        tables.stream().flatMap(table -> table.identifier().stream()).collect(Collectors.toSet());
    named.addAll(scope.named);
    names.addAll(scope.names);
    folders.addAll(scope.folders);
  }

  /**
   * This scope for a choice among known tables. {@code a.b.c} then names the table {@code b.c} only
   * if {@code a.b} has no table {@code c}.
   */
  public QueryScope among(List<TableState> moved, List<TableIdentifier> live) {
    return new QueryScope(this, refsOf(moved, live));
  }

  /** The tables that the query names one by one, and that pass its patterns. */
  public List<TableRef> named() {
    return named.stream().filter(filter::passes).toList();
  }

  /**
   * Refuses an exclusion that misses one of these tables by a slip, and warns of a pattern that
   * matches none of them.
   */
  public void checkPatterns(List<TableState> moved, List<TableIdentifier> live, Warnings warnings) {
    filter.checkAgainst(refsOf(moved, live), warnings);
  }

  private List<TableRef> refsOf(List<TableState> moved, List<TableIdentifier> live) {
    List<TableRef> tables = new ArrayList<>();
    for (TableState state : moved) {
      Optional<TableIdentifier> entry = TableNames.tryParse(state.source().entry());
      tables.add(
          entry.isPresent() ? TableRef.InCatalog.listed(entry.get()) : at(state.source().name()));
    }
    live.forEach(entry -> tables.add(TableRef.InCatalog.listed(entry)));
    return tables;
  }

  private boolean isNamed(TableIdentifier entry) {
    return names.contains(entry)
        || TableNames.tryParse(entry.toString())
            .filter(typed -> names.contains(typed) && !known.contains(typed))
            .isPresent();
  }

  /** A table or a view as the state remembers it. */
  public boolean covers(TableState state) {
    if (state.source().view() && query.withoutViews()) {
      return false;
    }
    return TableNames.tryParse(state.source().entry())
        .map(entry -> covers(entry, Optional.of(state.lastRun().sourceMetadata())))
        .orElseGet(() -> covers(state.source().name()));
  }

  /** A table that the source catalog has, or had. */
  public boolean covers(TableIdentifier entry, Optional<String> sourceMetadata) {
    boolean inNamespace =
        query.namespaces().stream().anyMatch(root -> TableNames.isWithin(entry.namespace(), root));
    boolean found =
        choosesAll()
            || inNamespace
            || isNamed(entry)
            || sourceMetadata.filter(this::isInChosenFolder).isPresent();
    return found && filter.passes(TableRef.InCatalog.listed(entry));
  }

  /** A table that was given by its folder or by a metadata file, or was found in a warehouse. */
  public boolean covers(String location) {
    TableRef table = at(location);
    boolean hasName = table.identifier().filter(this::isNamed).isPresent();
    return (choosesAll() || hasName || isInChosenFolder(location)) && filter.passes(table);
  }

  /** The table at a location, with the name that a search of the warehouse would give it. */
  public TableRef at(String location) {
    String folder = folderOf(location);
    Optional<TableIdentifier> name =
        query
            .warehouse()
            .map(this::folderOf)
            .filter(root -> Locations.covers(root, folder))
            .flatMap(root -> WarehouseSearch.identifier(root, folder));
    return new TableRef.AtLocation(location, name);
  }

  private boolean choosesAll() {
    return named.isEmpty()
        && query.listFile().isEmpty()
        && query.warehouse().isEmpty()
        && query.namespaces().isEmpty();
  }

  private boolean isInChosenFolder(String location) {
    String folder = folderOf(location);
    return folders.contains(folder)
        || query.warehouse().filter(root -> Locations.covers(folderOf(root), folder)).isPresent();
  }

  private String folderOf(String location) {
    String place = Locations.trim(source.normalizer().canonical(source.absolute(location)));
    return MetadataFiles.isMetadataName(place) ? MetadataHome.tableFolderOf(place) : place;
  }
}
