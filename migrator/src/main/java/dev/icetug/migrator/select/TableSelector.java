package dev.icetug.migrator.select;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Progress;
import dev.icetug.core.Quantities;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.migrator.catalog.CatalogViews;
import dev.icetug.migrator.catalog.Catalogs;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.catalog.TableNames;
import dev.icetug.migrator.catalog.TemporaryEntries;
import dev.icetug.migrator.catalog.TemporaryName;
import dev.icetug.migrator.source.TableRef;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/** Turns a query into a list of tables. It reads listings, and no table. */
public final class TableSelector {
  private final Storage storage;
  private final Catalogs catalogs;
  private final RunContext context;
  private final TableQuery query;
  private final TableFilter filter;

  public TableSelector(Storage storage, Catalogs catalogs, RunContext context, TableQuery query) {
    this.storage = storage;
    this.catalogs = catalogs;
    this.context = context;
    this.query = query;
    this.filter = new TableFilter(query);
  }

  /** For a command that has no state, and so fails whenever no table is chosen. */
  public Selection select(MappingSpec mappings) {
    return select(mappings, EarlierMoves.NONE, Optional.empty());
  }

  /**
   * Fails if no table is chosen, unless the state shows that everything was retired. A search of a
   * warehouse passes over the targets of the mappings, which may lie inside it.
   *
   * @param taken says which retired tables are chosen too; absent if none is
   */
  public Selection select(
      MappingSpec mappings, EarlierMoves moves, Optional<Predicate<TableRef.Retired>> taken) {
    Selection selection = search(mappings, moves, taken);
    selection.requireListed();
    if (selection.tables().isEmpty()) {
      context
          .warnings()
          .add(
              Warnings.Code.ALREADY_RETIRED,
              "",
              "Nothing is left to do: the state shows that the chosen tables were all retired.");
    }
    return selection;
  }

  /** Chooses the retired tables too. */
  public Selection select(MappingSpec mappings, EarlierMoves moves) {
    return select(mappings, moves, Optional.of(retired -> true));
  }

  /** Like {@code select}, but a catalog that lists nothing is for the caller to judge. */
  public Selection search(
      MappingSpec mappings, EarlierMoves moves, Optional<Predicate<TableRef.Retired>> taken) {
    if (query.location().isPresent()) {
      return one(
          new TableRef.AtLocation(query.location().get(), query.names().stream().findFirst()));
    }
    requireCatalogForNames();
    context.progress().begin("Finding tables", Progress.UNKNOWN, Progress.UNKNOWN);
    requireRenamedNamespaces();
    List<Namespace> namespaces = namespacesToSearch();
    Optional<WarehouseSearch> search = query.warehouse().map(root -> searchOf(root, mappings));
    List<TableRef> found = search.isPresent() ? search.get().find() : list(namespaces, moves);
    Map<Object, TableRef> all = new LinkedHashMap<>();
    Stream.concat(namedTables().stream(), found.stream())
        .forEach(table -> all.putIfAbsent(keyOf(table), table));

    Set<Object> present = Set.copyOf(all.keySet());
    TableFilter amongPresent = filter.among(all.values());
    Predicate<TableRef> isGone =
        table ->
            !present.contains(keyOf(table))
                && isInSearch(table, namespaces)
                && amongPresent.passes(table);
    Set<TableIdentifier> live = new HashSet<>();
    found.forEach(table -> table.identifier().ifPresent(live::add));
    GoneTables gone = new GoneTables(moves, live, isGone);
    List<TableRef> tables =
        taken.isPresent() && catalogs.source().isPresent()
            ? withRetired(all, gone.everRetired().stream().filter(taken.get()).toList(), namespaces)
            : List.copyOf(all.values());

    if (namespaces.isEmpty() && query.listFile().isEmpty() && query.names().size() == 1) {
      return one(tables.get(0));
    }
    boolean listedNothing = !namespaces.isEmpty() && found.isEmpty() && !gone.areAllRetired();
    return new Selection(
        choose(tables, gone, listedNothing),
        false,
        namespaces,
        isGone,
        catalogs.source().filter(catalog -> listedNothing).map(TableCatalog::name),
        search.map(WarehouseSearch::unsearched).orElse(List.of()),
        gone);
  }

