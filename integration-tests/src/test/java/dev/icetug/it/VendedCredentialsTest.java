package dev.icetug.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.cli.Cli;
import dev.icetug.servers.MinioServer;
import dev.icetug.servers.RestCatalogServer;
import dev.icetug.testkit.FaultyCatalog;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

@EnabledIfEnvironmentVariable(named = "ICETUG_MINIO", matches = ".+")
class VendedCredentialsTest {
  @TempDir Path dir;

  @Test
  void usesTheCredentialsThatARestCatalogVends() throws IOException {
    TestTable table = TestTable.create(dir.resolve("old"), 2).append(7);
    Map<String, String> target = FaultyCatalog.properties(dir.resolve("b.db"));
    try (MinioServer minio =
            MinioServer.start(dir.resolve("minio"), "vended-user", "vended-secret", "lake");
        RestCatalogServer rest =
            RestCatalogServer.reference("s3a://lake/")
                .reaching(minio.settings())
                .vending(minio.s3().fileIoProperties())
                .start(dir.resolve("rest"))) {
      Path file =
          Files.writeString(
              dir.resolve("catalogs"),
              Cli.definition("b", target) + Cli.definition("rest", rest.catalogProperties()));
      Cli.migrate(
          table,
          "s3a://lake/t",
          "--catalogs",
          file,
          "--target-catalog",
          "rest",
          "--table",
          "sales.orders",
          Cli.options("--target-conf", minio.settings()));

      Cli.run(
              "migrate",
              "--catalogs",
              file,
              "--source-catalog",
              "rest",
              "--target-catalog",
              "b",
              "-s",
              "s3a://lake",
              "-t",
              dir + "/new",
              "-D",
              "fs.s3a.endpoint=" + minio.s3().uri())
          .exits(0);
    }

    assertThat(
            Reading.ids(
                FaultyCatalog.connectDirectly("b", dir.resolve("b.db"))
                    .loadTable(TableIdentifier.of("sales", "orders"))))
        .containsExactly(7L);
  }
}
