package dev.icetug.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.storage.Storage;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.catalog.CatalogSpec;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.servers.InterceptingProxy;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** An entry in PostgreSQL, which icetug reaches through a relay that can go silent. */
final class SilentDatabase implements AutoCloseable {
  private final Map<String, String> direct;
  private final CatalogContract.MovedTable moved;
  private final TableIdentifier name;
  private final InterceptingProxy relay;
  private final TableCatalog catalog;

  SilentDatabase(Map<String, String> direct, CatalogContract.MovedTable moved) throws IOException {
    this.direct = direct;
    this.moved = moved;
    this.name = moved.name();
    URI server = URI.create(direct.get("uri").substring("jdbc:".length()));
    this.relay = new InterceptingProxy(server);
    Map<String, String> relayed = new HashMap<>(direct);
    relayed.put("uri", "jdbc:" + relay.uri() + server.getPath());
    this.catalog =
        new TableCatalog(
            CatalogSpec.defined("tested", relayed),
            Storage.local().withSettings(Map.of("icetug.timeout", "2s")));
  }

  void aReadGoesOnOverANewConnection() {
    relay.silenceAfter(bytes -> relay.silenced() == 0);

    assertThat(catalog.pointer(name)).contains(pointer());
    assertThat(relay.silenced()).isOne();
  }

  /** Sent again, the commit would find its own pointer and be taken for a lost race. */
  void aCommitWithoutAReplyHasAnUnknownOutcome() {
    String earlier = pointer();
    moved.catchUpWith(9);
    CatalogEntry entry = catalog.find(name).orElseThrow();
    relay.silenceAfter(bytes -> bytes.contains("UPDATE"));

    assertUnknownOutcome(() -> catalog.advance(entry, earlier));

    relay.silenceAfter(bytes -> false);
    assertThat(catalog.pointer(name)).contains(earlier);
    assertThat(Reading.ids(moved.target().loadTable(name))).doesNotContain(9L);
  }

  /** Left waiting at the server, the rename would take the name from its writers later on. */
  void aRenameThatWaitsForALockIsCalledOff() throws SQLException {
    try (Connection other =
            DriverManager.getConnection(
                direct.get("uri"), direct.get("jdbc.user"), direct.get("jdbc.password"));
        Statement statement = other.createStatement()) {
      other.setAutoCommit(false);
      statement.execute("LOCK TABLE iceberg_tables IN EXCLUSIVE MODE");

      assertThatThrownBy(() -> catalog.rename(name, TableIdentifier.of(name.namespace(), "late")))
          .isInstanceOf(IcetugException.class);

      other.rollback();
      // This lock is granted only after any statement that was waiting.
      statement.execute("LOCK TABLE iceberg_tables IN EXCLUSIVE MODE");
    }
    assertThat(moved.target().listTables(name.namespace())).containsExactly(name);
  }

  private static void assertUnknownOutcome(ThrowingCallable change) {
    assertThatThrownBy(change)
        .isInstanceOfSatisfying(
            IcetugException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.CATALOG_FAILURE))
        .hasMessageContaining("may have been made");
  }

  private String pointer() {
    return new TestTable(moved.target().loadTable(name)).metadataFile();
  }

  @Override
  public void close() throws IOException {
    relay.silenceAfter(bytes -> true);
    catalog.close();
    relay.close();
  }
}
