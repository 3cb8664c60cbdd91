package dev.icetug.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.cli.Cli;
import dev.icetug.servers.AwsFront;
import dev.icetug.servers.AwsFront.Reply;
import dev.icetug.servers.MotoServer;
import dev.icetug.servers.RecordingProxy;
import dev.icetug.servers.RecordingProxy.Request;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** Amazon S3 Tables, as moto and {@link TableBucket} play it. */
@EnabledIfEnvironmentVariable(named = "ICETUG_MOTO", matches = ".+")
class S3TablesTest {
  private static final TableIdentifier ORDERS = TableIdentifier.of("db", "orders");

  @TempDir static Path shared;
  private static MotoServer moto;
  private static RecordingProxy s3Log;
  private static AwsFront front;
  private static S3FileIO io;

  @TempDir Path dir;
  private TableBucket bucket;
  private Catalog source;

  @BeforeAll
  static void start() throws IOException {
    moto = MotoServer.start(shared);
    s3Log = RecordingProxy.start(moto.uri());
    front = new AwsFront(moto.uri());
    io = new S3FileIO();
    io.initialize(moto.s3().fileIoProperties());
  }

  @AfterAll
  static void stop() throws IOException {
    io.close();
    front.close();
    s3Log.close();
    moto.close();
  }

  @BeforeEach
  void define() throws IOException {
    s3Log.reset();
    bucket = new TableBucket(moto.uri());
    bucket.off.add(TableBucket.FILE_REMOVAL);
    front.play(bucket);
    source = Cli.connect("old", Cli.jdbc(dir));
    ((SupportsNamespaces) source).createNamespace(ORDERS.namespace());
    Map<String, String> tables = new HashMap<>(moto.s3().through(s3Log).fileIoProperties());
    tables.putAll(
        Map.of(
            "type",
            "s3tables",
            "warehouse",
            bucket.arn,
            "s3tables.endpoint",
            front.uri().toString()));
    Files.writeString(
        dir.resolve("catalogs"),
        Cli.definition("old", Cli.jdbc(dir)) + Cli.definition("tables", tables));
  }

  /**
   * AWS documents neither lists, deletes nor copies for these buckets, and nothing can be taken
   * back.
   */
  @AfterEach
  void onlyTheTablesFilesWereReadAndWritten() throws IOException {
    ((Closeable) source).close();
    assertThat(s3Log.requests())
        .allMatch(request -> request.path().matches("/[-0-9a-f]+--table-s3/.+"))
        .noneMatch(request -> request.method().equals("DELETE") || request.copySource().isPresent())
        .noneMatch(request -> request.method().equals("PUT") && request.path().contains("icetug"));
  }

  private TestTable create(String name) {
    return new TestTable(
            source
                .buildTable(TableIdentifier.of("db", name), TestTable.SCHEMA)
                .withLocation(dir + "/lake/" + name)
                .create())
        .append(1, 2);
  }

  private List<Object> catalogs() {
    return List.of(
        "--catalogs",
        dir.resolve("catalogs"),
        "--source-catalog",
        "old",
        "--target-catalog",
        "tables");
  }

  private Cli.Run run(String command, Object... more) {
    return Cli.run(command, catalogs(), "--state-dir", dir.resolve("state"), more);
  }

  private Table copy(String name) {
    return Reading.open(io, bucket.pointer(name));
  }

  private static boolean isWrite(Request request) {
    return request.method().equals("PUT");
  }

