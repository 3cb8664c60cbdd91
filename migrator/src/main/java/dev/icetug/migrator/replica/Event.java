package dev.icetug.migrator.replica;

import java.time.Instant;

/**
 * Something that happened during a replication.
 *
 * @param table empty if it concerns the whole run
 */
public record Event(Instant time, Kind kind, String table, String message) {
  /** How much attention an event needs. */
  public enum Severity {
    INFO,
    WARNING,
    ERROR
  }

  /** The names appear in JSON output, so they never change. */
  public enum Kind {
    STARTED(Severity.INFO),
    REPLICATED(Severity.INFO),
    RECOVERED(Severity.INFO),
    PRUNED(Severity.INFO),
    SKIPPED(Severity.INFO),
    CLAIMED(Severity.INFO),
    ENTRY_DROPPED(Severity.INFO),
    SOURCE_DROPPED(Severity.WARNING),
    WARNING(Severity.WARNING),
    TABLE_FAILED(Severity.ERROR),
    TABLE_DAMAGED(Severity.ERROR),
    TABLE_STOPPED(Severity.ERROR),
    ROUND_FAILED(Severity.ERROR),
    ENDED(Severity.INFO);

    private final Severity severity;

    Kind(Severity severity) {
      this.severity = severity;
    }

    public Severity severity() {
      return severity;
    }
  }

  public static Event now(Kind kind, String table, String message) {
    return new Event(Instant.now(), kind, table, message);
  }
}
