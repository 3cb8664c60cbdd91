package dev.icetug.migrator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.ErrorCode;
import dev.icetug.migrator.service.FleetVerifyOperation;
import dev.icetug.migrator.service.FleetVerifyRequest;
import dev.icetug.testkit.FaultyCatalog;
import dev.icetug.testkit.Tamper;
import dev.icetug.testkit.TestTable;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.VerifyOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writers whose clocks are wrong, and tables whose metadata cleanup is switched. */
class ClockSkewTest {
  private static final long SKEW_MILLIS = 55_000;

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

  /** Changes a property as a writer does whose clock is off, and returns the new file. */
  private static String commitWithClock(TestTable table, long offsetMillis) throws IOException {
    String file = table.set("k", "v" + table.metadataFile().hashCode()).metadataFile();
    new Tamper(file)
        .json(root -> root.put("last-updated-ms", System.currentTimeMillis() + offsetMillis));
    return file;
  }

  private Verification.Outcome verifyAhead() {
    VerifyOptions options =
        VerifyOptions.builder(lake.mappings()).mode(VerifyOptions.ComparisonMode.AHEAD).build();
    return new FleetVerifyOperation(lake.operations())
        .run(FleetVerifyRequest.builder(Lake.all(), options).catalogs(lake.catalogs()).build())
        .outcome();
  }

  @Test
  void aReplicaFollowsItsSourcePastAFastWriter() throws IOException {
    commitWithClock(lake.create("t", Lake.CLEANUP).append(1), SKEW_MILLIS);
    lake.migrate().succeeds();
    lake.atSource("t").append(2).append(3).append(4).append(5).append(6);

    lake.migrate().succeeds();

    assertThat(lake.targetIds("t")).containsExactly(1L, 2L, 3L, 4L, 5L, 6L);
  }

  @Test
  void aReplicaFollowsItsSourceWhenCleanupIsTurnedOn() {
    TestTable table = lake.create("t").append(1).set("write.metadata.previous-versions-max", "2");
    lake.migrate().succeeds();
    table.append(2).append(3).append(4);
    table.set("write.metadata.delete-after-commit.enabled", "true").append(5).append(6);

    lake.migrate().succeeds();

    assertThat(lake.targetIds("t")).containsExactly(1L, 2L, 3L, 4L, 5L, 6L);
  }

  @Test
  void aRestoredSourceIsRefusedAlthoughItsClockIsAheadAndItsLogIsCut() throws IOException {
    TestTable table = lake.create("t", Lake.CLEANUP).append(1);
    String backup = table.metadataFile();
    table.set("lost", "true");
    lake.migrate().succeeds();
    lake.restore("t", backup);
    commitWithClock(
        lake.atSource("t").append(2).append(3).append(4).append(5).append(6), SKEW_MILLIS);

    lake.migrate().failsWith(ErrorCode.DIVERGED_TARGET);

    assertThat(lake.targetIds("t")).containsExactly(1L);
  }

  @Test
  void aSlowWritersCommitsAtTheTargetAreRefusedAndThenDiscarded() throws IOException {
    lake.create("t").append(1);
    lake.migrate().succeeds();
    commitWithClock(lake.atTarget("t").append(8).append(9), -SKEW_MILLIS);
    lake.atSource("t").append(2);

    lake.migrate().failsWith(ErrorCode.DIVERGED_TARGET);
    lake.migrate(Flag.DISCARD_TARGET_COMMITS).succeeds();
    lake.migrate().succeeds();

    assertThat(lake.targetIds("t")).containsExactly(1L, 2L);
  }

  @Test
  void anOldVersionWithALaterTimeDoesNotBlockDecommissioning() throws IOException {
    commitWithClock(lake.create("t").append(1), SKEW_MILLIS);
    lake.atSource("t").append(2);
    OldStorage old = new OldStorage(lake);

    old.cutOver("t");

    old.assertSafe();
  }

  @Test
  void aCopyThatWentOnFromAFastWritersVersionIsAheadOfItsSource() throws IOException {
    commitWithClock(lake.create("t", Lake.CLEANUP).append(1), SKEW_MILLIS);
    OldStorage old = new OldStorage(lake);
    old.cutOver("t");

    lake.atTarget("t").append(2).append(3).append(4).append(5);

    assertThat(verifyAhead()).isEqualTo(Verification.Outcome.PASS);
    old.assertSafe();
  }

