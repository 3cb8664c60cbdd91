package dev.icetug.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icetug.cli.Cli;
import dev.icetug.core.location.Locations;
import dev.icetug.it.FileDamage.Victim;
import dev.icetug.it.FileDamage.Way;
import dev.icetug.testkit.Eventually;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Replicates two busy tables through faults, kills and damage to the replicas, checks every version
 * that a reader finds, and then fails over and back. A subclass supplies the two sites.
 */
abstract class Soak {
  private static final long SEED = Long.getLong("icetug.seed", 1);
  private static final int KILLS = Integer.getInteger("icetug.soak.kills", 2);
  static final Duration GRACE = Duration.ofSeconds(3);
  private static final Duration RARE_SCRUBS = Duration.ofMinutes(2);
  private static final Namespace DB = Namespace.of("db");
  static final List<TableIdentifier> NAMES =
      List.of(TableIdentifier.of(DB, "two"), TableIdentifier.of(DB, "three"));

  /**
   * One end of the replication.
   *
   * @param catalog a connection of the test's own, on which nothing fails
   * @param definition how icetug reaches the same catalog
   */
  record Site(String root, Catalog catalog, Map<String, String> definition) {}

  /** Something that goes wrong for a while. */
  interface Fault {
    void begin() throws IOException;

    /** Throws until the fault has struck. {@code log} is what icetug has said since it began. */
    void assertHasStruck(SoakLog log) throws IOException;

    void end() throws IOException;
  }

  @TempDir Path dir;
  final List<AutoCloseable> servers = new ArrayList<>();
  private final List<SoakTable> tables = new ArrayList<>();
  private final List<CompletableFuture<Void>> threads = new ArrayList<>();
  private final AtomicBoolean busy = new AtomicBoolean(true);
  private Site source;
  private Site target;
  private Process replicate;

  abstract Site startSource() throws IOException;

  abstract Site startTarget() throws IOException;

  /** The options that let icetug reach both stores. */
  abstract List<String> storeOptions();

  /** What can go wrong with the target's store and catalog. */
  abstract List<Fault> faults();

  abstract Set<String> filesUnder(String targetFolder) throws IOException;

  /** The command for a process of its own. */
  ProcessBuilder process(List<String> args) throws IOException {
    return Cli.process(
        List.of("-XX:TieredStopAtLevel=1", ShiftedClock.option(clockSignal())), args);
  }

  private Path clockSignal() {
    return dir.resolve("clock-is-back");
  }

  @AfterEach
  void stop() throws Exception {
    busy.set(false);
    if (replicate != null) {
      replicate.destroyForcibly().waitFor();
    }
    Collections.reverse(servers);
    for (AutoCloseable server : servers) {
      server.close();
    }
  }

  @Test
  void everyVersionIsWholeAndTheReplicaCanBePromotedAndFailedBack() throws Exception {
    source = startSource();
    target = startTarget();
    Files.writeString(
        dir.resolve("catalogs"),
        Cli.definition("old", source.definition()) + Cli.definition("new", target.definition()));
    ((SupportsNamespaces) source.catalog()).createNamespace(DB);
    SoakTable two = new SoakTable(NAMES.get(0), 2, SEED, source, target);
    SoakTable three = new SoakTable(NAMES.get(1), 3, SEED + 1, source, target);
    tables.addAll(List.of(two, three));
    Files.createFile(log().file());
    repeat(Duration.ofMillis(400), table -> table.write(log()));
    repeat(Duration.ofMillis(150), SoakTable::read);

    killAndDisturb();
    assertThat(log().text()).as("the log while no file is damaged").doesNotContain("table-damaged");
    // The two tables are damaged side by side, which saves time.
    FutureTask<Boolean> damageToThree =
        new FutureTask<>(
            () -> {
              damage(three, Victim.MANIFEST_LIST, Way.CORRUPTED);
              damage(three, Victim.DATA_FILE, Way.DELETED);
              return true;
            });
    new Thread(damageToThree).start();
    damage(two, Victim.DATA_FILE, Way.CORRUPTED);
    damage(two, Victim.METADATA_FILE, Way.DELETED);
    damage(two, Victim.METADATA_FILE, Way.CORRUPTED);
    damageToThree.get();
    awaitProgress();
    busy.set(false);
    threads.forEach(CompletableFuture::join);

    int versions = 0;
    for (SoakTable table : tables) {
      versions += table.reader().assertEveryVersionCameFrom(table.writer());
    }
    assertThat(versions).isGreaterThan(KILLS);
    tables.forEach(SoakTable::outliveMetadataLog);
    restartOnceCaughtUp();
    Eventually.holds(this::assertReplicasAreExact);
    assertThat(log().text())
        .contains("Deleted")
        .doesNotContain("failed unexpectedly", "no longer replicates");
    failOverAndBack();
  }

