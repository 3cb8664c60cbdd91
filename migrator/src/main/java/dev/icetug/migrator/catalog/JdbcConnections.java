package dev.icetug.migrator.catalog;

import dev.icetug.core.storage.hadoop.TimeLimit;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientConnectionException;
import java.util.Deque;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.apache.iceberg.util.PropertyUtil;
import org.slf4j.LoggerFactory;

/**
 * The connections of a JDBC catalog. Iceberg's own pool waits without limit, both for a connection
 * and when it is closed. It also repeats a change whose reply was lost, which then finds its own
 * work and reports that it has changed nothing.
 */
final class JdbcConnections extends JdbcClientPool {
  private final String url;
  private final Properties forDriver = new Properties();
  private final TimeLimit limit;
  private final Semaphore turns = new Semaphore(poolSize(), /* fair= */ true);
  private final Deque<Connection> idle = new ConcurrentLinkedDeque<>();
  private volatile boolean closed;

  JdbcConnections(Map<String, String> properties, TimeLimit limit) {
    super(properties.get(CatalogProperties.URI), properties);
    this.url = properties.getOrDefault(CatalogProperties.URI, "");
    this.limit = limit;
    forDriver.putAll(PropertyUtil.propertiesWithPrefix(properties, JdbcCatalog.PROPERTY_PREFIX));
  }

  @Override
  public <R> R run(Action<R, Connection, SQLException> action, boolean retry)
      throws SQLException, InterruptedException {
    if (!turns.tryAcquire(limit.millis(), TimeUnit.MILLISECONDS)) {
      throw new SQLTimeoutException("the wait for a free connection timed out");
    }
    try {
      return runOn(take(), action, retry);
    } finally {
      turns.release();
    }
  }

  private Connection take() throws SQLException {
    if (closed) {
      throw new IllegalStateException("the catalog is closed");
    }
    Connection reused = idle.pollFirst();
    return reused != null ? reused : JdbcLogin.connect(url, forDriver, limit, limit.duration());
  }

  private <R> R runOn(
      Connection connection, Action<R, Connection, SQLException> action, boolean retry)
      throws SQLException {
    JdbcChanges changes = new JdbcChanges(connection);
    boolean lost = false;
    try {
      return action.run(changes.watchedConnection());
    } catch (SQLException e) {
      lost = isLost(connection, e);
      if (lost && changes.anyPrepared()) {
        throw new CommitStateUnknownException(e);
      }
      if (!retry || !(lost || isConnectionException(e))) {
        throw e;
      }
    } finally {
      giveBack(connection, lost);
    }
    return runOn(take(), action, false);
  }

  /** SQL's states that begin with 08 are failures of the connection. */
  private static boolean isLost(Connection connection, SQLException failure) throws SQLException {
    return failure instanceof SQLRecoverableException
        || failure instanceof SQLTransientConnectionException
        || failure instanceof SQLTimeoutException
        || String.valueOf(failure.getSQLState()).startsWith("08")
        || connection.isClosed();
  }

  /** What has cut one connection has most likely cut the idle ones too. */
  private void giveBack(Connection connection, boolean lost) {
    if (lost) {
      discard(connection);
    } else {
      idle.addFirst(connection);
    }
    if (lost || closed) {
      closeIdle();
    }
  }

  private void closeIdle() {
    for (Connection next = idle.pollFirst(); next != null; next = idle.pollFirst()) {
      discard(next);
    }
  }

  private static void discard(Connection connection) {
    try {
      connection.close();
    } catch (SQLException e) {
      LoggerFactory.getLogger(JdbcConnections.class).debug("Cannot close a connection", e);
    }
  }

  /** A connection that is in use is closed when its call ends. */
  @Override
  public void close() {
    closed = true;
    closeIdle();
  }
}
