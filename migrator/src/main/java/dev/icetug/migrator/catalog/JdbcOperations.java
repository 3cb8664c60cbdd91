package dev.icetug.migrator.catalog;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.storage.hadoop.TimeLimit;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.ClientPool;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.apache.iceberg.jdbc.UncheckedSQLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A JDBC catalog, whose name selects its rows in a database. The queries here only read. */
final class JdbcOperations extends CatalogOperations {
  /** The catalog property by which a user says that a catalog has no rows on purpose. */
  private static final String MAY_BE_EMPTY = "icetug.may-be-empty";

  private static final List<String> TABLES =
      List.of("iceberg_tables", "iceberg_namespace_properties");

  private @Nullable List<@Nullable String> address;

  JdbcOperations(JdbcCatalog catalog, Map<String, String> properties) {
    super(catalog, properties);
  }

  static boolean isDefinedBy(Map<String, String> properties) {
    return properties.containsKey("catalog-impl")
        ? JdbcCatalog.class.getName().equals(properties.get("catalog-impl"))
            && !properties.containsKey("type")
        : "jdbc".equals(properties.get("type"));
  }

  static JdbcCatalog connect(String name, Map<String, String> properties, TimeLimit limit) {
    JdbcCatalog catalog =
        new JdbcCatalog(
            null, given -> new JdbcConnections(given, limit), /* initializeCatalogTables= */ true);
    catalog.initialize(name, properties);
    return catalog;
  }

  /**
   * The catalog properties that give the driver its time limits, but for those that the URL has.
   */
  static Map<String, String> timeLimits(String url, TimeLimit limit) {
    Map<String, String> properties = new HashMap<>();
    limit
        .forDriver(url)
        .forEach(
            (key, value) -> {
              // With MySQL's driver, a property would win over the URL.
              if (!url.contains(key + "=")) {
                properties.put(JdbcCatalog.PROPERTY_PREFIX + key, value);
              }
            });
    return properties;
  }

  /** Refuses a name that has no rows in a database where other names have some. */
  @Override
  void requireKnownName(String label) {
    if (properties.isEmpty() || Boolean.parseBoolean(properties.get(MAY_BE_EMPTY))) {
      return;
    }
    Set<String> others = new TreeSet<>();
    for (String table : TABLES) {
      String names = "SELECT DISTINCT catalog_name FROM " + table;
      if (!query(names + " WHERE catalog_name = ?", catalog.name()).isEmpty()) {
        return;
      }
      others.addAll(query(names));
    }
    if (!others.isEmpty()) {
      throw new IcetugException(
          ErrorCode.CATALOG_REFUSES,
          label,
          "The database of the catalog %s has no rows under the name %s, only under: %s. Engines see only the rows of the name that they use."
              .formatted(label, catalog.name(), String.join(", ", others)),
          "Give that name in the definition, as in %s.catalog_name=%s. If the catalog is new, or all its tables were retired, add %s.%s=true."
              .formatted(label, others.iterator().next(), label, MAY_BE_EMPTY));
    }
  }

  /** Whether both select the same rows. A server that is reached by two addresses counts as two. */
  boolean hasSameRowsAs(JdbcOperations other) {
    return catalog.name().equals(other.catalog.name()) && address().equals(other.address());
  }

  private synchronized List<@Nullable String> address() {
    if (address == null) {
      address = run(JdbcOperations::addressOf);
    }
    return address;
  }

  private static List<@Nullable String> addressOf(Connection connection) throws SQLException {
    String url = connection.getMetaData().getURL();
    if (url.startsWith("jdbc:sqlite:")) {
      return new ArrayList<>(
          query(connection, "SELECT file FROM pragma_database_list WHERE name = 'main'"));
    }
    return Arrays.asList(url.split("\\?", 2)[0], connection.getCatalog(), connection.getSchema());
  }

  /** Whether the column of table names takes two letters for one, which its collation decides. */
  boolean takesForOne(char letter, char other) {
    String union =
        "SELECT table_name FROM iceberg_tables WHERE 1 = 0 UNION SELECT '%c' UNION SELECT '%c'"
            .formatted(letter, other);
    return run(
        connection -> {
          try {
            return query(connection, union).size() == 1;
          } catch (SQLException e) {
            if (connection.isClosed()) {
              throw e;
            }
            // Derby, Db2 and Oracle have no SELECT without FROM, and by default fold nothing.
            LoggerFactory.getLogger(JdbcOperations.class).debug("Cannot learn the collation", e);
            return false;
          }
        });
  }

  @Override
  Optional<String> previousPointer(TableIdentifier name) {
    return query(
            "SELECT previous_metadata_location FROM iceberg_tables WHERE catalog_name = ? AND"
                + " table_namespace = ? AND table_name = ? AND previous_metadata_location IS NOT"
                + " NULL",
            catalog.name(),
            name.namespace().toString(),
            name.name())
        .stream()
        .findFirst();
  }

  private List<String> query(String sql, String... values) {
    return run(connection -> query(connection, sql, values));
  }

  private static List<String> query(Connection connection, String sql, String... values)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setString(i + 1, values[i]);
      }
      List<String> column = new ArrayList<>();
      try (ResultSet rows = statement.executeQuery()) {
        while (rows.next()) {
          column.add(rows.getString(1));
        }
      }
      return column;
    }
  }

  /** Uses the catalog's own connections, since a caller's catalog may have made them in any way. */
  private <T> T run(ClientPool.Action<T, Connection, SQLException> action) {
    try {
      Object pool = new PrivateField(JdbcCatalog.class, "connections").read(catalog);
      return ((JdbcClientPool) pool).run(action);
    } catch (SQLException e) {
      throw new UncheckedSQLException(e, "Cannot query the catalog's tables");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}
