package dev.icetug.migrator.catalog;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/** Watches one use of a JDBC connection for the statements that change the database. */
final class JdbcChanges {
  private final Connection connection;
  private boolean anyPrepared;

  JdbcChanges(Connection connection) {
    this.connection = connection;
  }

  Connection watchedConnection() {
    return (Connection)
        Proxy.newProxyInstance(
            JdbcChanges.class.getClassLoader(),
            new Class<?>[] {Connection.class},
            (proxy, method, arguments) -> call(method, arguments));
  }

  boolean anyPrepared() {
    return anyPrepared;
  }

  /** Iceberg prepares every statement. */
  private Object call(Method method, Object[] arguments) throws Throwable {
    Object result;
    try {
      result = method.invoke(connection, arguments);
    } catch (InvocationTargetException e) {
      throw requireNonNull(e.getCause());
    }
    if (result instanceof PreparedStatement statement
        && !arguments[0].toString().stripLeading().startsWith("SELECT")) {
      anyPrepared = true;
      callOffInTime(statement);
    }
    return result;
  }

  /**
   * A server goes on with a change whose client has left, once it gets the lock that it waits for.
   * The driver is told to cancel the change while the connection is still open.
   */
  private void callOffInTime(PreparedStatement change) {
    try {
      int seconds = (int) TimeUnit.MILLISECONDS.toSeconds(connection.getNetworkTimeout() / 2);
      if (seconds > 0) {
        change.setQueryTimeout(seconds);
      }
    } catch (SQLException | UnsupportedOperationException | AbstractMethodError e) {
      LoggerFactory.getLogger(JdbcChanges.class).debug("The driver has no timeouts", e);
    }
  }
}
