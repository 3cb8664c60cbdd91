package dev.icetug.migrator;

import dev.icetug.copy.DistCpEngine;
import dev.icetug.core.location.Prefixes;
import dev.icetug.verifier.VerifyOptions;
import java.util.Optional;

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
    Optional<DistCpEngine> distCp,
    boolean recheck,
    boolean retireSource,
    boolean dryRun) {}
