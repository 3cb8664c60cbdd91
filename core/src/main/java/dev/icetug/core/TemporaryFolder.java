package dev.icetug.core;

import java.io.File;
import java.nio.file.Path;
import java.util.UUID;

/** The folder {@code java.io.tmpdir}, where large sets spill and native libraries are unpacked. */
public final class TemporaryFolder {
  /** More than the largest native library needs. */
  private static final long NEEDED_BYTES = 4 << 20;

  private TemporaryFolder() {}

  private static String location() {
    return System.getProperty("java.io.tmpdir");
  }

  /** A location in it that nothing has yet. */
  public static String newName(String prefix) {
    return "file:" + Path.of(location(), prefix + UUID.randomUUID()).toAbsolutePath();
  }

  public static IcetugException failure(Throwable cause) {
    return new IcetugException(
            ErrorCode.STORAGE_FAILURE,
            location(),
            "Cannot use the temporary folder %s: %s."
                .formatted(location(), IcetugException.reason(cause)),
            "Free some space there, or set ICETUG_OPTS=-Djava.io.tmpdir=FOLDER.")
        .causedBy(cause);
  }

  /** Such a failure is about no one file or table, so going on with the next one is of no use. */
  public static boolean isCauseOf(IcetugException failure) {
    return failure.code() == ErrorCode.STORAGE_FAILURE && failure.location().equals(location());
  }

  /** Whether the folder is missing, read-only or all but full. */
  public static boolean isUnusable() {
    File folder = new File(location());
    return !folder.canWrite() || folder.getUsableSpace() < NEEDED_BYTES;
  }
}
