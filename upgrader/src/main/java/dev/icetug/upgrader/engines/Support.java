package dev.icetug.upgrader.engines;

/**
 * Whether one access path supports one feature.
 *
 * @param reason why not; or, when it does, a caution or nothing
 * @param tested whether a probe showed it
 */
public record Support(Status status, String reason, boolean tested) {
  /** What the documents say. */
  Support(Status status, String reason) {
    this(status, reason, /* tested= */ false);
  }

  /** The worst comes first. */
  public enum Status {
    BLOCKED,
    UNKNOWN,
    READY
  }

  static Support unknown(String reason) {
    return new Support(Status.UNKNOWN, reason);
  }
}
