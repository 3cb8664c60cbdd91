package dev.icetug.migrator;

import static dev.icetug.migrator.ScrubbedTable.PERIOD;
import static dev.icetug.migrator.ScrubbedTable.damaged;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.migrator.prune.PruneSettings;
import dev.icetug.migrator.scrub.ScrubOutcome;
import dev.icetug.migrator.scrub.ScrubProgress;
import dev.icetug.migrator.service.PruneOperation;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.FaultyFileSystem;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.Tamper;
import dev.icetug.testkit.TestTable;
import dev.icetug.verifier.options.VerifyOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the scrub of one table finds, and what it leaves alone. */
class ScrubTest {
  private static final Duration HOUR = Duration.ofHours(1);

  @TempDir Path dir;
  private Lake lake;
  private ScrubbedTable copy;

  @BeforeEach
  void open() {
    lake = new Lake(dir);
    copy = new ScrubbedTable(lake, lake.catalogs());
  }

  @AfterEach
  void close() {
    lake.close();
  }

  private List<Path> dataFiles() throws IOException {
    return Disk.find(dir.resolve("new/db/t/data"), "");
  }

  /** Changes one bit, and neither the length nor the time. */
  private static void decay(Path file) throws IOException {
    FileTime time = Files.getLastModifiedTime(file);
    Disk.flip(file, (int) Files.size(file) / 2);
    Files.setLastModifiedTime(file, time);
  }

  private ScrubOutcome sliceAfter(Duration time) {
    copy.pass(time);
    return copy.slice();
  }

  private void isSound(ScrubOutcome outcome) {
    assertThat(outcome.damage()).isEmpty();
    assertThat(outcome.failure()).isEmpty();
  }

  /** The data files that a slice opens on either side. The lake must have faulty folders. */
  private List<String> dataReadBy(Supplier<ScrubOutcome> slice) {
    List<String> opened = new CopyOnWriteArrayList<>();
    isSound(
        FaultyFileSystem.with(
            (call, path) -> {
              if (call.equals("open") && path.contains("/data/")) {
                opened.add(path);
              }
            },
            slice));
    return opened;
  }

  private long proofBytes() throws IOException {
    long bytes = 0;
    for (Path file : Disk.find(dir.resolve("new"), "\\.proof$")) {
      bytes += Files.size(file);
    }
    return bytes;
  }

  @ParameterizedTest
  @CsvSource({"2,.*", "3,.*puffin"})
  void findsTheLossAndTheDecayOfEveryKindOfFile(int format, String chosen) throws IOException {
    lake.withFaultyStorage();
    lake.create("t", Map.of("format-version", "" + format))
        .append(1, 2, 3)
        .deleteByPosition(2)
        .deleteByEquality(List.of("id"), 3)
        .addStatistics();
    copy.catchUp();
    isSound(copy.slice());
    isSound(sliceAfter(PERIOD));
    assertThat(copy.progress().unprovenFiles()).isZero();

    String current = lake.atTarget("t").metadataFile();
    Map<String, String> oneOfEachKind = new TreeMap<>();
    for (String location : Reading.reachable(lake.atTarget("t").table())) {
      if (location.matches(chosen)) {
        boolean alone = location.equals(current) || location.contains("/data/");
        oneOfEachKind.put(alone ? location : location.replaceAll("[-0-9a-f]{4,}", ""), location);
      }
    }
    assertThat(oneOfEachKind).hasSizeGreaterThanOrEqualTo(format == 2 ? 8 : 1);
    for (String location : oneOfEachKind.values()) {
      Path file = Path.of(location);
      byte[] sound = Files.readAllBytes(file);
      decay(file);
      assertThat(damageFoundAfter(PERIOD)).containsExactly(location);
      Files.delete(file);
      assertThat(damageFoundAfter(HOUR)).containsExactly(location);
      Files.write(file, sound);
      assertThat(damageFoundAfter(PERIOD)).isEmpty();
    }

    isSound(sliceAfter(PERIOD));
    Disk.remove(dir.resolve("old"));
    assertThat(dataReadBy(() -> sliceAfter(PERIOD))).hasSize(dataFiles().size());
  }

