package dev.icetug.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icetug.cli.Cli;
import dev.icetug.cli.Workspace;
import dev.icetug.servers.HiveMetastore;
import dev.icetug.servers.InterceptingProxy;
import dev.icetug.servers.KerberizedHdfs;
import dev.icetug.servers.SiteFiles;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.DiskFileIO;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KerberosTest {
  private static final String SASL = "hive.metastore.sasl.enabled";
  private static final String SERVICE = "hive.metastore.kerberos.principal";
  private static final Duration SHORT_TICKET = Duration.ofSeconds(10);
  private static KerberizedHdfs hdfs;
  private static HiveMetastore metastore;

  @TempDir Path dir;
  private final Map<String, String> environment = new HashMap<>();
  private Path krb5Conf = hdfs.krb5Conf();

  @BeforeAll
  static void startServers(@TempDir Path folder) throws IOException {
    hdfs = KerberizedHdfs.start(folder.resolve("hdfs"));
    metastore = HiveMetastore.startKerberized(folder.resolve("hive"), folder + "/warehouse", hdfs);
  }

  @AfterAll
  static void stopServers() {
    metastore.close();
    hdfs.close();
  }

  /** Hadoop has one login for each process, so every run gets a process of its own. */
  private Cli.Run run(Path ticketCache, Object... args) throws Exception {
    ProcessBuilder process =
        Cli.process(
            List.of("-XX:TieredStopAtLevel=1", "-Djava.security.krb5.conf=" + krb5Conf), args);
    process.environment().putAll(environment);
    process.environment().put("HADOOP_CONF_DIR", hdfs.confDir().toString());
    process.environment().put("KRB5CCNAME", ticketCache.toString());
    return Cli.finish(process, dir);
  }

  private Path noTicket() {
    return dir.resolve("no-ticket");
  }

  @Test
  void movesATableAsTheLoggedInUser() throws Exception {
    Workspace work = new Workspace(dir);
    TestTable table =
        TestTable.create(
                new DiskFileIO(), "file:" + work.source(), 2, TestTable.SCHEMA, TestTable.BY_REGION)
            .append(1, 2, 3)
            .deleteByPosition(2);
    String secured = hdfs.uri() + "/user/alice/t";
    run(hdfs.ticketCache(), "migrate", "-l", table.metadataFile(), "-t", secured).exits(0);
    Disk.remove(work.source());
    List<String> inspect =
        Cli.words("inspect", "-l", secured, "--keytab", hdfs.keytab(), "--principal");
    run(noTicket(), inspect, hdfs.principal()).exits(0);
    run(noTicket(), inspect, "nobody").exits(4).says("Cannot log in as nobody");
    run(noTicket(), "inspect", "-l", secured, "--keytab", hdfs.keytab()).exits(2);

    run(noTicket(), "migrate", "-l", secured, "-t", "file:" + work.target()).exits(4);
    run(
            hdfs.ticketCache(),
            "migrate",
            "-l",
            secured,
            "-t",
            "file:" + work.target(),
            "--engine",
            "distcp",
            "--verify",
            "rows")
        .exits(0);

    assertThat(Reading.ids(work.target() + "/metadata/v3.metadata.json")).containsExactly(1L, 3L);
  }

  /** The words that choose the metastore as the target catalog, with these Hadoop settings. */
  private List<String> intoMetastore(Object uri, Map<String, String> settings) throws IOException {
    Map<String, String> properties = new HashMap<>(Map.of("type", "hive", "uri", uri.toString()));
    settings.forEach((key, value) -> properties.put("hadoop." + key, value));
    Path definitions =
        Files.writeString(
            Files.createTempFile(dir, "catalogs", ""), Cli.definition("hive", properties));
    return Cli.words("--catalogs", "file:" + definitions, "--target-catalog", "hive");
  }

  private TestTable table() {
    return TestTable.create(
            new DiskFileIO(), "file:" + dir + "/old", 2, TestTable.SCHEMA, TestTable.BY_REGION)
        .append(1);
  }

  @Test
  void readsTheSettingsOfTheMetastoreAndOfIcebergFromHiveSite() throws Exception {
    Path site =
        SiteFiles.write(
            dir.resolve("hive"),
            Map.of(
                SASL,
                "true",
                SERVICE,
                hdfs.metastorePrincipal(),
                "iceberg.engine.hive.enabled",
                "true"));
    Files.move(site.resolve("core-site.xml"), site.resolve("hive-site.xml"));
    environment.put("HIVE_CONF_DIR", site.toString());
    List<String> created = new CopyOnWriteArrayList<>();
    try (InterceptingProxy proxy = new InterceptingProxy(metastore.uri())) {
      proxy.intercept(
          bytes -> {
            if (bytes.contains("create_table")) {
              created.add(bytes);
            }
          });

      run(
              hdfs.ticketCache(),
              "register",
              "-l",
              table().metadataFile(),
              "--table",
              "site.orders",
              intoMetastore(proxy.uri(), Map.of()))
          .exits(0);
    }

    assertThat(created).singleElement().asString().contains("alice", "HiveIcebergStorageHandler");
  }

  /** Holds a run until its first ticket has ended. It must then connect to both services. */
  private Cli.Run moveWithShortTickets(TestTable table, String name, int secondsBetweenLogins)
      throws Exception {
    AtomicBoolean held = new AtomicBoolean();
    try (InterceptingProxy proxy = new InterceptingProxy(metastore.uri())) {
      proxy.intercept(
          bytes -> {
            if (bytes.contains("get_database") && !held.getAndSet(true)) {
              LockSupport.parkNanos(SHORT_TICKET.plusSeconds(1).toNanos());
              throw new IOException("cut");
            }
          });
      Cli.Run run =
          run(
              noTicket(),
              "migrate",
              "-l",
              table.metadataFile(),
              "-t",
              hdfs.uri() + "/user/alice/" + name,
              "--table",
              "keytab." + name,
              intoMetastore(proxy.uri(), Map.of(SASL, "true", SERVICE, hdfs.metastorePrincipal())),
              "--keytab",
              hdfs.keytab(),
              "--principal",
              hdfs.principal(),
              "-D",
              "hadoop.kerberos.min.seconds.before.relogin=" + secondsBetweenLogins,
              "--json");
      assertThat(held).as(run.err()).isTrue();
      return run;
    }
  }

  /** The second run may not log in again, and shows that the ticket does end. */
  @Test
  void aRunWithAKeytabOutlivesItsTicket() throws Exception {
    String shortened = "[libdefaults]\nticket_lifetime = " + SHORT_TICKET.toSeconds();
    krb5Conf =
        Files.writeString(
            dir.resolve("krb5.conf"),
            Files.readString(krb5Conf).replace("[libdefaults]", shortened));
    TestTable table = table();
    FutureTask<Cli.Run> oneLogin =
        new FutureTask<>(() -> moveWithShortTickets(table, "ended", 3600));
    new Thread(oneLogin).start();

    JsonNode moved = moveWithShortTickets(table, "renewed", 1).exits(0).table();

    assertThat(moved.path("registered_as").asText()).isEqualTo("keytab.renewed");
    oneLogin.get().exits(4).says("no ticket for hive/localhost", "Failed to find any Kerberos tgt");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          true  | ''                            | kerberos | true  | hive.metastore.kerberos.principal is not set
          true  | hive@EXAMPLE.COM              | kerberos | true  | hive@EXAMPLE.COM lacks a host
          true  | absent/localhost@EXAMPLE.COM  | kerberos | true  | not found in Kerberos database
          true  | hive/localhost@EXAMPLE.COM    | kerberos | false | there is no Kerberos ticket
          true  | hive/localhost@EXAMPLE.COM    | simple   | true  | hadoop.security.authentication is not kerberos
          true  | hdfs/localhost@EXAMPLE.COM    | kerberos | true  | in spite of a ticket for hdfs/localhost
          false | hive/localhost@EXAMPLE.COM    | kerberos | true  | hive.metastore.sasl.enabled
          """)
  void aFailureAtTheMetastoreNamesItsCause(
      String sasl, String service, String authentication, boolean hasTicket, String cause)
      throws Exception {
    Map<String, String> settings =
        Map.of(
            SASL,
            sasl,
            SERVICE,
            service,
            "hadoop.security.authentication",
            authentication,
            "hive.metastore.client.connect.retry.delay",
            "0s");

    run(
            hasTicket ? hdfs.ticketCache() : noTicket(),
            "register",
            "-l",
            table().metadataFile(),
            "--table",
            "refused.orders",
            intoMetastore(metastore.uri(), settings))
        .exits(4)
        .says(cause);
  }
}
