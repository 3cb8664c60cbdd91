package dev.icetug.upgrader.sql;

/** A statement or a connection failed. The message holds no credential. */
public final class EngineFailure extends Exception {
  private static final long serialVersionUID = 1L;

  private final boolean answered;

  private EngineFailure(String message, boolean answered) {
    super(message);
    this.answered = answered;
  }

  static EngineFailure refused(String message) {
    return new EngineFailure(message, /* answered= */ true);
  }

  static EngineFailure unreachable(String message) {
    return new EngineFailure(message, /* answered= */ false);
  }

  /** Whether the engine itself said no, and is still there. */
  public boolean isRefusal() {
    return answered;
  }

  public String reason() {
    return String.valueOf(getMessage());
  }
}
