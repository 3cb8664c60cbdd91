package dev.icetug.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.icetug.copy.Bandwidth;
import dev.icetug.testkit.TestTable;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.DataFiles;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A slow machine only adds to the time, so these lower bounds hold on any. */
class BandwidthTest {
  private static final int MEGABYTE = 1 << 20;

  @TempDir Path dir;

  private void createTables(int count) throws IOException {
    for (int i = 0; i < count; i++) {
      TestTable table = TestTable.create(dir.resolve("old/t" + i), 2);
      Path file =
          Files.write(
              Files.createDirectories(dir.resolve("old/t" + i + "/data")).resolve("a.parquet"),
              new byte[MEGABYTE]);
      table
          .table()
          .newAppend()
          .appendFile(
              DataFiles.builder(table.table().spec())
                  .withPath(file.toString())
                  .withFileSizeInBytes(MEGABYTE)
                  .withRecordCount(1)
                  .build())
          .commit();
    }
  }

  private List<Object> fleet() {
    return List.of("--warehouse", dir.resolve("old"), "-t", dir.resolve("new"), "--json");
  }

  @Test
  void theLimitHoldsForAllTablesAndThreadsTogether() throws IOException {
    createTables(8);
    long began = System.nanoTime();

    Cli.Run run = Cli.run("migrate", fleet(), "--bandwidth", "2").exits(0);

    // An idle second may be made up for, and the last piece is paid for after it is sent.
    assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThan(Duration.ofMillis(2800));
    assertThat(run.json().at("/counts/migrated").asInt()).isEqualTo(8);
  }

  @Test
  void aRunThatIsCancelledStopsWaiting() {
    ByteArrayOutputStream written = new ByteArrayOutputStream();
    AtomicInteger asked = new AtomicInteger();
    OutputStream limited =
        Bandwidth.ofMegabytes(0.001).limit(written, () -> asked.incrementAndGet() > 2);

    assertThatThrownBy(() -> limited.write(new byte[MEGABYTE], 0, MEGABYTE))
        .hasMessageContaining("cancelled");
    assertThat(written.size()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"-1", "NaN", "Infinity"})
  void aLimitThatIsNoPositiveNumberIsRefused(String limit) {
    Cli.run("migrate", fleet(), "--bandwidth=" + limit).exits(2).says("positive number");
  }
}