  private void repeat(Duration pause, Consumer<SoakTable> step) {
    threads.add(
        CompletableFuture.runAsync(
            () -> {
              while (busy.get()) {
                tables.forEach(step);
                LockSupport.parkNanos(pause.toNanos());
              }
            },
            work -> new Thread(work).start()));
  }

  /** The processes share out the faults. Each goes on after its own, and is killed at work. */
  private void killAndDisturb() throws IOException, InterruptedException {
    List<Fault> faults = new ArrayList<>(faults());
    faults.add(new ClockSetBack());
    int turns = Math.max(KILLS, faults.size());
    Random random = new Random(SEED);
    for (int kill = 0; kill < KILLS; kill++) {
      startReplicating(RARE_SCRUBS);
      awaitProgress();
      for (int turn = kill; turn < turns; turn += KILLS) {
        goThrough(faults.get(turn % faults.size()));
      }
      Thread.sleep(random.nextInt(500));
      assertAllGoOn();
      replicate.destroyForcibly().waitFor();
    }
    // Scrubbing this often slows everything else, so only the process that meets damage does it.
    startReplicating(Duration.ofSeconds(4));
  }

  /**
   * A process pauses between two prunings for nine times as long as the last one took, which on a
   * busy machine is minutes. A new one prunes at once.
   */
  private void restartOnceCaughtUp() throws IOException, InterruptedException {
    for (SoakTable table : tables) {
      replicaOf(table).awaitNewestVersion();
    }
    replicate.destroyForcibly().waitFor();
    startReplicating(RARE_SCRUBS);
    for (SoakTable table : tables) {
      replicaOf(table).awaitNewestVersion();
    }
  }

  private void goThrough(Fault fault) throws IOException {
    SoakLog afterwards = log().fromNow();
    fault.begin();
    Eventually.holds(() -> fault.assertHasStruck(afterwards));
    fault.end();
    awaitProgress();
  }

  private void assertAllGoOn() {
    assertThat(replicate.isAlive()).as("%s", log().text()).isTrue();
    threads.forEach(thread -> thread.getNow(null));
  }

  /** Waits until each table has taken another version. */
  private void awaitProgress() {
    SoakLog afterwards = log().fromNow();
    NAMES.forEach(name -> afterwards.await("replicated", name, "Verified"));
  }

  /**
   * The clock goes back by minutes, versions are moved by that time, and it jumps forward again.
   */
  private final class ClockSetBack implements Fault {
    @Override
    public void begin() throws IOException {
      Files.createFile(clockSignal());
    }

    @Override
    public void assertHasStruck(SoakLog log) throws IOException {
      Instant longAgo = Instant.now().minusSeconds(ShiftedClock.SECONDS_BACK);
      assertThat(log.timesOfVersions())
          .filteredOn(longAgo::isAfter)
          .hasSizeGreaterThan(NAMES.size());
    }

