package dev.icetug.cli;

import dev.icetug.core.Limits;
import java.io.PrintStream;
import org.slf4j.LoggerFactory;

/** Settings that libraries take only from the whole process, so only the program may make them. */
final class Libraries {
  private Libraries() {}

  /** Sends all that libraries print to one stream, which keeps standard output for results. */
  static void configure(PrintStream log, boolean verbose) {
    System.setOut(log);
    System.setErr(log);
    setDefault("org.slf4j.simpleLogger.defaultLogLevel", verbose ? "info" : "off");
    if (System.getProperty("icetug.host") != null) {
      takeOverLog4j(verbose);
    }
    // Avro otherwise allocates whatever a damaged length asks for.
    setDefault(
        "org.apache.avro.limits.bytes.maxLength", Integer.toString(Limits.JSON_STRING_CHARS));
    setDefault(
        "org.apache.avro.limits.string.maxLength", Integer.toString(Limits.JSON_STRING_CHARS));
  }

  /** Under {@code hadoop jar}, Hadoop's logger is already writing to the real standard error. */
  private static void takeOverLog4j(boolean verbose) {
    try {
      org.apache.log4j.BasicConfigurator.resetConfiguration();
      org.apache.log4j.BasicConfigurator.configure();
      org.apache.log4j.Logger.getRootLogger()
          .setLevel(verbose ? org.apache.log4j.Level.INFO : org.apache.log4j.Level.OFF);
    } catch (LinkageError otherLogger) {
      LoggerFactory.getLogger(Libraries.class)
          .debug("This Hadoop does not log through Log4j 1", otherLogger);
    }
  }

  private static void setDefault(String key, String value) {
    System.getProperties().putIfAbsent(key, value);
  }
}
