package dev.icetug.migrator.catalog;

import java.util.Map;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * A Hadoop catalog has no entries, only folders. It cannot rename, and a drop deletes the files.
 */
final class HadoopOperations extends CatalogOperations {
  HadoopOperations(Catalog catalog, Map<String, String> properties) {
    super(catalog, properties);
  }

  @Override
  void rename(TableIdentifier from, TableIdentifier to) {
    throw new UnsupportedOperationException("a Hadoop catalog cannot rename a table");
  }

  @Override
  boolean dropIfUnchanged(CatalogEntry entry) {
    throw new UnsupportedOperationException("a drop from a Hadoop catalog deletes the files");
  }

  /** The catalog finds versions by their names, so it is given a copy of the file to write. */
  @Override
  void commit(TableOperations operations, TableMetadata base, String metadataFile) {
    TableMetadata next = TableMetadataParser.read(operations.io(), metadataFile);
    operations.commit(base, TableMetadataParser.fromJson(TableMetadataParser.toJson(next)));
  }
}