  @Test
  void aTableIsPlannedCopiedCaughtUpRetiredAndFreed() throws IOException {
    TestTable orders = create("orders").tag("first").append(3).deleteByPosition(1);
    run("migrate", "--dry-run").exits(0).says("snapshot expiry are kept off");
    assertThat(bucket.namespaces()).isEmpty();
    assertThat(s3Log.requests()).isEmpty();

    Cli.Run first = run("migrate").exits(0).says("snapshot expiry are kept off");
    assertThat(first.out() + first.err()).doesNotContain("Cannot");
    assertThat(Reading.ids(copy("orders"))).containsExactlyInAnyOrder(2L, 3L);
    orders.append(4);
    assertThat(run("migrate", "--json").exits(0).table().path("change").asText())
        .isEqualTo("catch-up");
    run("verify", "--level", "rows").exits(0);
    run("status").exits(0).says("db.orders");
    orders.append(5);
    run("migrate", "--retire-source").exits(0);
    assertThat(source.tableExists(ORDERS)).isFalse();
    run("migrate", "--table", "db.orders", "--retire-source").exits(0);
    run("migrate", "--table", "db.orders").exits(0);
    run("verify").exits(0).says("db.orders");
    run("decommission", "-s", dir.resolve("lake"), "--output", dir.resolve("lists")).exits(0);
    assertThat(dir.resolve("lists/deletable.txt")).content().contains(orders.metadataFile());

    Files.move(dir.resolve("lake"), dir.resolve("hidden"));
    Table copy = copy("orders");
    assertThat(Reading.ids(copy)).containsExactlyInAnyOrder(2L, 3L, 4L, 5L);
    assertThat(copy.uuid()).isEqualTo(orders.table().uuid());
    assertThat(copy.history()).isEqualTo(orders.table().history());
    assertThat(copy.refs()).isEqualTo(orders.table().refs());
    assertThat(Reading.reachable(copy))
        .allMatch(file -> file.startsWith(bucket.location("orders") + "/"));
    Cli.run("check", catalogs()).exits(0);
  }

  @Test
  void aRerunTakesUpTheReservationAndTheFilesOfARunThatFailed() {
    create("orders");
    s3Log.refuse(403, request -> isWrite(request) && request.path().endsWith(".avro"));
    run("migrate").exits(1);
    String reserved = bucket.location("orders");
    assertThat(bucket.pointer("orders")).isEmpty();
    run("verify", "--json").failsWith("NOT_REGISTERED");

    s3Log.reset();
    run("migrate", "--dry-run").exits(0);
    run("migrate").exits(0);

    assertThat(bucket.pointer("orders")).startsWith(reserved);
    assertThat(s3Log.requests())
        .noneMatch(request -> isWrite(request) && request.path().endsWith(".parquet"));
    assertThat(Reading.ids(copy("orders"))).containsExactlyInAnyOrder(1L, 2L);
  }

  @Test
  void aVersionThatWasPublishedAndNotRegisteredIsBuiltOn() {
    TestTable orders = create("orders");
    front.play(
        (call, real) ->
            call.body().contains("metadataLocation")
                ? new Reply(403, "{}")
                : bucket.answer(call, real));
    run("migrate").exits(1);
    front.play(bucket);
    orders.append(3);

    assertThat(run("migrate", "--json").exits(0).table().path("change").asText())
        .isEqualTo("catch-up");
    assertThat(Reading.ids(copy("orders"))).containsExactlyInAnyOrder(1L, 2L, 3L);
  }

  @Test
  void noByteIsCopiedWhileMaintenanceCouldHarmIt() {
    TestTable orders = create("orders");
    bucket.off.clear();
    run("migrate", "--json")
        .failsWith("CATALOG_REFUSES")
        .says("put-table-bucket-maintenance-configuration");
    front.play(
        (call, real) -> call.action().endsWith("/maintenance") ? new Reply(403, "{}") : real.get());
    run("migrate").exits(1);
    assertThat(bucket.tables()).isEmpty();

    bucket.off.add(TableBucket.FILE_REMOVAL);
    front.play(
        (call, real) ->
            call.body().contains("disabled") ? new Reply(204, "") : bucket.answer(call, real));
    run("migrate").exits(1).says("still on");
    assertThat(s3Log.requests()).noneMatch(S3TablesTest::isWrite);

    front.play(bucket);
    run("migrate").exits(0);
    assertThat(bucket.off).contains("orders/icebergCompaction", "orders/icebergSnapshotManagement");

    bucket.off.remove("orders/icebergCompaction");
    orders.append(3);
    run("migrate", "--json").failsWith("CATALOG_REFUSES").says("icebergCompaction");
    assertThat(bucket.off).doesNotContain("orders/icebergCompaction");
  }

