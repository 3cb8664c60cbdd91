package dev.icetug.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.icetug.testkit.Disk;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.actions.RewriteTablePath;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableMoverTest {
  @TempDir Path dir;
  private final TableMover mover = TableMover.builder().threads(2).build();
  private TestTable table;
  private String target;

  @BeforeEach
  void createTable() {
    table = TestTable.create(dir.resolve("old"), 2).append(1, 2, 3).deleteByPosition(2);
    target = dir + "/a-longer-name";
  }

  @AfterEach
  void close() {
    mover.close();
  }

  @Test
  void theThreeStepsMoveATableAndADifferenceIsAVerdict() throws IOException {
    Staged staged = mover.rewrite(table.location(), Move.to(target), dir + "/staging");

    assertThat(mover.copy(staged.stagingLocation()))
        .isEqualTo(Files.readAllLines(Path.of(staged.fileListLocation())).size());
    Verdict sound =
        mover.verify(table.location(), staged.targetMetadata(), Move.to(target), Level.ROWS);
    Files.delete(Path.of(table.fileOf(1).location().replace(table.location(), target)));
    Verdict damaged = mover.verify(table.location(), target, Move.to(target), Level.STRUCTURE);

    assertThat(sound.outcome()).isEqualTo(Verdict.Outcome.PASS);
    assertThat(sound.rows()).hasValue(2);
    assertThat(sound.standsAlone()).isTrue();
    assertThat(damaged.outcome()).isEqualTo(Verdict.Outcome.FAIL);
    assertThat(damaged.findings())
        .extracting(Verdict.Finding::code)
        .containsExactly("FILE_MISSING");
  }

  @Test
  void migrateRefusesAnUnmappedRootAndThenCatchesUp() throws IOException {
    table.set("write.data.path", dir + "/elsewhere").append(4);
    assertThatThrownBy(() -> mover.migrate(table.location(), Move.to(target), Level.BYTES))
        .isInstanceOfSatisfying(
            MoveException.class,
            refusal -> {
              assertThat(refusal.code()).isEqualTo("UNMAPPED_LOCATION");
              assertThat(refusal.isRetryable()).isFalse();
            });
    Move move = Move.to(target).and(dir + "/elsewhere", target + "/data");
    mover.migrate(table.location(), move, Level.BYTES);
    table.append(5);

    String copy = mover.migrate(table.location(), move, Level.BYTES).targetMetadata();

    assertThat(mover.migrate(table.location(), move, Level.BYTES).outcome())
        .isEqualTo(Verdict.Outcome.PASS);
    Disk.remove(dir.resolve("old"));
    Disk.remove(dir.resolve("elsewhere"));
    assertThat(Reading.ids(copy)).containsExactly(1L, 3L, 4L, 5L);
  }

  @Test
  void icebergsActionMovesATableInTwoIncrements() throws IOException {
    table.append(4);

    RewriteTablePath.Result first =
        action().endVersion("v3.metadata.json").stagingLocation(dir + "/first").execute();
    mover.copy(first.fileListLocation());
    RewriteTablePath.Result second =
        action().startVersion(first.latestVersion()).createFileList(false).execute();
    mover.copy(second.stagingLocation());

    assertThat(first.stagingLocation()).isEqualTo(dir + "/first/");
    assertThat(
            List.of(first.rewrittenDeleteFilePathsCount(), second.rewrittenDeleteFilePathsCount()))
        .containsExactly(1, 0);
    assertThat(second.fileListLocation()).isEqualTo("N/A");
    Disk.remove(dir.resolve("old"));
    assertThat(Reading.ids(target + "/metadata/" + second.latestVersion()))
        .containsExactly(1L, 3L, 4L);
  }

  private RewriteTablePath action() {
    return new RewriteTablePathAction(table.table())
        .rewriteLocationPrefix(table.location(), target);
  }
}
