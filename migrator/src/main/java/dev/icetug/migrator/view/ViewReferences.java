package dev.icetug.migrator.view;

import dev.icetug.core.IcetugException;
import dev.icetug.core.JsonObject;
import dev.icetug.core.sql.NameMapping;
import dev.icetug.core.sql.ViewQuery;
import dev.icetug.core.sql.ViewQuery.Reading;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.catalog.Catalogs;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.ResolvedView;
import dev.icetug.migrator.table.ViewVerifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.catalog.TableIdentifier;
import org.slf4j.LoggerFactory;

/** The entries of the source catalog that a view's current version reads. */
final class ViewReferences {
  private final Catalogs catalogs;
  private final NameMapping names;
  private final JsonObject version;
  private final List<ViewQuery> queries;
  private final List<Reading> readings;

  /** As the SQL spells them. */
  private final Set<TableIdentifier> tables = new LinkedHashSet<>();

  ViewReferences(MigrationSetup setup, ResolvedView view) {
    this.catalogs = setup.catalogs();
    this.names = namesOf(setup, view);
    this.version = view.version().currentVersion();
    this.queries = ViewQuery.allOf(version, names);
    this.readings = readingsOf(queries);
    readings.forEach(reading -> tables.add(entryOf(reading)));
  }

  /** Leaves out the names that no entry can have. */
  private static List<Reading> readingsOf(List<ViewQuery> queries) {
    return queries.stream()
        .flatMap(query -> query.readings().stream())
        .filter(
            read -> read.path().stream().noneMatch(part -> part.isEmpty() || part.contains("\0")))
        .distinct()
        .toList();
  }

  private static TableIdentifier entryOf(Reading reading) {
    return TableIdentifier.of(reading.path().toArray(String[]::new));
  }

  static NameMapping namesOf(MigrationSetup setup, ResolvedView view) {
    return ViewVerifier.namesOf(
        view.ref().name(), setup.catalogs(), setup.request().equivalence().views());
  }

  boolean isAccepted() {
    return names.isAccepted();
  }

  /**
   * Those entries that the view may read. SQL that cannot be read may read whatever it mentions.
   */
  Set<TableIdentifier> mayReadOf(EntryNames entries) {
    Set<TableIdentifier> read = new LinkedHashSet<>();
    tables.forEach(table -> read.addAll(entries.spelledAs(table)));
    for (ViewQuery query : queries) {
      if (!query.isReadable()) {
        read.addAll(entries.mentionedIn(query));
      }
    }
    return read;
  }

  /** Refuses names whose meaning the SQL leaves open, and the source catalog puts in doubt. */
  void requireCertain() {
    TableCatalog source = catalogs.source().orElse(null);
    TableCatalog target = catalogs.target().orElse(null);
    if (source == null || target == null || names.isAccepted()) {
      return;
    }
    if (names.choices().catalogs().isEmpty()) {
      readings.forEach(reading -> requireKnownCatalog(reading, source, target));
    }
    for (TableIdentifier table : tables) {
      if (!hasGivenSql() && isInTwinOfRenamedNamespace(source, table)) {
        throw names.uncertain(
            "the namespace %s differs from a renamed one only in letter case"
                .formatted(table.namespace()));
      }
    }
  }

  /** Until {@code --rename-catalog} is given, a catalog of any name may be the source or not. */
  private void requireKnownCatalog(Reading reading, TableCatalog source, TableCatalog target) {
    String catalog = reading.catalog().orElse(source.name());
    if (names.isSource(catalog) || catalog.equalsIgnoreCase(target.name())) {
      return;
    }
    boolean isDefault = version.findText("default-catalog").equals(reading.catalog());
    if (!isDefault && (hasGivenSql() || isNamespaceOfSource(catalog, source))) {
      return;
    }
    TableIdentifier table = entryOf(reading);
    boolean isOurs = isOnEitherSide(table, source, target);
    if (isOurs && !source.name().equals(target.name())) {
      throw names.unmappedCatalog(
          catalog,
          "reads %s through the catalog %s, which may be your engines' name for the source"
              .formatted(table, catalog));
    }
    if (!isOurs && isDefault && !catalogs.targetName(table).equals(table)) {
      throw names.unmappedCatalog(
          catalog,
          "reads %s, whose namespace is renamed if %s is the source catalog"
              .formatted(table, catalog));
    }
  }

