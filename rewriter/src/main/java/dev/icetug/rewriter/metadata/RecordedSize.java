package dev.icetug.rewriter.metadata;

import java.util.Optional;

/**
 * What the summary of a snapshot says of it. A writer may leave either figure out.
 *
 * @param rows the rows of its data files, before any deletes are applied
 * @param bytes of its data and delete files
 */
public record RecordedSize(Optional<Long> rows, Optional<Long> bytes) {
  public static final RecordedSize UNKNOWN = new RecordedSize(Optional.empty(), Optional.empty());
  public static final RecordedSize EMPTY = new RecordedSize(Optional.of(0L), Optional.of(0L));
}