  private Set<String> damageFoundAfter(Duration time) {
    Set<String> files = new HashSet<>(damaged(sliceAfter(time)));
    files.addAll(damaged(copy.look()));
    return files;
  }

  @Test
  void aChangedVersionIsReadAtOnceAndIsDamageOnlyWithOtherBytes() throws IOException {
    lake.create("t").append(1).append(2);
    copy.catchUp();
    Path touched = dataFiles().get(0);
    Files.write(touched, Files.readAllBytes(touched));

    isSound(copy.slice());
    assertThat(
            lake.migrate(Flag.RECHECK)
                .table()
                .verification()
                .orElseThrow()
                .bytes()
                .reused()
                .files())
        .as("the renewed proof has the new version")
        .isEqualTo(2);

    decay(dataFiles().get(1));
    assertThat(damaged(sliceAfter(HOUR))).containsExactly(dataFiles().get(1).toString());
  }

  @Test
  void aFileThatWasAdoptedByItsLengthIsComparedWithItsSource() throws IOException {
    lake.create("t").append(1).append(2);
    Disk.copy(dir.resolve("old/db/t/data"), dir.resolve("new/db/t/data"));
    Path wrong = dataFiles().get(0);
    decay(wrong);
    copy.catchUp(lake.request(Flag.REPLICA, Flag.TRUST_SIZES).level(VerifyOptions.Level.STRUCTURE));

    isSound(copy.slice());
    assertThat(copy.progress().unprovenFiles()).isGreaterThanOrEqualTo(2);
    copy.restart();
    assertThat(damaged(sliceAfter(PERIOD))).containsExactly(wrong.toString());
  }