  /** Whether a word that may be a catalog is known to start the name of one of the tables. */
  private boolean isNamespaceOfSource(String word, TableCatalog source) {
    return tables.stream()
        .filter(table -> table.namespace().length() > 0 && table.namespace().level(0).equals(word))
        .anyMatch(table -> has(source, table));
  }

  /** Some catalogs hold both {@code sales} and {@code Sales}, and others take them for one. */
  private boolean isInTwinOfRenamedNamespace(TableCatalog source, TableIdentifier table) {
    List<String> levels = List.of(table.namespace().levels());
    if (names.namespace(levels).equals(catalogs.targetLevels(levels)) || !has(source, table)) {
      return false;
    }
    return catalogs.namespaces().keySet().stream()
        .filter(renamed -> renamed.toString().equalsIgnoreCase(table.namespace().toString()))
        .map(renamed -> source.find(TableIdentifier.of(renamed, table.name())))
        .noneMatch(
            twin ->
                twin.map(CatalogEntry::pointer)
                    .equals(source.find(table).map(CatalogEntry::pointer)));
  }

  boolean hasGivenSql() {
    return names.choices().sql().keySet().stream().anyMatch(key -> key.view().equals(names.view()));
  }

  /** A message for each table that the source catalog has and the target catalog lacks. */
  List<String> unmovedTables(Predicate<TableIdentifier> isMoving) {
    TableCatalog source = catalogs.source().orElse(null);
    TableCatalog target = catalogs.target().orElse(null);
    if (source == null || target == null) {
      return List.of();
    }
    List<String> messages = new ArrayList<>();
    for (TableIdentifier table :
        tables.stream().map(TableIdentifier::toLowerCase).distinct().toList()) {
      if (!isMoving.test(table) && has(source, table) && !has(target, catalogs.targetName(table))) {
        messages.add(
            "The view %s reads %s, which is not in the catalog %s. Move that too."
                .formatted(names.view(), table, target.name()));
      }
    }
    return messages;
  }

  /**
   * A message for each entry of the source that the view reads through a catalog which {@code
   * --rename-catalog} leaves out. That may be another engine's name for the source.
   */
  List<String> readsThroughOtherCatalogs() {
    TableCatalog source = catalogs.source().orElse(null);
    TableCatalog target = catalogs.target().orElse(null);
    Collection<String> newNames = names.choices().catalogs().values();
    if (source == null || target == null || newNames.isEmpty() || isAccepted() || hasGivenSql()) {
      return List.of();
    }
    List<String> messages = new ArrayList<>();
    for (Reading reading : readingsOf(ViewQuery.allOf(version, names.withoutChoices()))) {
      String catalog = reading.catalog().orElse(source.name());
      TableIdentifier table = entryOf(reading);
      boolean isKnown =
          names.isSource(catalog)
              || catalog.equalsIgnoreCase(target.name())
              || newNames.stream().anyMatch(catalog::equalsIgnoreCase);
      if (!isKnown
          && isOnEitherSide(table, source, target)
          && !isNamespaceOfSource(catalog, source)) {
        messages.add(
            "The view %s reads %s through the catalog %s, which keeps its name. If that is your engines' name for the source, give it a --rename-catalog too."
                .formatted(names.view(), table, catalog));
      }
    }
    return messages;
  }

  private boolean isOnEitherSide(TableIdentifier table, TableCatalog source, TableCatalog target) {
    return has(source, table) || has(target, catalogs.targetName(table));
  }

  /** A catalog may refuse a name that was never meant as one. */
  private static boolean has(TableCatalog catalog, TableIdentifier name) {
    try {
      return catalog.find(name).isPresent() || catalog.describeOther(name).isPresent();
    } catch (IcetugException e) {
      LoggerFactory.getLogger(ViewReferences.class).debug("Cannot look for {}", name, e);
      return false;
    }
  }
}
