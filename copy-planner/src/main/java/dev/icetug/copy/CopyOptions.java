package dev.icetug.copy;

import java.util.Optional;

/**
 * How to treat what is already at the target.
 *
 * @param trustSizes adopt an existing data file of the right length without reading it
 * @param distCp hands data files to DistCp; rewritten files are always copied in-process
 */
public record CopyOptions(
    Overwrite overwrite, boolean trustSizes, Optional<DistCpEngine> distCp, boolean dryRun) {

  /** Which differing files may be replaced, after their bytes are saved. */
  public enum Overwrite {
    NEVER,
    /** Any but those that are the source's own under another name. */
    TARGET_ONLY,
    ANY
  }
}
