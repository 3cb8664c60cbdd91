package dev.icetug.api;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;

/** A failure whose message names the file, the cause and the next step. */
public final class MoveException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** As in the command line's JSON. */
  private final String code;

  /** Whether it came from storage or a catalog. */
  private final boolean mayPass;

  MoveException(IcetugException cause) {
    super(cause.getMessage(), cause);
    this.code = cause.code().name();
    this.mayPass = cause.code().category() == ErrorCode.Category.FAILED;
  }

  /** A stable name for the cause, such as {@code UNMAPPED_LOCATION}. */
  public String code() {
    return code;
  }

  /** Whether the same call may succeed later. Otherwise the input was refused. */
  public boolean isRetryable() {
    return mayPass;
  }
}
