package dev.icetug.upgrader.sql;

import java.math.BigDecimal;
import java.math.MathContext;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientException;
import java.sql.Statement;
import java.sql.Struct;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One JDBC connection. It gives each row as a line of text, so that answers compare across drivers.
 */
public final class Engine implements AutoCloseable {
  /** A sum of floating point numbers depends on their order. */
  private static final MathContext FLOATING = new MathContext(9);

  private final Endpoint endpoint;
  private final Connection connection;
  private final Duration timeout;

  Engine(Endpoint endpoint, Connection connection, Duration timeout) {
    this.endpoint = endpoint;
    this.connection = connection;
    this.timeout = timeout;
  }

  public Endpoint endpoint() {
    return endpoint;
  }

  /** The engine's own name and version. */
  public String version() {
    try {
      DatabaseMetaData about = connection.getMetaData();
      return about.getDatabaseProductName() + " " + about.getDatabaseProductVersion();
    } catch (SQLException | LinkageError e) {
      return "unknown (%s)".formatted(endpoint.describe(e));
    }
  }

  /** The rows in the order of their text. */
  public List<String> answer(String sql) throws EngineFailure {
    List<String> rows = new ArrayList<>();
    run(sql, rows::add);
    return rows.stream().sorted().toList();
  }

  public void run(String sql, Consumer<String> onRow) throws EngineFailure {
    Instant began = Instant.now();
    try {
      execute(sql, onRow);
    } catch (LinkageError e) {
      throw EngineFailure.unreachable(endpoint.describe(e));
    } catch (SQLException | RuntimeException e) {
      if (!timeout.isZero() && Instant.now().isAfter(began.plus(timeout))) {
        throw EngineFailure.unreachable("It did not answer in time");
      }
      if (isOutage(e) || !answersAgain()) {
        throw EngineFailure.unreachable("The connection failed. " + endpoint.describe(e));
      }
      throw EngineFailure.refused(endpoint.describe(e));
    }
  }

  private static boolean isOutage(Exception failure) {
    return failure instanceof SQLTransientException
        || failure instanceof SQLRecoverableException
        || failure instanceof SQLNonTransientConnectionException;
  }

  private boolean answersAgain() {
    try {
      execute(endpoint.dialect().statement("ping", Map.of()).orElse("SELECT 1"), row -> {});
      return true;
    } catch (SQLException | RuntimeException e) {
      return false;
    }
  }

  private void execute(String sql, Consumer<String> onRow) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      limit(statement);
      if (statement.execute(sql)) {
        try (ResultSet rows = statement.getResultSet()) {
          int columns = rows.getMetaData().getColumnCount();
          while (rows.next()) {
            onRow.accept(line(rows, columns));
          }
        }
      }
    }
  }

  private void limit(Statement statement) throws SQLException {
    try {
      if (!timeout.isZero()) {
        statement.setQueryTimeout((int) Math.max(1, timeout.toSeconds()));
      }
    } catch (SQLFeatureNotSupportedException e) {
      LoggerFactory.getLogger(Engine.class).debug("The driver has no timeouts", e);
    }
  }

  private static String line(ResultSet rows, int columns) throws SQLException {
    StringJoiner line = new StringJoiner(" | ");
    for (int column = 1; column <= columns; column++) {
      line.add(text(rows.getObject(column)));
    }
    return line.toString();
  }

  /** Text is quoted, so that it is taken neither for a null nor for two values. */
  private static String text(@Nullable Object value) throws SQLException {
    if (value instanceof java.sql.Array array) {
      return text(array.getArray());
    }
    if (value instanceof Struct struct) {
      return text(struct.getAttributes());
    }
    if (value instanceof Blob blob) {
      return text(blob.getBytes(1, Math.toIntExact(blob.length())));
    }
    if (value instanceof Clob clob) {
      return text(clob.getSubString(1, Math.toIntExact(clob.length())));
    }
    if (value instanceof Object[] items) {
      StringJoiner list = new StringJoiner(", ", "[", "]");
      for (Object item : items) {
        list.add(text(item));
      }
      return list.toString();
    }
    if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    }
    if (value instanceof Double number && Double.isFinite(number)) {
      return text(new BigDecimal(number, FLOATING));
    }
    if (value instanceof BigDecimal number) {
      return number.stripTrailingZeros().toPlainString();
    }
    if (value instanceof String string) {
      return "'" + string.replace("'", "''") + "'";
    }
    return value == null ? "NULL" : value.toString();
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      LoggerFactory.getLogger(Engine.class)
          .debug("Cannot close the connection: {}", endpoint.describe(e));
    }
  }
}
