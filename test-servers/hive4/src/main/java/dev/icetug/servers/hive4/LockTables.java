package dev.icetug.servers.hive4;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/**
 * The tables behind locks that belong to no transaction. The automatic schema leaves them out, and
 * Hive 4 ships its schema scripts only in its tarball.
 */
final class LockTables {
  private static final List<String> STATEMENTS =
      List.of(
          "CREATE TABLE TXN_LOCK_TBL (TXN_LOCK BIGINT)",
          "INSERT INTO TXN_LOCK_TBL VALUES (1)",
          "CREATE TABLE NEXT_LOCK_ID (NL_NEXT BIGINT)",
          "INSERT INTO NEXT_LOCK_ID VALUES (1)",
          """
          CREATE TABLE AUX_TABLE (
            MT_KEY1 VARCHAR(256) NOT NULL, MT_KEY2 BIGINT NOT NULL, MT_COMMENT VARCHAR(256),
            PRIMARY KEY (MT_KEY1, MT_KEY2))
          """,
          """
          CREATE TABLE HIVE_LOCKS (
            HL_LOCK_EXT_ID BIGINT, HL_LOCK_INT_ID BIGINT, HL_TXNID BIGINT,
            HL_BLOCKEDBY_EXT_ID BIGINT, HL_BLOCKEDBY_INT_ID BIGINT,
            HL_LOCK_STATE CHAR(1), HL_LOCK_TYPE CHAR(1),
            HL_ACQUIRED_AT BIGINT, HL_LAST_HEARTBEAT BIGINT,
            HL_DB VARCHAR(256), HL_TABLE VARCHAR(256), HL_PARTITION VARCHAR(256),
            HL_USER VARCHAR(256), HL_HOST VARCHAR(256), HL_AGENT_INFO VARCHAR(256))
          """);

  private LockTables() {}

  static void create(String database) throws SQLException {
    try (Connection connection = DriverManager.getConnection(database);
        Statement statement = connection.createStatement()) {
      for (String sql : STATEMENTS) {
        statement.execute(sql);
      }
    }
  }
}
