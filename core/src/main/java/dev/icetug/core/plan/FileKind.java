package dev.icetug.core.plan;

import java.util.Locale;

/** What a planned file is. The order is the order of copying: children before their parents. */
public enum FileKind {
  DATA(1),
  EQUALITY_DELETES(1),
  STATISTICS(1),
  POSITION_DELETES(2),
  DELETION_VECTORS(2),
  MANIFEST(3),
  MANIFEST_LIST(4),
  OLDER_METADATA(5),
  METADATA(6),
  /** Only in the lists of other tools. A plan gives the hint's content in its header. */
  VERSION_HINT(7);

  private final int phase;

  FileKind(int phase) {
    this.phase = phase;
  }

  /** No file of a phase is copied before every file of the earlier phases is whole. */
  public int phase() {
    return phase;
  }

  /** Whether the file is copied from staging, rather than from the source as it is. */
  public boolean isRewritten() {
    return phase > 1;
  }

  /** In a Hadoop table, the arrival of any such file is a commit. */
  public boolean publishes() {
    return phase >= OLDER_METADATA.phase;
  }

  /** The name in plans and JSON output. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  public static FileKind ofLabel(String label) {
    return valueOf(label.toUpperCase(Locale.ROOT));
  }
}
