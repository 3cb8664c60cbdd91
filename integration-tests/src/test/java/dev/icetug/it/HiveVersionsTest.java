package dev.icetug.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.cli.Cli;
import dev.icetug.migrator.catalog.HiveClients;
import dev.icetug.servers.HiveMetastore;
import dev.icetug.servers.HiveMetastore.Release;
import dev.icetug.servers.InterceptingProxy;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hive.HiveCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The one Hive client against each release of the metastore. */
class HiveVersionsTest {
  private static final Map<Release, HiveMetastore> SERVERS = new EnumMap<>(Release.class);
  private static final AtomicInteger NAMESPACES = new AtomicInteger();

  @TempDir Path dir;
  private final TableIdentifier name =
      TableIdentifier.of("db" + NAMESPACES.incrementAndGet(), "orders");
  private final List<AutoCloseable> opened = new ArrayList<>();

  @BeforeAll
  static void startMetastores(@TempDir Path folder) throws IOException {
    for (Release release : Release.values()) {
      Path home = folder.resolve(release.name());
      SERVERS.put(release, HiveMetastore.start(release, home, home + "/warehouse", Map.of()));
    }
  }

  @AfterAll
  static void stopMetastores() {
    SERVERS.values().forEach(HiveMetastore::close);
  }

  @AfterEach
  void disconnect() throws Exception {
    for (AutoCloseable connection : opened) {
      connection.close();
    }
  }

  @Nested
  class Hive3 extends CatalogContract {
    @Override
    Map<String, String> start(Path folder, List<AutoCloseable> servers) {
      return SERVERS.get(Release.HIVE_3_1).catalogProperties();
    }
  }

  @Nested
  class Hive4 extends CatalogContract {
    @Override
    Map<String, String> start(Path folder, List<AutoCloseable> servers) {
      return SERVERS.get(Release.HIVE_4_0).catalogProperties();
    }
  }

  /** A metastore as its other users reach it: directly. icetug goes through the proxy. */
  private record Hive(HiveCatalog catalog, HiveClients clients, InterceptingProxy proxy) {
    Map<String, String> properties() {
      return Map.of("type", "hive", "uri", proxy.uri());
    }

    Table entry(TableIdentifier name) throws Exception {
      return clients.run(client -> client.getTable(name.namespace().level(0), name.name()));
    }

    void add(Table entry) throws Exception {
      clients.run(
          client -> {
            client.createTable(entry);
            return true;
          });
    }
  }

  private Hive connect(Release release) throws IOException {
    HiveMetastore server = SERVERS.get(release);
    HiveCatalog catalog = (HiveCatalog) Cli.connect("hive", server.catalogProperties());
    Hive hive =
        new Hive(catalog, HiveClients.installIn(catalog), new InterceptingProxy(server.uri()));
    opened.addAll(List.of(hive.clients(), hive.proxy()));
    return hive;
  }

  private TestTable create(Catalog catalog, Map<String, String> properties) {
    ((SupportsNamespaces) catalog).createNamespace(name.namespace());
    return new TestTable(
            catalog.createTable(
                name,
                TestTable.SCHEMA,
                PartitionSpec.unpartitioned(),
                dir + "/old/orders",
                properties))
        .append(1);
  }

  private Cli.Run migrate(Map<String, String> from, Map<String, String> to, Object... more)
      throws IOException {
    Path definitions =
        Files.writeString(
            dir.resolve("catalogs"), Cli.definition("from", from) + Cli.definition("to", to));
    return Cli.run(
        "migrate",
        "--catalogs",
        definitions,
        "--source-catalog",
        "from",
        "--target-catalog",
        from.equals(to) ? "from" : "to",
        "--namespace",
        name.namespace(),
        "-s",
        dir + "/old",
        "-t",
        dir + "/new",
        "--json",
        more);
  }

  /** Hive 3.1 ignores the expected pointer, so Iceberg's writers must take the lock there. */
  @ParameterizedTest
  @CsvSource({"HIVE_3_1, true", "HIVE_4_0, true", "HIVE_4_0, false"})
  void noCommitThatRacesWithTheRetirementIsLost(Release release, boolean writerLocks)
      throws Exception {
    Hive hive = connect(release);
    hive.catalog().getConf().setBoolean("iceberg.engine.hive.lock-enabled", writerLocks);
    TestTable writer = create(hive.catalog(), Map.of("commit.retry.num-retries", "0"));
    CompletableFuture<Boolean> acknowledged = new CompletableFuture<>();
    AtomicBoolean first = new AtomicBoolean(true);
    hive.proxy()
        .intercept(
            bytes -> {
              if (bytes.contains("alter_table") && first.getAndSet(false)) {
                // A writer that is waiting for icetug's lock must not hold icetug up for ever.
                CompletableFuture.runAsync(() -> writer.append(99))
                    .handle((done, failure) -> acknowledged.complete(failure == null))
                    .copy()
                    .completeOnTimeout(true, writerLocks ? 2 : 60, TimeUnit.SECONDS)
                    .join();
              }
            });

    migrate(hive.properties(), Cli.jdbc(dir), "--retire-source").exits(0);

    assertThat(acknowledged.get(1, TimeUnit.MINUTES)).isEqualTo(!writerLocks);
    assertThat(hive.catalog().listTables(name.namespace())).isEmpty();
    assertThat(Reading.ids(Cli.connect("to", Cli.jdbc(dir)).loadTable(name)))
        .isEqualTo(writerLocks ? List.of(1L) : List.of(1L, 99L));
  }

  @ParameterizedTest
  @EnumSource(names = {"HIVE_3_1", "HIVE_4_0"})
  void anInsertOnlyTableAndAViewAreSkipped(Release release) throws Exception {
    Hive hive = connect(release);
    create(hive.catalog(), Map.of());
    Table insertOnly = hive.entry(name);
    insertOnly.setTableName("plain");
    insertOnly.setParameters(Map.of("EXTERNAL", "TRUE", "transactional_properties", "insert_only"));
    hive.add(insertOnly);
    Table view = hive.entry(name);
    view.setTableName("recent");
    view.setTableType("VIRTUAL_VIEW");
    view.setParameters(Map.of());
    hive.add(view);

    Cli.Run run = migrate(hive.properties(), Cli.jdbc(dir)).exits(0);

    assertThat(run.json().path("tables"))
        .extracting(table -> table.path("outcome").asText())
        .containsExactly("migrated", "skipped", "skipped");
    run.says("another format", "is a view");
  }
}
