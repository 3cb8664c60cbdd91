package dev.icetug.migrator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.Warnings;
import dev.icetug.core.table.TableLocator;
import dev.icetug.migrator.catalog.CatalogPair;
import dev.icetug.migrator.catalog.Catalogs;
import dev.icetug.migrator.service.OperationContext;
import dev.icetug.migrator.state.StateSearch;
import dev.icetug.migrator.table.CopyVerifier;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.FaultyCatalog;
import dev.icetug.testkit.FaultyFileSystem;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.table.RememberedReads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Cutovers beside writers, alone and in waves. */
class WaveTest {
  @TempDir Path dir;
  private Lake lake;

  @BeforeEach
  void open() {
    lake = new Lake(dir);
  }

  @AfterEach
  void close() {
    lake.close();
  }

  private Lake.Run wave() {
    return wave(lake.catalogs());
  }

  private Lake.Run wave(CatalogPair catalogs) {
    return lake.migrate(catalogs, Lake.all(), lake.request(Flag.RETIRE_SOURCE).together(true));
  }

  private static <T> T before(String wanted, Runnable action, Supplier<T> run) {
    return FaultyCatalog.with(
        (call, done) -> {
          if (!done && call.equals(wanted)) {
            action.run();
          }
        },
        run);
  }

  /** No catalog call is made after the given one, as when the process is killed. */
  private void killedAfter(String last, Supplier<Lake.Run> run) {
    AtomicBoolean dead = new AtomicBoolean();
    Lake.Run killed =
        FaultyCatalog.with(
            (call, done) -> {
              if (dead.get() || (done && call.equals(last))) {
                dead.set(true);
                throw new IllegalStateException("killed");
              }
            },
            run);
    assertThat(killed.report().succeeded()).isFalse();
  }

  @Test
  void theLastCommitBeforeTheFenceIsMovedAndTheNextFails() {
    TestTable table = lake.create("t").append(1);

    Lake.Run run =
        FaultyCatalog.with(
            (call, done) -> {
              if (call.equals("old rename db.t") && !done) {
                table.append(2);
              } else if (call.equals("old rename db.t")) {
                assertThatThrownBy(() -> table.append(3)).isInstanceOf(NoSuchTableException.class);
              }
            },
            () -> lake.migrate(Flag.RETIRE_SOURCE));

    assertThat(run.succeeds().table().window()).isPresent();
    assertThat(run.table().verification().orElseThrow().scope())
        .isEqualTo(Verification.Scope.WHOLE);
    assertThat(lake.targetIds("t")).containsExactly(1L, 2L);
    assertThat(Lake.names(lake.source)).isEmpty();
  }

  @Test
  void aCallThatHangsDoesNotKeepWritersOut() {
    lake.create("t").append(1);
    CountDownLatch givenBack = new CountDownLatch(1);

    Lake.Run run =
        FaultyCatalog.with(
            (call, done) -> {
              if (done && call.equals("old rename db.t__icetug_retiring")) {
                givenBack.countDown();
              } else if (done && call.equals("new commit db.t")) {
                await(givenBack);
              }
            },
            () ->
                lake.migrate(
                    lake.catalogs(),
                    Lake.all(),
                    lake.request(Flag.RETIRE_SOURCE).maxWindow(Duration.ofMillis(700))));

    run.failsWith(ErrorCode.WINDOW_EXCEEDED);
    assertThat(Lake.names(lake.source)).containsExactly("t");
    assertThat(run.warningCodes().contains(Warnings.Code.TWO_CATALOGS))
        .isEqualTo(!Lake.names(lake.target).isEmpty());
  }

