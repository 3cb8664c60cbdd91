package dev.icetug.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.FaultyCatalog;
import dev.icetug.testkit.FaultyFileSystem;
import dev.icetug.testkit.RandomEvolution;
import dev.icetug.testkit.RandomHistory;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.Tamper;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The way back from format 3. Iceberg's library reads each result with the original gone. */
class DowngradeTest {
  @TempDir Path dir;

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("icetug.seeds", 8));
  }

  private Cli.Run downgrade(TestTable table, Object... more) {
    return Cli.run(
        "downgrade", "-l", table.metadataFile(), "-t", dir.resolve("back"), "--json", more);
  }

  private static Map<String, List<String>> heads(String metadataFile) {
    Table table = TestTable.open(metadataFile).table();
    Map<String, List<String>> heads = new TreeMap<>();
    table
        .refs()
        .forEach(
            (name, ref) -> {
              try (CloseableIterable<Record> read =
                  IcebergGenerics.read(table).useSnapshot(ref.snapshotId()).build()) {
                heads.put(
                    name,
                    StreamSupport.stream(read.spliterator(), false)
                        .map(DowngradeTest::text)
                        .sorted()
                        .toList());
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
    return heads;
  }

  /** A row that a delete was tried on has further columns. */
  private static String text(Record row) {
    return row.struct().fields().stream()
        .filter(field -> !field.name().startsWith("_"))
        .map(
            field -> {
              Object value = row.getField(field.name());
              return value instanceof ByteBuffer bytes
                  ? Arrays.toString(ByteBuffers.toByteArray(bytes))
                  : String.valueOf(value);
            })
        .toList()
        .toString();
  }

  private String assertGoesBack(TestTable table) throws IOException {
    Map<String, List<String>> before = heads(table.metadataFile());
    Map<String, ByteBuffer> files = Disk.contents(dir.resolve("old"));

    String back = downgrade(table).exits(0).table().path("target_metadata").asText();

    assertThat(Disk.contents(dir.resolve("old"))).isEqualTo(files);
    Disk.remove(dir.resolve("old"));
    assertThat(TestTable.open(back).formatVersion()).isEqualTo(2);
    assertThat(heads(back)).isEqualTo(before);
    assertThat(Reading.wrongSizes(back)).isEmpty();
    assertThat(Path.of(back))
        .content()
        .doesNotContain("row-id", "initial-default", "write-default", "variant");
    assertThat(Disk.find(dir.resolve("back"), "puffin")).isEmpty();
    Cli.run("check", "-l", back, "--level", "rows").exits(0);
    return back;
  }

  private TestTable upgraded(TestTable table, Object... more) {
    if (table.formatVersion() == 3) {
      return table;
    }
    return TestTable.open(
        Cli.run("upgrade", "-l", table.location(), "--apply", "--yes", "--json", more)
            .exits(0)
            .json()
            .path("target_metadata")
            .asText());
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void randomHistoriesKeepTheRowsOfEveryRef(long seed) throws IOException {
    RandomHistory history = new RandomHistory(seed, dir.resolve("old")).commit(8);
    history.table().set("format-version", "3");
    assertGoesBack(history.commit(8).table());
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void randomSpecsAndColumnsKeepTheirRows(long seed) throws IOException {
    assertGoesBack(upgraded(RandomEvolution.write(seed, dir.resolve("old")), "--convert-deletes"));
  }

  @Test
  void theResultTakesCommitsAndSaysWhatItLost() throws IOException {
    TestTable table = TestTable.withEverything(dir.resolve("old"), 3);
    assertThat(downgrade(table, "--dry-run").exits(0).table().path("lost").toString())
        .contains("row lineage", "history", "statistics");
    assertThat(dir.resolve("back")).doesNotExist();

    TestTable back =
        TestTable.open(assertGoesBack(table))
            .append(100)
            .deleteByPosition(100)
            .append(101)
            .expire();

    assertThat(Reading.ids(back.table()))
        .containsExactlyElementsOf(
            Stream.concat(table.ids().stream().sorted(), Stream.of(101L)).toList());
  }

  @Test
  void anEmptyTableGoesBackToo() throws IOException {
    assertGoesBack(TestTable.create(dir.resolve("old"), 3));
  }

  @Test
  void theFilesOfTheRecoveryCopyAreReusedAndLaterWritesIncluded() throws IOException {
    TestTable original =
        TestTable.create(dir.resolve("old"), 2).append(1, 2).append(3, 4).deleteByPosition(1);
    TestTable table =
        upgraded(original, "--convert-deletes", "--recovery-copy", dir.resolve("back"))
            .append(5, 6)
            .deleteByPosition(6);

    JsonNode copy = downgrade(table).exits(0).table().path("copy");
    assertThat(downgrade(table).exits(0).table().path("outcome").asText()).isEqualTo("up-to-date");
    downgrade(table.append(7)).exits(0);

    assertThat(copy.path("copied").asInt()).as(copy.toString()).isEqualTo(1);
    Disk.remove(dir.resolve("old"));
    assertThat(Reading.ids(new HadoopTables().load(dir + "/back")))
        .containsExactly(2L, 3L, 4L, 5L, 7L);
  }

  @Test
  void aTargetWithCommitsOfItsOwnOrAnotherTableOrInsideTheOriginalIsRefused() throws IOException {
    TestTable table = TestTable.create(dir.resolve("old"), 3).append(1);
    TestTable.open(downgrade(table).exits(0).table().path("target_metadata").asText()).append(9);

    downgrade(table.append(2)).exits(3).failsWith("DIVERGED_TARGET");
    downgrade(TestTable.create(dir.resolve("other"), 3)).exits(3).failsWith("DIFFERENT_TABLE");
    Cli.run("downgrade", "-l", table.location(), "-t", dir.resolve("old/back"), "--json")
        .exits(3)
        .failsWith("UNSAFE_LOCATION");
    downgrade(TestTable.create(dir.resolve("two"), 2)).exits(3).says("format 2 already");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"variant", "timestamp_ns", "timestamptz_ns", "unknown", "geometry", "geography"})
  void aNewTypeIsRefusedByNameUntilItIsDropped(String type) throws IOException {
    TestTable table = TestTable.create(dir.resolve("old"), 3).append(1);
    table
        .table()
        .updateSchema()
        .addColumn(
            "extra",
            Types.StructType.of(Types.NestedField.optional(90, "odd", Types.fromTypeName(type))))
        .commit();

    downgrade(table).exits(3).says("extra.odd", type);

    assertThat(dir.resolve("back")).doesNotExist();
    table.table().updateSchema().deleteColumn("extra").commit();
    assertGoesBack(table);
  }

  @Test
  void aDefaultIsRefusedOnlyWhileOldRowsDependOnIt() throws IOException {
    TestTable table = TestTable.create(dir.resolve("old"), 3).append(1, 2);
    table
        .table()
        .updateSchema()
        .addColumn("currency", Types.StringType.get(), Literal.of("USD"))
        .commit();
    table.append(3).tag("before-compaction");

    downgrade(table).exits(3).says("column currency");
    downgrade(table.compact()).exits(3).says("old rows of before-compaction");

    table.table().manageSnapshots().removeTag("before-compaction").commit();
    assertThat(heads(assertGoesBack(table)).get("main").get(0)).contains("USD");
  }

  @Test
  void aCopiedFileThatDiffersIsNeverPublished() throws IOException {
    TestTable table = TestTable.create(dir.resolve("old"), 3).append(1).append(2);
    Disk.copyFile(
        Path.of(table.fileOf(2).location()),
        Path.of(table.fileOf(1).location().replace("/old/", "/back/")));

    downgrade(table).exits(3).failsWith("CONFLICT");

    assertThat(Disk.find(dir.resolve("back"), "json$|avro$")).isEmpty();
  }

  @Test
  void theTablesOwnEntryIsMovedAndACommitThatRacesIsKept() throws IOException {
    Map<String, String> properties = FaultyCatalog.properties(dir.resolve("lake.db"));
    Catalog catalog = FaultyCatalog.connectDirectly("lake", dir.resolve("lake.db"));
    ((SupportsNamespaces) catalog).createNamespace(TwoSites.NAME.namespace());
    TestTable table =
        new TestTable(
                catalog.createTable(
                    TwoSites.NAME,
                    TestTable.SCHEMA,
                    TestTable.BY_REGION,
                    dir + "/old",
                    Map.of("format-version", "3")))
            .append(1, 2, 3)
            .deleteByPosition(1);
    List<String> command =
        Cli.words(
            "downgrade",
            "--catalogs",
            Files.writeString(dir.resolve("catalogs"), Cli.definition("lake", properties)),
            "--source-catalog",
            "lake",
            "--target-catalog",
            "lake",
            "--table",
            "db.t",
            "-t",
            dir.resolve("back"),
            "--json");
    AtomicBoolean raced = new AtomicBoolean();

    FaultyCatalog.with(
        (call, done) -> {
          if (!done && call.contains("commit") && !raced.getAndSet(true)) {
            table.append(4);
          }
        },
        () -> Cli.run(command).exits(0));

    assertThat(raced).isTrue();
    Disk.remove(dir.resolve("old"));
    TestTable back = new TestTable(catalog.loadTable(TwoSites.NAME));
    assertThat(back.formatVersion()).isEqualTo(2);
    assertThat(Reading.ids(back.append(5).table())).containsExactly(2L, 3L, 4L, 5L);
    assertThat(Cli.run(command).exits(0).table().path("outcome").asText()).isEqualTo("up-to-date");
  }

  @Test
  void itIsRegisteredInAnotherCatalogAndTheOriginalRetired() throws IOException {
    TwoSites sites = new TwoSites(dir);
    TestTable table = sites.create(Map.of("format-version", "3")).append(1, 2).deleteByPosition(1);
    Cli.run("downgrade", sites.from("old", "new"), "--table", "db.t")
        .exits(0)
        .says("an entry in each format");
    table.append(3);

    Cli.run("downgrade", sites.from("old", "new"), "--table", "db.t", "--retire-source").exits(0);

    assertThat(sites.catalog("old").tableExists(TwoSites.NAME)).isFalse();
    assertThat(sites.ids("new")).containsExactly(2L, 3L);
  }

  @Test
  void aDefaultInsideAStructIsSeenToo() {
    TestTable table = TestTable.create(dir.resolve("old"), 3);
    table
        .table()
        .updateSchema()
        .addColumn(
            "price",
            Types.StructType.of(Types.NestedField.optional(90, "cents", Types.IntegerType.get())))
        .commit();
    Record row = table.row(1);
    row.setField(
        "price",
        GenericRecord.create(table.table().schema().findType("price").asStructType())
            .copy("cents", 5));
    table
        .append(List.of(row))
        .table()
        .updateSchema()
        .addColumn("price", "currency", Types.StringType.get(), null, Literal.of("USD"))
        .commit();

    downgrade(table).exits(3).says("column price.currency");
  }

  @Test
  void aRerunSeesThatALateCommitCitesTheOriginal() throws IOException {
    TwoSites sites = new TwoSites(dir);
    TestTable table = sites.create(Map.of("format-version", "3")).append(1);
    DataFile inFlight = table.write(List.of(table.row(2))).get(0);
    List<String> command =
        Cli.words(
            "downgrade",
            sites.only("old"),
            "--target-catalog",
            "old",
            "--table",
            "db.t",
            "-t",
            dir.resolve("back"));
    Cli.run(command).exits(0);
    Cli.run("downgrade", "-l", sites.at("old").metadataFile(), "-t", dir.resolve("back"))
        .exits(3)
        .says("format 2 already");

    sites.at("old").table().newAppend().appendFile(inFlight).commit();

    Cli.run(command).exits(3).says(dir + "/old");
  }

  @Test
  void aTargetAroundTheOriginalOrTheSameUnderAnotherNameIsRefused() throws IOException {
    TestTable table = TestTable.create(dir.resolve("back/data"), 3).append(1);
    Map<String, ByteBuffer> before = Disk.contents(dir);

    downgrade(table).exits(3).failsWith("UNSAFE_LOCATION");
    Cli.run(
            "downgrade",
            "-l",
            table.metadataFile(),
            "-t",
            FaultyFileSystem.ROOT + table.location(),
            "-D",
            FaultyFileSystem.SETTING,
            "--json")
        .exits(3)
        .failsWith("UNSAFE_LOCATION");

    assertThat(Disk.contents(dir)).isEqualTo(before);
  }

  @Test
  void aCommitOfAWriterThatKeepsNoLogIsNotHidden() throws IOException {
    TestTable table =
        TestTable.create(dir.resolve("old"), 3)
            .set("write.metadata.previous-versions-max", "1")
            .append(1);
    downgrade(table).exits(0);
    String back =
        downgrade(table.append(2).append(3)).exits(0).table().path("target_metadata").asText();
    new Tamper(TestTable.open(back).append(9).metadataFile())
        .json(root -> root.putArray("metadata-log"));

    downgrade(table.append(4)).exits(3).failsWith("DIVERGED_TARGET");
  }
}
