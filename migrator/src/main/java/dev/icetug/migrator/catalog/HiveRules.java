package dev.icetug.migrator.catalog;

import java.util.Optional;
import java.util.function.Predicate;
import org.apache.iceberg.catalog.Namespace;

/**
 * A Hive metastore, which has one level of namespaces. Which characters it allows in a name depends
 * on its release and settings.
 *
 * @param metastoreAccepts asks it about one name
 */
record HiveRules(Predicate<String> metastoreAccepts) implements CatalogRules {
  @Override
  public Optional<Objection> checkTable(Candidate table) {
    Namespace namespace = table.name().namespace();
    if (namespace.length() != 1 || !isAllowed(namespace.level(0))) {
      return CatalogRules.objection(
          "a Hive database has one level, and a name of letters, digits and underscores",
          "Choose another name with --rename-namespace.");
    }
    if (!isAllowed(table.name().name())) {
      return CatalogRules.objection(
          "this metastore wants a name of letters, digits and underscores",
          "Rename the table, or give it by -l with another name in --table.");
    }
    return Optional.empty();
  }

  private boolean isAllowed(String name) {
    return name.matches("\\w+") || metastoreAccepts.test(name);
  }
}
