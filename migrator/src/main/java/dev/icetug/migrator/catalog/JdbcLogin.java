package dev.icetug.migrator.catalog;

import static java.util.Objects.requireNonNull;

import dev.icetug.core.storage.hadoop.TimeLimit;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.Locale;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.LoggerFactory;

/**
 * Opens a JDBC connection that cannot hang, whatever its driver. The login timeout of {@code
 * DriverManager} is one for the whole process, and many drivers ignore it.
 */
public final class JdbcLogin {
  private JdbcLogin() {}

  /**
   * A timeout that the URL or the properties give to the driver stands.
   *
   * @param silence how long the server may be silent after the login; zero for no limit
   */
  public static Connection connect(
      String url, Properties properties, TimeLimit login, Duration silence) throws SQLException {
    String given = (url + properties.keySet()).toLowerCase(Locale.ROOT);
    Connection connection =
        given.contains("logintimeout") || given.contains("connecttimeout")
            ? DriverManager.getConnection(url, properties)
            : connectInTime(url, properties, login);
    if (!given.contains("sockettimeout")) {
      limitSilence(connection, silence);
    }
    return connection;
  }

  private static Connection connectInTime(String url, Properties properties, TimeLimit limit)
      throws SQLException {
    CompletableFuture<Connection> result = new CompletableFuture<>();
    Thread thread = new Thread(() -> connectInto(result, url, properties), "icetug-jdbc-login");
    thread.setDaemon(true);
    thread.start();
    try {
      return result.orTimeout(limit.millis(), TimeUnit.MILLISECONDS).get();
    } catch (InterruptedException e) {
      result.cancel(false);
      Thread.currentThread().interrupt();
      throw new SQLException("the login was interrupted", e);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof TimeoutException) {
        throw new SQLTimeoutException("the login timed out");
      }
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      if (e.getCause() instanceof RuntimeException unchecked) {
        throw unchecked;
      }
      throw (SQLException) requireNonNull(e.getCause());
    }
  }

  private static void connectInto(
      CompletableFuture<Connection> result, String url, Properties properties) {
    try {
      Connection connection = DriverManager.getConnection(url, properties);
      boolean stillWanted = result.complete(connection);
      if (!stillWanted) {
        connection.close();
      }
    } catch (SQLException | RuntimeException | Error e) {
      result.completeExceptionally(e);
    }
  }

  private static void limitSilence(Connection connection, Duration silence) {
    try {
      if (connection.getNetworkTimeout() == 0) {
        connection.setNetworkTimeout(
            Runnable::run, (int) Math.min(Integer.MAX_VALUE, silence.toMillis()));
      }
    } catch (SQLException | UnsupportedOperationException | AbstractMethodError e) {
      LoggerFactory.getLogger(JdbcLogin.class).debug("The driver has no network timeout", e);
    }
  }
}
