package dev.icetug.benchmarks;

import dev.icetug.testkit.FaultyCatalog;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.jdbc.JdbcCatalog;

/**
 * Tables that keep their size while they are written. Each has one data file that stays, and one
 * that every commit replaces. The same commit expires old snapshots and deletes old metadata files.
 *
 * <p>{@code create FOLDER TABLES} makes them in the catalog {@code old.db}. {@code commit FOLDER
 * TABLES COMMITS PER_SECOND} commits to them in turn, and prints the {@link Arrivals}. {@code
 * compare FOLDER TABLES} fails unless the replicas have their sources' rows, and takes the sources
 * away for that.
 */
public final class MaintainedLake {
  private static final int KEPT_SNAPSHOTS = 2;
  private static final Map<String, String> CLEANUP =
      Map.of(
          TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true",
          TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "2");

  private final Path folder;
  private final int tables;
  private final JdbcCatalog source;

  private MaintainedLake(Path folder, int tables) {
    this.folder = folder;
    this.tables = tables;
    this.source = FaultyCatalog.connectDirectly("old", folder.resolve("old.db"));
  }

  public static void main(String[] args) throws SQLException, IOException {
    MaintainedLake lake = new MaintainedLake(Path.of(args[1]), Integer.parseInt(args[2]));
    switch (args[0]) {
      case "create" -> lake.create();
      case "commit" -> lake.commit(Integer.parseInt(args[3]), Integer.parseInt(args[4]));
      case "compare" -> lake.compare();
      default -> throw new IllegalArgumentException("Unknown step: " + args[0]);
    }
    System.exit(0);
  }

  private void create() {
    source.createNamespace(Namespace.of("db"));
    for (int number = 0; number < tables; number++) {
      Table table =
          source.createTable(
              BusyLake.nameOf(number),
              TestTable.SCHEMA,
              PartitionSpec.unpartitioned(),
              folder + "/old/db/" + BusyLake.nameOf(number).name(),
              CLEANUP);
      writerOf(table).append(0).append(-1);
      // With these the table has the history that it will keep.
      replaceAndExpire(table, -2);
      replaceAndExpire(table, -3);
    }
  }

  private static TestTable writerOf(Table table) {
    return new TestTable(table).writing(FileFormat.AVRO);
  }

  private static void replaceAndExpire(Table table, long id) {
    TestTable writer = writerOf(table);
    Transaction commit = table.newTransaction();
    OverwriteFiles overwrite = commit.newOverwrite();
    for (DataFile previous : table.currentSnapshot().addedDataFiles(table.io())) {
      overwrite.deleteFile(previous);
    }
    writer.write(List.of(writer.row(id))).forEach(overwrite::addFile);
    overwrite.commit();
    commit.expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(KEPT_SNAPSHOTS).commit();
    commit.commitTransaction();
  }

  private void commit(int commits, int perSecond) throws SQLException {
    List<Table> loaded =
        IntStream.range(0, tables)
            .mapToObj(number -> source.loadTable(BusyLake.nameOf(number)))
            .toList();
    // The first commit of a process loads the writers, and would be followed by a burst.
    replaceAndExpire(loaded.get(0), -4);
    long between = Duration.ofSeconds(1).dividedBy(perSecond).toNanos();
    Arrivals arrivals = new Arrivals(folder);
    arrivals.watch(
        () -> {
          long start = System.nanoTime();
          for (int count = 0; count < commits; count++) {
            LockSupport.parkNanos(start + count * between - System.nanoTime());
            Table table = loaded.get(count % tables);
            replaceAndExpire(table, count + 1L);
            arrivals.expect(
                count, BusyLake.nameOf(count % tables).name(), Reading.metadataFile(table));
          }
        });
  }

  private void compare() throws IOException {
    List<List<Long>> expected = idsIn(source);
    Files.move(folder.resolve("old"), folder.resolve("hidden"));
    List<List<Long>> found = idsIn(FaultyCatalog.connectDirectly("new", folder.resolve("new.db")));
    if (!found.equals(expected) || expected.stream().anyMatch(ids -> ids.size() != 2)) {
      throw new IllegalStateException(
          "The sources read " + expected + ", and the replicas " + found);
    }
  }

  private List<List<Long>> idsIn(JdbcCatalog catalog) {
    List<List<Long>> ids = new ArrayList<>();
    for (int number = 0; number < tables; number++) {
      ids.add(Reading.ids(catalog.loadTable(BusyLake.nameOf(number))));
    }
    return ids;
  }
}
