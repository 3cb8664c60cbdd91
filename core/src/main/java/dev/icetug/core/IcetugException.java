package dev.icetug.core;

import java.io.EOFException;
import java.net.UnknownHostException;
import java.nio.file.FileSystemException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A failure whose message names the file, the cause and the next step. */
public final class IcetugException extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final int MAX_CAUSES = 20;
  private static final int MAX_REASON_LENGTH = 400;

  private final ErrorCode code;

  public IcetugException(ErrorCode code, String message) {
    this(code, message, null);
  }

  public IcetugException(ErrorCode code, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.code = code;
  }

  public ErrorCode code() {
    return code;
  }

  public static IcetugException damaged(String location, String reason) {
    return damaged(location, reason, null);
  }

  private static IcetugException damaged(
      String location, String reason, @Nullable Throwable cause) {
    return new IcetugException(
        ErrorCode.DAMAGED_FILE,
        "%s is damaged: %s. Restore it from a backup, or remove what cites it from the table."
            .formatted(location, reason),
        cause);
  }

  /**
   * Classifies what a parser threw. Storage reports its own failures as {@code IcetugException},
   * however deeply a library wraps them, so anything else is the fault of the file's bytes.
   */
  public static IcetugException whileParsing(String location, Throwable failure) {
    return within(failure).orElseGet(() -> damaged(location, reason(failure), failure));
  }

  /** The failure as it was diagnosed, or else as a defect of icetug. */
  public static IcetugException expected(Throwable failure) {
    return within(failure)
        .orElseGet(
            () ->
                new IcetugException(
                    ErrorCode.INTERNAL_ERROR,
                    "icetug failed unexpectedly: %s. Run it again with --verbose, and report the trace."
                        .formatted(reason(failure)),
                    failure));
  }

  /** The first {@code IcetugException} in a chain of causes. */
  public static Optional<IcetugException> within(Throwable failure) {
    return causes(failure).stream()
        .filter(IcetugException.class::isInstance)
        .map(IcetugException.class::cast)
        .findFirst();
  }

  /** The innermost cause in one short line. */
  public static String reason(Throwable failure) {
    List<Throwable> causes = causes(failure);
    Throwable root = causes.get(causes.size() - 1);
    String message =
        Objects.requireNonNullElse(root.getMessage(), "").strip().lines().findFirst().orElse("");
    if (root instanceof EOFException && message.isEmpty()) {
      return "it ends too early";
    }
    String kind = root.getClass().getSimpleName().replaceAll("(Exception|Error)$", "");
    if (message.isEmpty()) {
      return kind;
    }
    // These say no more than the name of the host, file or class.
    if (root instanceof UnknownHostException
        || root instanceof FileSystemException
        || root instanceof LinkageError) {
      message = kind + ": " + message;
    }
    return message.length() > MAX_REASON_LENGTH
        ? message.substring(0, MAX_REASON_LENGTH) + "..."
        : message.replaceAll("\\.$", "");
  }

  /** The failure and its causes, outermost first. */
  public static List<Throwable> causes(Throwable failure) {
    List<Throwable> chain = new ArrayList<>();
    for (Throwable next = failure;
        next != null && chain.size() < MAX_CAUSES;
        next = next.getCause()) {
      chain.add(next);
    }
    return chain;
  }
}
