package dev.icetug.core.io;

/**
 * The store gave up a write that overlapped another change of the file, and it must begin again.
 */
public final class WriteConflictException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public WriteConflictException(Throwable cause) {
    super(cause);
  }
}
