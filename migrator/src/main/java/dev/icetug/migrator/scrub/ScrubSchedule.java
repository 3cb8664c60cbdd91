package dev.icetug.migrator.scrub;

import com.google.common.collect.Comparators;
import dev.icetug.verifier.spill.KeyTable;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/**
 * Says when a file is read and when a table is listed.
 *
 * <p>Time is cut into cycles, and the hash of a file's name gives it one fixed moment in each. The
 * file is due once such a moment has passed since its proof. So files that were copied together are
 * read evenly over the cycle, and the times in the proof are all that a restart needs.
 *
 * @param period within which every file is to be read
 * @param round the time between the starts of two rounds of the replication
 */
public record ScrubSchedule(Duration period, Duration round) {
  private static final int ROUNDS_PER_LISTING = 20;
  private static final int LISTINGS_PER_PERIOD = 8;
  private static final int PAUSE_PER_WORK = 9;
  private static final int ROUNDS_PER_SLICE = 4;
  private static final Duration SHORTEST_SLICE = Duration.ofMinutes(1);

  /** The last quarter of the period is left for waiting for a slice, and for the reading. */
  Duration cycle() {
    return Duration.ofMillis(Math.max(1, period.toMillis() * 3 / 4));
  }

  /** A proof from a later cycle is due too, since the clock was wrong then or is wrong now. */
  boolean isDue(String name, Instant proven, Instant now) {
    long cycle = cycle().toMillis();
    long offset = Math.floorMod(KeyTable.keyOf(name).getAsLong(), cycle);
    return Math.floorDiv(proven.toEpochMilli() - offset, cycle)
        != Math.floorDiv(now.toEpochMilli() - offset, cycle);
  }

  boolean isOverdue(Instant proven, Instant now) {
    return proven.plus(period).isBefore(now);
  }

  /**
   * The pause after a slice that left nothing due. All tables together spend about a tenth of the
   * time on listings, unless the period asks for more.
   */
  Duration pauseAfter(Duration listing, int tables) {
    Duration wanted =
        Comparators.max(
            round.multipliedBy(ROUNDS_PER_LISTING),
            listing.multipliedBy((long) PAUSE_PER_WORK * tables));
    return Comparators.min(wanted, period.dividedBy(LISTINGS_PER_PERIOD));
  }

  /** How long one table is read before the others have their turn. */
  Duration sliceAfter(Duration listing) {
    return Collections.max(
        List.of(
            SHORTEST_SLICE,
            round.multipliedBy(ROUNDS_PER_SLICE),
            listing.multipliedBy(PAUSE_PER_WORK)));
  }
}
