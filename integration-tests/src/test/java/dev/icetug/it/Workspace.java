package dev.icetug.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.testkit.Disk;
import dev.icetug.testkit.DiskFileIO;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** The folders of one local move. */
record Workspace(Path root) {
  Path source() {
    return root.resolve("old");
  }

  Path target() {
    return root.resolve("a-much-longer-prefix/new");
  }

  Path staging() {
    return root.resolve("staging");
  }

  /**
   * A partitioned table with history, statistics and both kinds of delete. Rows 1, 4, 6, 7 and 8
   * are left.
   */
  TestTable table(int formatVersion) {
    return TestTable.partitioned(source(), formatVersion)
        .append(1, 2, 3, 4, 5, 6)
        .tag("first")
        .append(7, 8)
        .deleteByPosition(2, 3)
        .deleteByEquality(List.of("id"), 5)
        .addStatistics();
  }

  Cli.Run rewrite(TestTable table, Object... more) {
    return Cli.run(
        "rewrite-path", "-l", table.metadataFile(), "-t", target(), "--staging", staging(), more);
  }

  Cli.Run migrate(TestTable table, Object... more) {
    return Cli.run("migrate", "-l", table.metadataFile(), "-t", target(), more);
  }

  /** Where the table's current metadata file goes. */
  String moved(TestTable table) {
    return table.metadataFile().replace(source().toString(), target().toString());
  }

  void assertNothingPublished() throws IOException {
    assertThat(Disk.find(target(), "metadata\\.json|version-hint")).isEmpty();
  }

  /** Removes the source, and checks that the copy has its rows in every snapshot and true sizes. */
  void assertMovedWhole(TestTable table, String copy) throws IOException {
    Map<Long, List<String>> rows = Reading.everySnapshot(table.metadataFile());
    Disk.remove(source());
    assertThat(Reading.everySnapshot(copy)).isEqualTo(rows);
    assertThat(Reading.wrongSizes(copy)).isEmpty();
  }

  /** Copies a file list row by row, as any tool would, and returns the targets. */
  static List<String> copyRows(Path staging) throws IOException {
    List<String> targets = new ArrayList<>();
    try (CSVParser rows =
        CSVFormat.RFC4180.parse(Files.newBufferedReader(staging.resolve("file-list")))) {
      for (CSVRecord row : rows) {
        Disk.copyFile(DiskFileIO.path(row.get(0)), DiskFileIO.path(row.get(1)));
        targets.add(row.get(1));
      }
    }
    return targets;
  }
}
