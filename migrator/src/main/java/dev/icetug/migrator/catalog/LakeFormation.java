package dev.icetug.migrator.catalog;

import static dev.icetug.core.storage.hadoop.CatalogCredentials.VENDED;

import dev.icetug.core.storage.hadoop.CatalogCredentials;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.aws.AwsClientFactories;
import org.apache.iceberg.aws.AwsProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import software.amazon.awssdk.identity.spi.AwsSessionCredentialsIdentity;
import software.amazon.awssdk.services.glue.model.Table;
import software.amazon.awssdk.services.s3.S3Client;

/** The credentials that AWS Lake Formation vends for the files of a Glue table. */
final class LakeFormation {
  private LakeFormation() {}

  static boolean governs(Map<String, String> properties, Table table) {
    return Boolean.parseBoolean(properties.get(AwsProperties.GLUE_LAKEFORMATION_ENABLED))
        && Boolean.TRUE.equals(table.isRegisteredWithLakeFormation());
  }

  /**
   * Most entries are read only for their pointer. The catalog's role is for asking, and may not
   * read files.
   */
  static CatalogEntry withCredentialsOnDemand(CatalogEntry entry) {
    return new CatalogEntry(
        entry.name(),
        entry.pointer(),
        Map.of(
            VENDED + CatalogCredentials.TABLE,
            TableNames.quoted(entry.name()),
            CatalogCredentials.ASSUME_ROLE,
            "false"));
  }

  /** Iceberg's factory knows how to ask, and gives the answer only as a client's credentials. */
  static Map<String, String> vend(Map<String, String> properties, TableIdentifier name) {
    Map<String, String> forTable = new HashMap<>(properties);
    forTable.put(AwsProperties.LAKE_FORMATION_DB_NAME, name.namespace().toString());
    forTable.put(AwsProperties.LAKE_FORMATION_TABLE_NAME, name.name());
    try (S3Client client = AwsClientFactories.from(forTable).s3()) {
      AwsCredentialsIdentity keys =
          client.serviceClientConfiguration().credentialsProvider().resolveIdentity().join();
      return Map.of(
          VENDED + CatalogCredentials.ACCESS_KEY, keys.accessKeyId(),
          VENDED + CatalogCredentials.SECRET_KEY, keys.secretAccessKey(),
          VENDED + CatalogCredentials.SESSION_TOKEN,
              keys instanceof AwsSessionCredentialsIdentity session ? session.sessionToken() : "");
    }
  }
}
