package dev.icetug.upgrader.downgrade;

import dev.icetug.core.JsonObject;
import dev.icetug.core.Progress;
import dev.icetug.core.RunContext;
import dev.icetug.core.iceberg.StorageFileIO;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.upgrader.commit.DraftTable;
import dev.icetug.upgrader.commit.ManifestRecords;
import dev.icetug.upgrader.commit.StoredSpecs;
import dev.icetug.verifier.model.TableDocument;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.types.Types;

/**
 * Writes the format 2 form of snapshots. Each keeps its id, sequence number and time, and has no
 * parent.
 */
final class Format2Snapshots {
  private static final Schema LIST =
      AvroSchemaUtil.convert(
          Types.StructType.of(
              ManifestFile.PATH,
              ManifestFile.LENGTH,
              ManifestFile.SPEC_ID,
              ManifestFile.MANIFEST_CONTENT.asRequired(),
              ManifestFile.SEQUENCE_NUMBER.asRequired(),
              ManifestFile.MIN_SEQUENCE_NUMBER.asRequired(),
              ManifestFile.SNAPSHOT_ID.asRequired(),
              ManifestFile.ADDED_FILES_COUNT.asRequired(),
              ManifestFile.EXISTING_FILES_COUNT.asRequired(),
              ManifestFile.DELETED_FILES_COUNT.asRequired(),
              ManifestFile.ADDED_ROWS_COUNT.asRequired(),
              ManifestFile.EXISTING_ROWS_COUNT.asRequired(),
              ManifestFile.DELETED_ROWS_COUNT.asRequired(),
              ManifestFile.PARTITION_SUMMARIES),
          "manifest_file");

  /** A new manifest, and its record in a list. */
  private record Listed(Format2Manifests.Written written, GenericRecord record) {
    Listed(Format2Manifests.Written written, Snapshot addedBy) {
      this(written, ManifestRecords.of(written.manifest(), addedBy, LIST));
    }
  }

  private final Table source;
  private final long sourceTime;
  private final StorageFileIO target;
  private final Placement placement;
  private final Format2Manifests manifests;
  private final PositionFiles positions;

  /** By the path of the original, so that heads share a manifest where they did. */
  private final Map<String, Optional<Listed>> copies = new ConcurrentHashMap<>();

  Format2Snapshots(
      Storage from,
      TableDocument table,
      StorageFileIO target,
      Placement placement,
      FilesToCopy toCopy) {
    StoredSpecs specs = new StoredSpecs(from);
    this.sourceTime = table.lastUpdatedMillis();
    this.source = new DraftTable(table, new StorageFileIO(from), Map.of()).asTable();
    this.target = target;
    this.placement = placement;
    this.manifests = new Format2Manifests(source, specs, target, placement, toCopy);
    this.positions = new PositionFiles(source, specs, target, placement);
  }

  /**
   * Returns the snapshot's JSON. Give the oldest first, since a manifest must not be newer than a
   * snapshot that has it.
   */
  JsonObject write(TableDocument.Snapshot original, RunContext context) {
    Snapshot head = source.snapshot(original.id());
    List<ManifestFile> all = head.allManifests(source.io());
    context.step(
        "Writing manifests",
        all.stream().filter(manifest -> !copies.containsKey(manifest.path())).toList(),
        manifest ->
            copies.put(
                manifest.path(),
                manifests.copyOf(manifest, head).map(written -> new Listed(written, head))));
    List<Listed> listed = new ArrayList<>();
    all.forEach(
        manifest -> Objects.requireNonNull(copies.get(manifest.path())).ifPresent(listed::add));

    context.progress().begin("Writing position deletes", Progress.UNKNOWN, Progress.UNKNOWN);
    List<Format2Manifests.Written> ofPositions =
        manifests.of(positions.of(head, context.parallel()), head);
    ofPositions.forEach(written -> listed.add(new Listed(written, head)));

    JsonObject snapshot =
        new JsonObject()
            .put("snapshot-id", head.snapshotId())
            .put("sequence-number", head.sequenceNumber())
            .put("timestamp-ms", head.timestampMillis())
            .put("manifest-list", writeList(head, listed))
            .put(
                "summary",
                summary(listed.stream().map(Listed::written).toList(), ofPositions)
                    .put(Format2Metadata.SOURCE_TIME, Long.toString(sourceTime)));
    original.fields().findNumber("schema-id").ifPresent(id -> snapshot.put("schema-id", id));
    return snapshot;
  }

  private String writeList(Snapshot head, List<Listed> listed) {
    String location =
        Locations.join(
            placement.metadataFolder(),
            "snap-%d-1-%s.avro".formatted(head.snapshotId(), UUID.randomUUID()));
    try (DataFileWriter<GenericRecord> out = new DataFileWriter<>(new GenericDatumWriter<>())) {
      out.setMeta("format-version", "2")
          .setMeta("snapshot-id", Long.toString(head.snapshotId()))
          .setMeta("sequence-number", Long.toString(head.sequenceNumber()))
          .setMeta("parent-snapshot-id", "null")
          .setCodec(CodecFactory.deflateCodec(CodecFactory.DEFAULT_DEFLATE_LEVEL))
          .create(LIST, target.newOutputFile(location).create());
      for (Listed manifest : listed) {
        out.append(manifest.record());
      }
    } catch (IOException e) {
      throw target.storage().failure("write", location, e);
    }
    return location;
  }

  private static JsonObject summary(
      List<Format2Manifests.Written> all, List<Format2Manifests.Written> ofPositions) {
    Map<String, Long> totals = new TreeMap<>();
    Stream.of(
            "data-files",
            "delete-files",
            "records",
            "position-deletes",
            "equality-deletes",
            "files-size")
        .forEach(name -> totals.put(name, 0L));
    for (Format2Manifests.Written written : all) {
      ManifestFile manifest = written.manifest();
      boolean data = manifest.content() == ManifestContent.DATA;
      String deleteRows = ofPositions.contains(written) ? "position-deletes" : "equality-deletes";
      totals.merge(
          data ? "data-files" : "delete-files", (long) manifest.existingFilesCount(), Long::sum);
      totals.merge(data ? "records" : deleteRows, manifest.existingRowsCount(), Long::sum);
      totals.merge("files-size", written.fileBytes(), Long::sum);
    }
    JsonObject summary = new JsonObject().put("operation", DataOperations.OVERWRITE);
    totals.forEach((name, total) -> summary.put("total-" + name, total.toString()));
    return summary;
  }
}
