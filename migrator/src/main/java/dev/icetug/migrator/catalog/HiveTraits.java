package dev.icetug.migrator.catalog;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.jspecify.annotations.Nullable;

/**
 * Reads {@link EntryTraits} from a Hive entry, and puts them into one that Iceberg has prepared.
 */
final class HiveTraits {
  private static final String HANDLER = "storage_handler";
  private static final String HIVE_ENABLED = "engine.hive.enabled";

  /** With this, a drop in Hive deletes the files. Iceberg sets it from {@code gc.enabled}. */
  private static final String PURGE = "external.table.purge";

  /** Iceberg writes these from the metadata file. */
  private static final Set<String> MAINTAINED =
      Set.of(
          MetastoreEntry.TABLE_TYPE,
          MetastoreEntry.METADATA_LOCATION,
          "previous_metadata_location",
          "metadata_hash",
          "uuid",
          "current-schema",
          "current-snapshot-id",
          "current-snapshot-summary",
          "current-snapshot-timestamp-ms",
          "snapshot-count",
          "default-partition-spec",
          "default-sort-order");

  /** These would lead a reader, a writer or a purge to the old table. */
  private static final Set<String> ADDRESSES =
      Set.of(
          "location",
          "path",
          "name",
          "iceberg.catalog",
          "iceberg.catalog_location",
          "iceberg.table_identifier",
          "iceberg.mr.table.identifier",
          "iceberg.mr.table.location",
          "write.data.path",
          "write.metadata.path",
          "write.folder-storage.path",
          "write.object-storage.path");

  /** These decide whether the metastore manages the folder. A new entry is always external. */
  private static final Set<String> MANAGEMENT =
      Set.of("EXTERNAL", "TRANSLATED_TO_EXTERNAL", "transactional", "transactional_properties");

  /** The starts of the names of what the old cluster measured or noted about the old entry. */
  private static final List<String> BOOKKEEPING =
      List.of(
          "numFiles",
          "numRows",
          "totalSize",
          "rawDataSize",
          "COLUMN_STATS_ACCURATE",
          "DO_NOT_UPDATE_STATS",
          "STATS_GENERATED",
          "transient_lastDdlTime",
          "last_modified_",
          "spark.sql.statistics.",
          "impala.lastComputeStatsTime",
          "impala.computeStatsSnapshotIds",
          "impala.events.",
          "repl.last.id");

  private HiveTraits() {}

  static EntryTraits of(Table entry) {
    StorageDescriptor storage =
        Objects.requireNonNullElseGet(entry.getSd(), StorageDescriptor::new);
    SerDeInfo serde = Objects.requireNonNullElseGet(storage.getSerdeInfo(), SerDeInfo::new);
    return new EntryTraits(
        entry.getOwner(),
        new EntryTraits.Format(
            storage.getInputFormat(),
            storage.getOutputFormat(),
            serde.getSerializationLib(),
            portable(serde.getParameters())),
        portable(entry.getParameters()));
  }

  private static Map<String, String> portable(@Nullable Map<String, String> parameters) {
    Map<String, String> kept = new HashMap<>(parameters == null ? Map.of() : parameters);
    kept.keySet().removeAll(MAINTAINED);
    kept.keySet().removeAll(ADDRESSES);
    kept.keySet().removeAll(MANAGEMENT);
    for (String start : BOOKKEEPING) {
      kept.keySet().removeIf(key -> key.startsWith(start));
    }
    return kept;
  }

  /** A property of the table wins over a parameter of the same name, as in any Iceberg commit. */
  static void giveToNewEntry(EntryTraits traits, Table entry) {
    if (traits.owner() != null) {
      entry.setOwner(traits.owner());
    }
    keepFormat(traits, entry);
    keep(PURGE, traits, entry);
    traits.parameters().forEach(entry.getParameters()::putIfAbsent);
  }

  /**
   * Puts back what Iceberg resets in every commit, unless this one changes the table property that
   * stands for it. Iceberg itself leaves the owner and the other parameters.
   */
  static void keepInCommit(
      EntryTraits traits, Table entry, Map<String, String> before, Map<String, String> after) {
    boolean handlerRefused = "false".equalsIgnoreCase(after.get(HIVE_ENABLED));
    if (!handlerRefused || isUnchanged(HIVE_ENABLED, before, after)) {
      keepFormat(traits, entry);
    }
    if (isUnchanged("gc.enabled", before, after) && isUnchanged(PURGE, before, after)) {
      keep(PURGE, traits, entry);
    }
  }

  private static boolean isUnchanged(
      String key, Map<String, String> before, Map<String, String> after) {
    return Objects.equals(before.get(key), after.get(key));
  }

  private static void keepFormat(EntryTraits traits, Table entry) {
    if (entry.getParameters().containsKey(HANDLER) && !traits.parameters().containsKey(HANDLER)) {
      // A property or a setting asks for the handler, which needs Iceberg's own formats.
      return;
    }
    keep(HANDLER, traits, entry);
    EntryTraits.Format format = traits.format();
    StorageDescriptor storage = entry.getSd();
    storage.setInputFormat(format.input());
    storage.setOutputFormat(format.output());
    storage.getSerdeInfo().setSerializationLib(format.serde());
    storage.getSerdeInfo().setParameters(format.serdeParameters());
  }

  private static void keep(String key, EntryTraits traits, Table entry) {
    String value = traits.parameters().get(key);
    if (value == null) {
      entry.getParameters().remove(key);
    } else {
      entry.getParameters().put(key, value);
    }
  }
}
