package dev.icetug.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.icetug.testkit.Eventually;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code replicate}, {@code prune} and {@code status} print, and how they end. */
class ReplicateTest {
  @TempDir Path dir;
  private TwoSites sites;
  private TestTable table;

  @BeforeEach
  void open() throws IOException {
    sites = new TwoSites(dir);
    table = sites.create(Map.of()).append(1);
  }

  private Cli.Run replicate(Object... more) {
    return Cli.run("replicate", sites.from("old", "new"), more);
  }

  private JsonNode status() {
    return Cli.run("status", dir.resolve("new"), "--json").json();
  }

  @Test
  void roundsEndWithTheirWorkDoneAndLeaveMetricsAndEvents() throws IOException {
    Path metrics = dir.resolve("icetug.prom");

    Cli.Run run =
        replicate(
                "--rounds",
                2,
                "--every",
                "10ms",
                "--metrics-file",
                metrics,
                "--log-format",
                "json",
                "--json")
            .exits(0);

    assertThat(sites.ids("new")).containsExactly(1L);
    assertThat(run.table().path("replica").asText()).isEqualTo("current");
    assertThat(metrics)
        .content()
        .contains(
            "icetug_replication_lag_seconds{table=\"db.t\"} 0.0",
            "icetug_replication_commits_behind{table=\"db.t\"} 0.0",
            "icetug_replication_failures_total{table=\"db.t\"} 0.0",
            "icetug_replication_current{table=\"db.t\"} 1.0",
            "icetug_replication_damaged{table=\"db.t\"} 0.0",
            "icetug_replication_rounds_total 2.0",
            "icetug_replication_copied_bytes_total{table=\"db.t\"} "
                + run.table().path("bytes").asDouble());
    List<String> kinds = new ArrayList<>();
    for (String line : run.err().lines().toList()) {
      JsonNode event = new ObjectMapper().readTree(line);
      assertThat(Instant.parse(event.path("timestamp").asText())).isBeforeOrEqualTo(Instant.now());
      kinds.add(event.path("event").asText());
    }
    assertThat(kinds).containsExactly("started", "replicated", "ended");
    assertThat(Instant.parse(status().at("/tables/0/checked_at").asText()))
        .isAfter(Instant.parse(status().path("started").asText()));
  }

  @Test
  void aPromotedTableEndsTheRoundsWithExit1AndShowsInStatus() {
    replicate("--rounds", 1).exits(0);
    sites.at("new").append(2);

    replicate("--rounds", 1).exits(1).says("1 stopped", "commits of its own");

    Cli.run("status", dir.resolve("new")).exits(0).says("is finished", "stopped");
    Cli.run("prune", sites.from("old", "new"), "--table", "db.t", "--apply", "--json")
        .exits(3)
        .failsWith("DIVERGED_TARGET");
  }

  @Test
  void damageThatCannotBeMendedEndsTheRoundsWithExit1AndShowsEverywhere() throws IOException {
    replicate("--rounds", 1).exits(0);
    Path original = Path.of(table.fileOf(1).location());
    Files.delete(Path.of(original.toString().replace("/old/", "/new/")));
    Cli.run("verify", sites.from("old", "new"), "--table", "db.t").exits(1);
    Files.delete(original);
    Path metrics = dir.resolve("icetug.prom");

    replicate("--rounds", 1, "--metrics-file", metrics, "--log-format", "json")
        .exits(1)
        .says("1 damaged", "table-damaged");

    assertThat(metrics)
        .content()
        .contains(
            "icetug_replication_damaged{table=\"db.t\"} 1.0",
            "icetug_replication_current{table=\"db.t\"} 0.0");
    assertThat(status().at("/tables/0/replica").asText()).isEqualTo("damaged");
    assertThat(status().at("/tables/0/damage/findings/0").asText()).isEqualTo("FILE_MISSING");
  }

  @Test
  void pruneSaysWhatItWouldDeleteAndWhatMustWait() throws IOException {
    replicate("--rounds", 1).exits(0);
    Path old = Path.of(table.fileOf(1).location().replace("/old/", "/new/"));
    table.compact().append(2).expire();
    replicate("--rounds", 1).exits(0);

    Cli.run("prune", sites.from("old", "new"), "--older-than", "0s")
        .exits(0)
        .says("due", old.toString(), "Nothing was deleted");
    Cli.run("prune", sites.from("old", "new"), "--apply")
        .exits(0)
        .says("Deleted 0 files", "Not yet unreachable for 24 h: 3 files");
    assertThat(old).exists();
    JsonNode pruned =
        Cli.run("prune", sites.from("old", "new"), "--older-than", "0s", "--apply", "--json")
            .exits(0)
            .json();

    assertThat(pruned.at("/due/files").asInt()).isEqualTo(3);
    assertThat(old).doesNotExist();
    assertThat(sites.ids("new")).containsExactly(1L, 2L);
  }

  @Test
  void mistakesInTheCommandEndItAtOnce() throws IOException {
    Path precious = Files.writeString(dir.resolve("notes"), "keep me");

    replicate("--every", "30").exits(2).says("not a duration", "30s");
    replicate("--every", "0s").exits(2).says("--every");
    replicate("--rounds", 0).exits(2).says("--rounds");
    replicate("--retire-source").exits(2);
    replicate("--metrics-port", "http").exits(2).says("--metrics-port");
    replicate("--metrics-file", precious).exits(2).says("does not hold");
    replicate("--namespace", "bd").exits(3).says("no namespace bd");
    Cli.run("replicate", "-l", table.metadataFile(), "-t", dir.resolve("new"))
        .exits(2)
        .says("never changes");
    Cli.run("replicate", "-l", table.location(), "-t", dir.resolve("new"), "--propagate-drops")
        .exits(2);

    assertThat(precious).hasContent("keep me");
    assertThat(dir.resolve("new")).doesNotExist();
  }

  @Test
  @Tag("slow")
  void aKillShowsAsDeathAndIsResumedAndSigtermEndsWithExit0() throws Exception {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    ProcessBuilder command =
        Cli.process(
                List.of(),
                "replicate",
                sites.from("old", "new"),
                "--every",
                "100ms",
                "--metrics-port",
                port)
            .redirectErrorStream(true)
            .redirectOutput(dir.resolve("log").toFile());
    Process process = command.start();
    try {
      Eventually.holds(
          () -> assertThat(status().at("/tables/0/replica").asText()).isEqualTo("current"));
      try (InputStream page =
          URI.create("http://127.0.0.1:" + port + "/metrics").toURL().openStream()) {
        assertThat(new String(page.readAllBytes(), UTF_8))
            .contains("icetug_replication_last_success_timestamp_seconds{table=\"db.t\"}");
      }
      replicate("--rounds", 1, "--json").exits(3).failsWith("STATE_IN_USE");
      process.destroyForcibly().waitFor();
      Cli.run("status", dir.resolve("new")).exits(0).says("has died", "1 unconfirmed");

      table.append(2);
      process = command.start();
      Eventually.holds(
          () -> assertThat(Reading.ids(sites.at("new").table())).containsExactly(1L, 2L));
      process.destroy();

      assertThat(process.waitFor()).isZero();
      assertThat(status().path("state").asText()).isEqualTo("finished");
    } finally {
      process.destroyForcibly();
    }
  }
}
