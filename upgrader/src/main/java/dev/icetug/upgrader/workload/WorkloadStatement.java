package dev.icetug.upgrader.workload;

import dev.icetug.upgrader.engines.AccessPath;
import java.util.Locale;
import java.util.Set;

/**
 * One statement of a workload.
 *
 * @param only the access paths or engines that it is for, in lower case; empty for all
 */
public record WorkloadStatement(String name, String sql, Kind kind, Set<String> only) {
  /** A setting is sent once, and is not timed. */
  public enum Kind {
    SETTING,
    READ,
    WRITE
  }

  boolean isFor(AccessPath path) {
    return (path.writes() || kind != Kind.WRITE)
        && (only.isEmpty()
            || only.contains(path.engine())
            || only.contains(path.name().toLowerCase(Locale.ROOT)));
  }
}