    /** The jump ends the grace period of files that a reader may be using. */
    @Override
    public void end() throws IOException {
      tables.forEach(table -> table.reading().lock());
      try {
        Instant jump = Instant.now();
        Files.delete(clockSignal());
        Eventually.holds(() -> assertThat(log().timesOfVersions()).anyMatch(jump::isBefore));
      } finally {
        tables.forEach(table -> table.reading().unlock());
      }
    }
  }

  private void damage(SoakTable table, Victim victim, Way way) throws IOException {
    replicaOf(table).isMended(victim, way);
    assertAllGoOn();
  }

  private SoakReplica replicaOf(SoakTable table) {
    return new SoakReplica(table, source, target, log(), () -> status(table.name()));
  }

  JsonNode status(TableIdentifier name) {
    return Cli.run("status", target.root(), storeOptions(), "--json").table(name.toString());
  }

  private void startReplicating(Duration scrubEvery) throws IOException {
    List<String> args =
        Cli.words(
            "replicate",
            selection("old", source, "new", target),
            "--every",
            "200ms",
            "--verify",
            "bytes",
            "--log-format",
            "json",
            "--scrub-every",
            scrubEvery.toSeconds() + "s",
            "--target-conf",
            "icetug.timeout=4s",
            "--prune-after",
            GRACE.toSeconds() + "s");
    replicate =
        process(args)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log().file().toFile()))
            .start();
  }

  private SoakLog log() {
    return new SoakLog(dir.resolve("log"), 0);
  }

  private List<String> selection(String fromName, Site from, String toName, Site to) {
    return Cli.words(
        "--catalogs",
        "file:" + dir.resolve("catalogs"),
        "--source-catalog",
        fromName,
        "--target-catalog",
        toName,
        "-s",
        from.root(),
        "-t",
        to.root(),
        storeOptions());
  }

  private void assertReplicasAreExact() throws IOException {
    for (SoakTable each : tables) {
      Table table = target.catalog().loadTable(each.name());
      assertThat(Reading.ids(table)).as("%s", log().text()).isEqualTo(each.writer().ids());
      Table original = each.original().table();
      assertThat(table.refs()).isEqualTo(original.refs());
      assertThat(table.snapshots()).hasSameSizeAs(original.snapshots());
      Set<String> surplus = new TreeSet<>(filesUnder(table.location()));
      surplus.removeAll(Reading.reachable(table));
      // A REST entry points to a file of the server's, beside the published one and the mark.
      String published = Reading.metadataFile(original).replace(source.root(), target.root());
      surplus.removeAll(Reading.reachable(Reading.open(table.io(), published)));
      surplus.removeIf(file -> Locations.name(file).startsWith(".icetug-served-"));
      assertThat(surplus)
          .as("files that the replica does not need: %s, after%n%s", surplus, log().text())
          .isEmpty();
    }
    assertThat(target.catalog().listTables(DB)).containsExactlyInAnyOrderElementsOf(NAMES);
  }

  private void failOverAndBack() throws IOException, InterruptedException {
    NAMES.forEach(name -> new TestTable(target.catalog().loadTable(name)).append(1_000_001));
    Eventually.holds(
        () -> assertThat(log().text().split("no longer replicates", -1)).hasSize(NAMES.size() + 1));
    replicate.destroy();
    assertThat(replicate.waitFor()).isZero();
    long lost = tables.get(0).original().append(2_000_000).table().currentSnapshot().snapshotId();
    List<String> back =
        Cli.words("migrate", selection("new", target, "old", source), "--verify", "rows");

    Cli.run(back).exits(1).says(Long.toString(lost), "1 failed, 1 migrated");
    Cli.run(back, "--discard-target-commits").exits(0);

    for (TableIdentifier name : NAMES) {
      List<Long> promoted = Reading.ids(target.catalog().loadTable(name));
      target.catalog().dropTable(name, true);
      assertThat(Reading.ids(source.catalog().loadTable(name)))
          .isEqualTo(promoted)
          .endsWith(1_000_001L);
    }
  }
}
