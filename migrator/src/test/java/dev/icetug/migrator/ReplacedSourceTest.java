package dev.icetug.migrator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.ErrorCode;
import dev.icetug.testkit.FaultyFileSystem;
import dev.icetug.testkit.TestTable;
import dev.icetug.testkit.TestViews;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A source that is dropped, created again or restored while one of its versions is copied. */
class ReplacedSourceTest {
  @TempDir Path dir;
  private Lake lake;
  private String backup;

  @BeforeEach
  void open() {
    lake = new Lake(dir).withFaultyStorage();
    TestTable table = lake.create("t").append(1);
    backup = table.metadataFile();
    table.append(2);
  }

  @AfterEach
  void close() {
    lake.close();
  }

  /** Runs the change once, when the run first creates a matching file at the target. */
  private static <T> T changing(String pathPattern, Runnable change, Supplier<T> run) {
    AtomicBoolean done = new AtomicBoolean();
    T result =
        FaultyFileSystem.with(
            (call, path) -> {
              if (call.matches("create|rename")
                  && path.matches(pathPattern)
                  && !done.getAndSet(true)) {
                change.run();
              }
            },
            run);
    assertThat(done).isTrue();
    return result;
  }

  private static <T> T duringTheCopy(Runnable change, Supplier<T> run) {
    return changing(".*/new/db/t/data/.*", change, run);
  }

  private void recreate() {
    lake.source.dropTable(Lake.id("t"), false);
    lake.create("t").append(7);
  }

  @ParameterizedTest
  @EnumSource(names = {"ALLOW_BEHIND", "RETIRE_SOURCE"})
  void aVersionThatARestoreAbandonsIsNotPublished(Flag flag) {
    duringTheCopy(() -> lake.restore("t", backup), () -> lake.migrate(flag))
        .failsWith(ErrorCode.POINTER_MOVED);

    assertThat(Lake.names(lake.target)).isEmpty();
    lake.migrate(flag).succeeds();
    assertThat(lake.targetIds("t")).containsExactly(1L);
  }

  @Test
  void aRecreatedTableIsCopiedByTheNextRun() {
    duringTheCopy(this::recreate, () -> lake.migrate(Flag.ALLOW_BEHIND))
        .failsWith(ErrorCode.POINTER_MOVED);

    lake.migrate(Flag.ALLOW_BEHIND).succeeds();
    assertThat(lake.targetIds("t")).containsExactly(7L);
  }

  @Test
  void aTableThatIsRecreatedWhileItsVersionIsPublishedIsNotRegistered() {
    changing(
            ".*/new/db/t/metadata/.*metadata.json.*",
            this::recreate,
            () -> lake.migrate(Flag.ALLOW_BEHIND))
        .failsWith(ErrorCode.POINTER_MOVED);

    assertThat(Lake.names(lake.target)).isEmpty();
  }

  @Test
  void aDroppedTableIsNoSuccessWithoutATargetCatalog() {
    duringTheCopy(
            () -> lake.source.dropTable(Lake.id("t"), false),
            () -> lake.migrate(lake.sourceCatalogOnly(), Lake.all(), lake.request()))
        .failsWith(ErrorCode.NO_TABLE);
  }

  @Test
  void aDroppedViewIsNoSuccessWithoutATargetCatalog() {
    new TestViews(lake.source).create("db.v", dir + "/old/db/v", "SELECT 1");

    changing(
            ".*/new/db/v/metadata/.*",
            () -> lake.source.dropView(Lake.id("v")),
            () -> lake.migrate(lake.sourceCatalogOnly(), Lake.all(), lake.request()))
        .failsWith(ErrorCode.POINTER_MOVED);
  }

  @Test
  void anOrdinaryCommitLeavesTheVersionASuccess() {
    duringTheCopy(
            () -> lake.atSource("t").append(3), () -> lake.migrate(Flag.ALLOW_BEHIND, Flag.REPLICA))
        .succeeds();

    assertThat(lake.targetIds("t")).containsExactly(1L, 2L);
  }
}
