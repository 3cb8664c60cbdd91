package dev.icetug.rewriter.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** Decodes paths strictly, because a replaced byte would name another file. */
public final class Utf8Text {
  private Utf8Text() {}

  public static String decode(byte[] bytes, int offset, int length) {
    String text = new String(bytes, offset, length, UTF_8);
    if (text.indexOf('\uFFFD') >= 0) {
      byte[] again = text.getBytes(UTF_8);
      if (!Arrays.equals(again, 0, again.length, bytes, offset, offset + length)) {
        throw new IllegalArgumentException("it holds a path that is not UTF-8");
      }
    }
    return text;
  }

  public static String decode(byte[] bytes) {
    return decode(bytes, 0, bytes.length);
  }

  /** The order of the specification, which differs from {@link String#compareTo} past U+FFFF. */
  public static int compare(String left, String right) {
    return Arrays.compareUnsigned(left.getBytes(UTF_8), right.getBytes(UTF_8));
  }
}
