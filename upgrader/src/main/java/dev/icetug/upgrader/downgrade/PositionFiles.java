package dev.icetug.upgrader.downgrade;

import dev.icetug.core.IcetugException;
import dev.icetug.core.Parallel;
import dev.icetug.core.iceberg.StorageFileIO;
import dev.icetug.core.location.Locations;
import dev.icetug.upgrader.commit.CachingDeleteLoader;
import dev.icetug.upgrader.commit.StoredSpecs;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.parquet.Parquet;

/** Writes one position delete file for each data file that has a vector or position deletes. */
final class PositionFiles {
  /**
   * A new file, the spec of its data file's manifest, and the data sequence number that it takes
   * over.
   */
  record Written(DeleteFile file, PartitionSpec spec, long sequenceNumber) {}

  private final Table source;
  private final StoredSpecs specs;
  private final BaseDeleteLoader loader;
  private final StorageFileIO target;
  private final Placement placement;

  /** By data file and deletes, so that heads share a file where they share its deletes. */
  private final Map<List<String>, Optional<Written>> written = new ConcurrentHashMap<>();

  PositionFiles(Table source, StoredSpecs specs, StorageFileIO target, Placement placement) {
    this.source = source;
    this.specs = specs;
    this.target = target;
    this.placement = placement;
    this.loader = new CachingDeleteLoader(source.io());
  }

  Collection<Written> of(Snapshot head, Parallel parallel) {
    Map<List<String>, Written> needed = new ConcurrentHashMap<>();
    try (CloseableIterable<FileScanTask> tasks =
        source.newScan().useSnapshot(head.snapshotId()).planFiles()) {
      parallel.forEachOnce(
          tasks.iterator(),
          task -> {
            List<DeleteFile> deletes =
                task.deletes().stream()
                    .filter(file -> file.content() == FileContent.POSITION_DELETES)
                    .toList();
            if (!deletes.isEmpty()) {
              List<String> key = keyOf(task.file(), deletes);
              if (!written.containsKey(key)) {
                written.putIfAbsent(key, write(task, deletes));
              }
              Objects.requireNonNull(written.get(key)).ifPresent(file -> needed.put(key, file));
            }
          });
    } catch (IOException e) {
      throw IcetugException.whileParsing(head.manifestListLocation(), e);
    }
    return needed.values();
  }

  private static List<String> keyOf(DataFile data, List<DeleteFile> deletes) {
    return Stream.concat(
            Stream.of(data.location()),
            deletes.stream().map(file -> file.location() + "@" + file.contentOffset()).sorted())
        .toList();
  }

  private Optional<Written> write(FileScanTask task, List<DeleteFile> deletes) {
    DataFile data = task.file();
    PositionDeleteIndex positions = loader.loadPositionDeletes(deletes, data.location());
    if (positions == null || positions.isEmpty()) {
      return Optional.empty();
    }
    PartitionSpec spec = specs.of(data.manifestLocation(), task.spec());
    String moved = placement.of(data.location());
    String location =
        Locations.join(placement.dataFolder(), UUID.randomUUID() + "-deletes.parquet");
    try {
      PositionDeleteWriter<Record> writer =
          Parquet.writeDeletes(target.newOutputFile(location))
              .metricsConfig(MetricsConfig.forPositionDelete())
              .withSpec(spec)
              .withPartition(StoredSpecs.narrowed(data.partition(), spec))
              .buildPositionWriter();
      try (writer) {
        PositionDelete<Record> row = PositionDelete.create();
        positions.forEach(position -> writer.write(row.set(moved, position)));
      }
      return Optional.of(
          new Written(
              writer.toDeleteFile(),
              spec,
              deletes.stream().mapToLong(DeleteFile::dataSequenceNumber).max().orElseThrow()));
    } catch (IOException e) {
      throw target.storage().failure("write", location, e);
    }
  }
}
