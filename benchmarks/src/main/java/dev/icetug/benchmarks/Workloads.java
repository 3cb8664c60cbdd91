package dev.icetug.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.icetug.testkit.DiskFileIO;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/** Writes one workload: {@code Workloads NAME FOLDER SCALE}. A scale of 1 is the full size. */
public final class Workloads {
  private static final int WIDE_COLUMNS = 20;

  private final Path folder;
  private final double scale;
  private final Random random = new Random(1);

  private Workloads(Path folder, double scale) {
    this.folder = folder;
    this.scale = scale;
  }

  public static void main(String[] args) {
    Workloads workloads = new Workloads(Path.of(args[1]), Double.parseDouble(args[2]));
    switch (args[0]) {
      case "wide" -> workloads.wide();
      case "history" -> workloads.history();
      case "deletes" -> workloads.deletes();
      case "small" -> small(workloads.folder);
      case "fleet" -> workloads.fleet();
      case "commit" -> TestTable.open(args[1]).append(1);
      default -> throw new IllegalArgumentException("Unknown workload: " + args[0]);
    }
  }

  private int scaled(int size) {
    return (int) Math.max(2, size * scale);
  }

  /** A million entries with statistics for 20 columns, in 200 manifests and 50 snapshots. */
  private void wide() {
    Schema schema =
        new Schema(
            IntStream.rangeClosed(1, WIDE_COLUMNS)
                .mapToObj(id -> Types.NestedField.optional(id, "c" + id, Types.LongType.get()))
                .toList());
    Table table =
        TestTable.create(
                new DiskFileIO(), folder.toString(), 2, schema, PartitionSpec.unpartitioned())
            .set("write.avro.compression-level", "6")
            .table();
    int manifests = Math.max(4, scaled(200));
    int entries = scaled(1_000_000) / manifests;
    for (int first = 0; first < manifests; first += 4) {
      AppendFiles append = table.newFastAppend();
      IntStream.range(first, first + 4)
          .parallel()
          .mapToObj(number -> wideManifest(table, number, entries))
          .toList()
          .forEach(append::appendManifest);
      append.commit();
    }
  }

  private static ManifestFile wideManifest(Table table, int number, int entries) {
    Random random = new Random(number);
    ManifestWriter<DataFile> writer =
        ManifestFiles.write(
            2,
            table.spec(),
            table
                .io()
                .newOutputFile(table.location() + "/metadata/" + new UUID(number, 0) + "-m0.avro"),
            null);
    try (writer) {
      for (int i = 0; i < entries; i++) {
        Metrics metrics =
            new Metrics(
                1000L,
                perColumn(id -> 1000L + random.nextInt(60_000)),
                perColumn(id -> 1000L),
                perColumn(id -> (long) random.nextInt(4)),
                null,
                perColumn(
                    id ->
                        Conversions.toByteBuffer(
                            Types.LongType.get(), (long) random.nextInt(1 << 30))),
                perColumn(
                    id ->
                        Conversions.toByteBuffer(
                            Types.LongType.get(), (1L << 30) + random.nextLong(1L << 44))));
        writer.add(emptyFile(table, "batch-" + number, random).withMetrics(metrics).build());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return writer.toManifestFile();
  }

  private static <T> Map<Integer, T> perColumn(Function<Integer, T> value) {
    return IntStream.rangeClosed(1, WIDE_COLUMNS)
        .boxed()
        .collect(Collectors.toMap(id -> id, value));
  }

  /** Rewriting opens no data file, and the structure level needs only that it exists. */
  private static DataFiles.Builder emptyFile(Table table, String subfolder, Random random) {
    Path file =
        Path.of(
            table.location(),
            "data",
            subfolder,
            "00000-0-" + new UUID(random.nextLong(), random.nextLong()) + ".parquet");
    try {
      Files.createDirectories(requireNonNull(file.getParent()));
      Files.createFile(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return DataFiles.builder(table.spec())
        .withPath(file.toString())
        .withFileSizeInBytes(0)
        .withRecordCount(10_000);
  }

  /** A thousand fast appends of three files. The log keeps 100 earlier metadata files. */
  private void history() {
    Table table =
        TestTable.create(folder, 2)
            .set(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "false")
            .table();
    for (int commit = scaled(1000); commit > 0; commit--) {
      AppendFiles append = table.newFastAppend();
      IntStream.range(0, 3)
          .forEach(i -> append.appendFile(emptyFile(table, "all", random).build()));
      append.commit();
    }
  }

  /** Two thousand Parquet position delete files of 5,000 rows, each for one data file. */
  private void deletes() {
    TestTable table = TestTable.create(folder, 2);
    List<DataFile> files =
        IntStream.range(0, scaled(2000))
            .mapToObj(i -> emptyFile(table.table(), "all", random).build())
            .toList();
    AppendFiles append = table.table().newFastAppend();
    files.forEach(append::appendFile);
    append.commit();
    RowDelta delta = table.table().newRowDelta();
    files.parallelStream()
        .map(
            file ->
                table.positionDeletes(
                    file,
                    LongStream.range(0, 5000)
                        .mapToObj(row -> Map.entry(file.location(), 2 * row))
                        .toList()))
        .toList()
        .forEach(delta::addDeletes);
    delta.commit();
  }

  /** Five commits. */
  private static void small(Path folder) {
    TestTable.create(folder, 2).append(1, 2).append(3, 4).append(5, 6).append(7, 8).append(9, 10);
  }

  /** Two thousand tables of two appends and a position delete. */
  private void fleet() {
    IntStream.range(0, scaled(2000))
        .parallel()
        .forEach(
            i ->
                TestTable.create(folder.resolve("db" + i % 20).resolve("t" + i), 2)
                    .append(1, 2, 3)
                    .append(4, 5)
                    .deleteByPosition(2));
  }
}
