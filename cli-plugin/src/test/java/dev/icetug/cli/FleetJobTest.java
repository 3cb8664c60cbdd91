package dev.icetug.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.FaultyFileSystem;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.Tamper;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.FileFormat;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Fleets that are verified in a job, on Hadoop's local runner. */
@Tag("slow")
class FleetJobTest {
  private static final String DATA_FILE = ".*/data/.*\\.avro";

  @TempDir Path dir;
  private final List<TestTable> tables = new ArrayList<>();

  /** With one map, each job has one thread. */
  private final Set<Thread> maps = ConcurrentHashMap.newKeySet();

  private final Set<String> openedByMaps = ConcurrentHashMap.newKeySet();

  @BeforeEach
  void createTables() {
    for (int i = 0; i < 3; i++) {
      tables.add(
          TestTable.create(dir.resolve("old/db/t" + i), 2 + i % 2)
              .writing(FileFormat.AVRO)
              .append(1, 2, 3)
              .append(4)
              .deleteByPosition(2)
              .deleteByEquality(List.of("id"), 3));
    }
  }

  private Cli.Run run(String command, Object... more) {
    return runWith((call, path) -> {}, command, more);
  }

  private Cli.Run runWith(FaultyFileSystem.Hook inMaps, String command, Object... more) {
    maps.clear();
    FaultyFileSystem.Hook hook =
        (call, path) -> {
          if (call.equals("open") && isVerifying(Thread.currentThread())) {
            maps.add(Thread.currentThread());
            openedByMaps.add(path);
            inMaps.before(call, path);
          }
        };
    List<Object> places = List.of("--warehouse", dir + "/old", "-t", dir + "/new");
    List<String> mount =
        List.of("--mount", dir + "=" + FaultyFileSystem.ROOT + dir, "-D", FaultyFileSystem.SETTING);
    return FaultyFileSystem.with(hook, () -> Cli.run(command, places, mount, "--json", more));
  }

  private static boolean isVerifying(Thread thread) {
    return Arrays.stream(thread.getStackTrace())
        .anyMatch(frame -> frame.getClassName().endsWith("VerifyMapper"));
  }

  private static List<String> inJob(String level) {
    return List.of("--verify", level, "--verify-engine", "mapreduce", "--maps", "1");
  }

