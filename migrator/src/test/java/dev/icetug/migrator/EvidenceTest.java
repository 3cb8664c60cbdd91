package dev.icetug.migrator;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.icetug.copy.DistCpEngine;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.Warnings;
import dev.icetug.core.job.JobOptions;
import dev.icetug.core.plan.Plan;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.migrator.catalog.CatalogPair;
import dev.icetug.migrator.service.MigrateOperation;
import dev.icetug.migrator.service.VerifyOperation;
import dev.icetug.migrator.service.VerifyRequest;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.migrator.table.TableOutcome.Outcome;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.FaultyFileSystem;
import dev.icetug.testkit.Tamper;
import dev.icetug.testkit.TestTable;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.options.VerifyOptions.Level;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a run believes about the target, and what it reads again. */
class EvidenceTest {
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

  private Lake.Run atBytes(CatalogPair catalogs, Flag... flags) {
    return lake.migrate(catalogs, Lake.all(), lake.request(flags).verify(Level.BYTES));
  }

  @ParameterizedTest
  @ValueSource(strings = {"register", "move in place", "retire"})
  void aStepThatIsHardToUndoReadsTheWholeTableAgain(String step) throws IOException {
    TestTable table = lake.create("t").append(1);
    atBytes(step.equals("retire") ? lake.catalogs() : lake.sourceCatalogOnly()).succeeds();
    Path original = Disk.first(dir.resolve("old"), "/data/");
    // With its source damaged too, the copy cannot be mended.
    Disk.flip(Disk.first(dir.resolve("new"), "/data/"), 10);
    Disk.flip(original, 11);
    String pointer = table.append(2).metadataFile();
    List<String> entries = Lake.names(lake.target);

    CatalogPair inPlace =
        new CatalogPair(Optional.of(lake.spec("old")), Optional.of(lake.spec("old")), Map.of());
    TableOutcome outcome =
        step.equals("retire")
            ? atBytes(lake.catalogs(), Flag.RETIRE_SOURCE).table()
            : atBytes(step.equals("register") ? lake.catalogs() : inPlace).table();

    assertThat(outcome.outcome()).isEqualTo(Outcome.FAILED);
    assertThat(outcome.error().orElseThrow().code()).isEqualTo(ErrorCode.DAMAGED_FILE);
    assertThat(lake.atSource("t").metadataFile()).isEqualTo(pointer);
    assertThat(Lake.names(lake.target)).isEqualTo(entries);
    assertThat(lake.migrate().report().succeeded()).as("a quicker run after the failure").isFalse();
    Disk.flip(original, 11);
    atBytes(lake.catalogs(), Flag.RETIRE_SOURCE).succeeds();
    assertThat(lake.targetIds("t")).containsExactly(1L, 2L);
  }

  @Test
  void aCatchUpSaysThatItReadOnlyWhatIsNew() {
    TestTable table = lake.create("t").append(1);
    assertThat(atBytes(lake.catalogs()).table().verification().orElseThrow().isSafeToDeleteSource())
        .isTrue();
    table.append(2);

    Verification catchUp = atBytes(lake.catalogs()).succeeds().table().verification().orElseThrow();

    assertThat(catchUp.scope()).isEqualTo(Verification.Scope.NEW);
    assertThat(catchUp.bytes().files()).isEqualTo(1);
    assertThat(catchUp.isSafeToDeleteSource()).isFalse();
  }

  @Test
  void aSourceThatWasWrittenDuringTheRunIsNotSafeToDelete() {
    TestTable table = lake.withFaultyStorage().create("t").append(1);

    Lake.Run run =
        FaultyFileSystem.with(
            (call, path) -> {
              if (call.equals("create") && path.contains("/data/") && table.ids().size() == 1) {
                table.append(2);
              }
            },
            () -> atBytes(lake.sourceCatalogOnly()));

    assertThat(run.succeeds().table().verification().orElseThrow().isSafeToDeleteSource())
        .isFalse();
  }

  @Test
  void aSnapshotThatWasRewrittenUnderItsIdIsCopiedAgain() throws IOException {
    TestTable table = lake.create("t").append(1);
    lake.migrate().succeeds();
    Path list = Path.of(table.table().currentSnapshot().manifestListLocation());
    Path repaired = Files.move(list, list.resolveSibling("snap-repaired.avro"));
    new Tamper(table.set("a", "b").metadataFile())
        .json(
            root ->
                ((ObjectNode) root.at("/snapshots/0")).put("manifest-list", repaired.toString()));

    lake.migrate().succeeds();

    assertThat(lake.targetIds("t")).containsExactly(1L);
  }