  private Selection one(TableRef table) {
    filter.checkAgainst(List.of(table), context.warnings());
    if (!filter.passes(table)) {
      throw new IcetugException(
          ErrorCode.NO_TABLE,
          table.name(),
          "%s does not pass --include and --exclude, and is the only table."
              .formatted(table.name()),
          "Choose another table, or change the patterns.");
    }
    return Selection.of(table);
  }

  private List<TableRef> choose(List<TableRef> tables, GoneTables gone, boolean listedNothing) {
    if (tables.isEmpty() && query.warehouse().isPresent()) {
      throw new IcetugException(
          ErrorCode.NO_TABLE,
          query.warehouse().get(),
          "No table was found in %s.".formatted(query.warehouse().get()),
          "Check the path.");
    }
    filter.checkAgainst(tables, context.warnings());
    List<TableRef> chosen =
        new ArrayList<>(tables.stream().filter(filter.among(tables)::passes).toList());
    List<TableRef> absent = filter.absentNames(tables).stream().map(this::absentInclusion).toList();
    if (chosen.isEmpty() && absent.stream().allMatch(TableRef.Unusable.class::isInstance)) {
      if (!listedNothing) {
        gone.requireAllRetired(
            "",
            "None of the %s passes --include and --exclude."
                .formatted(Quantities.count(tables.size(), "table")),
            "They take globs such as 'sales.*'.");
      }
      return List.of();
    }
    chosen.addAll(absent);
    return List.copyOf(chosen);
  }

  /**
   * Adds the retired tables that the search would have found, and puts one in the place of a name
   * that is no longer in use.
   */
  private List<TableRef> withRetired(
      Map<Object, TableRef> present, List<TableRef.Retired> retired, List<Namespace> namespaces) {
    Map<Object, TableRef> all = new LinkedHashMap<>(present);
    for (TableRef.Retired table : retired) {
      if (all.get(table.entry()) instanceof TableRef.InCatalog && !isAtSource(table.entry())) {
        all.put(table.entry(), table);
      } else if (isInSearch(TableRef.InCatalog.listed(table.entry()), namespaces)) {
        all.putIfAbsent(keyOf(table), table);
      }
    }
    return List.copyOf(all.values());
  }

  private void requireCatalogForNames() {
    if (catalogs.source().isPresent()) {
      return;
    }
    if (!query.names().isEmpty() || !query.namespaces().isEmpty()) {
      throw IcetugException.usage("--namespace and --table need --source-catalog.");
    }
    if (query.warehouse().isEmpty() && query.listFile().isEmpty()) {
      throw IcetugException.usage(
          "No tables are chosen.", "Give a location, a list, a warehouse or a source catalog.");
    }
  }

  private static Object keyOf(TableRef table) {
    if (table instanceof TableRef.Retired retired) {
      return retired.metadataFile();
    }
    return table instanceof TableRef.InCatalog inCatalog
        ? inCatalog.entry()
        : Locations.trim(table.name());
  }

  private List<Namespace> namespacesToSearch() {
    boolean whole =
        catalogs.source().isPresent()
            && query.listFile().isEmpty()
            && query.names().isEmpty()
            && query.warehouse().isEmpty();
    return query.namespaces().isEmpty() && whole ? List.of(Namespace.empty()) : query.namespaces();
  }

  private WarehouseSearch searchOf(String warehouse, MappingSpec mappings) {

    List<String> avoided = new ArrayList<>(query.passedOver());
    avoided.addAll(mappings.targetPrefixes());
    return new WarehouseSearch(storage, context, warehouse, avoided);
  }

