package dev.icetug.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.icetug.core.storage.SeekableInput;
import dev.icetug.core.storage.Storage;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.function.BiConsumer;

/** Opens text as people save it: in UTF-8 or UTF-16, with or without a byte order mark. */
public final class TypedText {
  private static final char UNDECODABLE = '\uFFFD';

  private TypedText() {}

  public static BufferedReader open(SeekableInput in) throws IOException {
    String head = HexFormat.of().formatHex(in.readRange(0, Math.min(3, in.length())));
    boolean utf16 = head.startsWith("fffe") || head.startsWith("feff");
    in.seek(head.equals("efbbbf") ? 3 : 0);
    return new BufferedReader(new InputStreamReader(in, utf16 ? StandardCharsets.UTF_16 : UTF_8));
  }

  /** Visits each line that is neither blank nor a {@code #} comment, stripped, with its number. */
  public static void forEachLine(Storage storage, String file, BiConsumer<Long, String> visitor) {
    requireFile(storage, file);
    try (SeekableInput in = storage.open(file);
        BufferedReader text = open(in)) {
      long number = 1;
      for (String line = text.readLine(); line != null; line = text.readLine(), number++) {
        String stripped = strip(line);
        if (!stripped.isEmpty() && !stripped.startsWith("#")) {
          checkDecoded(file, number, stripped);
          visitor.accept(number, stripped);
        }
      }
    } catch (IOException e) {
      throw storage.failure("read", file, e);
    }
  }

  /** Refuses a name that the user gave for a file that is not there. */
  public static void requireFile(Storage storage, String file) {
    if (storage.file(file).isEmpty()) {
      throw new IcetugException(
          ErrorCode.BAD_INPUT_FILE, file + " does not exist. Check the path.");
    }
  }

  /** Refuses a line that was saved in another encoding, since its names would be misread. */
  public static void checkDecoded(String file, long line, String text) {
    if (text.indexOf(UNDECODABLE) >= 0 || text.indexOf('\0') >= 0) {
      throw badLine(file, line, "it is not UTF-8 text. Save the file as UTF-8");
    }
  }

  /** Drops surrounding spaces, including the no-break ones that come with pasted text. */
  public static String strip(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && isBlank(text.charAt(start))) {
      start++;
    }
    while (end > start && isBlank(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }

  private static boolean isBlank(char c) {
    return Character.isWhitespace(c)
        || Character.isSpaceChar(c)
        || c == '\uFEFF'
        || c == '\u200B'
        || c == 0x1a;
  }

  public static IcetugException badLine(String file, long line, String problem) {
    return new IcetugException(
        ErrorCode.BAD_INPUT_FILE, "%s, line %d: %s.".formatted(file, line, problem));
  }
}
