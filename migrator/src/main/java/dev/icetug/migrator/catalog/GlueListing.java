package dev.icetug.migrator.catalog;

import java.util.List;
import java.util.Map;
import org.apache.iceberg.aws.AwsClientFactories;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import software.amazon.awssdk.services.glue.GlueClient;

/** Lists all the tables of a Glue database. Iceberg's client hides those that are not its own. */
final class GlueListing {
  private GlueListing() {}

  static List<TableIdentifier> tables(Map<String, String> properties, Namespace namespace) {
    try (GlueClient glue = AwsClientFactories.from(properties).glue()) {
      return glue
          .getTablesPaginator(
              request ->
                  request.catalogId(properties.get("glue.id")).databaseName(namespace.toString()))
          .stream()
          .flatMap(page -> page.tableList().stream())
          .map(table -> TableIdentifier.of(namespace, table.name()))
          .toList();
    }
  }
}
