package dev.icetug.migrator.catalog;

import dev.icetug.core.IcetugException;
import dev.icetug.core.location.Locations;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;

/**
 * Apache Polaris, which by default wants a table inside its namespace's folder and clear of every
 * other table.
 */
record PolarisRules(RESTCatalog catalog, RestConfig config) implements CatalogRules {
  static final String BASE_LOCATION = "default-base-location";
  private static final String UNSTRUCTURED = "polaris.config.allow.unstructured.table.location";
  private static final String EXTERNAL_METADATA =
      "polaris.config.allow.external.metadata.file.location";

  static boolean recognises(RestConfig config) {
    return config.has(BASE_LOCATION) || config.hasEndpointWith("polaris/v1/");
  }

  @Override
  public Optional<Objection> checkTable(Candidate table) {
    if (isOn(EXTERNAL_METADATA) || covers(table.location(), table.metadataFile())) {
      return Optional.empty();
    }
    return CatalogRules.objection(
        "Polaris wants the metadata file inside the table's folder %s, and it would be %s"
            .formatted(table.location(), table.metadataFile()),
        "Add a --map that puts it there. If the server allows it, add %s=true to the catalog's definition."
            .formatted(EXTERNAL_METADATA));
  }

  @Override
  public Optional<Objection> checkPlaceByDefault(Candidate table) {
    if (isOn(UNSTRUCTURED)
        || isOn("allow.unstructured.table.location")
        || !config.has(BASE_LOCATION)) {
      return Optional.empty();
    }
    String folder = folderOf(table.name().namespace());
    List<String> places = new ArrayList<>(List.of(table.location()));
    places.addAll(table.writePaths().values());
    for (String place : places) {
      if (!covers(folder, place)) {
        return CatalogRules.objection(
            "Polaris wants its files inside the namespace's folder %s, and %s is not"
                .formatted(folder, place),
            advice(folder));
      }
    }
    return Optional.empty();
  }

  private static String advice(String folder) {
    return "Add a --map that puts the table in a folder of its own inside %s, or set %s=true on the catalog. If the whole server allows it, add that property to the catalog's definition."
        .formatted(folder, UNSTRUCTURED);
  }

  /** Where a namespace is, or where Polaris will put it. */
  private String folderOf(Namespace namespace) {
    if (namespace.isEmpty()) {
      return config.get(BASE_LOCATION);
    }
    String location =
        catalog.namespaceExists(namespace)
            ? catalog.loadNamespaceMetadata(namespace).get("location")
            : null;
    if (location != null) {
      return location;
    }
    int last = namespace.length() - 1;
    return Locations.join(
        folderOf(Namespace.of(Arrays.copyOf(namespace.levels(), last))), namespace.level(last));
  }

  /** A server that only has Polaris's property may not check a staged table as Polaris does. */
  @Override
  public boolean canBeAsked() {
    return config.hasEndpointWith("polaris/v1/")
        && !config
            .get("polaris.config.allow.client-specified.table.location")
            .equalsIgnoreCase("false");
  }

  /** Polaris checks a staged table as it does a registered one, and stores nothing for it. */
  @Override
  public Optional<Objection> askAboutPlace(Candidate table) {
    TableIdentifier name =
        catalog.tableExists(table.name())
            ? TableIdentifier.of(table.name().namespace(), "icetug_probe")
            : table.name();
    try {
      catalog
          .buildTable(name, new Schema(Types.NestedField.optional(1, "id", Types.LongType.get())))
          .withLocation(table.location())
          .withProperties(table.writePaths())
          .createTransaction();
      return Optional.empty();
    } catch (ForbiddenException | BadRequestException | IllegalArgumentException refusal) {
      String reason = IcetugException.reason(refusal);
      return CatalogRules.objection(
          reason,
          reason.contains("location")
              ? advice(folderOf(name.namespace()))
              : "Check the name, and that the principal has TABLE_CREATE on the namespace.");
    }
  }

  private boolean isOn(String property) {
    return Boolean.parseBoolean(config.get(property));
  }

  private static boolean covers(String folder, String location) {
    return Locations.covers(
        Locations.trim(folder.replaceFirst("^s3a:", "s3:")), location.replaceFirst("^s3a:", "s3:"));
  }
}
