package dev.icetug.upgrader.commit;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.icetug.core.iceberg.StorageFileIO;
import dev.icetug.migrator.catalog.LibraryMetadata;
import dev.icetug.verifier.model.TableDocument;
import java.util.Map;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.util.JsonUtil;

/**
 * A stand-in for a table, to which Iceberg's library commits in memory. The files that it writes
 * are real.
 */
public final class DraftTable extends Commits {
  private TableMetadata current;

  /** The given properties replace the table's own. */
  public DraftTable(TableDocument table, StorageFileIO io, Map<String, String> properties) {
    super(io);
    TableMetadata real = LibraryMetadata.read(table.file(), io.storage().open(table.file()));
    ObjectNode json =
        parse(
            TableMetadataParser.toJson(
                TableMetadata.buildFrom(real).assignUUID().upgradeFormatVersion(3).build()));
    properties.forEach(json.withObjectProperty("properties")::put);

    // Without a ref for main, the library starts the totals of the next summary from zero.
    if (real.currentSnapshot() != null && real.ref("main") == null) {
      json.withObjectProperty("refs")
          .putObject("main")
          .put("type", "branch")
          .put("snapshot-id", real.currentSnapshot().snapshotId());
    }
    Schema schema = PartitionSources.restored(real, table, io.storage());
    ArrayNode schemas = json.putArray("schemas");
    for (Schema each : real.schemas()) {
      schemas.add(parse(SchemaParser.toJson(each.schemaId() == schema.schemaId() ? schema : each)));
    }
    // A scan of a snapshot would otherwise bind the specs to that snapshot's own schema.
    json.withArrayProperty("snapshots")
        .forEach(snapshot -> ((ObjectNode) snapshot).remove("schema-id"));
    this.current = TableMetadataParser.fromJson(json);
  }

  public Table asTable() {
    return new BaseTable(this, current.location(), report -> {});
  }

  private static ObjectNode parse(String json) {
    return JsonUtil.parse(json, ObjectNode.class::cast);
  }

  @Override
  public TableMetadata current() {
    return current;
  }

  @Override
  public TableMetadata refresh() {
    return current;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata metadata) {
    current = metadata;
  }
}