  @Test
  void aCommitAtTheTargetIsNeverLostEvenIfItComesDuringTheUpdate() {
    TestTable orders = create("orders");
    run("migrate").exits(0);
    TableMetadata base = ((HasTableOperations) copy("orders")).operations().current();
    String own = bucket.location("orders") + "/metadata/00002-own.metadata.json";
    TableMetadataParser.write(
        TableMetadata.buildFrom(base).setProperties(Map.of("own", "yes")).build(),
        io.newOutputFile(own));
    orders.append(3);
    front.play(
        (call, real) -> {
          if (call.body().contains("metadataLocation")) {
            bucket.point("orders", own);
          }
          return bucket.answer(call, real);
        });

    run("migrate", "--json").failsWith("DIVERGED_TARGET");
    run("migrate", "--retire-source", "--json").failsWith("DIVERGED_TARGET");

    assertThat(bucket.pointer("orders")).isEqualTo(own);
    assertThat(source.tableExists(ORDERS)).isTrue();
  }

  @Test
  void anUpdateWhoseReplyIsLostCounts() {
    create("orders");
    AtomicBoolean lost = new AtomicBoolean();
    front.play(
        (call, real) -> {
          Reply reply = bucket.answer(call, real);
          return call.body().contains("metadataLocation") && !lost.getAndSet(true)
              ? new Reply(503, "{}")
              : reply;
        });

    run("migrate").exits(0);

    assertThat(lost).isTrue();
    assertThat(Reading.ids(copy("orders"))).containsExactlyInAnyOrder(1L, 2L);
  }

  @Test
  void replicasFollowCommitsAndRenamesAndKeepTheirLocations() {
    TestTable orders = create("orders");
    create("items");
    run("replicate", "--rounds", "1").exits(0);
    String items = bucket.location("items");
    orders.append(3);
    source.renameTable(TableIdentifier.of("db", "items"), TableIdentifier.of("db", "goods"));
    // The service keeps the settings with the table, and the script keeps them by name.
    TableBucket.TABLE_MAINTENANCE.forEach(kind -> bucket.off.add("goods/" + kind));

    run("replicate", "--rounds", "1").exits(0);

    assertThat(bucket.tables()).containsExactlyInAnyOrder("orders", "goods");
    assertThat(bucket.location("goods")).isEqualTo(items).isNotEqualTo(bucket.location("orders"));
    assertThat(Reading.ids(copy("orders"))).containsExactlyInAnyOrder(1L, 2L, 3L);
    run("verify").exits(0);
  }

  @Test
  void aTableThatWasCreatedAgainStaysOutOfTheOldOnesLocation() {
    create("orders");
    run("migrate").exits(0);
    source.dropTable(ORDERS, false);
    create("orders");
    s3Log.reset();

    run("migrate", "--json").failsWith("DIFFERENT_TABLE");

    assertThat(s3Log.requests()).noneMatch(S3TablesTest::isWrite);
  }

  @Test
  void filesOutsideTheTablesFolderLandInItsLocationOrAreRefused() throws IOException {
    String outside = dir + "/outside";
    create("orders").set("write.data.path", outside).append(3);
    run("migrate", "--json").failsWith("UNMAPPED_LOCATION");
    run("migrate", "--map", outside + "=s3://other/place").exits(2).says("=imported");
    run("migrate", "--map", outside + "=../up").exits(2);
    assertThat(bucket.tables()).isEmpty();

    run("migrate", "--map", outside + "=imported").exits(0);
    run("verify", "--map", outside + "=imported").exits(0);

    Files.move(dir.resolve("outside"), dir.resolve("hidden"));
    assertThat(Reading.ids(copy("orders"))).containsExactlyInAnyOrder(1L, 2L, 3L);
    assertThat(copy("orders").properties())
        .containsEntry("write.data.path", bucket.location("orders") + "/imported");
  }

