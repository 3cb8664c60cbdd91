package dev.icetug.cli;

import dev.icetug.core.Limits;
import java.io.PrintStream;

/** Settings that libraries take only from the whole process, so only the program may make them. */
final class Libraries {
  private Libraries() {}

  /** Sends all that libraries print to one stream, which keeps standard output for results. */
  static void configure(PrintStream log, boolean verbose) {
    System.setOut(log);
    System.setErr(log);
    setDefault("org.slf4j.simpleLogger.defaultLogLevel", verbose ? "info" : "off");
    // Avro otherwise allocates whatever a damaged length asks for.
    setDefault(
        "org.apache.avro.limits.bytes.maxLength", Integer.toString(Limits.JSON_STRING_CHARS));
    setDefault(
        "org.apache.avro.limits.string.maxLength", Integer.toString(Limits.JSON_STRING_CHARS));
  }

  private static void setDefault(String key, String value) {
    System.getProperties().putIfAbsent(key, value);
  }
}
