package dev.icetug.migrator.table;

import java.time.Duration;

/**
 * How to prune.
 *
 * @param olderThan how long a file must have been unreachable at the target
 * @param listed how many files of each table the outcome names
 */
public record PruneRequest(Duration olderThan, Mode mode, int listed) {
  /** What happens to a file that may go. */
  public enum Mode {
    LIST,
    DELETE,
    /**
     * For the run that holds the lease: it also removes the temporary files of kills and outages.
     */
    DELETE_AND_TIDY
  }

  public boolean deletes() {
    return mode != Mode.LIST;
  }
}