  private Path copyOfDataFile(int table) {
    return Path.of(tables.get(table).fileOf(1).location().replace("/old/", "/new/"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"local", "distcp"})
  void migrateVerifiesAllTablesInOneJobThatOpensNoManifest(String engine) throws IOException {
    Cli.Run run = run("migrate", "--engine", engine, inJob("rows")).exits(0);

    assertThat(maps).hasSize(1);
    assertThat(openedByMaps)
        .anyMatch(path -> path.matches(DATA_FILE))
        .noneMatch(path -> path.contains("/metadata/"));
    Disk.remove(dir.resolve("old"));
    assertThat(run.json().path("tables")).hasSize(3);
    for (JsonNode table : run.json().path("tables")) {
      // Three files were compared, and two were digested on each side.
      assertThat(table.at("/verification/read_in_job").asInt()).isEqualTo(7);
      assertThat(table.at("/verification/rows_decoded/for_both_sides").asInt()).isEqualTo(2);
      assertThat(table.at("/copy/already_there").asInt()).isZero();
      assertThat(Reading.ids(table.path("target_metadata").asText())).containsExactly(1L, 4L);
    }
    assertThat(Disk.find(dir.resolve("new"), "staging")).isEmpty();
  }

  @Test
  void newAndUnchangedTablesShareTheJobOfALaterRun() {
    run("migrate", "--verify", "structure").exits(0);
    tables.get(0).append(5);

    Cli.Run run = run("migrate", inJob("bytes")).exits(0);

    assertThat(maps).hasSize(1);
    assertThat(run.json().findValuesAsText("read_in_job")).containsExactly("4", "3", "3");
  }

  @Test
  void aCommitDuringTheJobIsCopiedAndVerifiedToo() {
    AtomicBoolean first = new AtomicBoolean(true);

    Cli.Run run =
        runWith(
                (call, path) -> {
                  if (first.getAndSet(false)) {
                    tables.get(0).append(5).deleteByPosition(1);
                  }
                },
                "migrate",
                inJob("rows"))
            .exits(0);

    assertThat(run.table().at("/verification/rows").asInt()).isEqualTo(2);
    assertThat(Reading.ids(run.table().path("target_metadata").asText())).containsExactly(4L, 5L);
  }

  @Test
  void aCopyThatIsDamagedBeforeTheJobReadsItIsMendedFirst() throws IOException {
    AtomicBoolean first = new AtomicBoolean(true);

    Cli.Run run =
        runWith(
            (call, path) -> {
              if (first.getAndSet(false)) {
                Disk.flip(copyOfDataFile(1), 20);
              }
            },
            "migrate",
            inJob("bytes"));

    run.exits(0).says("FILES_MENDED");
    assertThat(run.json().at("/counts/migrated").asInt()).isEqualTo(3);
    assertThat(copyOfDataFile(1))
        .hasSameBinaryContentAs(Path.of(tables.get(1).fileOf(1).location()));
  }

  @Test
  void aFileThatIsReplacedAfterTheJobReadItIsReadAgain() {
    run("migrate").exits(0);
    Set<String> read = ConcurrentHashMap.newKeySet();
    AtomicBoolean first = new AtomicBoolean(true);

    // With one thread the job takes the tables in order.
    Cli.Run run =
        runWith(
            (call, path) -> {
              read.add(path);
              if (path.contains("/t2/") && first.getAndSet(false)) {
                assertThat(read).contains(copyOfDataFile(0).toString());
                Disk.flip(copyOfDataFile(0), 20);
              }
            },
            "verify",
            List.of("--level", "bytes", "--engine", "mapreduce", "--maps", "1", "--threads", "1"));

    assertThat(run.exits(1).table().findValuesAsText("code")).contains("BYTES_DIFFER");
  }

  @Test
  void filesThatWereThereBeforeAreCountedOnce() throws IOException {
    Disk.copyFile(Path.of(tables.get(0).fileOf(1).location()), copyOfDataFile(0));

    Cli.Run run = run("migrate", inJob("bytes")).exits(0);

    assertThat(run.table().at("/copy/already_there").asInt()).isOne();
  }

  @Test
  void verifyFindsInOneJobWhatItFindsInProcess() throws IOException {
    String copy = run("migrate").exits(0).json().at("/tables/1/target_metadata").asText();
    new Tamper(copy).avro(copyOfDataFile(1), rows -> rows.get(0).put("id", 9L));
    JsonNode expected = run("verify", "--level", "rows").exits(1).json();

    JsonNode found =
        run("verify", "--level", "rows", "--engine", "mapreduce", "--maps", "1").exits(1).json();

    assertThat(maps).hasSize(1);
    assertThat(found.findValuesAsText("code")).contains("ROWS_DIFFER");
    assertThat(found.findValues("findings")).isEqualTo(expected.findValues("findings"));
    assertThat(found.findValues("row_digests")).isEqualTo(expected.findValues("row_digests"));
  }

  @Test
  void whatNoMapCanReadIsReadInProcess() {
    Cli.Run run =
        runWith(
                (call, path) -> {
                  throw new IOException("no route from this node");
                },
                "migrate",
                inJob("rows"))
            .exits(0);

    assertThat(run.json().findValuesAsText("read_in_job")).containsExactly("0", "0", "0");
    assertThat(run.table().at("/verification/rows").asInt()).isEqualTo(2);
  }

  @Test
  void aJobNeedsALevelThatReadsData() {
    run("migrate", "--verify", "structure", "--verify-engine", "mapreduce")
        .exits(2)
        .says("--verify");
    run("migrate", "--maps", "2").exits(2).says("--verify-engine mapreduce");
  }
}
