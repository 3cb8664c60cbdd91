package dev.icetug.migrator.service;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.migrator.catalog.Catalogs;
import dev.icetug.migrator.catalog.TableNames;
import dev.icetug.migrator.move.Preflight;
import dev.icetug.migrator.select.QueryScope;
import dev.icetug.migrator.select.Selection;
import dev.icetug.migrator.select.TableQuery;
import dev.icetug.migrator.select.TableSelector;
import dev.icetug.migrator.source.TableRef;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Finds the copies of the tables that a move's query chooses, by looking only at the target.
 *
 * <p>A search of the target catalog cannot tell a copy from a table that was created there, and
 * chooses both.
 */
final class CopySelector {
  private final StoragePair sides;
  private final Catalogs catalogs;
  private final RunContext context;
  private final TableQuery query;
  private final MappingSpec mappings;
  private final QueryScope scope;

  /** {@code catalogs} needs no source. */
  CopySelector(StoragePair sides, Catalogs catalogs, RunContext context, CheckRequest request) {
    this.sides = sides;
    this.catalogs = catalogs;
    this.context = context;
    this.query = request.tables();
    this.mappings = query.withDefaultPrefix(request.mappings(), sides.source());
    this.scope = new QueryScope(query, sides.source(), request.catalogs().source().isPresent());
  }

  Selection select() {
    Map<String, TableRef> copies = new LinkedHashMap<>();
    for (TableRef table : scope.named()) {
      TableRef copy = copyOf(table);
      copies.put(copy.name(), copy);
    }
    boolean namesAll =
        query.location().isPresent() || query.listFile().isPresent() || !query.names().isEmpty();
    List<TableRef> found = List.of();
    if (query.warehouse().isPresent()) {
      found = inWarehouse(query.warehouse().get());
    } else if (!namesAll || !query.namespaces().isEmpty()) {
      found = inTargetCatalog();
    }
    found.forEach(copy -> copies.putIfAbsent(copy.name(), copy));
    if (copies.isEmpty()) {
      throw new IcetugException(
          ErrorCode.NO_TABLE,
          "",
          "The move's target has none of the chosen tables.",
          "Run migrate first. To check the source, leave out the options that name the target.");
    }
    List<TableRef> tables = List.copyOf(copies.values());
    Selection first = Selection.of(tables.get(0));
    boolean single =
        namesAll
            && query.listFile().isEmpty()
            && query.namespaces().isEmpty()
            && query.names().size() <= 1;
    return single ? first : first.asFleet(tables);
  }

  private TableRef copyOf(TableRef table) {
    if (table instanceof TableRef.InCatalog named) {
      return TableRef.InCatalog.named(catalogs.targetName(named.entry()));
    }
    return table instanceof TableRef.AtLocation
        ? copyAt(new CopyLocations(sides, mappings).of(table.name()), table)
        : table;
  }

  /** Where there is a target catalog, the copy is what that serves. */
  private TableRef copyAt(String location, TableRef source) {
    if (catalogs.target().isEmpty()) {
      return new TableRef.AtLocation(location, source.identifier());
    }
    return TableRef.InCatalog.named(
        Preflight.targetName(catalogs, source, CopyLocations.folderOf(location)));
  }

  private List<TableRef> inWarehouse(String warehouse) {
    String from = sides.source().absolute(Locations.trim(warehouse));
    String to = new CopyLocations(sides, mappings).of(warehouse);
    List<TableRef> copies = new ArrayList<>();
    for (TableRef copy : search(TableQuery.builder().warehouse(to).build())) {
      String source = from + copy.name().substring(Math.min(to.length(), copy.name().length()));
      if (scope.covers(source)) {
        copies.add(
            copy instanceof TableRef.AtLocation ? copyAt(copy.name(), scope.at(source)) : copy);
      }
    }
    return copies;
  }

  private List<TableRef> inTargetCatalog() {
    List<TableRef> copies = new ArrayList<>();
    List<TableRef> found = search(TableQuery.builder().namespaces(targetNamespaces()).build());
    QueryScope chosen =
        scope.among(
            List.of(),
            found.stream()
                .flatMap(copy -> catalogs.sourceNames(copy.identifier().orElseThrow()).stream())
                .toList());
    for (TableRef copy : found) {
      List<TableIdentifier> sources = catalogs.sourceNames(copy.identifier().orElseThrow());
      if (sources.stream().anyMatch(name -> chosen.covers(name, Optional.empty()))) {
        copies.add(copy);
      }
    }
    return copies;
  }

  /** A namespace within a chosen one may be renamed to lie elsewhere. */
  private List<Namespace> targetNamespaces() {
    Set<Namespace> namespaces = new LinkedHashSet<>();
    for (Namespace chosen : query.namespaces()) {
      namespaces.add(catalogs.targetNamespace(chosen));
      catalogs
          .namespaces()
          .forEach(
              (old, renamed) -> {
                if (TableNames.isWithin(old, chosen)) {
                  namespaces.add(renamed);
                }
              });
    }
    return List.copyOf(namespaces);
  }

  private List<TableRef> search(TableQuery atTarget) {
    Catalogs searched =
        new Catalogs(
            atTarget.warehouse().isPresent() ? Optional.empty() : catalogs.target(),
            Optional.empty(),
            Map.of());
    return new TableSelector(sides.target(), searched, context, atTarget)
        .select(MappingSpec.NONE)
        .tables();
  }
}
