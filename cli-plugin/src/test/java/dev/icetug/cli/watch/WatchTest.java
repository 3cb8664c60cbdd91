package dev.icetug.cli.watch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.icetug.cli.output.MaskedLog;
import dev.icetug.cli.output.Terminal;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Progress;
import dev.icetug.core.Secrets;
import dev.icetug.core.TableEnd;
import dev.icetug.core.Warnings;
import dev.icetug.migrator.replica.Event;
import dev.icetug.migrator.replica.Replicator;
import dev.icetug.migrator.state.ReplicaStatus;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The clock stands still unless a test moves it. */
class WatchTest {
  private static final long MIB = 1 << 20;

  @TempDir Path dir;
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();
  private final Terminal terminal =
      new Terminal(
          new PrintStream(OutputStream.nullOutputStream()),
          new PrintStream(err, true, UTF_8),
          false);
  private volatile Instant now = Instant.parse("2026-01-01T00:00:00Z");
  private Watch watch = new Watch("migrate", terminal, false, () -> now);

  @AfterEach
  void stop() {
    watch.end(0);
  }

  private Progress start() {
    return watch.start(Optional.empty(), Optional.empty());
  }

  private void pass(long seconds) {
    now = now.plusSeconds(seconds);
    watch.tick();
  }

  private List<String> lines() {
    return err.toString(UTF_8).lines().toList();
  }

  private static Progress copying(Progress run, String name, long done, long total) {
    run.enterTable(name);
    Progress table = run.forTable(name);
    table.begin("Copying", 4, total * MIB);
    table.advance(1, done * MIB);
    return table;
  }

  @Test
  void aLogGetsTheTableAndItsBytesOnceTheRunIsLong() {
    Progress run = start();
    run.enterTable("db.t");
    run.begin("Copying", 4, 100 * MIB);
    run.advance(1, 25 * MIB);

    pass(4);
    assertThat(lines()).isEmpty();
    pass(1);
    pass(14);
    assertThat(lines())
        .containsExactly(
            "2026-01-01T00:00:05Z INFO db.t: Copying: 1/4, 25.0 MiB of 100.0 MiB, 5.0 MiB/s,"
                + " 0:00:15 left");
    pass(1);
    assertThat(lines()).hasSize(2);
    watch.pause();
    pass(60);
    assertThat(lines()).hasSize(2);
  }

  @Test
  void aTerminalGetsABarThatFitsItsWidth() {
    watch = new Watch("copy", terminal, true, () -> now);
    Progress run = start();
    run.enterTable("hdfs://namenode:8020/user/hive/warehouse/sales.db/orders");
    run.begin("Copying", 4, 100 * MIB);
    run.advance(1, 25 * MIB);

    pass(5);

    assertThat(err.toString(UTF_8))
        .contains(
            "2026-01-01T00:00:05Z ...arehouse/sales.db/orders: Copying\n",
            "[###---------] 1/4, 25.0 MiB of 100.0 MiB, 5.0 MiB/s, 0:00:15 left\n");
  }

  @Test
  void aFleetShowsItsTotalAndTheTablesInWork() {
    Progress run = start();
    run.begin("Migrating tables", 4, Progress.UNKNOWN);
    copying(run, "db.a", 10, 10);
    run.leaveTable("db.a");
    run.advance(1, 0);
    run.endTable(new TableEnd("db.a", "migrated", true, Optional.empty()));
    copying(run, "db.b", 20, 40);
    copying(run, "db.c", 20, 50);

    pass(10);
    run.endTable(new TableEnd("db.b", "failed", false, Optional.of(IcetugException.usage("No."))));

    assertThat(lines())
        .containsExactly(
            "2026-01-01T00:00:10Z INFO Migrating tables: 1/4, 50.0 MiB of at least 100.0 MiB, 5.0"
                + " MiB/s, 0:00:30 left",
            "2026-01-01T00:00:10Z INFO db.b: Copying: 1/4, 20.0 MiB of 40.0 MiB, 2.0 MiB/s, 0:00:10"
                + " left",
            "2026-01-01T00:00:10Z INFO db.c: Copying: 1/4, 20.0 MiB of 50.0 MiB, 2.0 MiB/s, 0:00:15"
                + " left",
            "2026-01-01T00:00:10Z ERROR db.b: failed. No.");
  }

