package dev.icetug.migrator.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.storage.Storage;
import dev.icetug.testkit.SilentServer;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.GetTableResult;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.thrift.server.TServer;
import org.apache.thrift.server.TSimpleServer;
import org.apache.thrift.transport.TServerSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;

/** Each client's own limit is longer than this class waits, if it has one at all. */
@Timeout(value = 80, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SilentCatalogTest {
  private static final String HALF_A_REPLY = "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{";
  private static final String AWS =
      " client.region=us-east-1 client.credentials-provider=dev.icetug.migrator.catalog."
          + "SilentCatalogTest$DummyKeys";
  private static final String HIVE_TRIES_ONCE =
      " hadoop.hive.metastore.failure.retries=0 hadoop.hive.metastore.execute.setugi=false";

  /** Iceberg makes this class by name. */
  public static final class DummyKeys implements AwsCredentialsProvider {
    public static DummyKeys create() {
      return new DummyKeys();
    }

    @Override
    public AwsCredentials resolveCredentials() {
      return AwsBasicCredentials.create("dummy-access-key", "dummy-secret-value");
    }
  }

  /** The definition is properties with spaces between them. */
  private static TableCatalog connect(String definition, String limit) {
    Map<String, String> properties = new HashMap<>(Map.of("hadoop.icetug.timeout", limit));
    for (String property : definition.split(" ", -1)) {
      String[] parts = property.split("=", 2);
      properties.put(parts[0], parts[1]);
    }
    return new TableCatalog(
        CatalogSpec.defined("silent", properties),
        Storage.local().withSettings(CatalogSpec.storageSettings(properties)));
  }

  private static void assertGivesUp(String lastWords, String definition, String limit)
      throws IOException {
    try (SilentServer server = new SilentServer(lastWords)) {
      assertThatThrownBy(
              () -> {
                try (TableCatalog catalog =
                    connect(definition.replace("HOST", server.address()), limit)) {
                  catalog.pointer(TableIdentifier.of("db", "t"));
                }
              })
          .isInstanceOfSatisfying(
              IcetugException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.CATALOG_FAILURE))
          .hasMessageContaining("icetug.timeout");
      assertThat(server.connections()).isPositive();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "type=jdbc warehouse=/unused uri=jdbc:postgresql://HOST/db?sslmode=disable",
        "type=hive uri=thrift://HOST" + HIVE_TRIES_ONCE,
        "type=rest uri=http://HOST",
        "type=rest uri=http://127.0.0.1:1 credential=a:secret oauth2-server-uri=http://HOST/token",
        "type=glue warehouse=/unused glue.endpoint=http://HOST" + AWS
      })
  void aServerThatNeverAnswersFailsTheCall(String definition) throws IOException {
    assertGivesUp("", definition, "100ms");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "type=rest uri=http://HOST",
        "type=s3tables warehouse=arn:aws:s3tables:us-east-1:123456789012:bucket/lake"
            + " s3tables.endpoint=http://HOST"
            + AWS
      })
  void aReplyThatStopsMidwayFailsTheCall(String definition) throws IOException {
    assertGivesUp(HALF_A_REPLY, definition, "300ms");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "type=jdbc warehouse=/unused uri=jdbc:postgresql://HOST/db?sslmode=disable&socketTimeout=1",
        "type=hive uri=thrift://HOST hadoop.hive.metastore.client.socket.timeout=100ms"
            + HIVE_TRIES_ONCE,
        "type=rest uri=http://HOST rest.client.socket-timeout-ms=100"
      })
  void aClientsOwnSettingWins(String definition) throws IOException {
    assertGivesUp("", definition, "1h");
  }

  @Test
  void aLateReplyOfTheMetastoreIsNotTakenForTheAnswerAboutAnotherTable() throws Exception {
    CountDownLatch givenUp = new CountDownLatch(1);
    InvocationHandler slowMetastore =
        (proxy, method, arguments) -> {
          if (!method.getName().equals("get_table_req")) {
            return null;
          }
          givenUp.await();
          Table table = new Table();
          table.setTableType("EXTERNAL_TABLE");
          table.setParameters(Map.of("name", ((GetTableRequest) arguments[0]).getTblName()));
          return new GetTableResult(table);
        };
    ServerSocket port = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    ThriftHiveMetastore.Iface handler =
        (ThriftHiveMetastore.Iface)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {ThriftHiveMetastore.Iface.class},
                slowMetastore);
    TServer server =
        new TSimpleServer(
            new TServer.Args(new TServerSocket(port))
                .processor(new ThriftHiveMetastore.Processor<>(handler)));
    new Thread(server::serve).start();
    String definition =
        "type=hive hadoop.hive.metastore.client.socket.timeout=500ms uri=thrift://127.0.0.1:"
            + port.getLocalPort()
            + HIVE_TRIES_ONCE;

    try (TableCatalog catalog = connect(definition, "1h")) {
      Metastore metastore = (Metastore) catalog.operations();
      assertThatThrownBy(() -> metastore.entryOf(TableIdentifier.of("db", "first")))
          .hasMessageContaining("timed out");
      givenUp.countDown();

      assertThatThrownBy(() -> metastore.entryOf(TableIdentifier.of("db", "second")))
          .hasMessageContaining("out of sequence");
    } finally {
      server.stop();
    }
  }
}
