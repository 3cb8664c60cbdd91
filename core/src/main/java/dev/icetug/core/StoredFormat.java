package dev.icetug.core;

import com.fasterxml.jackson.core.JsonParseException;

/** The {@code format} and {@code version} keys that open every file that icetug keeps. */
public final class StoredFormat {
  private StoredFormat() {}

  public static JsonObject header(String format, int version) {
    return new JsonObject().put("format", format).put("version", version);
  }

  /** Refuses a file of another kind, or of a later version than this release reads. */
  public static void check(String location, JsonObject header, String format, int newestVersion) {
    if (!format.equals(header.values().get("format"))) {
      throw new IcetugException(
          ErrorCode.BAD_INPUT_FILE,
          location,
          "%s is not an %s file.".formatted(location, format),
          "Check the path.");
    }
    long version = header.number("version");
    if (version < 1 || version > newestVersion) {
      throw new IcetugException(
          ErrorCode.BAD_INPUT_FILE,
          location,
          "%s has version %d of the %s format, and this icetug reads up to %d."
              .formatted(location, version, format, newestVersion),
          "Use the release that wrote it, or a later one.");
    }
  }

  /**
   * For a file whose place icetug chose, where anything but its header is damage and no slip of the
   * user. A later version is still refused.
   *
   * @throws IllegalArgumentException if the file is damaged
   */
  public static void checkOwn(
      String location, JsonObject header, String format, int newestVersion) {
    if (!format.equals(header.values().get("format")) || header.number("version") < 1) {
      throw new IllegalArgumentException("it is not an %s file".formatted(format));
    }
    check(location, header, format, newestVersion);
  }

  /** Explains why a stored file could not be parsed. */
  public static IcetugException unreadable(String location, Exception cause, String nextStep) {
    return IcetugException.diagnosed(cause)
        .orElseGet(
            () ->
                new IcetugException(
                        ErrorCode.BAD_INPUT_FILE,
                        location,
                        "%s is incomplete or damaged: %s."
                            .formatted(
                                location,
                                cause instanceof JsonParseException
                                    ? "it is not valid JSON"
                                    : IcetugException.reason(cause)),
                        nextStep)
                    .causedBy(cause));
  }
}