  @Test
  void rewrittenFilesWithoutAChecksumAreComparedByTheVerifier() throws IOException {
    lake.create("t").append(1);
    copy.catchUp();
    for (Path segment : Disk.find(dir.resolve("new"), "\\.proof$")) {
      Files.delete(segment);
    }
    new Tamper(lake.atTarget("t").metadataFile())
        .lists(manifest -> manifest.put("added_rows_count", 7L));

    isSound(copy.slice());
    assertThat(sliceAfter(PERIOD).damage()).isNotEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4})
  void aComparisonThatTheSourcesMaintenanceOvertakesWaitsForTheNextVersion(int commits)
      throws IOException {
    TestTable table = lake.create("t", Lake.CLEANUP).append(0);
    copy.catchUp();
    for (Path segment : Disk.find(dir.resolve("new"), "\\.proof$")) {
      Files.delete(segment);
    }
    isSound(copy.slice());
    for (int id = 1; id <= commits; id++) {
      table.append(id);
    }
    table.expire();

    isSound(sliceAfter(PERIOD.plus(HOUR)));
    assertThat(copy.isOverdue()).isTrue();

    copy.catchUp();
    isSound(sliceAfter(HOUR));
    assertThat(copy.progress().unprovenFiles()).isZero();
  }

  @Test
  void aRunThatIsRestartedDailyReadsEachFileOnceInACycle() throws IOException {
    lake.withFaultyFolders("old", "new");
    TestTable table = lake.create("t");
    for (long id = 0; id < 20; id++) {
      table.append(id);
    }
    copy.catchUp();

    List<String> read = new ArrayList<>();
    for (int halfDay = 0; halfDay < 45; halfDay++) {
      copy.restart();
      List<String> now = dataReadBy(() -> sliceAfter(Duration.ofHours(12)));
      assertThat(now).hasSizeLessThan(10);
      read.addAll(now);
    }
    assertThat(read)
        .containsExactlyInAnyOrderElementsOf(dataFiles().stream().map(Path::toString).toList());
  }

  @Test
  void aRestartDoesNotCutThePauseBetweenListingsShort() throws IOException {
    lake.create("t").append(1);
    copy.catchUp();
    isSound(copy.slice());
    Files.delete(dataFiles().get(0));

    copy.restart();
    isSound(sliceAfter(Duration.ofMinutes(4)));
    assertThat(copy.progress().oldestProof()).isPresent();
    assertThat(copy.isSliceDue()).isFalse();
    copy.pass(Duration.ofMinutes(6));
    assertThat(copy.isSliceDue()).isTrue();
    assertThat(damaged(copy.slice())).hasSize(1);
  }

  @Test
  void aSlowTableIsReadInSlicesOldestFirstAndIsOverdueMeanwhile() throws IOException {
    lake.withFaultyStorage();
    TestTable table = lake.create("t");
    List<String> inOrder = new ArrayList<>();
    for (long id = 0; id < 3; id++) {
      table.append(id);
      copy.catchUp();
      dataFiles().stream()
          .map(Path::toString)
          .filter(f -> !inOrder.contains(f))
          .forEach(inOrder::add);
    }
    copy.pass(PERIOD.plus(HOUR));

    List<String> read = new ArrayList<>();
    FaultyFileSystem.Hook slow =
        (call, path) -> {
          if (call.equals("open") && path.contains("/data/")) {
            read.add(path);
            copy.clock.advance(HOUR);
          }
        };
    for (int slice = 1; slice <= 2; slice++) {
      isSound(FaultyFileSystem.with(slow, copy::slice));
      assertThat(read).isEqualTo(inOrder.subList(0, slice));
      assertThat(copy.isOverdue()).isTrue();
      assertThat(copy.isSliceDue()).isTrue();
    }
    isSound(copy.slice());
    assertThat(copy.isOverdue()).isFalse();
    assertThat(copy.isSliceDue()).isFalse();
  }

  @Test
  void aCancelledSliceKeepsWhatItHasRead() {
    lake.withFaultyStorage();
    lake.create("t").append(1).append(2).append(3);
    copy.catchUp();
    copy.pass(PERIOD);
    AtomicInteger opened = new AtomicInteger();
    FaultyFileSystem.Hook stopAtSecond =
        (call, path) -> {
          if (call.equals("open") && path.contains("/data/") && opened.incrementAndGet() == 2) {
            copy.cancelled.set(true);
          }
        };

    assertThatExceptionOfType(IcetugException.class)
        .isThrownBy(() -> FaultyFileSystem.with(stopAtSecond, copy::slice))
        .satisfies(e -> assertThat(e.code()).isEqualTo(ErrorCode.CANCELLED));

    copy.cancelled.set(false);
    copy.restart();
    assertThat(dataReadBy(copy::slice)).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({"stat,/data/", "open,/data/", "read,/data/", "open,-m0", "read,/snap-"})
  void anOutageIsNoDamage(String failingCall, String files) {
    lake.withFaultyStorage();
    lake.create("t").append(1);
    copy.catchUp();
    FaultyFileSystem.Hook down =
        (call, path) -> {
          if (call.equals(failingCall) && path.contains(files)) {
            throw new IOException("Connection refused");
          }
        };

    IcetugException failure;
    try {
      ScrubOutcome outcome = FaultyFileSystem.with(down, () -> sliceAfter(PERIOD));
      assertThat(outcome.damage()).isEmpty();
      failure = outcome.failure().orElseThrow();
    } catch (IcetugException e) {
      failure = e;
    }
    assertThat(failure.code()).isEqualTo(ErrorCode.STORAGE_FAILURE);
    isSound(sliceAfter(HOUR));
  }

  /** Named as HDFS names it. */
  private static final class BlockMissingException extends IOException {
    private static final long serialVersionUID = 1;
  }

  private static FaultyFileSystem.Hook withoutBlocksOf(String files) {
    return (call, path) -> {
      if (call.equals("read") && path.contains(files) && !path.contains("_icetug")) {
        throw new BlockMissingException();
      }
    };
  }

  @Test
  void aLostBlockIsDamageUnlessNoDataNodeAnswers() throws IOException {
    lake.withFaultyStorage();
    lake.create("t").append(1);
    copy.catchUp();
    String metadata = lake.atTarget("t").metadataFile();

    assertThatExceptionOfType(IcetugException.class)
        .isThrownBy(() -> FaultyFileSystem.with(withoutBlocksOf("/"), copy::look))
        .satisfies(e -> assertThat(e.code()).isEqualTo(ErrorCode.STORAGE_FAILURE));
    assertThat(damaged(FaultyFileSystem.with(withoutBlocksOf(metadata), copy::look)))
        .containsExactly(metadata);
    assertThat(damaged(FaultyFileSystem.with(withoutBlocksOf("/data/"), () -> sliceAfter(PERIOD))))
        .containsExactly(dataFiles().get(0).toString());
  }

  @Test
  void whatIsExpiredAndPrunedDuringASliceIsNoDamageButALossBesideItIs() throws IOException {
    lake.withFaultyStorage();
    TestTable table = lake.create("t", Lake.CLEANUP).append(1).append(2);
    copy.catchUp();
    List<Path> before = dataFiles();
    Path lost =
        dir.resolve("new/db/t/data").resolve(Path.of(table.fileOf(2).location()).getFileName());
    AtomicBoolean first = new AtomicBoolean(true);
    FaultyFileSystem.Hook maintenance =
        (call, path) -> {
          if (path.contains("/data/") && first.getAndSet(false)) {
            table.table().newDelete().deleteFile(table.fileOf(1)).commit();
            table.append(3).expire();
            copy.catchUp();
            PruneSettings now = new PruneSettings(Duration.ZERO, PruneSettings.Mode.DELETE, 0);
            new PruneOperation(lake.operations())
                .run(Lake.pruning(lake.catalogs(), Lake.all(), lake.request().build(), now));
            Files.delete(lost);
          }
        };

    ScrubOutcome outcome = FaultyFileSystem.with(maintenance, copy::slice);

    assertThat(before).hasSize(2).noneMatch(Files::exists);
    assertThat(damaged(outcome)).containsExactly(lost.toString());
  }

  @Test
  void whatAPromotedReplicaExpiresIsNoDamage() throws IOException {
    lake.create("t", Lake.CLEANUP).append(1).append(2);
    copy.catchUp();
    List<Path> before = dataFiles();
    lake.atTarget("t").compact().append(3).expire().append(4);

    assertThat(before).noneMatch(Files::exists);
    isSound(copy.slice());
    isSound(copy.look());
  }

  @Test
  void theProofDoesNotGrowWithRenewalsOrWithFilesThatAreGone() throws IOException {
    TestTable table = lake.create("t", Lake.CLEANUP).append(0);
    List<Long> sizes = new ArrayList<>();
    for (long id = 1; id <= 6; id++) {
      table.append(id, id + 100).deleteByPosition(id).compact().expire();
      copy.catchUp();
      isSound(sliceAfter(PERIOD.plus(HOUR)));
      // The next catch-up is stamped by the machine's clock.
      copy.clock.jump(PERIOD.plus(HOUR).negated());
      isSound(copy.slice());
      sizes.add(proofBytes());
    }
    assertThat(sizes.get(5)).as(sizes.toString()).isLessThanOrEqualTo(sizes.get(1) * 5 / 4);
  }

  @Test
  void aManifestListThatIsPrunedDuringASliceLeavesTheCoverageAsItWas() {
    lake.withFaultyStorage();
    TestTable table = lake.create("t").append(1);
    copy.catchUp();
    isSound(copy.slice());
    ScrubProgress before = copy.progress();
    AtomicBoolean first = new AtomicBoolean(true);
    FaultyFileSystem.Hook maintenance =
        (call, path) -> {
          if (path.contains("/snap-") && first.getAndSet(false)) {
            table.append(2).expire();
            copy.catchUp();
            Files.delete(Path.of(path));
          }
        };

    isSound(FaultyFileSystem.with(maintenance, () -> sliceAfter(HOUR)));

    assertThat(copy.progress()).isEqualTo(before);
  }

  @Test
  void aLookChecksTheFileThatARestServerWrote() throws IOException {
    try (RestLake rest = new RestLake(Files.createDirectory(dir.resolve("rest")), true)) {
      ScrubbedTable served = new ScrubbedTable(rest.lake, rest.catalogs());
      TestTable table = rest.lake.create("t").append(1);
      served.catchUp();
      table.append(2);
      served.catchUp();
      String file = rest.lake.atTarget("t").metadataFile();
      assertThat(Path.of(file).getFileName())
          .isNotEqualTo(Path.of(table.metadataFile()).getFileName());
      isSound(served.look());

      Files.writeString(Path.of(file), Files.readString(Path.of(file)).replace("region", "regiom"));
      assertThat(damaged(served.look())).containsExactly(file);
    }
  }
}
