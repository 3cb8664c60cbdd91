package dev.icetug.migrator;

import dev.icetug.core.location.Prefixes;
import dev.icetug.verifier.VerifyOptions;

/**
 * How to move a table.
 *
 * @param recheck whether to verify a table again when it has nothing new
 */
public record MoveOptions(
    Prefixes prefixes,
    VerifyOptions.Level level,
    boolean currentSnapshotOnly,
    boolean allowDormantDeletes,
    boolean sideBySide,
    boolean overwrite,
    boolean trustSizes,
    boolean recheck,
    boolean dryRun) {
  public static MoveOptions of(Prefixes prefixes) {
    return new MoveOptions(
        prefixes, VerifyOptions.Level.STRUCTURE, false, false, false, false, false, true, false);
  }
}
