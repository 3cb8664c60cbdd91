package dev.icetug.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.icetug.testkit.DiskFileIO;
import dev.icetug.testkit.LargeTable;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/** Writes one workload: {@code Workloads NAME FOLDER SCALE}. A scale of 1 is the full size. */
public final class Workloads {
  private static final int WIDE_COLUMNS = 20;
  private static final int FLEET_THREADS = 16;

  private final Path folder;
  private final double scale;
  private final Random random = new Random(1);

  private Workloads(Path folder, double scale) {
    this.folder = folder;
    this.scale = scale;
  }

  public static void main(String[] args) throws IOException {
    Workloads workloads = new Workloads(Path.of(args[1]), Double.parseDouble(args[2]));
    switch (args[0]) {
      case "wide" -> workloads.wide(1, true);
      case "bare" -> workloads.wide(1, false);
      case "tenfold" -> workloads.wide(10, false);
      case "rows" ->
          LargeTable.write(workloads.folder, 200L * workloads.scaled(100_000), 20, false);
      case "many" -> workloads.objects(workloads.scaled(20_000), 16 << 10);
      case "large" -> workloads.objects(12, workloads.scaled(256 << 20));
      case "history" -> workloads.history();
      case "deletes" -> workloads.deletes();
      case "vectors" ->
          LargeTable.withManyVectors(workloads.folder, workloads.scaled(200_000), 1000);
      case "small" -> small(workloads.folder);
      case "mixed" -> MixedTable.write(workloads.folder, workloads.scaled(100_000), 10);
      case "few-snapshots" -> workloads.snapshots(1000);
      case "snapshots" -> workloads.snapshots(10_000);
      case "small-fleet" -> workloads.fleet(2000);
      case "fleet" -> workloads.fleet(20_000);
      case "commit" -> TestTable.open(args[1]).append(1);
      default -> throw new IllegalArgumentException("Unknown workload: " + args[0]);
    }
  }

  private int scaled(int size) {
    return (int) Math.max(2, size * scale);
  }

  /** A million entries with statistics for 20 columns, in 200 manifests and 50 snapshots. */
  private void wide(int times, boolean withFiles) {
    Schema schema =
        new Schema(
            IntStream.rangeClosed(1, WIDE_COLUMNS)
                .mapToObj(id -> Types.NestedField.optional(id, "c" + id, Types.LongType.get()))
                .toList());
    Table table =
        TestTable.create(
                new DiskFileIO(), folder.toString(), 2, schema, PartitionSpec.unpartitioned())
            .table();
    int manifests = times * Math.max(4, scaled(200));
    int entries = times * scaled(1_000_000) / manifests;
    for (int first = 0; first < manifests; first += 4) {
      AppendFiles append = table.newFastAppend();
      IntStream.range(first, first + 4)
          .parallel()
          .mapToObj(number -> wideManifest(table, number, entries, withFiles))
          .toList()
          .forEach(append::appendManifest);
      append.commit();
    }
  }

  private static ManifestFile wideManifest(
      Table table, int number, int entries, boolean withFiles) {
    Random random = new Random(number);
    ManifestWriter<DataFile> writer =
        ManifestFiles.write(
            2,
            table.spec(),
            table
                .io()
                .newOutputFile(table.location() + "/metadata/" + new UUID(number, 0) + "-m0.avro"),
            null,
            // Ten million entries would take half an hour at Iceberg's default level.
            withFiles ? Map.of() : Map.of(TableProperties.AVRO_COMPRESSION_LEVEL, "1"));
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
        Path file = newName(table, "batch-" + number, random);
        writer.add(
            (withFiles ? write(table, file, new byte[0]) : entry(table, file, 0))
                .withMetrics(metrics)
                .build());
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
    return write(table, newName(table, subfolder, random), new byte[0]);
  }

  private static Path newName(Table table, String subfolder, Random random) {
    return Path.of(
        table.location(),
        "data",
        subfolder,
        "00000-0-" + new UUID(random.nextLong(), random.nextLong()) + ".parquet");
  }

  private static DataFiles.Builder write(Table table, Path file, byte[] content) {
    try {
      Files.createDirectories(requireNonNull(file.getParent()));
      Files.write(file, content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return entry(table, file, content.length);
  }

  private static DataFiles.Builder entry(Table table, Path file, long size) {
    return DataFiles.builder(table.spec())
        .withPath(file.toString())
        .withFileSizeInBytes(size)
        .withRecordCount(10_000);
  }

  /** Files of random bytes, since copying and comparing bytes decode none. */
  private void objects(int count, int size) {
    Table table = TestTable.create(folder, 2).table();
    AppendFiles append = table.newFastAppend();
    byte[] content = new byte[size];
    for (int i = 0; i < count; i++) {
      random.nextBytes(content);
      append.appendFile(write(table, newName(table, "day-" + i % 20, random), content).build());
    }
    append.commit();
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

  /**
   * Appends of one file, whose manifests are merged a hundred at a time as Iceberg does by default.
   * They are one transaction, so that only one metadata file is written.
   */
  private void snapshots(int count) {
    Table table = TestTable.create(folder, 2).table();
    Transaction all = table.newTransaction();
    for (int left = scaled(count); left > 0; left--) {
      all.newAppend().appendFile(emptyFile(table, "all", random).build()).commit();
    }
    all.commitTransaction();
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

  /** A commit spends most of its time asleep, so there are many more threads than cores. */
  private void fleet(int tables) {
    ForkJoinPool threads = new ForkJoinPool(FLEET_THREADS);
    threads
        .submit(() -> IntStream.range(0, scaled(tables)).parallel().forEach(this::fleetTable))
        .join();
    threads.shutdown();
  }

  /** Two appends and a Parquet position delete file. */
  private void fleetTable(int number) {
    TestTable table = TestTable.create(folder.resolve("db" + number % 20).resolve("t" + number), 2);
    Random names = new Random(number);
    DataFile first = emptyFile(table.table(), "all", names).build();
    DataFile second = emptyFile(table.table(), "all", names).build();
    table.table().newFastAppend().appendFile(first).commit();
    table.table().newFastAppend().appendFile(second).commit();
    DeleteFile deletes = table.positionDeletes(first, List.of(Map.entry(first.location(), 1L)));
    table.table().newRowDelta().addDeletes(deletes).commit();
  }
}
