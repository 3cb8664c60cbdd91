package dev.icetug.copy;

/**
 * How to treat what is already at the target.
 *
 * @param trustSizes adopt an existing data file of the right length without reading it
 */
public record CopyOptions(Overwrite overwrite, boolean trustSizes, boolean dryRun) {
  public static final CopyOptions DEFAULT = new CopyOptions(Overwrite.NEVER, false, false);

  /** Which differing files may be replaced, after their bytes are saved. */
  public enum Overwrite {
    NEVER,
    /** Any but those that are the source's own under another name. */
    TARGET_ONLY,
    ANY
  }
}
