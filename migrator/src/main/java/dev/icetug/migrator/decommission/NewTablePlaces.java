package dev.icetug.migrator.decommission;

import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.Shell;
import dev.icetug.migrator.catalog.CatalogNamespaces;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.catalog.TableNames;
import dev.icetug.migrator.claims.Area;
import dev.icetug.migrator.claims.CatalogContents;
import dev.icetug.migrator.claims.Claims;
import dev.icetug.migrator.claims.Owner.Standing;
import java.util.Collection;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Blocks the verdict for each namespace or catalog that would create its next table on the old
 * storage. The target catalog stays in use as a whole. The source catalog is taken for abandoned,
 * but for the namespaces in which it still has a table.
 */
record NewTablePlaces(Claims claims, Area area, DecommissionRequest request, RunContext context) {
  void addTarget(TableCatalog catalog) {
    CatalogNamespaces namespaces = new CatalogNamespaces(catalog);
    namespaces
        .defaultPlaces()
        .forEach(
            (property, place) -> {
              if (area.holdsFolder(place)) {
                block(
                    "The catalog " + catalog.name(),
                    "Its %s is %s, so it would create new tables here. Change that, for your engines and in the catalog's definition."
                        .formatted(property, place));
              }
            });
    add(namespaces, namespaces.from(Namespace.empty()));
  }

  void addSource(TableCatalog catalog, CatalogContents contents) {
    Set<Namespace> inUse =
        contents.tableNames().stream()
            .filter(name -> !request.assumedUnrelated().contains(TableNames.printed(name)))
            .map(TableIdentifier::namespace)
            .collect(Collectors.toSet());
    add(new CatalogNamespaces(catalog), inUse);
  }

  private void add(CatalogNamespaces namespaces, Collection<Namespace> chosen) {
    context.parallel().forEach(chosen, namespace -> add(namespaces, namespace));
  }

  private void add(CatalogNamespaces namespaces, Namespace namespace) {
    String name =
        "The namespace %s of the catalog %s".formatted(namespace, namespaces.catalog().name());
    try {
      namespaces
          .properties(namespace)
          .map(properties -> properties.get(CatalogNamespaces.LOCATION))
          .filter(area::holdsFolder)
          .ifPresent(
              place ->
                  block(
                      name,
                      "Its location is %s, so it would create new tables here. Give it a location on the new storage, or drop it."
                          .formatted(place)));
    } catch (IcetugException e) {
      String problem = Claims.unlessFatal(e).problem();
      if (!request.assumedUnrelated().contains(namespace.toString())) {
        block(
            name,
            "It cannot be read, so it may create new tables here. %s If it does not, add --assume-unrelated %s."
                .formatted(problem, Shell.quote(namespace.toString())));
      }
    }
  }

  private void block(String name, String reason) {
    claims.addBlocking(claims.newOwner(name, Standing.inUse(reason)));
  }
}
