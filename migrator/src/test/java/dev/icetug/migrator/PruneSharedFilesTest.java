package dev.icetug.migrator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.migrator.catalog.CatalogPair;
import dev.icetug.migrator.prune.PruneOutcome;
import dev.icetug.migrator.prune.PruneSettings;
import dev.icetug.migrator.service.PruneOperation;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.Eventually;
import dev.icetug.testkit.FaultyFileSystem;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pruning of a file that its table has let go of, and that something else needs. */
class PruneSharedFilesTest {
  private static final Duration HOUR = Duration.ofHours(1);

  @TempDir Path dir;
  private Lake lake;
  private TestTable table;
  private DataFile file;
  private Path original;
  private Path copy;
  private byte[] content;

  @BeforeEach
  void open() throws IOException {
    lake = new Lake(dir).withFaultyFolders("old", "new");
    table = lake.create("t").append(1);
    file = table.fileOf(1);
    original = Path.of(file.location());
    copy = Path.of(file.location().replace("/old/", "/new/"));
    content = Files.readAllBytes(original);
  }

  @AfterEach
  void close() {
    lake.close();
  }

  private static void adopt(TestTable into, DataFile file) {
    into.table().newAppend().appendFile(file).commit();
  }

  private void letGo(TestTable owner) throws IOException {
    owner.table().newDelete().deleteFile(file).commit();
    owner.append(2).expire();
    Files.deleteIfExists(original);
  }

  private void makeDue() throws IOException {
    lake.migrate().succeeds();
    letGo(table);
    lake.migrate().succeeds();
  }

  private void bringBack(TestTable into) throws IOException {
    Files.write(original, content);
    adopt(into, file);
  }

  private PruneOutcome prune(CatalogPair catalogs, Duration olderThan, String... unrelated) {
    PruneSettings request =
        new PruneSettings(olderThan, PruneSettings.Mode.DELETE, 100, Set.of(unrelated));
    return new PruneOperation(lake.operations())
        .run(Lake.pruning(catalogs, Lake.named("t"), lake.request().build(), request))
        .tables()
        .get(0);
  }

  private PruneOutcome prune(Duration olderThan) {
    return prune(lake.catalogs(), olderThan);
  }

  private Instant unreachableSince() {
    return prune(HOUR).listed().stream()
        .filter(listed -> listed.location().equals(copy.toString()))
        .findFirst()
        .orElseThrow()
        .unreachableSince();
  }

  private TestTable createAtTarget(String name) {
    lake.target.createTable(
        Lake.id(name),
        TestTable.SCHEMA,
        PartitionSpec.unpartitioned(),
        dir + "/own/" + name,
        Map.of());
    return lake.atTarget(name);
  }

  @ParameterizedTest
  @ValueSource(strings = {"%s/new", "file:%s/new", "%s/linked"})
  void aTableThatNeverMovedKeepsItUntilItLetsGoToo(String spelling) throws IOException {
    makeDue();
    Files.createSymbolicLink(dir.resolve("linked"), dir.resolve("new"));
    String path = copy.toString().replace(dir + "/new", spelling.formatted(dir));
    adopt(
        createAtTarget("own"),
        DataFiles.builder(PartitionSpec.unpartitioned()).copy(file).withPath(path).build());

    assertThat(prune(Duration.ZERO).usedByOthers()).isEqualTo(1);
    assertThat(copy).exists();

    lake.target.dropTable(Lake.id("own"), false);
    Instant dropped = Instant.now();
    assertThat(unreachableSince()).isAfterOrEqualTo(dropped);
    assertThat(prune(Duration.ZERO).error()).isEmpty();
    assertThat(copy).doesNotExist();
  }

  @Test
  void anOlderVersionThatIsRegisteredUnderAnotherNameKeepsIt() throws IOException {
    lake.migrate().succeeds();
    String first = lake.atTarget("t").metadataFile();
    makeDue();
    lake.target.registerTable(Lake.id("backup"), first);

    prune(Duration.ZERO);

    assertThat(lake.targetIds("backup")).containsExactly(1L);
  }

  @Test
  void aTableThatOnlyTheStateKnowsKeepsIt() throws IOException {
    CatalogPair catalogs = lake.sourceCatalogOnly();
    lake.migrate(catalogs, Lake.all(), lake.request()).succeeds();
    adopt(lake.create("u"), file);
    lake.migrate(catalogs, Lake.named("u"), lake.request()).succeeds();
    letGo(table);
    lake.migrate(catalogs, Lake.named("t"), lake.request()).succeeds();

    PruneOutcome outcome = prune(catalogs, Duration.ZERO);

    assertThat(outcome.due().files()).isPositive();
    assertThat(outcome.usedByOthers()).isEqualTo(1);
    assertThat(copy).exists();
  }

