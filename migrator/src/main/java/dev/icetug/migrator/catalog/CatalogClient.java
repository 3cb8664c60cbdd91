package dev.icetug.migrator.catalog;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.hadoop.HadoopSettings;
import dev.icetug.core.storage.hadoop.TimeLimit;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;

/**
 * Iceberg's client for a catalog.
 *
 * @param properties those that it was made with; empty for a caller's own catalog
 */
record CatalogClient(Catalog catalog, Map<String, String> properties) {
  /** {@code storageId} is what {@link CatalogFileIO} knows the storage by. */
  static CatalogClient connect(CatalogSpec spec, Storage storage, String storageId) {
    if (spec.given().isPresent()) {
      return new CatalogClient(spec.given().get(), Map.of());
    }
    Configuration conf = HadoopSettings.load(storage.settings());
    HadoopSettings.logIn(conf);
    TimeLimit limit = TimeLimit.of(conf);
    Map<String, String> properties = propertiesFor(spec, storageId, limit);
    try {
      return new CatalogClient(
          JdbcOperations.isDefinedBy(properties)
              ? JdbcOperations.connect(spec.nameInEngines(), properties, limit)
              : CatalogUtil.buildIcebergCatalog(spec.nameInEngines(), properties, conf),
          properties);
    } catch (IllegalArgumentException | UnsupportedOperationException | NullPointerException e) {
      throw new IcetugException(
              ErrorCode.BAD_INPUT_FILE,
              spec.name(),
              "The catalog %s is not defined properly: %s."
                  .formatted(spec.name(), IcetugException.reason(e)),
              "Correct it in the --catalogs file.")
          .causedBy(e);
    }
  }

  private static Map<String, String> propertiesFor(
      CatalogSpec spec, String storageId, TimeLimit limit) {
    Map<String, String> properties = new HashMap<>(spec.properties());
    properties.keySet().removeIf(key -> key.startsWith(CatalogSpec.HADOOP_PREFIX));
    properties.computeIfPresent("type", (key, type) -> type.toLowerCase(Locale.ROOT));
    if (S3TablesCatalog.isDefinedBy(properties)) {
      properties.remove("type");
      properties.put("catalog-impl", S3TablesCatalog.class.getName());
    }
    properties.put("io-impl", CatalogFileIO.class.getName());
    properties.put(CatalogFileIO.STORAGE_ID, storageId);
    // Glue allows names, such as those with hyphens, that Iceberg's client would call absent.
    properties.put("glue.skip-name-validation", "true");
    if (Boolean.parseBoolean(properties.get("glue.lakeformation-enabled"))) {
      properties.putIfAbsent(
          "client.factory", "org.apache.iceberg.aws.lakeformation.LakeFormationAwsClientFactory");
    }
    // Hive's client is not safe for concurrent use, and SQLite has one writer.
    properties.putIfAbsent(
        "clients", properties.getOrDefault("uri", "").startsWith("jdbc:sqlite:") ? "1" : "4");
    limit.forHttpCatalogs().forEach(properties::putIfAbsent);
    JdbcOperations.timeLimits(properties.getOrDefault("uri", ""), limit)
        .forEach(properties::putIfAbsent);
    return properties;
  }

  /** Leaves out the properties, which may be secrets. */
  @Override
  public String toString() {
    return catalog.name();
  }
}
