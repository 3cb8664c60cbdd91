package dev.icetug.migrator.scrub;

import java.time.Instant;
import java.util.Optional;

/** Sums up how the files of one slice stand at its end. Safe for concurrent use. */
final class ProofAges {
  private Optional<Instant> oldest = Optional.empty();
  private long unproven;

  /** Takes the time of one file's proof, or nothing if it has none. */
  synchronized void add(Optional<Instant> proven) {
    if (proven.isEmpty()) {
      unproven++;
    } else if (oldest.isEmpty() || proven.get().isBefore(oldest.get())) {
      oldest = proven;
    }
  }

  synchronized Optional<Instant> oldest() {
    return oldest;
  }

  synchronized long unproven() {
    return unproven;
  }
}
