package dev.icetug.migrator.catalog;

import java.util.Locale;
import java.util.Optional;
import org.apache.iceberg.catalog.Namespace;

/** AWS Glue, which has one level of namespaces and stores names in lower case. */
record GlueRules() implements CatalogRules {
  private static final int LONGEST_NAME = 255;

  @Override
  public Optional<Objection> checkTable(Candidate table) {
    Namespace namespace = table.name().namespace();
    if (namespace.length() != 1 || !isKeptAsItIs(namespace.level(0))) {
      return CatalogRules.objection(
          "a Glue database has one level, and a name in lower case of at most 255 characters",
          "Choose another name with --rename-namespace.");
    }
    if (!isKeptAsItIs(table.name().name())) {
      return CatalogRules.objection(
          "a Glue table has a name in lower case of at most 255 characters",
          "Rename the table, or give it by -l with another name in --table.");
    }
    return Optional.empty();
  }

  private static boolean isKeptAsItIs(String name) {
    return name.equals(name.toLowerCase(Locale.ROOT)) && name.length() <= LONGEST_NAME;
  }
}