  private static void await(CountDownLatch latch) {
    try {
      assertThat(latch.await(20, TimeUnit.SECONDS)).isTrue();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  @Test
  void aSecondRunLeavesTheFenceOfOneThatIsGoing() {
    lake.create("t").append(1);

    before(
            "new commit db.t",
            () -> lake.migrate().failsWith(ErrorCode.STATE_IN_USE),
            () -> lake.migrate(Flag.RETIRE_SOURCE))
        .succeeds();

    assertThat(Lake.names(lake.source)).isEmpty();
  }

  @Test
  void aTableThatAJobCreatesDuringTheWindowIsKept() {
    lake.create("t").append(1);

    Lake.Run run =
        before(
            "new commit db.t",
            () -> lake.create("t").append(9),
            () -> lake.migrate(Flag.RETIRE_SOURCE));

    assertThat(run.succeeds().warningCodes()).contains(Warnings.Code.TWO_CATALOGS);
    assertThat(Reading.ids(lake.atSource("t").table())).containsExactly(9L);
    assertThat(lake.targetIds("t")).containsExactly(1L);
  }

  @Test
  void aFailureInTheWindowGivesEveryNameBack() {
    lake.create("a").append(1);
    lake.create("b").append(2);
    lake.source
        .buildView(Lake.id("v"))
        .withSchema(TestTable.SCHEMA)
        .withDefaultNamespace(Lake.DB)
        .withLocation(dir + "/old/db/v")
        .withQuery("spark", "SELECT * FROM a")
        .create();

    Lake.Run run =
        before(
            "new commit db.b",
            () -> {
              throw new IllegalStateException("refused");
            },
            this::wave);

    assertThat(run.failsWith(ErrorCode.WAVE_STOPPED).warningCodes())
        .contains(Warnings.Code.TWO_CATALOGS);
    assertThat(Lake.names(lake.source)).containsExactly("a", "b");
    assertThat(lake.source.listViews(Lake.DB)).containsExactly(Lake.id("v"));

    assertThat(wave().succeeds().table("db.v").wave()).hasSize(3);
    assertThat(Lake.names(lake.source)).isEmpty();
    assertThat(lake.source.listViews(Lake.DB)).isEmpty();
    assertThat(lake.target.listViews(Lake.DB)).containsExactly(Lake.id("v"));
  }

  @ParameterizedTest
  @CsvSource({
    "old rename db.a, false",
    "new commit db.b, false",
    "old drop db.a__icetug_retiring, true"
  })
  void aRunOfAnotherKindFinishesAKilledWaveOnlyIfItWasDecided(String lastCall, boolean decided) {
    lake.create("a").append(1);
    lake.create("b").append(2);
    killedAfter(lastCall, this::wave);

    Lake.Run next = lake.migrate().succeeds();

    assertThat(Lake.names(lake.source)).isEqualTo(decided ? List.of() : List.of("a", "b"));
    assertThat(next.table("db.b").wave()).hasSize(decided ? 2 : 0);
    assertThat(lake.targetIds("b")).containsExactly(2L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"deleted", "changed", "older"})
  void aDecidedWaveLooksAtACopyAgainBeforeItRetiresTheSource(String harm) throws IOException {
    lake.create("a").append(1);
    TestTable table = lake.create("b").append(2);
    lake.migrate().succeeds();
    String older = lake.atTarget("b").metadataFile();
    table.append(3);
    killedAfter("old drop db.a__icetug_retiring", this::wave);
    Path file = Disk.first(dir.resolve("new/db/b/data"), "avro$");
    if (harm.equals("deleted")) {
      Files.delete(file);
    } else if (harm.equals("changed")) {
      Disk.flip(file, 10);
    } else {
      lake.target.dropTable(Lake.id("b"), false);
      lake.target.registerTable(Lake.id("b"), older);
    }

    Lake.Run rerun = wave();

    if (harm.equals("changed")) {
      assertThat(rerun.report().succeeded()).isFalse();
      assertThat(Lake.names(lake.source)).containsExactly("b");
    } else {
      rerun.succeeds();
      assertThat(lake.targetIds("b")).containsExactly(2L, 3L);
    }
  }

  @Test
  void aDecidedWaveThatHasRetiredNothingIsNotSplitByOneCopy() {
    lake.create("a").append(1);
    lake.create("b").append(2);
    killedBeforeTheFirstDrop(this::wave);
    lake.target.dropTable(Lake.id("b"), false);

    lake.migrate().succeeds();

    assertThat(Lake.names(lake.source)).containsExactly("a", "b");
  }

  @Test
  void aDecidedWaveIsFinishedAfterCommitsAtTheTarget() {
    lake.withThreads(2);
    lake.create("a").append(1);
    lake.create("b").append(2);
    lake.source
        .buildView(Lake.id("v"))
        .withSchema(TestTable.SCHEMA)
        .withDefaultNamespace(Lake.DB)
        .withLocation(dir + "/old/db/v")
        .withQuery("spark", "SELECT * FROM a")
        .create();
    killedBeforeTheFirstDrop(this::wave);
    lake.atTarget("b").append(3);

    lake.migrate().succeeds();

    assertThat(Lake.names(lake.source)).isEmpty();
    assertThat(lake.source.listViews(Lake.DB)).isEmpty();
    assertThat(lake.targetIds("b")).containsExactly(2L, 3L);
  }

  @Test
  void aDecidedWaveWaitsForARunThatComparesAsItDid() {
    lake.create("a").append(1);
    lake.create("b").append(2).append(3);
    Supplier<Lake.Run> wave =
        () ->
            lake.migrate(
                lake.catalogs(),
                Lake.all(),
                lake.request(Flag.RETIRE_SOURCE, Flag.CURRENT_SNAPSHOT_ONLY).together(true));
    killedAfter("old drop db.a__icetug_retiring", wave);

    lake.migrate().failsWith(ErrorCode.CONFLICT);

    assertThat(wave.get().succeeds().table("db.b").wave()).hasSize(2);
  }

  @Test
  void aDecidedWaveOnOneStoreIsFinished() throws IOException {
    lake.create("a").append(1);
    lake.create("b").append(2);
    Files.createSymbolicLink(dir.resolve("new"), dir.resolve("old"));
    killedBeforeTheFirstDrop(this::wave);

    assertThat(wave().succeeds().table("db.b").wave()).hasSize(2);

    assertThat(Lake.names(lake.source)).isEmpty();
    assertThat(lake.atTarget("b").table().properties()).doesNotContainEntry("gc.enabled", "false");
  }

  @Test
  void aCopyOnOneStoreStaysGuardedWhenItsSourceGetsItsNameBack() throws IOException {
    lake.create("a").append(1);
    Files.createSymbolicLink(dir.resolve("new"), dir.resolve("old"));
    AtomicBoolean dead = new AtomicBoolean();
    FaultyCatalog.with(
        (call, done) -> {
          if (dead.get() || call.startsWith("old drop")) {
            dead.set(true);
            throw new IllegalStateException("killed");
          }
        },
        () -> lake.migrate(Flag.RETIRE_SOURCE));

    lake.migrate().succeeds();

    assertThat(Lake.names(lake.source)).containsExactly("a");
    assertThat(lake.atTarget("a").table().properties()).containsEntry("gc.enabled", "false");
    assertThat(Disk.find(dir.resolve("old"), "retired$")).isEmpty();
  }

  private void killedBeforeTheFirstDrop(Supplier<Lake.Run> run) {
    FaultyCatalog.with(
        (call, done) -> {
          if (call.startsWith("old drop")) {
            throw new IllegalStateException("killed");
          }
        },
        run);
    assertThat(Lake.names(lake.source)).containsExactly("a__icetug_retiring", "b__icetug_retiring");
  }

  @Test
  void aWaveWhoseDecisionIsLostIsFinishedByItsCommand() throws IOException {
    lake.create("a").append(1);
    lake.create("b").append(2);
    killedAfter("old drop db.a__icetug_retiring", this::wave);
    List<Path> decisions = Disk.find(dir.resolve("new"), "waves/.*json$");
    assertThat(decisions).hasSize(1);
    Files.delete(decisions.get(0));

    lake.migrate().failsWith(ErrorCode.CONFLICT);
    assertThat(Lake.names(lake.source)).containsExactly("b__icetug_retiring");
    wave().succeeds();

    assertThat(Lake.names(lake.source)).isEmpty();
    assertThat(Lake.names(lake.target)).containsExactly("a", "b");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWaveInPlaceKeepsItsNames(boolean killed) {
    TestTable first = lake.create("a").append(1);
    lake.create("b").append(2);
    CatalogPair one = oneCatalog();

    if (killed) {
      first.append(3);
      killedAfter("old commit db.a__icetug_retiring", () -> wave(one));
      wave(one).succeeds();
    } else {
      before("old rename db.a", () -> first.append(3), () -> wave(one)).succeeds();
    }

    assertThat(Lake.names(lake.source)).containsExactly("a", "b");
    assertThat(lake.atSource("a").location()).contains("/new/");
    assertThat(lake.atSource("b").location()).contains("/new/");
    assertThat(Reading.ids(lake.atSource("a").table())).containsExactly(1L, 3L);
  }

  private CatalogPair oneCatalog() {
    return new CatalogPair(Optional.of(lake.spec("old")), Optional.of(lake.spec("old")), Map.of());
  }

  @Test
  void aWaveInPlaceLetsNoWriterInUntilAllItsEntriesAreMoved() {
    lake.create("a").append(1);
    lake.create("b").append(2);

    Lake.Run run =
        before(
            "old commit db.b__icetug_retiring",
            () -> {
              throw new IllegalStateException("refused");
            },
            () -> wave(oneCatalog()));

    assertThat(run.report().tables()).allMatch(table -> table.error().isPresent());
    assertThat(Lake.names(lake.source)).containsExactly("a__icetug_retiring", "b__icetug_retiring");
  }

  @Test
  void theRerunOfAWaveInPlaceMovesAnEntryBeforeItsWritersReturn() {
    lake.create("a").append(1);
    lake.create("b").append(2);
    killedAfter("old commit db.a__icetug_retiring", () -> wave(oneCatalog()));
    List<String> locations = new ArrayList<>();

    FaultyCatalog.with(
            (call, done) -> {
              if (done && call.equals("old rename db.b__icetug_retiring")) {
                locations.add(lake.atSource("b").append(3).location());
              }
            },
            () -> lake.migrate(oneCatalog(), Lake.all(), lake.request()))
        .succeeds();

    assertThat(locations).containsExactly(dir + "/new/db/b");
    assertThat(lake.atSource("a").location()).contains("/new/");
    assertThat(Reading.ids(lake.atSource("b").table())).containsExactly(2L, 3L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", "b"})
  void aWaveInPlaceThatNoWriterHasSeenGoesBackWhole(String damaged) throws IOException {
    String first = lake.create("a").append(1).metadataFile();
    String second = lake.create("b").append(2).metadataFile();
    killedAfter("old commit db.a__icetug_retiring", () -> wave(oneCatalog()));
    Disk.flip(Disk.first(dir.resolve("new/db/" + damaged + "/data"), "avro$"), 10);
    // With its original damaged too, the copy cannot be mended.
    Path original = Disk.first(dir.resolve("old/db/" + damaged + "/data"), "avro$");
    byte[] sound = Files.readAllBytes(original);
    Disk.flip(original, 11);

    assertThat(wave(oneCatalog()).report().succeeded()).isFalse();

    assertThat(lake.atSource("a").metadataFile()).isEqualTo(first);
    assertThat(lake.atSource("b").metadataFile()).isEqualTo(second);

    Files.write(original, sound);
    wave(oneCatalog()).succeeds();

    Disk.remove(dir.resolve("old/db"));
    assertThat(Reading.ids(lake.atSource("a").table())).containsExactly(1L);
    assertThat(Reading.ids(lake.atSource("b").table())).containsExactly(2L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", "b"})
  void aWaveInPlaceThatWasKilledIsMendedBeforeItGoesOn(String damaged) throws IOException {
    lake.create("a").append(1);
    lake.create("b").append(2);
    killedAfter("old commit db.a__icetug_retiring", () -> wave(oneCatalog()));
    Path copy = Disk.first(dir.resolve("new/db/" + damaged + "/data"), "avro$");
    byte[] sound = Files.readAllBytes(copy);
    Disk.flip(copy, 10);

    wave(oneCatalog()).succeeds();

    assertThat(copy).hasBinaryContent(sound);
    assertThat(lake.atSource("a").metadataFile()).startsWith(dir + "/new/");
    assertThat(lake.atSource("b").metadataFile()).startsWith(dir + "/new/");
  }

  @ParameterizedTest
  @ValueSource(strings = {"deleted", "changed", "disguised"})
  void damageWhileOtherMembersArePreparedStopsTheWave(String harm) {
    lake.create("a").append(1);
    lake.create("b").append(2);

    Lake.Run run =
        whileCopyingB(
            () -> {
              Path file = Disk.first(dir.resolve("new/db/a/data"), "avro$");
              FileTime time = Files.getLastModifiedTime(file);
              if (harm.equals("deleted")) {
                Files.delete(file);
              } else {
                Disk.flip(file, 10);
              }
              if (harm.equals("disguised")) {
                Files.setLastModifiedTime(file, time);
              }
            });

    assertThat(run.failsWith(ErrorCode.WAVE_STOPPED).table("db.a").window()).isEmpty();
    assertThat(Lake.names(lake.source)).containsExactly("a", "b");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRevocationWhileOtherMembersArePreparedStopsTheWave(boolean writerCommits) {
    TestTable table = lake.create("a").append(1);
    lake.create("b").append(2);

    Lake.Run run =
        whileCopyingB(
            () -> {
              revokeProofOfA();
              if (writerCommits) {
                table.append(3);
              }
            });

    assertThat(run.failsWith(ErrorCode.DAMAGED_TARGET).table("db.a").window()).isEmpty();
    assertThat(Lake.names(lake.source)).containsExactly("a", "b");
  }

  @Test
  void aRevocationInTheWindowStopsTheWave() {
    lake.create("a").append(1);
    lake.create("b").append(2);

    before("new commit db.b", this::revokeProofOfA, this::wave).failsWith(ErrorCode.DAMAGED_TARGET);

    assertThat(Lake.names(lake.source)).containsExactly("a", "b");
  }

  /** Has verify find a manifest missing, and puts that back. */
  private void revokeProofOfA() {
    try {
      Path file = Disk.first(dir.resolve("new/db/a/metadata"), "-m0.avro$");
      Files.move(file, dir.resolve("aside"));
      VerifyOptions options = VerifyOptions.builder(lake.mappings()).build();
      OperationContext operation = lake.operations();
      new CopyVerifier(
              new StateSearch(operation.sides(), lake.mappings(), Optional.empty()),
              new Catalogs(Optional.empty(), Optional.empty(), Map.of()),
              options)
          .compare(
              operation.sides(),
              TableLocator.locate(operation.sides().source(), dir + "/old/db/a").file(),
              dir + "/new/db/a",
              RememberedReads.never(),
              operation.context());
      Files.move(dir.resolve("aside"), file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private interface Step {
    void take() throws IOException;
  }

  /** Runs a wave, and takes a step once, when a is prepared and b is not. */
  private Lake.Run whileCopyingB(Step step) {
    AtomicBoolean taken = new AtomicBoolean();
    Lake.Run run =
        before(
            "old load db.b",
            () -> {
              try {
                if (Files.exists(dir.resolve("new/db/a/data")) && !taken.getAndSet(true)) {
                  step.take();
                }
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            },
            this::wave);
    assertThat(taken).isTrue();
    return run;
  }

  private Lake.Run migrateWithState(String folder, MoveSettings.Builder request) {
    return lake.migrate(lake.catalogs(), Lake.all(), request.stateDir(dir + "/" + folder));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRerunWithAnotherStateFolderFinishesADecidedWave(boolean recordsLieElsewhere) {
    lake.create("a").append(1);
    lake.create("b").append(2);
    if (recordsLieElsewhere) {
      migrateWithState("first", lake.request()).succeeds();
    }
    killedAfter(
        "old drop db.a__icetug_retiring",
        () -> migrateWithState("wave", lake.request(Flag.RETIRE_SOURCE).together(true)));

    Lake.Run rerun = migrateWithState("other", lake.request()).succeeds();

    assertThat(Lake.names(lake.source)).isEmpty();
    assertThat(rerun.table().verification().map(Verification::scope))
        .contains(Verification.Scope.WHOLE);
  }

  @Test
  void aRunThatCannotFindTheStateOfARetirementDoesNotUndoIt() throws IOException {
    lake.create("a").append(1);
    lake.create("b").append(2);
    killedAfter(
        "old drop db.a__icetug_retiring",
        () -> migrateWithState("wave", lake.request(Flag.RETIRE_SOURCE).together(true)));
    Disk.remove(dir.resolve("wave"));

    lake.migrate().failsWith(ErrorCode.CONFLICT);

    assertThat(Lake.names(lake.source)).containsExactly("b__icetug_retiring");
    wave().succeeds();
    assertThat(Lake.names(lake.source)).isEmpty();
  }

  @Test
  void aRunThatLeavesAWaveSplitFails() throws IOException {
    lake.create("a").append(1);
    lake.create("b").append(2);
    killedAfter("old drop db.a__icetug_retiring", this::wave);
    Files.delete(Disk.first(dir.resolve("new/db/b/data"), "avro$"));

    lake.migrate().failsWith(ErrorCode.WAVE_STOPPED);

    assertThat(Lake.names(lake.source)).containsExactly("b");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRenameThatHangsKeepsNoOtherWritersOut(boolean takesEffectFirst) {
    lake.withThreads(2).create("a").append(1);
    lake.create("b").append(2);
    CountDownLatch givenBack = new CountDownLatch(takesEffectFirst ? 2 : 1);

    Lake.Run run =
        FaultyCatalog.with(
            (call, done) -> {
              if (done && call.matches("old rename db.*__icetug_retiring")) {
                givenBack.countDown();
              } else if (done == takesEffectFirst && call.equals("old rename db.a")) {
                await(givenBack);
              }
            },
            () ->
                lake.migrate(
                    lake.catalogs(),
                    Lake.all(),
                    lake.request(Flag.RETIRE_SOURCE)
                        .together(true)
                        .maxWindow(Duration.ofMillis(700))));

    run.failsWith(ErrorCode.WINDOW_EXCEEDED);
    assertThat(givenBack.getCount()).isZero();
    assertThat(Lake.names(lake.source)).containsExactly("a", "b");
  }

  @Test
  void theWindowListsNoFolderThatGrowsWithTheTable() {
    TestTable table = lake.withFaultyFolders("old", "new").create("t").append(1);
    AtomicBoolean inWindow = new AtomicBoolean();
    List<String> listed = new CopyOnWriteArrayList<>();

    FaultyFileSystem.with(
            (call, path) -> {
              if (inWindow.get() && call.equals("list") && !path.contains("/_icetug")) {
                listed.add(path);
              }
            },
            () ->
                FaultyCatalog.with(
                    (call, done) -> {
                      if (!done && call.equals("old rename db.t")) {
                        table.append(2);
                        inWindow.set(true);
                      } else if (call.startsWith("old drop")) {
                        inWindow.set(false);
                      }
                    },
                    () -> lake.migrate(Flag.RETIRE_SOURCE)))
        .succeeds();

    assertThat(listed).isEmpty();
    assertThat(lake.targetIds("t")).containsExactly(1L, 2L);
  }

  @Test
  void aPlanEstimatesOneWindowForTheWave() {
    lake.create("a").append(1);
    lake.create("b").append(2);

    Lake.Run plan =
        lake.migrate(
            lake.catalogs(),
            Lake.all(),
            lake.request(Flag.RETIRE_SOURCE, Flag.DRY_RUN).together(true));

    assertThat(plan.table("db.a").window()).isPresent().isEqualTo(plan.table("db.b").window());
  }
}