  @ParameterizedTest
  @CsvSource({"false, column", "true, column", "true, property", "true, tag", "true, append"})
  void aCommitAtTheTargetIsNeverDiscarded(boolean stateLost, String commit) throws IOException {
    TestTable table = lake.create("t", Lake.CLEANUP).append(1);
    lake.migrate().succeeds();
    TestTable copy = lake.atTarget("t");
    switch (commit) {
      case "column" ->
          copy.table().updateSchema().addColumn("note", Types.StringType.get()).commit();
      case "property" -> copy.set("owner", "target");
      case "tag" -> copy.tag("kept");
      default -> copy.append(50);
    }
    table.append(2).append(3).append(4).append(5).append(6);
    if (stateLost) {
      lake.loseState();
    }

    lake.migrate(Flag.OVERWRITE, Flag.REPLACE_RECREATED).failsWith(ErrorCode.DIVERGED_TARGET);
    lake.migrate(lake.sourceCatalogOnly(), Lake.all(), lake.request())
        .failsWith(ErrorCode.DIVERGED_TARGET);

    assertThat(lake.atTarget("t").metadataFile()).isEqualTo(copy.metadataFile());
  }

  @Test
  void theStateShowsAncestryThatTheSourceHasForgotten() {
    TestTable table = lake.create("t", Lake.CLEANUP).append(1).set("a", "b");
    lake.migrate().succeeds();
    table.append(2).append(3).append(4).append(5).append(6).expire();

    lake.migrate(lake.catalogs(), Lake.named("t"), lake.request()).succeeds();

    assertThat(lake.targetIds("t")).hasSize(6);
  }

  @ParameterizedTest
  @CsvSource({
    "0, false, false",
    "1, false, false",
    "3, false, true",
    "8, true, false",
    "8, true, true"
  })
  void aRestoredSourceIsRefusedHoweverFarItHasGoneOn(
      int commitsSince, boolean cleanup, boolean stateLost) throws IOException {
    TestTable table = lake.create("t", cleanup ? Lake.CLEANUP : Map.of()).append(1);
    String earlier = table.metadataFile();
    table.append(2).append(3);
    lake.migrate().succeeds();
    lake.restore("t", earlier);
    LongStream.range(0, commitsSince).forEach(id -> lake.atSource("t").append(10 + id));
    if (stateLost) {
      lake.loseState();
    }
    List<Path> published = Disk.find(dir.resolve("new"), "metadata\\.json");

    lake.migrate().failsWith(ErrorCode.DIVERGED_TARGET);
    lake.migrate(lake.sourceCatalogOnly(), Lake.all(), lake.request())
        .failsWith(ErrorCode.DIVERGED_TARGET);

    assertThat(Disk.find(dir.resolve("new"), "metadata\\.json")).isEqualTo(published);
    assertThat(lake.targetIds("t")).containsExactly(1L, 2L, 3L);
  }

  /** The second table runs from start to end at each moment of the first one's run in turn. */
  @Test
  void ofTwoTablesThatRaceForOneFolderOnlyOnePasses() throws IOException {
    lake.withFaultyStorage().create("a").append(1);
    lake.create("b").append(2);
    int races = 0;
    for (int moment = 1; races == moment - 1; moment++) {
      int chosen = moment;
      AtomicInteger writes = new AtomicInteger();
      List<Lake.Run> runs = new ArrayList<>();
      runs.add(
          FaultyFileSystem.with(
              (call, path) -> {
                if (call.equals("rename") && writes.incrementAndGet() == chosen) {
                  runs.add(intoOneFolder("b", chosen));
                }
              },
              () -> intoOneFolder("a", chosen)));
      races += runs.size() - 1;
      assertThat(runs)
          .filteredOn(run -> run.report().succeeded())
          .as("moment %d", moment)
          .hasSize(1);
    }
    assertThat(races).isGreaterThan(5);
  }

