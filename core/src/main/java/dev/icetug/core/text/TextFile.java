package dev.icetug.core.text;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.storage.Storage;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Opens text as people save it: in UTF-8, or in UTF-16 with a byte order mark. */
public final class TextFile {
  private static final Pattern PADDING =
      Pattern.compile("^[\\h\\s\\uFEFF\\u200B\\x1a]+|[\\h\\s\\uFEFF\\u200B\\x1a]+$");

  private TextFile() {}

  /** The reader throws on bytes that are not text. {@link #failure} explains that. */
  public static BufferedReader open(Storage storage, String file) {
    requireFile(storage, file);
    return new BufferedReader(new UnicodeReader(storage.open(file)));
  }

  /** Refuses a name that the user gave for a file that is not there. */
  public static void requireFile(Storage storage, String file) {
    if (storage.file(file).isEmpty()) {
      boolean onCluster = file.startsWith("/") && !storage.isLocal(file);
      throw new IcetugException(
          ErrorCode.BAD_INPUT_FILE,
          file,
          (onCluster ? storage.describe(file) : file) + " does not exist.",
          onCluster
              ? "If it is on this machine, write file:%s.".formatted(file)
              : "Check the path.");
    }
  }

  /** Explains why a reader from {@link #open} failed. */
  public static IcetugException failure(Storage storage, String file, IOException cause) {
    if (cause instanceof CharacterCodingException) {
      return new IcetugException(
          ErrorCode.BAD_INPUT_FILE, file, file + " is not UTF-8 text.", "Save the file as UTF-8.");
    }
    return storage.failure("read", file, cause);
  }

  /** Drops surrounding spaces, including the invisible ones that come with pasted text. */
  public static String strip(String text) {
    return PADDING.matcher(text).replaceAll("");
  }

  public static IcetugException badLine(String file, long line, String problem, String nextStep) {
    return new IcetugException(
        ErrorCode.BAD_INPUT_FILE,
        file,
        "%s, line %d: %s.".formatted(file, line, problem),
        nextStep);
  }
}