  private List<TableRef> list(List<Namespace> namespaces, EarlierMoves moves) {
    Set<TableIdentifier> listed = new HashSet<>();
    for (Namespace namespace : namespaces) {
      TableCatalog catalog = catalogs.source().orElseThrow();
      if (!namespace.isEmpty() && !catalog.hasNamespace(namespace)) {
        // In some catalogs a namespace goes with its last table.
        if (moves.besides(Set.of()).stream()
            .anyMatch(table -> TableNames.isWithin(table.entry().namespace(), namespace))) {
          continue;
        }
        throw new IcetugException(
            ErrorCode.NO_TABLE,
            namespace.toString(),
            "The catalog %s has no namespace %s.".formatted(catalog.name(), namespace),
            "Check its name.");
      }
      listed.addAll(catalog.list(namespace));
    }
    return listed.stream()
        .map(name -> realName(name, listed))
        .distinct()
        .sorted(Comparator.comparing(TableNames::printed))
        .<TableRef>map(TableRef.InCatalog::listed)
        .toList();
  }

  /**
   * An entry that waits under a temporary name goes by its real one, unless a new table has taken
   * that.
   */
  private static TableIdentifier realName(TableIdentifier name, Set<TableIdentifier> listed) {
    TableIdentifier original = TemporaryName.original(name);
    return listed.contains(original) && !TemporaryName.REPLACING.matches(name) ? name : original;
  }

  private List<TableRef> namedTables() {
    List<TableRef> named = new ArrayList<>();
    query.names().forEach(name -> named.add(TableRef.InCatalog.named(name)));
    query
        .listFile()
        .ifPresent(
            file -> named.addAll(TableList.read(storage, file, catalogs.source().isPresent())));
    return new ArrayList<>(context.parallel().map(named, this::asItExists));
  }

  /** Lets {@code sales.orders.v2} name the table {@code orders.v2} when no other reading exists. */
  private TableRef asItExists(TableRef table) {
    if (!(table instanceof TableRef.InCatalog typed)
        || typed.entry().namespace().length() < 2
        || exists(typed.entry())) {
      return table;
    }
    for (TableIdentifier reading : TableNames.otherReadings(typed.entry())) {
      if (exists(reading)) {
        return TableRef.InCatalog.named(reading);
      }
    }
    return table;
  }

  /** A table that was retired exists only at the target. */
  private boolean exists(TableIdentifier name) {
    return isAtSource(name)
        || catalogs.target().flatMap(target -> target.find(catalogs.targetName(name))).isPresent();
  }

  private boolean isAtSource(TableIdentifier name) {
    TableCatalog source = catalogs.source().orElseThrow();
    return source.find(name).isPresent()
        || new TemporaryEntries(source).find(name).isPresent()
        || new CatalogViews(source).find(name).isPresent();
  }

  /** An inclusion without a wildcard names one table, and so fails if there is none. */
  private TableRef absentInclusion(String typed) {
    Optional<TableRef.InCatalog> named = TableNames.tryParse(typed).map(TableRef.InCatalog::named);
    if (named.isPresent() && isInSearch(named.get(), namespacesToSearch())) {
      return asItExists(named.get());
    }
    return new TableRef.Unusable(
        typed,
        new IcetugException(
            ErrorCode.NO_TABLE,
            typed,
            "--include names %s, which is not among the tables.".formatted(typed),
            "Check its spelling."));
  }

  /** A misspelled rename would register the tables under their old namespace. */
  private void requireRenamedNamespaces() {
    for (Namespace old : catalogs.namespaces().keySet()) {
      if (catalogs.source().isPresent()
          && !catalogs.source().get().hasNamespace(old)
          && !catalogs.source().get().list(Namespace.empty()).isEmpty()) {
        throw new IcetugException(
            ErrorCode.NO_TABLE,
            old.toString(),
            "--rename-namespace names %s, which the source catalog lacks.".formatted(old),
            "Check its spelling, or leave it out if all its tables are retired.");
      }
    }
  }

  private boolean isInSearch(TableRef table, List<Namespace> namespaces) {
    if (table instanceof TableRef.InCatalog inCatalog) {
      return namespaces.stream()
          .anyMatch(root -> TableNames.isWithin(inCatalog.entry().namespace(), root));
    }
    return query.warehouse().isPresent()
        && storage.normalizer().contains(storage.absolute(query.warehouse().get()), table.name());
  }
}