  @Test
  void aHadoopTableIsMovedByItsFolderAndDamageToItsCopyIsFound() throws IOException {
    TestTable table = TestTable.withEverything(dir.resolve("db/events"), 3);
    List<Object> move =
        List.of(
            "--catalogs",
            dir.resolve("catalogs"),
            "--target-catalog",
            "tables",
            "--state-dir",
            dir.resolve("state"));
    Cli.run("migrate", "-l", table.location(), move).exits(0);
    table.append(100);
    Cli.run("migrate", "-l", table.location(), move, "--verify", "rows").exits(0);
    assertThat(Reading.ids(copy("events"))).containsExactlyInAnyOrderElementsOf(table.ids());
    Cli.run("verify", "--source", table.location(), "--table", "db.events", move).exits(0);

    String file = table.fileOf(100).location().replace(table.location(), bucket.location("events"));
    try (OutputStream out = io.newOutputFile(file).createOrOverwrite()) {
      out.write("damaged".getBytes(UTF_8));
    }
    Cli.run("verify", "--source", table.location(), "--table", "db.events", move).exits(1);
    Cli.run("migrate", "-l", table.location(), move).exits(0).says("Mended 1 file");
    assertThat(Reading.ids(copy("events"))).contains(100L);
  }

  @Test
  void whatCannotWorkIsRefusedBeforeAnythingIsCreated() {
    create("orders");
    create("Odd-Name");
    for (String command : List.of("migrate", "replicate", "verify")) {
      Cli.run(command, catalogs()).exits(2).says("--state-dir");
    }
    Cli.run("migrate", catalogs(), "--state-dir", "s3://x--table-s3/state")
        .exits(2)
        .says("--state-dir");
    Cli.run("migrate", "-l", dir.resolve("lake/orders"), "-t", "s3://x--table-s3")
        .exits(2)
        .says("type=s3tables");
    run("migrate", "-t", "s3://lake/new").exits(2).says("--target-prefix");
    for (String option :
        List.of(
            "--estimate", "--discard-target-commits", "--replace-recreated", "--engine distcp")) {
      run("migrate", List.of(option.split(" "))).exits(2).says(option, "S3 Tables");
    }
    run("replicate", "--propagate-drops").exits(2).says("S3 Tables");
    run("replicate", "--prune-after", "1d").exits(2).says("S3 Tables");
    run("prune").exits(2).says("S3 Tables");
    run("migrate", "--table", "db.Odd-Name", "--json").failsWith("CATALOG_REFUSES");
    run("migrate", "--table", "db.orders", "--rename-namespace", "db=aws_db", "--json")
        .failsWith("CATALOG_REFUSES");
    run("migrate", "--table", "db.orders", "-s", dir.resolve("elsewhere"), "--json")
        .failsWith("UNMAPPED_LOCATION");
    assertThat(bucket.namespaces()).isEmpty();
  }

  @Test
  void noOtherCommandWritesIntoATablesLocation() {
    create("orders");
    run("migrate").exits(0);
    String pointer = bucket.pointer("orders");
    String earlier =
        ((HasTableOperations) copy("orders")).operations().current().previousFiles().get(0).file();
    s3Log.reset();
    List<Object> table = List.of("--catalogs", dir.resolve("catalogs"), "--table", "db.orders");

    Cli.run(
            "register",
            table,
            "--target-catalog",
            "tables",
            "-l",
            earlier,
            "--expect",
            pointer,
            "--json")
        .failsWith("STORE_LACKS_FEATURE");
    Cli.run(
            "upgrade",
            table,
            "--source-catalog",
            "tables",
            "--apply",
            "--force",
            "--yes",
            "--state-dir",
            dir.resolve("state"),
            "--json")
        .failsWith("STORE_LACKS_FEATURE");

    assertThat(s3Log.requests()).noneMatch(S3TablesTest::isWrite);
    assertThat(bucket.pointer("orders")).isEqualTo(pointer);
  }

  @Test
  void aTableIsCopiedOutOfS3TablesButNeverRetiredFromIt() {
    create("orders");
    run("migrate", "--retire-source").exits(0);
    List<Object> back =
        List.of(
            "--catalogs",
            dir.resolve("catalogs"),
            "--source-catalog",
            "tables",
            "--target-catalog",
            "old",
            "--table",
            "db.orders",
            "-t",
            dir.resolve("back"));

    Cli.run("migrate", back, "--retire-source", "--json")
        .failsWith("CATALOG_REFUSES")
        .says("a drop deletes the files");
    Cli.run("migrate", back).exits(0);

    assertThat(bucket.tables()).containsExactly("orders");
    assertThat(Reading.ids(source.loadTable(ORDERS))).containsExactlyInAnyOrder(1L, 2L);
  }
}
