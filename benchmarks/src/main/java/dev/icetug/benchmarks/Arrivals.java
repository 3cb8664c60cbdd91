package dev.icetug.benchmarks;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;

/**
 * Prints how many milliseconds each commit takes to be registered in the catalog {@code new.db}.
 */
final class Arrivals {
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(25);
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private record Commit(int number, String table, int version, long nanos) {}

  private final Path folder;
  private final Queue<Commit> waiting = new ConcurrentLinkedQueue<>();

  Arrivals(Path folder) {
    this.folder = folder;
  }

  /** Takes a commit that has just been made. */
  void expect(int number, String table, String metadataFile) {
    waiting.add(new Commit(number, table, versionOf(metadataFile), System.nanoTime()));
  }

  /** Runs the writer, and returns once all its commits have arrived. */
  void watch(Runnable writes) throws SQLException {
    CompletableFuture<Void> writer = CompletableFuture.runAsync(writes);
    try (Connection target =
        DriverManager.getConnection(
            "jdbc:sqlite:" + folder.resolve("new.db") + "?busy_timeout=30000")) {
      while (!writer.isDone() || !waiting.isEmpty()) {
        printArrivals(target);
        LockSupport.parkNanos(BETWEEN_LOOKS.toNanos());
      }
    }
    writer.join();
  }

  private void printArrivals(Connection target) throws SQLException {
    Map<String, Integer> versions = new HashMap<>();
    try (Statement query = target.createStatement();
        ResultSet rows =
            query.executeQuery("select table_name, metadata_location from iceberg_tables")) {
      while (rows.next()) {
        versions.put(rows.getString(1), versionOf(rows.getString(2)));
      }
    }
    for (Iterator<Commit> commits = waiting.iterator(); commits.hasNext(); ) {
      Commit commit = commits.next();
      Duration lag = Duration.ofNanos(System.nanoTime() - commit.nanos());
      if (versions.getOrDefault(commit.table(), -1) >= commit.version()) {
        System.out.println("lag " + lag.toMillis() + " " + commit.number());
        commits.remove();
      } else if (lag.compareTo(PATIENCE) > 0) {
        throw new IllegalStateException(commit + " never arrived");
      }
    }
  }

  private static int versionOf(String metadataFile) {
    int start = metadataFile.lastIndexOf('/') + 1;
    return Integer.parseInt(metadataFile.substring(start, metadataFile.indexOf('-', start)));
  }
}