  @Test
  void anEntryThatCannotBeReadKeepsAllAndIsReadOnlyWhenSomethingIsDue() throws IOException {
    makeDue();
    Files.delete(Disk.first(Path.of(createAtTarget("broken").append(5).location()), "snap-"));

    assertThat(prune(HOUR).error()).isEmpty();
    assertThat(prune(Duration.ZERO).error().orElseThrow())
        .hasMessageContaining("--assume-unrelated db.broken");
    assertThat(copy).exists();

    assertThat(prune(lake.catalogs(), Duration.ZERO, "db.broken").error()).isEmpty();
    assertThat(copy).doesNotExist();
  }

  @Test
  void aDamagedRecordOfAnotherTableKeepsAll() throws IOException {
    lake.create("u").append(5);
    makeDue();
    Disk.shorten(Disk.first(dir.resolve("new/_icetug/tables"), "^u-"), 9);

    assertThat(prune(Duration.ZERO).hasFailed()).isTrue();
    assertThat(copy).exists();
  }

  @ParameterizedTest
  @ValueSource(strings = {"t", "u"})
  void aFileThatCameBackBetweenTwoRunsStartsItsGracePeriodAgain(String into) throws IOException {
    lake.create("u");
    makeDue();
    Instant first = unreachableSince();
    assertThat(unreachableSince()).isEqualTo(first);
    bringBack(lake.atSource(into));
    lake.migrate().succeeds();
    letGo(lake.atSource(into));
    Instant lastNeeded = Instant.now();
    lake.migrate().succeeds();

    Instant second = unreachableSince();

    assertThat(second).isAfter(lastNeeded);
    assertThat(unreachableSince()).isEqualTo(second);
  }

  @Test
  void aFileThatWasCopiedAgainStartsItsGracePeriodAgain() throws IOException {
    makeDue();
    unreachableSince();
    Files.delete(copy);
    bringBack(table);
    lake.migrate().succeeds();
    letGo(table);
    Instant lastNeeded = Instant.now();
    lake.migrate().succeeds();

    assertThat(unreachableSince()).isAfter(lastNeeded);
  }

  @Test
  void aMoveThatHasVerifiedItAndNotYetPublishedKeepsIt() throws IOException {
    makeDue();
    bringBack(lake.create("u"));
    List<PruneOutcome> meanwhile = new ArrayList<>();

    FaultyFileSystem.with(
            (call, path) -> {
              boolean publishing = call.equals("rename") && path.contains("/new/db/u/metadata/");
              if (publishing && path.contains("json") && Files.deleteIfExists(original)) {
                meanwhile.add(prune(Duration.ZERO));
              }
            },
            () -> lake.migrate(lake.catalogs(), Lake.named("u"), lake.request()))
        .succeeds();

    assertThat(meanwhile).extracting(PruneOutcome::usedByOthers).containsExactly(1L);
    assertThat(lake.targetIds("u")).containsExactly(1L);
  }

  @Test
  void aMoveWaitsForADeletionThatHasBegunAndThenCopiesTheFile() throws IOException {
    makeDue();
    CountDownLatch noted = new CountDownLatch(1);
    List<CompletableFuture<Lake.Run>> moves = new ArrayList<>();

    FaultyFileSystem.with(
        (call, path) -> {
          if (call.equals("rename") && path.contains("/taken/")) {
            noted.countDown();
          }
          if (call.equals("delete") && path.equals(copy.toString()) && moves.isEmpty()) {
            bringBack(table);
            moves.add(CompletableFuture.supplyAsync(lake::migrate));
            Eventually.holds(
                () -> assertThat(noted.getCount() == 0 || moves.get(0).isDone()).isTrue());
            // Without the wait, the move would end in this time.
            moves.get(0).copy().completeOnTimeout(null, 1, TimeUnit.SECONDS).join();
          }
        },
        () -> prune(Duration.ZERO));

    moves.get(0).join().succeeds();
    assertThat(lake.targetIds("t")).containsExactly(1L, 2L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void ordinaryCatchUpsTakeNothingUp(boolean currentSnapshotOnly) {
    MoveSettings.Builder request =
        currentSnapshotOnly ? lake.request(Flag.CURRENT_SNAPSHOT_ONLY) : lake.request();
    for (int id = 2; id < 5; id++) {
      lake.migrate(lake.catalogs(), Lake.all(), request).succeeds();
      table.append(id).rewriteManifests().expire();
    }

    assertThat(dir.resolve("new/_icetug/taken")).doesNotExist();
  }

  @Test
  void theAnnouncementOfAKilledRunStopsNoMove() throws IOException {
    makeDue();
    Path left = dir.resolve("new/_icetug/deleting/killed.json.gz");
    String sample = Files.readString(Path.of("src/test/resources/formats/file-note-1.json"));
    Files.createDirectories(left.getParent());
    try (GZIPOutputStream out = new GZIPOutputStream(Files.newOutputStream(left))) {
      out.write(sample.replace("/lake/db/t/data/a.parquet", copy.toString()).getBytes(UTF_8));
    }
    Path cutShort = Files.createFile(left.resolveSibling("power-cut.json.gz"));
    bringBack(table);

    lake.migrate().succeeds();

    assertThat(left).doesNotExist();
    assertThat(cutShort).doesNotExist();
  }
}
