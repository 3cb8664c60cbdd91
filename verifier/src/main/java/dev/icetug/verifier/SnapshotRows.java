package dev.icetug.verifier;

import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.rows.RowDigest;
import dev.icetug.verifier.rows.ScanTask;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

/** The row digests of one snapshot on one side, by partition. Safe for concurrent use. */
final class SnapshotRows {
  private final Map<String, RowDigest> partitions = new ConcurrentSkipListMap<>();

  /** Partitions of different specs may print alike, and are then simply taken together. */
  static String partitionOf(ScanTask task, TableDocument table) {
    return task.data().partitionName(table);
  }

  void add(String partition, RowDigest digest) {
    partitions.merge(partition, digest, RowDigest::plus);
  }

  Map<String, RowDigest> partitions() {
    return partitions;
  }

  RowDigest of(String partition) {
    return partitions.getOrDefault(partition, RowDigest.EMPTY);
  }

  RowDigest total() {
    return partitions.values().stream().reduce(RowDigest.EMPTY, RowDigest::plus);
  }
}