  private Lake.Run intoOneFolder(String name, int round) {
    return lake.migrate(
        lake.sourceCatalogOnly(),
        Lake.named(name),
        MoveSettings.builder(MappingSpec.to(dir + "/new/" + round))
            .stateDir(dir + "/state/" + name + round));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void tablesThatShareDataFilesDoNotFailEachOther(boolean distCp) {
    TestTable first = lake.withThreads(8).create("t0");
    List<DataFile> files =
        LongStream.range(0, 40).mapToObj(id -> first.write(List.of(first.row(id))).get(0)).toList();
    for (int i = 0; i < 6; i++) {
      AppendFiles append = (i == 0 ? first : lake.create("t" + i)).table().newAppend();
      files.forEach(append::appendFile);
      append.commit();
    }
    MoveSettings.Builder request = lake.request();
    if (distCp) {
      request.distCp(new DistCpEngine(new JobOptions(2, Optional.empty()), 0));
    }

    assertThat(lake.migrate(lake.catalogs(), Lake.all(), request).succeeds().warningCodes())
        .doesNotContain(Warnings.Code.SHARED_JOB_FAILED);

    assertThat(lake.targetIds("t5")).hasSize(40);
  }

  @Test
  void withDistCpEachTableIsRewrittenOnce() {
    lake.withFaultyStorage().create("a").append(1);
    lake.create("b").append(2);
    List<String> plans = new CopyOnWriteArrayList<>();

    FaultyFileSystem.with(
            (call, path) -> {
              if (call.equals("rename") && path.endsWith(Plan.FILE_NAME)) {
                plans.add(path);
              }
            },
            () ->
                lake.migrate(
                    lake.catalogs(),
                    Lake.all(),
                    lake.request()
                        .distCp(new DistCpEngine(new JobOptions(2, Optional.empty()), 0))))
        .succeeds();

    assertThat(plans).hasSize(2).doesNotHaveDuplicates();
    assertThat(lake.targetIds("b")).containsExactly(2L);
  }

  @ParameterizedTest
  @CsvSource({"rows, false", "rows, true", "column, false", "column, true", "property, false"})
  void aRestoreIsStillRefusedOnceTheSourceHasExpiredAndForgottenIt(String lost, boolean stateLost)
      throws IOException {
    TestTable table = lake.create("t", Lake.CLEANUP).append(1);
    String earlier = table.metadataFile();
    switch (lost) {
      case "rows" -> table.append(100);
      case "column" ->
          table.table().updateSchema().addColumn("note", Types.StringType.get()).commit();
      default -> table.set("a", "b");
    }
    lake.migrate().succeeds();
    lake.restore("t", earlier);
    lake.atSource("t").append(2).append(3).append(4).append(5).append(6).expire();
    if (stateLost) {
      lake.loseState();
    }

    lake.migrate().failsWith(ErrorCode.DIVERGED_TARGET);
  }

  @Test
  void anOlderVersionThatWasGivenByItsFileIsNotSafeToDelete() {
    TestTable table = lake.create("t").append(1);
    String older = table.metadataFile();
    table.append(2);

    TableOutcome moved =
        new MigrateOperation(lake.operations())
            .runForOne(older, lake.request().verify(Level.BYTES).build());
    VerifyRequest request =
        VerifyRequest.builder(VerifyOptions.builder(lake.mappings()).level(Level.BYTES).build())
            .source(older)
            .target(moved.targetMetadata().orElseThrow())
            .build();

    for (Verification check :
        List.of(
            moved.verification().orElseThrow(),
            new VerifyOperation(lake.operations()).run(request))) {
      assertThat(check.outcome()).isEqualTo(Verification.Outcome.PASS);
      assertThat(check.isSafeToDeleteSource()).isFalse();
    }
  }

  @Test
  void aTableThatWasMovedInPlaceIsComparedWhenALevelIsAskedFor() throws IOException {
    lake.create("t").append(1);
    CatalogPair inPlace =
        new CatalogPair(Optional.of(lake.spec("old")), Optional.of(lake.spec("old")), Map.of());
    lake.migrate(inPlace, Lake.all(), lake.request()).succeeds();
    Disk.flip(Disk.first(dir.resolve("new"), "/data/"), 1);

    for (Level level : List.of(Level.BYTES, Level.ROWS)) {
      Lake.Run run = lake.migrate(inPlace, Lake.all(), lake.request().verify(level));
      assertThat(run.report().succeeded()).isFalse();
      assertThat(run.table().verification().orElseThrow().codes())
          .contains(FindingCode.BYTES_DIFFER);
    }
  }

  @Test
  void aRestoreThatWasRefusedOnceIsRefusedWhenNoTraceOfItIsLeft() throws IOException {
    TestTable table = lake.create("t", Lake.CLEANUP).append(1);
    String earlier = table.metadataFile();
    String abandoned = table.append(100).metadataFile();
    lake.migrate().succeeds();
    lake.restore("t", earlier);
    lake.migrate().failsWith(ErrorCode.DIVERGED_TARGET);

    lake.atSource("t").append(2).append(3).append(4).append(5).append(6).expire();
    Files.delete(Path.of(abandoned));

    lake.migrate().failsWith(ErrorCode.DIVERGED_TARGET);
  }
}
