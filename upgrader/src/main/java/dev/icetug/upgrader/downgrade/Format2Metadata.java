package dev.icetug.upgrader.downgrade;

import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.Quantities;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.WriteProperties;
import dev.icetug.verifier.model.SchemaField;
import dev.icetug.verifier.model.TableDocument;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Makes the metadata file of the format 2 table, and says what that lacks. */
public record Format2Metadata(TableDocument table) {
  /** In each snapshot's summary: the time of the version that was downgraded. */
  static final String SOURCE_TIME = "icetug.downgraded-version-ms";

  private static final List<String> KEPT =
      List.of(
          "table-uuid",
          "last-sequence-number",
          "last-updated-ms",
          "last-column-id",
          "current-schema-id",
          "default-spec-id",
          "last-partition-id",
          "default-sort-order-id",
          "sort-orders",
          "refs");

  /**
   * Whether a version is as a downgrade wrote it. Any commit changes the table's time, and not the
   * one in its snapshots.
   */
  public static boolean isUntouchedDowngrade(TableDocument version) {
    Optional<String> time = Optional.of(Long.toString(version.lastUpdatedMillis()));
    return version.formatVersion() == 2
        && version.metadataLog().isEmpty()
        && version.snapshots().values().stream()
            .allMatch(snapshot -> sourceTimeOf(snapshot).equals(time));
  }

  /** The time of the format 3 version that a snapshot was made from, if a downgrade wrote it. */
  public static Optional<String> sourceTimeOf(TableDocument.Snapshot snapshot) {
    return snapshot.fields().object("summary").findText(SOURCE_TIME);
  }

  /** It has the time of the version that it is made from, and an empty metadata log. */
  byte[] bytes(Placement placement, Collection<JsonObject> snapshots) {
    JsonObject root =
        new JsonObject().put("format-version", 2).put("location", placement.location());
    for (String key : KEPT) {
      if (table.root().has(key)) {
        root.put(key, table.root().values().get(key));
      }
    }
    JsonObject properties = new JsonObject();
    table
        .properties()
        .forEach(
            (key, value) ->
                properties.put(
                    key,
                    MetadataFiles.PATH_PROPERTIES.contains(key) ? placement.of(value) : value));
    WriteProperties.moved(table.properties(), placement.map()).forEach(properties::put);
    List<JsonObject> log =
        snapshots.stream()
            .filter(snapshot -> snapshot.number("snapshot-id") == table.currentSnapshotId())
            .map(
                snapshot ->
                    new JsonObject()
                        .put("timestamp-ms", snapshot.number("timestamp-ms"))
                        .put("snapshot-id", table.currentSnapshotId()))
            .toList();
    return Json.bytes(
        root.put("current-snapshot-id", table.currentSnapshotId())
            .put("schemas", table.schemas().values().stream().map(Format2Schemas::plain).toList())
            .put("partition-specs", table.root().objects("partition-specs"))
            .put("properties", properties)
            .put("snapshots", List.copyOf(snapshots))
            .put("snapshot-log", log)
            .put("metadata-log", List.of()));
  }

  /** What the format 2 table does not have, each as a phrase. */
  public List<String> losses(KeptSnapshots kept) {
    List<String> lost =
        new ArrayList<>(List.of("row lineage: _row_id and _last_updated_sequence_number"));
    long others =
        table.snapshots().size()
            - kept.heads().stream().map(head -> head.snapshot().id()).distinct().count();
    if (others > 0) {
      lost.add(
          "history: %s that no branch or tag points to"
              .formatted(Quantities.count(others, "snapshot")));
    }
    kept.droppedWrites().forEach(write -> lost.add(write.describe()));
    for (String branch : kept.mergedIntoOverwrite()) {
      lost.add(
          "the single commits by which %s is ahead of another branch: they become one overwrite, which readers of appends skip"
              .formatted(branch));
    }
    for (SchemaField field : SchemaField.allOf(table.currentSchema()).values()) {
      if (field.hasDefault()) {
        lost.add("the default of the column " + field.name());
      }
    }
    if (!table.statistics().isEmpty()) {
      lost.add("statistics files, which an engine can compute again");
    }
    return lost;
  }
}
