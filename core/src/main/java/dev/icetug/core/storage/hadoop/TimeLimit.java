package dev.icetug.core.storage.hadoop;

import dev.icetug.core.IcetugException;
import java.net.SocketTimeoutException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.conf.Configuration;

/**
 * How long a catalog or a store may be silent before a call fails. This class also says what each
 * client calls that limit. A client gets it only where the user has not set the client's own.
 */
public record TimeLimit(Duration duration) {
  public static final String SETTING = "icetug.timeout";
  public static final TimeLimit DEFAULT = new TimeLimit(Duration.ofMinutes(1));

  private static final Duration LONGEST = Duration.ofDays(1);

  /** An S3 store may be silent while it copies or joins the parts of an object. */
  private static final int S3_SILENCE_FACTOR = 3;

  /** Ozone's client makes 500 attempts with growing pauses, which takes three days. */
  private static final String OZONE_ATTEMPTS = "30";

  public static TimeLimit of(Configuration conf) {
    String text = conf.getTrimmed(SETTING);
    if (text == null) {
      return DEFAULT;
    }
    long millis;
    try {
      millis =
          text.isEmpty()
              ? 0
              : conf.getTimeDuration(SETTING, 0, TimeUnit.SECONDS, TimeUnit.MILLISECONDS);
    } catch (NumberFormatException e) {
      throw refusal(text).causedBy(e);
    }
    if (millis <= 0 || millis > LONGEST.toMillis()) {
      throw refusal(text);
    }
    return new TimeLimit(Duration.ofMillis(millis));
  }

  private static IcetugException refusal(String text) {
    return IcetugException.usage(
        "The setting %s is '%s', which is not a time above zero and up to a day."
            .formatted(SETTING, text),
        "Give one such as 90s or 5m.");
  }

  public int millis() {
    return Math.toIntExact(duration.toMillis());
  }

  /** Hadoop settings for HDFS, Ozone and S3. */
  Map<String, String> forStores() {
    return Map.of(
        "ipc.client.rpc-timeout.ms", "" + millis(),
        "dfs.client.socket-timeout", "" + millis(),
        "ozone.om.client.rpc.timeout", millis() + "ms",
        "ozone.client.failover.max.attempts", OZONE_ATTEMPTS,
        "fs.s3a.connection.request.timeout", millis() + "ms",
        "fs.s3a.connection.timeout", S3_SILENCE_FACTOR * millis() + "ms");
  }

  /** Settings of the Hive metastore's client. */
  public Map<String, String> forHive() {
    return Map.of(
        "hive.metastore.client.socket.timeout", millis() + "ms",
        "hive.metastore.client.connection.timeout", millis() + "ms");
  }

  /** Iceberg's catalog properties for REST with its OAuth, and for Glue and Lake Formation. */
  public Map<String, String> forHttpCatalogs() {
    return Map.of(
        "rest.client.connection-timeout-ms", "" + millis(),
        "rest.client.socket-timeout-ms", "" + millis(),
        "http-client.apache.socket-timeout-ms", "" + millis(),
        "http-client.urlconnection.socket-timeout-ms", "" + millis());
  }

  /** Properties of the JDBC driver that takes a URL. Empty for a driver that is not known. */
  public Map<String, String> forDriver(String url) {
    if (url.startsWith("jdbc:postgresql:")) {
      // This driver counts in whole seconds, and gives up connecting after ten.
      return Map.of("socketTimeout", "" + duration.plusMillis(999).toSeconds());
    }
    if (url.matches("jdbc:(mysql|mariadb)[:+].*")) {
      return Map.of("socketTimeout", "" + millis(), "connectTimeout", "" + millis());
    }
    return Map.of();
  }

  /** The next step after a failure: {@code usual}, and how to wait longer if time ran out. */
  public static String nextStep(Throwable failure, String usual) {
    if (!ranOut(failure)) {
      return usual;
    }
    return "%s If the server is only slow, give it more time, as with -D %s=10m."
        .formatted(usual, SETTING);
  }

  /**
   * Whether a call failed for want of a reply. The server may then have carried it out, or still do
   * so.
   */
  public static boolean ranOut(Throwable failure) {
    return IcetugException.causes(failure).stream().anyMatch(TimeLimit::isTimeout);
  }

  /** Hive's client keeps only the text of a cause. */
  private static boolean isTimeout(Throwable cause) {
    return cause instanceof SocketTimeoutException
        || cause instanceof SQLTimeoutException
        || cause instanceof TimeoutException
        || String.valueOf(cause.getMessage()).toLowerCase(Locale.ROOT).contains("timed out");
  }
}
