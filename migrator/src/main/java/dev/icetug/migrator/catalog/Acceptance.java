package dev.icetug.migrator.catalog;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import java.util.Optional;

/** Learns whether a catalog will register a table, before its files are copied. */
public record Acceptance(TableCatalog catalog) {
  /** Refuses a name, format or property that the catalog does not take. */
  public void requireTable(Candidate table) {
    refuse(table, catalog.call("look at its settings", () -> rules().checkTable(table)));
  }

  /**
   * Refuses the place of a new entry. It may create the namespace, since a server answers only
   * about one that exists.
   */
  public void requirePlace(Candidate table) {
    if (catalog.call("look at its settings", () -> rules().canBeAsked())
        && !catalog.hasNamespace(table.name().namespace())) {
      predictPlace(table);
      catalog.createNamespaces(table.name().namespace());
    }
    predictPlace(table);
  }

  /** Like {@link #requirePlace}, for a run that may change nothing. */
  public void predictPlace(Candidate table) {
    refuse(
        table,
        catalog.call(
            "check the place of " + table.name(),
            () ->
                rules().canBeAsked() && catalog.hasNamespace(table.name().namespace())
                    ? rules().askAboutPlace(table)
                    : rules().checkPlaceByDefault(table)));
  }

  private CatalogRules rules() {
    return catalog.operations().rules();
  }

  private void refuse(Candidate table, Optional<CatalogRules.Objection> objection) {
    if (objection.isPresent()) {
      throw new IcetugException(
          ErrorCode.CATALOG_REFUSES,
          table.name().toString(),
          "The catalog %s will not accept %s: %s."
              .formatted(catalog.name(), table.name(), objection.get().reason()),
          objection.get().nextStep());
    }
  }
}
