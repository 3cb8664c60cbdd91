package dev.icetug.benchmarks;

import dev.icetug.testkit.FaultyCatalog;
import dev.icetug.testkit.TestTable;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;

/**
 * The source of the replication benchmarks. {@code create FOLDER TABLES} makes tables in the
 * catalog {@code old.db}. {@code commit FOLDER TABLES COMMITS} commits to them ten times a second,
 * and prints how many milliseconds each commit took to be registered in {@code new.db}.
 */
public final class BusyLake {
  private static final Duration BETWEEN_COMMITS = Duration.ofMillis(100);

  private final Path folder;
  private final JdbcCatalog source;
  private final Arrivals arrivals;

  private BusyLake(Path folder) {
    this.folder = folder;
    this.arrivals = new Arrivals(folder);
    this.source = FaultyCatalog.connectDirectly("old", folder.resolve("old.db"));
  }

  public static void main(String[] args) throws SQLException {
    BusyLake lake = new BusyLake(Path.of(args[1]));
    int tables = Integer.parseInt(args[2]);
    if (args[0].equals("create")) {
      lake.create(tables);
    } else {
      lake.commitAndWatch(tables, Integer.parseInt(args[3]));
    }
    System.exit(0);
  }

  static TableIdentifier nameOf(int number) {
    return TableIdentifier.of("db", "t" + number);
  }

  private void create(int tables) {
    source.createNamespace(Namespace.of("db"));
    for (int number = 0; number < tables; number++) {
      String location = folder + "/old/db/" + nameOf(number).name();
      new TestTable(
              source.createTable(
                  nameOf(number),
                  TestTable.SCHEMA,
                  PartitionSpec.unpartitioned(),
                  location,
                  Map.of()))
          .append(0);
    }
  }

  private void commitAndWatch(int tables, int commits) throws SQLException {
    List<TestTable> loaded =
        IntStream.range(0, tables)
            .mapToObj(number -> new TestTable(source.loadTable(nameOf(number))))
            .toList();
    // The first commit of a process loads the writers, and would be followed by a burst.
    loaded.get(0).append(0);
    arrivals.watch(() -> commit(loaded, commits));
  }

  private void commit(List<TestTable> tables, int commits) {
    Random random = new Random(1);
    long start = System.nanoTime();
    for (int count = 0; count < commits; count++) {
      LockSupport.parkNanos(start + count * BETWEEN_COMMITS.toNanos() - System.nanoTime());
      int number = random.nextInt(tables.size());
      TestTable table = tables.get(number).append(count + 1L);
      arrivals.expect(count, nameOf(number).name(), table.metadataFile());
    }
    System.out.println("seconds " + (System.nanoTime() - start) / 1e9);
  }
}