  @Test
  void aSlowWritersCommitUnderOtherNumbersBlocksDecommissioning() throws IOException {
    TestTable table = lake.create("t").append(1);
    OldStorage old = new OldStorage(lake);
    old.cutOver("t");
    Path later = dir.resolve("old/db/t/metadata/v1.metadata.json");
    try (JdbcCatalog third = FaultyCatalog.connectDirectly("third", dir.resolve("third.db"))) {
      TestTable taken = new TestTable(third.registerTable(Lake.id("t"), table.metadataFile()));
      Files.move(Path.of(commitWithClock(taken, -SKEW_MILLIS)), later);
    }

    assertThat(old.decommission(old.request()).isSafe()).isFalse();
  }

  @Test
  void aCommitOnAnOlderVersionBlocksDecommissioningAlthoughItAddsNoSnapshot() throws IOException {
    TestTable table = lake.create("t").append(1);
    String older = table.metadataFile();
    table.append(2).append(3);
    OldStorage old = new OldStorage(lake);
    old.cutOver("t");
    try (JdbcCatalog third = FaultyCatalog.connectDirectly("third", dir.resolve("third.db"))) {
      Table forked = third.registerTable(Lake.id("t"), older);
      forked.updateSchema().renameColumn("id", "key").commit();
    }

    assertThat(old.decommission(old.request()).isSafe()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSourceThatGoesBackToItsTimeAsAHadoopTableIsRefused(boolean losesSnapshots)
      throws IOException {
    TestTable hadoop =
        new TestTable(
                new HadoopTables(new Configuration())
                    .create(
                        TestTable.SCHEMA,
                        PartitionSpec.unpartitioned(),
                        Map.of("format-version", "1"),
                        dir + "/old/db/t"))
            .append(1);
    Path backup = Path.of(hadoop.metadataFile());
    byte[] content = Files.readAllBytes(backup);
    lake.source.registerTable(Lake.id("t"), backup.toString());
    TestTable table = lake.atSource("t").set("write.metadata.previous-versions-max", "1");
    if (losesSnapshots) {
      table.set("write.metadata.delete-after-commit.enabled", "true").append(2);
    }
    table.set("a", "1").set("a", "2");
    lake.migrate().succeeds();

    Files.write(backup, content);
    lake.restore("t", backup.toString());

    lake.migrate().failsWith(ErrorCode.DIVERGED_TARGET);
    assertThat(lake.atTarget("t").table().properties()).containsEntry("a", "2");
  }

  @Test
  void aRestoreShowsInTheParentOfTheNextSequenceNumber() throws IOException {
    TestTable table = lake.create("t", Lake.CLEANUP).append(1);
    String backup = table.metadataFile();
    String abandoned = table.append(2).metadataFile();
    lake.migrate().succeeds();
    lake.restore("t", backup);
    Files.delete(Path.of(abandoned));
    lake.atSource("t").append(3).append(4).expire().set("a", "1").set("a", "2").set("a", "3");

    lake.migrate().failsWith(ErrorCode.DIVERGED_TARGET);

    assertThat(lake.targetIds("t")).containsExactly(1L, 2L);
  }

  @Test
  void aFileThatCleanupHasMissedIsNoRestoreIfItsSnapshotHasAChild() throws IOException {
    TestTable table = lake.create("t", Lake.CLEANUP).append(1);
    Path missed = Path.of(table.metadataFile());
    long afterSnapshot = table.table().currentSnapshot().timestampMillis() + 1;
    new Tamper(missed.toString()).json(root -> root.put("last-updated-ms", afterSnapshot));
    lake.migrate().succeeds();
    byte[] content = Files.readAllBytes(missed);
    lake.atSource("t").append(2).expire().append(3).append(4).append(5);
    Files.write(missed, content);

    lake.migrate().succeeds();

    assertThat(lake.targetIds("t")).containsExactly(1L, 2L, 3L, 4L, 5L);
  }
}
