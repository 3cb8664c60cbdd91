package dev.icetug.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.cli.Cli;
import dev.icetug.servers.HiveMetastore;
import dev.icetug.servers.MotoServer;
import dev.icetug.servers.PostgresServer;
import dev.icetug.servers.RestCatalogServer;
import dev.icetug.servers.UnityServer;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

class CatalogsTest {
  @Nested
  class Jdbc extends CatalogContract {
    @Override
    Map<String, String> start(Path folder, List<AutoCloseable> servers) {
      return Cli.jdbc(folder);
    }
  }

  abstract static class RestContract extends CatalogContract {
    RestCatalogServer server;

    /** All tables lie inside the root. */
    abstract RestCatalogServer.Builder server(String root);

    @Override
    Map<String, String> start(Path folder, List<AutoCloseable> servers) throws IOException {
      server = server(folder.getParent().toString()).start(folder);
      servers.add(server);
      return server.catalogProperties();
    }

    /** Nessie's collector deletes the files of a second id that has the same folder. */
    @Test
    void catchUpsKeepTheEntrysGrantsAndGiveItsFolderOneOwner() {
      MovedTable moved = moveIn();
      String name = moved.name().toString();
      String id = server.entryId(name);
      server.grant(name, "owner: ann");
      server.grant(name, "tag: personal");

      moved.catchUpWith(5);
      moved.catchUpWith(6);

      assertThat(server.grants(name)).containsExactly("owner: ann", "tag: personal");
      assertThat(server.idsInFolder(moved.target().loadTable(moved.name()).location()))
          .containsExactly(id);
    }
  }

  @Nested
  class Rest extends RestContract {
    @Override
    RestCatalogServer.Builder server(String root) {
      return RestCatalogServer.reference(root + "/warehouse");
    }

    @Test
    void aReaderPollsThroughCatchUpsAndTheEntryStays() {
      moveIn().isPolledThroughCatchUps(server::entryId);
    }
  }

  @Nested
  class Polaris15WithoutSts extends RestContract {
    @Override
    RestCatalogServer.Builder server(String root) {
      return RestCatalogServer.polaris(root)
          .withProperties(
              Map.of(
                  "polaris.config.allow.unstructured.table.location",
                  "true",
                  "polaris.config.purge-view-metadata-on-drop",
                  "false"));
    }

    @Override
    boolean allowsSharedFolders() {
      return false;
    }
  }

  @Nested
  class Polaris16WithSts extends Polaris15WithoutSts {
    @Override
    RestCatalogServer.Builder server(String root) {
      return super.server(root)
          .withOverwrite()
          .vending(Map.of("s3.secret-access-key", "unused"))
          .withKeysThatLast(Duration.ofHours(1));
    }
  }

  @Nested
  class Lakekeeper extends RestContract {
    @Override
    RestCatalogServer.Builder server(String root) {
      return RestCatalogServer.lakekeeper(root);
    }

    @Test
    void aProtectedTableIsCaughtUp() {
      MovedTable moved = moveIn();
      server.protect(moved.name().toString());

      moved.catchUpWith(5);

      assertThat(moved.target().listTables(moved.name().namespace())).containsExactly(moved.name());
    }

    @Override
    boolean allowsSharedFolders() {
      return false;
    }
  }

  @Nested
  class Nessie extends RestContract {
    @Override
    RestCatalogServer.Builder server(String root) {
      return RestCatalogServer.nessie(root);
    }

    /** The profile has no commit log, like a Nessie whose own API is closed to icetug. */
    @Override
    boolean takesTablesBack() {
      return false;
    }

    @Override
    boolean allowsSharedFolders() {
      return false;
    }

    @Override
    boolean knowsFormat3() {
      return false;
    }

    @Override
    boolean commitsALocation() {
      return false;
    }
  }

  @Nested
  @EnabledIf("dev.icetug.servers.UnityServer#available")
  class RealUnity extends CatalogContract {
    private UnityServer server;

    @Override
    Map<String, String> start(Path folder, List<AutoCloseable> servers) throws IOException {
      server = UnityServer.start(folder, folder.getParent());
      servers.add(server);
      return server.catalogProperties();
    }

    @Override
    boolean knowsViews() {
      return false;
    }

    @Override
    boolean commitsALocation() {
      return false;
    }

    @Override
    boolean replacesEntries() {
      return false;
    }

    @Test
    void aReaderPollsThroughCatchUpsAndTheTableIdStays() {
      moveIn().isPolledThroughCatchUps(server::entryId);
    }
  }

  @Nested
  @EnabledIf("dev.icetug.servers.PostgresServer#available")
  class Postgres extends CatalogContract {
    private Map<String, String> properties;

    @Override
    Map<String, String> start(Path folder, List<AutoCloseable> servers) throws IOException {
      PostgresServer server = PostgresServer.start(folder);
      servers.add(server);
      properties = server.catalogProperties(folder + "/warehouse");
      return properties;
    }

    @Test
    @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aSilentConnectionHangsNothingAndHidesNoCommit() throws Exception {
      try (SilentDatabase database = new SilentDatabase(properties, moveIn())) {
        database.aReadGoesOnOverANewConnection();
        database.aCommitWithoutAReplyHasAnUnknownOutcome();
        database.aRenameThatWaitsForALockIsCalledOff();
      }
    }

    @Test
    void aNameWithoutRowsIsRefusedUntilTheDefinitionGivesTheEnginesName(@TempDir Path dir)
        throws IOException {
      MovedTable moved = moveIn();
      TableIdentifier name = TableIdentifier.of(moved.name().namespace(), "returns");
      Catalog source = Cli.connect("source", Cli.jdbc(dir));
      ((SupportsNamespaces) source).createNamespace(name.namespace());
      new TestTable(
              source.createTable(
                  name, TestTable.SCHEMA, TestTable.BY_REGION, dir + "/old/returns", Map.of()))
          .append(7);
      String definitions =
          Cli.definition("source", Cli.jdbc(dir)) + Cli.definition("target", properties);
      Path file = Files.writeString(dir.resolve("catalogs"), definitions);
      List<String> migrate =
          Cli.words(
              "migrate",
              "--catalogs",
              file,
              "--source-catalog",
              "source",
              "--target-catalog",
              "target",
              "--table",
              name,
              "-s",
              dir + "/old",
              "-t",
              dir + "/new",
              "--retire-source");

      Cli.run(migrate).exits(3).says("only under: tested", "target.catalog_name=tested");
      assertThat(source.tableExists(name)).isTrue();

      Files.writeString(
          file, definitions + Cli.definition("target", Map.of("catalog_name", "tested")));
      Cli.run(migrate).exits(0);
      assertThat(Reading.ids(moved.target().loadTable(name))).containsExactly(7L);
    }
  }

  @Nested
  class Hive extends CatalogContract {
    @Override
    Map<String, String> start(Path folder, List<AutoCloseable> servers) throws IOException {
      HiveMetastore server = HiveMetastore.start(folder, folder + "/warehouse");
      servers.add(server);
      return server.catalogProperties();
    }
  }

  @Nested
  @EnabledIfEnvironmentVariable(named = "ICETUG_MOTO", matches = ".+")
  class Glue extends CatalogContract {
    @Override
    Map<String, String> start(Path folder, List<AutoCloseable> servers) throws IOException {
      MotoServer server = MotoServer.start(folder);
      servers.add(server);
      return server.catalogProperties(folder + "/warehouse");
    }

    @Override
    boolean knowsViews() {
      return false;
    }
  }
}
