package dev.icetug.verifier;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.core.storage.Storage;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.RandomHistory;
import dev.icetug.testkit.Reading;
import dev.icetug.testkit.Tamper;
import dev.icetug.testkit.TestTable;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.rows.ScanPlan;
import dev.icetug.verifier.table.LiveTable;
import dev.icetug.verifier.table.SnapshotRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One decoding serves both sides and all snapshots, and hides no difference between them. */
class SharedDecodingTest {
  @TempDir Path dir;

  private static VerifyOptions.Builder allSnapshots() {
    return Checks.at("rows").snapshots(VerifyOptions.Snapshots.ALL);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void aFileIsDecodedOnceWhateverItsDeletes(int formatVersion) throws IOException {
    TestTable table =
        TestTable.create(dir.resolve("old"), formatVersion).append(1, 2, 3, 4).append(5, 6);
    table.deleteByPosition(1).deleteByPosition(2, 5).deleteByEquality(List.of("id"), 3);

    Verification check =
        Checks.verify(table, Checks.move(table, dir.resolve("new")), allSnapshots());

    assertThat(check.outcome()).isEqualTo(Verification.Outcome.PASS);
    assertThat(check.rowChecks())
        .extracting(rows -> rows.source().rows())
        .containsExactly(4L, 6L, 5L, 3L, 2L);
    assertThat(check.decoded().files()).isEqualTo(2);
    assertThat(check.decoded().forBothSides()).isEqualTo(2);
  }

  @Test
  void filesWhoseBytesDifferAreBothDecoded() throws IOException {
    TestTable table =
        TestTable.create(dir.resolve("old"), 2).writing(FileFormat.AVRO).append(1).append(2);
    String copy = Checks.move(table, dir.resolve("new"));
    new Tamper(copy)
        .avro(Disk.first(dir.resolve("new"), "data/.*avro"), rows -> rows.get(0).put("id", 9L));

    Verification check = Checks.verify(table, copy, Checks.at("rows"));

    assertThat(check.codes()).contains(FindingCode.ROWS_DIFFER);
    assertThat(check.decoded().files()).isEqualTo(3);
    assertThat(check.decoded().forBothSides()).isEqualTo(1);
  }

  @Test
  void equalBytesUnderAnotherDefaultAreOtherRows() throws IOException {
    TestTable table = TestTable.create(dir.resolve("old"), 3).append(1, 2);
    table
        .table()
        .updateSchema()
        .addColumn("tier", Types.StringType.get(), Literal.of("bronze"))
        .commit();
    String copy = Checks.move(table, dir.resolve("new"));
    Files.writeString(Path.of(copy), Files.readString(Path.of(copy)).replace("bronze", "silver"));

    Verification check = Checks.verify(table, copy, Checks.at("rows"));

    assertThat(check.codes())
        .contains(FindingCode.ROWS_DIFFER)
        .doesNotContain(FindingCode.BYTES_DIFFER);
    assertThat(check.decoded().forBothSides()).isZero();
  }

  static IntStream seeds() {
    return IntStream.range(0, 12);
  }

  /** Iceberg says how many rows there are. */
  @ParameterizedTest
  @MethodSource("seeds")
  void anyHistoryHasTheDigestsOfReadingEachTaskAlone(int seed) throws IOException {
    TestTable table = new RandomHistory(seed, dir.resolve("old")).commit(12).table();
    String copy = Checks.move(table, dir.resolve("new"));

    Verification check = Checks.verify(table, copy, allSnapshots());

    Map<Long, List<String>> byIceberg = Reading.everySnapshot(copy);
    TableDocument document = TableDocument.read(copy, Storage.local().open(copy));
    LiveTable alone = LiveTable.anywhere(Storage.local(), document, Checks.context().parallel());
    assertThat(check.rowChecks()).hasSize(byIceberg.size());
    for (Verification.RowCheck rows : check.rowChecks()) {
      SnapshotRows expected = new SnapshotRows();
      new ScanPlan(alone, document.snapshots().get(rows.snapshotId()), alone.pathKey())
          .forEach(Checks.context().parallel(), task -> expected.add("", alone.rows(task)));
      assertThat(List.of(rows.source(), rows.target())).containsOnly(expected.total());
      assertThat(byIceberg.get(rows.snapshotId())).hasSize((int) rows.target().rows());
    }
  }
}
