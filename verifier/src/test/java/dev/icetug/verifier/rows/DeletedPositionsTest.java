package dev.icetug.verifier.rows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.plan.FileKind;
import dev.icetug.core.storage.Storage;
import dev.icetug.testkit.TestTable;
import dev.icetug.verifier.model.FileEntry;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.apache.iceberg.DeleteFile;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeletedPositionsTest {
  @TempDir Path dir;

  @ParameterizedTest
  @ValueSource(longs = {1, 1 << 30})
  void aDeleteFileOfManyDataFilesIsReadOnceInAnyBudget(long budget) {
    TestTable table = TestTable.create(dir, 2).append(1);
    List<Map.Entry<String, Long>> rows = new ArrayList<>();
    for (long file = 10; file < 60; file++) {
      rows.add(Map.entry("/data/" + file, file));
      rows.add(Map.entry("/data/" + file, file << 33));
    }
    DeleteFile written = table.positionDeletes(table.fileOf(1), rows);
    FileEntry delete =
        new FileEntry(
            1,
            FileKind.POSITION_DELETES,
            written.location(),
            "PARQUET",
            0,
            List.of(),
            rows.size(),
            written.fileSizeInBytes(),
            1L,
            2L,
            2L,
            null,
            List.of(),
            List.of(),
            null,
            -1,
            -1,
            null,
            null,
            false);
    AtomicInteger opened = new AtomicInteger();
    DeletedPositions positions =
        new DeletedPositions(
            file -> {
              opened.incrementAndGet();
              return Storage.local().open(file.path());
            },
            UnaryOperator.identity(),
            budget);

    for (long file = 10; file < 60; file++) {
      assertThat(positions.of(List.of(delete), "/data/" + file).toArray())
          .containsExactly(file, file << 33);
    }

    assertThat(positions.of(List.of(delete), "/data/other").toArray()).isEmpty();
    assertThat(opened).hasValue(1);
  }
}
