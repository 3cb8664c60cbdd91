package dev.icetug.core.plan;

/**
 * One file to copy.
 *
 * @param source a location, or for a rewritten kind a path below the staging folder
 * @param size exact for a rewritten kind, and otherwise what the table records
 */
public record PlannedFile(FileKind kind, String source, String target, long size) {
  public static final long UNKNOWN_SIZE = -1;
}
