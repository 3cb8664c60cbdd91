package dev.icetug.upgrader.sql;

import dev.icetug.core.IcetugException;
import dev.icetug.core.Secrets;
import dev.icetug.core.storage.hadoop.TimeLimit;
import dev.icetug.core.text.Variables;
import dev.icetug.migrator.catalog.JdbcLogin;
import dev.icetug.upgrader.engines.AccessPath;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import org.apache.iceberg.catalog.TableIdentifier;

/** An access path with its dialect, and its URL with the variables filled in. */
public final class Endpoint {
  private static final int LONGEST_REASON = 400;

  /** A login may have to start a cluster. */
  private static final TimeLimit LOGIN = new TimeLimit(Duration.ofMinutes(15));

  private final AccessPath path;
  private final Dialect dialect;
  private final String url;

  /** Refuses a variable that is not set. */
  public Endpoint(AccessPath path, Dialects dialects, Variables variables) {
    this.path = path;
    this.dialect = dialects.of(path);
    this.url =
        variables.expand(
            path.jdbc().url(),
            variable ->
                IcetugException.usage(
                    "The jdbc_url of %s needs the environment variable %s, which is not set."
                        .formatted(path.name(), variable),
                    "Set it."));
    Secrets.learn("jdbc_url", url);
  }

  /** Making them also keeps their credentials out of all that is printed. */
  public static List<Endpoint> allOf(
      List<AccessPath> inventory, Dialects dialects, Variables variables) {
    return inventory.stream().map(path -> new Endpoint(path, dialects, variables)).toList();
  }

  public AccessPath path() {
    return path;
  }

  public Dialect dialect() {
    return dialect;
  }

  public Map<String, String> namesOf(TableIdentifier table) {
    return dialect.namesOf(path.jdbc().catalog(), table);
  }

  /** A timeout of zero is none. */
  public Engine connect(Duration timeout) throws EngineFailure {
    if (!path.hasJdbc()) {
      throw EngineFailure.unreachable("The inventory gives it no jdbc_url");
    }
    try {
      DriverManager.getDriver(url);
    } catch (SQLException e) {
      throw EngineFailure.unreachable(
          "No JDBC driver takes its jdbc_url. Add the driver's jars to ICETUG_CLASSPATH");
    }
    try {
      // The statement's own timeout comes first, since it also stops the engine's work.
      Duration silence = timeout.isZero() ? timeout : timeout.plus(TimeLimit.DEFAULT.duration());
      return new Engine(this, JdbcLogin.connect(url, new Properties(), LOGIN, silence), timeout);
    } catch (SQLException | RuntimeException | LinkageError e) {
      throw EngineFailure.unreachable("Cannot connect. " + describe(e));
    }
  }

  /** The first line of a driver's message, which may go on with the server's stack trace. */
  String describe(Throwable failure) {
    String message =
        Objects.requireNonNullElse(failure.getMessage(), failure.getClass().getSimpleName());
    if (failure instanceof LinkageError) {
      message = "Its driver lacks a class, so add all its jars to ICETUG_CLASSPATH: " + message;
    }
    // A driver may take a secret under any name, so its URL is never repeated.
    message = Secrets.maskForeign(url.isEmpty() ? message : message.replace(url, "***"));
    String line =
        message
            .strip()
            .lines()
            .findFirst()
            .orElse("")
            .replaceAll("\\b(?:[a-z]+\\.)+\\w+Exception: |Error running query: ", "");
    return line.length() > LONGEST_REASON ? line.substring(0, LONGEST_REASON) + "..." : line;
  }
}
