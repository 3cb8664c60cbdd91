package dev.icetug.upgrader.commit;

import dev.icetug.verifier.model.AvroValues;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;

/** Makes the records of a manifest list, whose writer Iceberg's library keeps to itself. */
public final class ManifestRecords {
  private ManifestRecords() {}

  /** For a manifest that the snapshot adds. */
  public static GenericRecord of(ManifestFile manifest, Snapshot snapshot, Schema list) {
    boolean hasLiveFiles = manifest.hasAddedFiles() || manifest.hasExistingFiles();
    Schema summary = AvroValues.withoutNull(list.getField("partitions").schema()).getElementType();
    return new GenericRecordBuilder(list)
        .set("manifest_path", manifest.path())
        .set("manifest_length", manifest.length())
        .set("partition_spec_id", manifest.partitionSpecId())
        .set("content", manifest.content().id())
        .set("sequence_number", snapshot.sequenceNumber())
        .set(
            "min_sequence_number",
            hasLiveFiles ? manifest.minSequenceNumber() : snapshot.sequenceNumber())
        .set("added_snapshot_id", snapshot.snapshotId())
        .set("added_files_count", manifest.addedFilesCount())
        .set("existing_files_count", manifest.existingFilesCount())
        .set("deleted_files_count", manifest.deletedFilesCount())
        .set("added_rows_count", manifest.addedRowsCount())
        .set("existing_rows_count", manifest.existingRowsCount())
        .set("deleted_rows_count", manifest.deletedRowsCount())
        .set(
            "partitions",
            manifest.partitions().stream().map(field -> record(field, summary)).toList())
        .build();
  }

  private static GenericRecord record(ManifestFile.PartitionFieldSummary field, Schema summary) {
    return new GenericRecordBuilder(summary)
        .set("contains_null", field.containsNull())
        .set("contains_nan", field.containsNaN())
        .set("lower_bound", field.lowerBound())
        .set("upper_bound", field.upperBound())
        .build();
  }
}
