package dev.icetug.servers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The head of an HTTP/1.1 request as it was sent, with one character for each byte. */
record RawRequest(String head) {
  private static final String CRLF = "\r\n";

  /** Empty when the client has closed its connection. */
  static Optional<RawRequest> read(InputStream in) throws IOException {
    in.mark(1);
    if (in.read() < 0) {
      return Optional.empty();
    }
    in.reset();
    return Optional.of(new RawRequest(readThroughBlankLine(in)));
  }

  RecordingProxy.Request summary() {
    String[] words = head.split(" ", 3);
    String[] target = words[1].split("\\?", 2);
    return new RecordingProxy.Request(
        words[0], target[0], target.length > 1 ? target[1] : "", headers());
  }

  private Map<String, String> headers() {
    Map<String, String> headers = new HashMap<>();
    for (String line : head.lines().skip(1).filter(line -> line.contains(":")).toList()) {
      String[] field = line.split(":", 2);
      headers.put(field[0].toLowerCase(Locale.ROOT), field[1].strip());
    }
    return headers;
  }

  Optional<String> header(String name) {
    return Optional.ofNullable(headers().get(name));
  }

  /** Copies exactly the body, framing included, which leaves the input at the next request. */
  void copyBody(InputStream in, OutputStream out) throws IOException {
    if (header("transfer-encoding").isEmpty()) {
      copy(in, out, header("content-length").map(Long::parseLong).orElse(0L));
      return;
    }
    while (true) {
      String sizeLine = readLine(in);
      out.write(sizeLine.getBytes(ISO_8859_1));
      long size = Long.parseLong(sizeLine.split(";", 2)[0].strip(), 16);
      if (size == 0) {
        out.write(readThroughBlankLine(in).getBytes(ISO_8859_1));
        return;
      }
      copy(in, out, size + CRLF.length());
    }
  }

  private static void copy(InputStream in, OutputStream out, long length) throws IOException {
    byte[] buffer = new byte[(int) Math.min(length, 64 * 1024)];
    for (long left = length; left > 0; ) {
      int count = in.read(buffer, 0, (int) Math.min(left, buffer.length));
      if (count < 0) {
        throw new EOFException("The request ended inside its body");
      }
      out.write(buffer, 0, count);
      left -= count;
    }
  }

  private static String readThroughBlankLine(InputStream in) throws IOException {
    StringBuilder lines = new StringBuilder();
    String line;
    do {
      line = readLine(in);
      lines.append(line);
    } while (!line.equals(CRLF));
    return lines.toString();
  }

  private static String readLine(InputStream in) throws IOException {
    StringBuilder line = new StringBuilder();
    int next;
    do {
      next = in.read();
      if (next < 0) {
        throw new EOFException("The request ended inside a line");
      }
      line.append((char) next);
    } while (next != '\n');
    return line.toString();
  }
}
