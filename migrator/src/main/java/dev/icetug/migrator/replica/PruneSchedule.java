package dev.icetug.migrator.replica;

import dev.icetug.core.Moment;
import dev.icetug.migrator.prune.PruneOutcome;
import dev.icetug.migrator.prune.PruneSettings;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * Says when to prune a replica. Pruning reads all of a table's manifests, so it gets at most a
 * tenth of the time, and a table that does not change is pruned ever more rarely. Safe for
 * concurrent use.
 */
final class PruneSchedule {
  private static final Duration LONGEST_PAUSE = Duration.ofDays(1);
  private static final int TIMES_PER_GRACE_PERIOD = 4;
  private static final int PAUSE_PER_WORK = 9;

  private Moment earliest = Moment.MIN;
  private Moment next = Moment.MIN;
  private Duration idlePause = Duration.ZERO;
  private String version = "";

  /**
   * Whether temporary files may lie in the table's folders. It starts as true, because the previous
   * run may have been killed while it wrote one.
   */
  private boolean mayHaveLeftovers = true;

  synchronized boolean isDue(Moment now) {
    return !now.isBefore(next);
  }

  /** Takes the metadata file that the replica holds, whichever attempt put it there. */
  synchronized void noteVersion(String file) {
    if (!file.equals(version)) {
      version = file;
      next = earliest;
      idlePause = Duration.ZERO;
    }
  }

  synchronized void noteLeftovers() {
    mayHaveLeftovers = true;
    next = earliest;
  }

  /** Tidying lists every folder of the table, so it is done only when there may be a need. */
  synchronized PruneSettings.Mode mode() {
    return mayHaveLeftovers ? PruneSettings.Mode.DELETE_AND_TIDY : PruneSettings.Mode.DELETE;
  }

  synchronized void notePruned(
      PruneOutcome outcome, Duration took, ReplicateRequest request, Moment now) {
    Duration shortest =
        Collections.max(
            List.of(
                request.every(),
                request.pruneAfter().orElseThrow().dividedBy(TIMES_PER_GRACE_PERIOD),
                took.multipliedBy(PAUSE_PER_WORK)));
    earliest = now.plus(shortest);
    if (outcome.error().isEmpty()) {
      mayHaveLeftovers = false;
    }
    if (outcome.waiting().files() > 0) {
      next = earliest;
    } else if (outcome.stillAtSource() + outcome.usedByOthers() > 0
        || outcome.error().isPresent()) {
      // The source deletes its files some time after the commit that lets them go.
      idlePause =
          Collections.max(
              List.of(
                  shortest, Collections.min(List.of(idlePause.multipliedBy(2), LONGEST_PAUSE))));
      next = now.plus(idlePause);
    } else {
      next = Moment.MAX;
    }
  }
}
