package dev.icetug.upgrader.commit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.icetug.core.iceberg.StorageFileIO;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.util.JsonUtil;

/**
 * Turns an empty append into a commit that replaces delete manifests. The library offers no such
 * commit, and its append has done the rest: row ids, the sequence number and the summary's totals.
 */
final class ReplacingSnapshot {
  private ReplacingSnapshot() {}

  static Snapshot from(
      Snapshot append, DraftTable table, Set<String> removed, List<ManifestFile> added) {
    String list =
        table.metadataFileLocation(
            "snap-" + append.snapshotId() + "-1-" + UUID.randomUUID() + ".avro");
    try {
      writeList(append, table.io(), list, removed, added);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    table.io().deleteFile(append.manifestListLocation());

    ObjectNode json =
        JsonUtil.parse(SnapshotParser.toJson(append), ObjectNode.class::cast)
            .put("manifest-list", list);
    json.withObjectProperty("summary")
        .put("operation", DataOperations.REPLACE)
        .put(SnapshotSummary.CREATED_MANIFESTS_COUNT, Integer.toString(added.size()))
        .put(SnapshotSummary.REPLACED_MANIFESTS_COUNT, Integer.toString(removed.size()))
        .remove(
            List.of(
                SnapshotSummary.KEPT_MANIFESTS_COUNT,
                SnapshotSummary.CHANGED_PARTITION_COUNT_PROP));
    return SnapshotParser.fromJson(json.toString());
  }

  private static void writeList(
      Snapshot append,
      StorageFileIO io,
      String location,
      Set<String> removed,
      List<ManifestFile> added)
      throws IOException {
    try (InputStream in = io.storage().open(append.manifestListLocation());
        DataFileStream<GenericRecord> listed =
            new DataFileStream<>(in, new GenericDatumReader<>());
        DataFileWriter<GenericRecord> out = new DataFileWriter<>(new GenericDatumWriter<>())) {
      listed.getMetaKeys().stream()
          .filter(key -> !DataFileWriter.isReservedMeta(key))
          .forEach(key -> out.setMeta(key, listed.getMeta(key)));
      out.setCodec(CodecFactory.deflateCodec(CodecFactory.DEFAULT_DEFLATE_LEVEL))
          .create(listed.getSchema(), io.newOutputFile(location).create());
      for (GenericRecord manifest : listed) {
        if (!removed.contains(manifest.get("manifest_path").toString())) {
          out.append(manifest);
        }
      }
      for (ManifestFile manifest : added) {
        out.append(ManifestRecords.of(manifest, append, listed.getSchema()));
      }
    }
  }
}