  @Test
  void inJsonEveryLineIsOneObjectWithoutSecrets() throws IOException {
    String secret = "w4tch-S3cret-value";
    Secrets.learn(secret);
    terminal.useJsonLog();
    watch = new Watch("migrate", terminal, true, () -> now);
    Progress run = start();
    String name = "db.\"a\"\n";
    copying(run, name, 1, 2).note("Two\nlines " + secret);
    Warnings warnings = new Warnings();
    warnings.add(Warnings.Code.SIZES_UNKNOWN, "", secret);
    IcetugException failure = IcetugException.usage("Wrong: " + secret, "Try again.");

    pass(5);
    run.endTable(new TableEnd(name, "failed", false, Optional.of(failure)));
    new MaskedLog(terminal.libraryLog()).println("[main] INFO " + secret);
    terminal.warnings(warnings);
    terminal.error(failure);
    terminal.trace(failure);
    watch.end(2);

    List<JsonNode> events = new ArrayList<>();
    for (String line : lines()) {
      events.add(new ObjectMapper().readTree(line));
    }
    assertThat(events)
        .extracting(event -> event.path("level").asText() + " " + event.path("event").asText())
        .containsExactly(
            "info note",
            "info progress",
            "info progress",
            "error table-ended",
            "info library",
            "warning warning",
            "error error",
            "error trace",
            "error ended");
    assertThat(events).allMatch(event -> event.has("timestamp") && event.has("table"));
    assertThat(events.get(2).path("table").asText()).isEqualTo(name);
    assertThat(events.get(2).path("total_bytes").asLong()).isEqualTo(2 * MIB);
    assertThat(events.get(3).path("bytes").asLong()).isEqualTo(MIB);
    assertThat(events.get(8).path("exit_code").asInt()).isEqualTo(2);
    assertThat(err.toString(UTF_8)).doesNotContain(secret);
  }

  @Test
  void metricsFollowTheRunAndEndWithItsResult() {
    Path file = dir.resolve("icetug.prom");
    Progress run = watch.start(Optional.of(file.toString()), Optional.empty());
    run.begin("Migrating tables", 2, Progress.UNKNOWN);
    copying(run, "db.a", 1, 3);

    pass(1);
    assertThat(file)
        .content()
        .contains(
            "icetug_run_running{command=\"migrate\"} 1.0",
            "icetug_run_bytes_total{command=\"migrate\"} 1048576.0",
            "icetug_run_expected_bytes{command=\"migrate\"} 3145728.0",
            "icetug_run_step_bytes{command=\"migrate\",step=\"Copying\",table=\"db.a\"} 1048576.0")
        .doesNotContain("icetug_run_exit_code{");

    run.leaveTable("db.a");
    run.endTable(new TableEnd("db.a", "failed", false, Optional.empty()));
    watch.end(1);
    assertThat(file)
        .content()
        .contains(
            "icetug_run_running{command=\"migrate\"} 0.0",
            "icetug_run_exit_code{command=\"migrate\"} 1.0",
            "icetug_run_tables_total{command=\"migrate\",outcome=\"failed\"} 1.0")
        .doesNotContain("db.a");
  }

  @Test
  void aMetricsFileThatIsLostWarnsOnceAndStopsNothing() throws IOException {
    Path file = dir.resolve("gone/icetug.prom");
    watch.start(Optional.of(file.toString()), Optional.empty());
    // The watch's own thread writes under this lock.
    Watch lock = watch;
    synchronized (lock) {
      Files.delete(file);
      Files.delete(file.getParent());
      Files.writeString(file.getParent(), "no folder");
    }

    pass(1);
    pass(1);

    assertThat(lines()).singleElement().asString().contains("WARNING", "icetug.prom");
  }

  @Test
  void aTerminalGetsALiveTableThatEventsDoNotTear() {
    watch = new Watch("replicate", terminal, true, () -> now);
    List<ReplicaStatus> tables = new ArrayList<>();
    for (int minutes = 10; minutes < 22; minutes++) {
      Optional<Instant> since = Optional.of(now.minus(Duration.ofMinutes(minutes)));
      tables.add(
          new ReplicaStatus(
              "t" + minutes,
              ReplicaStatus.Phase.BEHIND,
              Optional.of(1L),
              since,
              since,
              since,
              0,
              0,
              0,
              Optional.empty(),
              Optional.empty(),
              Optional.empty()));
    }
    Progress run = start();
    watch.follow(() -> new Replicator.Status(tables, 1, 0, Duration.ZERO, Optional.empty(), false));
    copying(run, "t21", 1, 2);

    pass(0);
    watch.tell(new Event(now, Event.Kind.WARNING, "t10", "Look out."));
    watch.pause();

    assertThat(err.toString(UTF_8))
        .containsSubsequence(
            "t21: Copying: 1/4, 1.0 MiB of 2.0 MiB",
            "21 min",
            "t12",
            "12 tables: 12 behind.",
            "\033[13F\033[J",
            "2026-01-01T00:00:00Z WARNING t10: Look out.",
            "t21")
        .endsWith("\033[13F\033[J\033[?7l\033[?7h")
        .doesNotContain("t11");
  }
}
