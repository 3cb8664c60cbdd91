package dev.icetug.rewriter.metadata;

import dev.icetug.core.location.Locations;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.core.table.TableVersion;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the rewriter needs from a metadata file: its identity, and every location that it cites. */
public record TableOutline(
    int formatVersion,
    String uuid,
    String location,
    long lastUpdatedMillis,
    long lastSequenceNumber,
    long lastColumnId,
    long currentSnapshotId,
    List<Snapshot> snapshots,
    Map<String, Long> refs,
    List<LogEntry> metadataLog,
    List<Statistics> statistics,
    Map<String, String> properties) {
  public static final long NO_SNAPSHOT = -1;

  /**
   * One snapshot.
   *
   * @param manifests those that format 1 may list inline
   * @param dataFiles the summary's count of live data files, or zero
   */
  public record Snapshot(
      long id,
      long parentId,
      long sequenceNumber,
      long timestampMillis,
      Optional<String> manifestList,
      List<String> manifests,
      long dataFiles,
      RecordedSize size) {
    /** Whether both are one commit, wherever its files lie. An id alone can be used again. */
    public boolean hasSameContent(Snapshot other) {
      return id == other.id
          && sequenceNumber == other.sequenceNumber
          && timestampMillis == other.timestampMillis
          && fileNames().equals(other.fileNames());
    }

    private List<String> fileNames() {
      return Stream.concat(manifestList.stream(), manifests.stream()).map(Locations::name).toList();
    }
  }

  /** An earlier metadata file, and when it was written. */
  public record LogEntry(String file, long timestampMillis) {}

  /** A table or partition statistics file. */
  public record Statistics(long snapshotId, String file, long size, boolean puffin) {}

  /** The size of the current snapshot, as its summary records it. */
  public RecordedSize currentSize() {
    for (Snapshot snapshot : snapshots) {
      if (snapshot.id() == currentSnapshotId) {
        return snapshot.size();
      }
    }
    return RecordedSize.EMPTY;
  }

  /** The outline without history. */
  public TableOutline currentOnly() {
    return new TableOutline(
        formatVersion,
        uuid,
        location,
        lastUpdatedMillis,
        lastSequenceNumber,
        lastColumnId,
        currentSnapshotId,
        snapshots.stream().filter(snapshot -> snapshot.id() == currentSnapshotId).toList(),
        refs.containsKey("main") ? Map.of("main", currentSnapshotId) : Map.of(),
        List.of(),
        statistics.stream().filter(file -> file.snapshotId() == currentSnapshotId).toList(),
        properties);
  }

  public TableVersion.Counters counters() {
    return new TableVersion.Counters(formatVersion, lastSequenceNumber, lastColumnId);
  }

  /** What orders this version, which {@code file} holds, among the table's others. */
  public TableVersion versionIn(String file) {
    Map<String, Long> log = new LinkedHashMap<>();
    metadataLog.forEach(entry -> log.put(entry.file(), entry.timestampMillis()));
    Set<Long> ids = snapshots.stream().map(Snapshot::id).collect(Collectors.toSet());
    return new TableVersion(file, uuid, lastUpdatedMillis, Optional.of(counters()), log, ids);
  }

  /** Where a new metadata file of this table would be written. */
  public String metadataFolder() {
    return properties.getOrDefault("write.metadata.path", Locations.join(location, "metadata"));
  }

  public boolean isSameTableAs(TableOutline other) {
    return TableIdentity.isSameTable(uuid, other.uuid);
  }

  /** Whether this version, or one in its log, was written at that millisecond. */
  public boolean hasVersionAt(long millis) {
    return millis == lastUpdatedMillis
        || metadataLog.stream().anyMatch(entry -> entry.timestampMillis() == millis);
  }
}
