package dev.icetug.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.DiskFileIO;
import dev.icetug.testkit.Mutator;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.apache.iceberg.FileFormat;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Whatever is wrong with a table or its copy, each command ends with a named cause or with a result
 * that Iceberg's library agrees with, and no file is lost.
 */
@Tag("slow")
@Timeout(value = 3, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class MutationTest {
  private static final List<FileFormat> FORMATS =
      List.of(FileFormat.PARQUET, FileFormat.AVRO, FileFormat.ORC);
  private static final List<String> EVERY_ROW = List.of("--level", "rows", "--snapshots", "all");

  @TempDir Path dir;
  private Path source;
  private String file;
  private String copy;
  private Path catalogs;
  private Map<Long, List<String>> soundRows;

  private String change = "nothing";
  private final Set<String> commandsRun = new TreeSet<>();
  private final List<String> failures = new ArrayList<>();

  static LongStream seeds() {
    long first = Long.getLong("icetug.firstMutation", 0);
    return LongStream.range(first, first + Long.getLong("icetug.mutations", 20));
  }

  /** Without this, commands that always failed would satisfy the other tests. */
  @Test
  void everyCommandIsRunAndPassesOnASoundTable() throws IOException {
    createAndCopy(1);

    runOnCopy();
    runOnSource();
    assertThat(failures).isEmpty();

    probeWithCutInventory(0);
    assertThat(commandsRun)
        .containsAll(
            Icetug.commands().getSubcommands().keySet().stream()
                .filter(name -> !name.equals("help"))
                .toList());
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aDamagedSourceGivesNoWrongResultAndHarmsNoCopy(long seed) throws IOException {
    createAndCopy(seed);
    change = new Mutator(seed, source, file).mutate();

    runOnSource();
    probeWithCutInventory(seed);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aDamagedCopyIsMendedOrKeepsItsSource(long seed) throws IOException {
    createAndCopy(seed);
    Map<String, ByteBuffer> before = Disk.contents(source);
    change = "in the copy, " + new Mutator(~seed, dir.resolve("copy"), copy).mutate();

    runOnCopy();

    assertUnchanged(before);
  }

  private void createAndCopy(long seed) throws IOException {
    source = dir.resolve("old");
    TestTable table =
        TestTable.partitioned(source, 2 + (int) (seed % 2)).writing(FORMATS.get((int) (seed % 3)));
    table.table().replaceSortOrder().asc("id").commit();
    table
        .append(1, 2, 3, 4, 6)
        .tag("first")
        .deleteByPosition(2, 3)
        .deleteByEquality(List.of("id"), 4)
        .addStatistics();
    file = table.metadataFile();
    soundRows = Reading.everySnapshot(file);

    Cli.run("baseline", "-l", file, "--output", dir.resolve("sound.baseline")).exits(0);
    Path other = Files.createDirectory(dir.resolve("other"));
    String definitions =
        Cli.definition("new", Cli.jdbc(dir)) + Cli.definition("other", Cli.jdbc(other));
    catalogs = Files.writeString(dir.resolve("catalogs.properties"), definitions);
    copy = Cli.run("migrate", move(), "--json").exits(0).table().path("target_metadata").asText();
  }

  /** The options of the move that made the copy. */
  private List<Object> move() {
    return List.of(
        List.of("-l", source, "-s", source, "-t", dir.resolve("copy")),
        List.of("--state-dir", dir.resolve("state")),
        entryIn("new"));
  }

  private List<Object> entryIn(String catalog) {
    return List.of("--catalogs", catalogs, "--target-catalog", catalog, "--table", "db.t");
  }

  private void runOnCopy() throws IOException {
    boolean sound = rowsOf(copy).equals(Optional.of(soundRows));
    Path verdict = dir.resolve("verdict");
    run("decommission", move(), "--writers-stopped", "--output", verdict);
    Path deletable = verdict.resolve("deletable.txt");
    if (Files.exists(deletable) && Files.size(deletable) > 0) {
      assertThat(sound).as("%s; the source is called deletable", change).isTrue();
    }
    boolean verified = passes("verify", "--source", file, "--target", copy, EVERY_ROW);
    if (verified) {
      assertThat(sound).as("%s; verify passes", change).isTrue();
    }
    if (passes("replicate", move(), "--rounds", 1) && !verified) {
      assertCopyIsSound("replicate");
    }
    if (passes("migrate", move(), "--verify", "rows")) {
      assertCopyIsSound("migrate");
    }
  }

  private void runOnSource() throws IOException {
    Map<String, ByteBuffer> before = Disk.contents(source);
    Optional<Map<Long, List<String>>> rows = rowsOf(file);
    Optional<List<Long>> ids = unlessUnreadable(() -> Reading.ids(file));

    lookAtSource(rows);
    useTheSoundCopy();
    makeNewCopies(rows);
    assertUnchanged(before);

    changeFormat(ids);
    before.remove("metadata/version-hint.text");
    assertUnchanged(before);
  }

  private void lookAtSource(Optional<Map<Long, List<String>>> rows) {
    run("inspect", "-l", source, "--rows");
    run("baseline", "-l", file, "--output", dir.resolve("new.baseline"));
    run("verify", "--baseline", dir.resolve("sound.baseline"), "--target", file, "--logical");
    Cli.Run check = run("check", "-l", file, EVERY_ROW);
    if (check.exit() == 0 && !check.out().contains("\"severity\"")) {
      assertThat(unlessUnreadable(() -> Reading.open(new DiskFileIO(), file).schema()))
          .as("%s; check finds nothing in metadata that the library cannot load", change)
          .isPresent();
    }
    boolean forwards = passes("verify", "--source", file, "--target", copy, EVERY_ROW);
    boolean backwards = passes("verify", "--source", copy, "--target", file, EVERY_ROW);
    if ((forwards || backwards) && rows.isPresent()) {
      assertThat(rows.get()).as("%s; verify passes", change).isEqualTo(soundRows);
    }
  }

  private void useTheSoundCopy() {
    run("migrate", move());
    run("replicate", move(), "--rounds", 1);
    run("prune", move(), "--older-than", "0s", "--apply");
    run("status", dir.resolve("state"));
    assertCopyIsSound("a move from the damaged source");
  }

  private void makeNewCopies(Optional<Map<Long, List<String>>> rows) throws IOException {
    List<Path> folders = new ArrayList<>();
    Path staging = dir.resolve("staging");
    Path listed = dir.resolve("listed");
    boolean staged = passes("rewrite-path", "-l", file, "-t", listed, "--staging", staging);
    if (passes("copy", staging) && staged) {
      folders.add(listed);
    }
    Path moved = dir.resolve("new");
    if (passes("migrate", "-l", file, "-t", moved, "--verify", "rows")) {
      folders.add(moved);
    }
    Path restored = dir.resolve("restored");
    Disk.copy(source, restored);
    if (passes("repair", "-l", restored, "--verify", "rows")) {
      folders.add(restored);
    }
    run("register", entryIn("other"), "-l", file);

    Path hidden = Files.move(source, dir.resolve("hidden"));
    if (rows.isPresent()) {
      for (Path folder : folders) {
        assertThat(rowsOf(newestIn(folder))).as("%s; %s", change, folder).isEqualTo(rows);
      }
    }
    Files.move(hidden, source);
  }

  private void changeFormat(Optional<List<Long>> ids) throws IOException {
    List<Object> apply = List.of("--apply", "--yes", "--state-dir", dir.resolve("upgrades"));
    if (!passes("upgrade", "-l", file, apply, "--convert-deletes")) {
      assertThat(newestIn(source))
          .as("%s; a failed upgrade commits nothing", change)
          .isEqualTo(file);
    }
    String upgraded = newestIn(source);
    Path format2 = dir.resolve("format2");
    boolean downgraded = passes("downgrade", "-l", upgraded, "-t", format2);
    if (ids.isPresent()) {
      assertThat(Reading.ids(upgraded)).as("%s; upgrade", change).isEqualTo(ids.get());
      if (downgraded) {
        assertThat(Reading.ids(newestIn(format2))).as("%s; downgrade", change).isEqualTo(ids.get());
      }
    }
  }

  /** A probe opens no table of the user's, so its inventory is damaged instead. */
  private void probeWithCutInventory(long seed) throws IOException {
    String whole = "name,engine,version,access\nnotebooks,spark,4.0 + Iceberg 1.10.0,read";
    Path inventory =
        Files.writeString(
            dir.resolve("engines.csv"), whole.substring(0, (int) (seed * 7 % whole.length())));
    List<Object> catalog = List.of("--catalogs", catalogs, "--target-catalog", "new");

    assertThat(passes("probe", "--engines", inventory, catalog, "--namespace", "scratch"))
        .as("a probe that has asked no engine")
        .isFalse();
  }

  private boolean passes(String command, Object... arguments) {
    return run(command, arguments).exit() == 0;
  }

  /** Every run prints one JSON document, and one that fails names a cause. */
  private Cli.Run run(String command, Object... arguments) {
    Cli.Run run = Cli.run(command, arguments, "--json", "--verbose");
    String what =
        "%s; %s %s%n%s%s".formatted(change, command, Cli.words(arguments), run.out(), run.err());
    commandsRun.add(command);
    JsonNode result = run.json();
    assertThat(result.has("version")).as(what).isTrue();
    assertThat(run.out()).as(what).doesNotContain("INTERNAL_ERROR", "OUT_OF_MEMORY");
    assertThat(run.exit()).as(what).isBetween(0, 5);
    if (run.exit() == 0) {
      assertThat(result.hasNonNull("error")).as(what).isFalse();
    } else {
      failures.add(what);
      List<String> causes = new ArrayList<>(result.findValuesAsText("message"));
      causes.addAll(result.findValuesAsText("reason"));
      assertThat(causes).as(what).anyMatch(cause -> cause.contains(" "));
    }
    return run;
  }

  private void assertUnchanged(Map<String, ByteBuffer> before) throws IOException {
    Map<String, ByteBuffer> now = Disk.contents(source);
    assertThat(before.keySet())
        .as("%s; source files that were changed or deleted", change)
        .allMatch(name -> before.get(name).equals(now.get(name)));
  }

  private void assertCopyIsSound(String after) {
    assertThat(rowsOf(copy)).as("%s; the copy after %s", change, after).contains(soundRows);
  }

  private static String newestIn(Path table) throws IOException {
    List<Path> files = Disk.find(table, "^metadata/[^.][^/]*metadata.json$");
    return files.get(files.size() - 1).toString();
  }

  private static Optional<Map<Long, List<String>>> rowsOf(String metadataFile) {
    return unlessUnreadable(() -> Reading.everySnapshot(metadataFile));
  }

  /** A changed length can make the library ask for more memory than there is. */
  private static <T> Optional<T> unlessUnreadable(Supplier<T> reading) {
    try {
      return Optional.of(reading.get());
    } catch (RuntimeException | OutOfMemoryError e) {
      return Optional.empty();
    }
  }
}
