package dev.icetug.migrator.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Warnings;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.hadoop.TimeLimit;
import dev.icetug.testkit.FaultyCatalog;
import dev.icetug.testkit.LocalRestServer;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommittedEntryTest {
  private static final TableIdentifier NAME = TableIdentifier.of("sales", "orders");

  @TempDir Path dir;
  private final Warnings warnings = new Warnings();
  private JdbcCatalog backend;
  private LocalRestServer server;
  private TableCatalog catalog;
  private TestTable table;

  private void start(boolean registers) {
    backend = FaultyCatalog.connectDirectly("rest", dir.resolve("rest.db"));
    server = new LocalRestServer(backend, registers);
    catalog = new TableCatalog(CatalogSpec.defined("rest", server.properties()), Storage.local());
    table = TestTable.create(dir.resolve("orders"), 2).append(1);
  }

  private void startWithEntry() {
    start(true);
    register();
  }

  @AfterEach
  void stop() {
    catalog.close();
    server.close();
    backend.close();
  }

  @Test
  void aCatchUpOnlyCommits() {
    startWithEntry();
    table.append(2).tag("audit").append(3).addStatistics().set("owner", "sales");

    assertThat(advance(false)).isTrue();

    assertThat(server.calls()).doesNotContain("rename", "drop").containsOnlyOnce("register");
    assertServesTable();
    assertThat(served().properties()).containsEntry("owner", "sales");
  }

  @Test
  void aCommitWhoseReplyIsLostIsLookedUp() {
    startWithEntry();
    table.append(2).append(3);
    atCommit(1, true, CommittedEntryTest::fail);

    assertThat(advance(false)).isTrue();

    assertServesTable();
  }

  @Test
  void aCommitThatLandsAfterItsCallTimedOutIsFoundByTheNextAttempt() {
    startWithEntry();
    table.append(2);

    timeOutAt("commit", () -> advance(false));

    assertThat(advance(false)).isTrue();
    assertServesTable();
    assertThat(server.calls()).containsOnlyOnce("commit");
  }

  @Test
  void anOverwriteThatTimesOutIsNotTakenForOneThatTheServerLacks() {
    startWithEntry();
    new TestTable(served()).append(9);

    timeOutAt("register", () -> advance(true));

    // The server answers in turn, so by now it has seen every earlier request.
    catalog.find(NAME);
    assertThat(server.calls()).filteredOn("register"::equals).hasSize(2);
  }

  /** The server carries out the call only once icetug has given up. */
  private void timeOutAt(String slowCall, ThrowingCallable change) {
    CompletableFuture<Boolean> givenUp = new CompletableFuture<>();
    server.setHook(
        (call, done) -> {
          if (call.equals(slowCall)) {
            givenUp.join();
          }
        });
    TableCatalog patient = catalog;
    Storage storage = Storage.local().withSettings(Map.of(TimeLimit.SETTING, "1s"));
    try (TableCatalog impatient =
        new TableCatalog(CatalogSpec.defined("rest", server.properties()), storage)) {
      catalog = impatient;
      assertThatThrownBy(change).hasMessageContainingAll("timed out", "may have been made");
    } finally {
      catalog = patient;
      givenUp.complete(true);
    }
  }

  @Test
  void aChainThatFailsGoesOnFromWhereItStopped() {
    startWithEntry();
    table.append(2).append(3).append(4);
    atCommit(2, false, CommittedEntryTest::fail);

    assertFails(() -> advance(false), ErrorCode.CATALOG_FAILURE);
    assertThat(Reading.ids(served())).containsExactlyInAnyOrder(1L, 2L);

    assertThat(advance(false)).isTrue();
    assertServesTable();
  }

  @Test
  void somebodysAppendStopsTheChainAndStays() {
    startWithEntry();
    table.append(2).append(3);
    atCommit(2, false, () -> new TestTable(served()).append(9));

    assertThat(advance(true)).isFalse();

    assertThat(Reading.ids(served())).containsExactlyInAnyOrder(1L, 2L, 9L);
  }

  @Test
  void somebodysPropertyIsNotOverwrittenUnseen() {
    startWithEntry();
    table.set("owner", "sales");
    atCommit(1, false, () -> served().updateProperties().set("owner", "audit").commit());

    assertFails(() -> advance(false), ErrorCode.DIVERGED_TARGET);
  }

  @Test
  void goingBackReplacesTheEntryOnlyWithConsent() {
    startWithEntry();
    new TestTable(served()).append(9);

    assertFails(
        () -> tables(false).requireReachable(NAME, table.metadataFile()),
        ErrorCode.CATALOG_REFUSES);
    assertFails(() -> advance(false), ErrorCode.CATALOG_REFUSES);
    assertThat(server.calls()).doesNotContain("commit", "rename", "drop");

    assertThat(advance(true)).isTrue();
    assertServesTable();
    assertThat(warnings.has(Warnings.Code.ENTRY_REPLACED)).isTrue();
  }

  @Test
  void aServerThatCannotRegisterGetsTheUuidAndHistoryByCommits() {
    start(false);
    table.append(2).tag("audit").append(3);

    register();

    assertThat(served().uuid()).isEqualTo(table.table().uuid());
    assertServesTable();
    new TestTable(served()).append(9);
    assertFails(() -> advance(true), ErrorCode.CATALOG_REFUSES);
  }

  @Test
  void nessieNeverGetsASecondEntryOnOneFolder() {
    startWithEntry();
    Map<String, String> definition = new HashMap<>(server.properties());
    definition.put("nessie.is-nessie-catalog", "true");
    catalog.close();
    catalog = new TableCatalog(CatalogSpec.defined("nessie", definition), Storage.local());
    served().updateProperties().set("format-version", "3").commit();
    Candidate recreated =
        new Candidate(
            NAME,
            UUID.randomUUID().toString(),
            table.location(),
            table.metadataFile(),
            2,
            Map.of());

    assertFails(() -> advance(true), ErrorCode.CATALOG_REFUSES);
    assertFails(() -> new Acceptance(catalog).requirePlace(recreated), ErrorCode.CATALOG_REFUSES);
    assertThat(server.calls()).doesNotContain("rename", "drop");
  }

  private CatalogTables tables(boolean mayReplace) {
    return new CatalogTables(catalog, Storage.local(), mayReplace);
  }

  private void register() {
    tables(false).register(NAME, table.metadataFile(), Optional.empty(), warnings);
  }

  private boolean advance(boolean mayReplace) {
    return tables(mayReplace)
        .advance(catalog.find(NAME).orElseThrow(), table.metadataFile(), warnings);
  }

  private Table served() {
    return backend.loadTable(NAME);
  }

  private void atCommit(int number, boolean after, Runnable action) {
    AtomicInteger seen = new AtomicInteger();
    server.setHook(
        (call, done) -> {
          if (call.equals("commit") && done == after && seen.incrementAndGet() == number) {
            action.run();
          }
        });
  }

  private static void fail() {
    throw new IllegalStateException("The database is gone");
  }

  private void assertServesTable() {
    assertThat(Reading.ids(served())).containsExactlyInAnyOrderElementsOf(table.ids());
    assertThat(served().history()).isEqualTo(table.table().history());
    assertThat(served().refs()).isEqualTo(table.table().refs());
    assertThat(served().statisticsFiles()).isEqualTo(table.table().statisticsFiles());
  }

  private static void assertFails(ThrowingCallable call, ErrorCode code) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            IcetugException.class, failure -> assertThat(failure.code()).isEqualTo(code));
  }
}
