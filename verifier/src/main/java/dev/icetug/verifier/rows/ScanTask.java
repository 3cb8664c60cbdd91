package dev.icetug.verifier.rows;

import dev.icetug.verifier.model.FileEntry;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * One data file of a snapshot, with the deletes that apply to it.
 *
 * @param ordinal its place in its manifest, which a move never changes
 */
public record ScanTask(
    long snapshotId,
    long schemaId,
    FileEntry data,
    long ordinal,
    List<FileEntry> positionDeletes,
    List<EqualityGroup> equalityDeletes) {
  /**
   * The equality delete files of one partition that compare the same columns.
   *
   * @param id equal for groups of the same files
   */
  public record EqualityGroup(
      String id, List<Integer> fieldIds, List<FileEntry> files, long newestSequence) {
    /** There is at least one file, and all compare the same columns. */
    public static EqualityGroup of(String id, List<FileEntry> files) {
      List<Integer> columns = files.get(0).equalityIds().stream().sorted().toList();
      long newest = files.stream().mapToLong(FileEntry::dataSequence).max().orElseThrow();
      return new EqualityGroup(id, columns, files, newest);
    }
  }

  /** Equal for tasks that yield the same rows, in whichever snapshots they are. */
  public List<?> identity() {
    return Arrays.asList(schemaId, data.firstRowId(), content());
  }

  /** Equal for tasks that yield the same values in one schema. */
  List<?> content() {
    return List.of(
        data.path(),
        data.partition(),
        data.dataSequence(),
        positionDeletes.stream().map(delete -> delete.path() + "@" + delete.blobOffset()).toList(),
        equalityDeletes.stream().map(EqualityGroup::id).toList());
  }

  public ScanTask withSchema(long id) {
    return new ScanTask(snapshotId, id, data, ordinal, positionDeletes, equalityDeletes);
  }

  /** Every file that reading it opens. */
  public Stream<FileEntry> files() {
    return Stream.of(
            List.of(data).stream(),
            positionDeletes.stream(),
            equalityDeletes.stream().flatMap(group -> group.files().stream()))
        .flatMap(files -> files);
  }
}
