package dev.icetug.migrator.state;

import java.time.Instant;
import java.util.Optional;

/**
 * How recently the files of a replica were held against their proof.
 *
 * @param oldestProof when the file that has waited longest was last read; absent if none has a
 *     proof
 * @param unprovenFiles how many files have no proof yet
 * @param overdue whether the scrub has fallen behind {@code --scrub-every}
 */
public record Coverage(Optional<Instant> oldestProof, long unprovenFiles, boolean overdue) {}
