package dev.icetug.verifier;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.testkit.DiskFileIO;
import dev.icetug.testkit.RandomRows;
import dev.icetug.testkit.TestTable;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.rows.RowDigest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Baselines store digests, so the same rows must give those of the first release for ever. */
class StoredDigestsTest {
  @TempDir Path dir;

  @ParameterizedTest
  @EnumSource(
      value = FileFormat.class,
      names = {"PARQUET", "AVRO"})
  void rowsOfEveryTypeKeepTheirDigest(FileFormat format) throws IOException {
    List<Types.NestedField> columns = new ArrayList<>();
    columns.add(Types.NestedField.required(1, "id", Types.LongType.get()));
    for (org.apache.iceberg.types.Type type : RandomRows.PRIMITIVES) {
      int id = 10 * columns.size() + 1;
      Types.StructType struct =
          Types.StructType.of(Types.NestedField.optional(id + 4, "leaf", type));
      Types.MapType map =
          Types.MapType.ofOptional(
              id + 1, id + 2, Types.StringType.get(), Types.ListType.ofOptional(id + 3, struct));
      columns.add(Types.NestedField.optional(id, "nested" + id, map));
      columns.add(Types.NestedField.optional(id + 5, "plain" + id, type));
    }
    TestTable table =
        TestTable.create(
                new DiskFileIO(),
                dir.resolve("old").toString(),
                3,
                new Schema(columns),
                PartitionSpec.unpartitioned())
            .writing(format);
    RandomRows values = new RandomRows(1);
    List<Record> rows = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      rows.add(values.row(table.table().schema().asStruct(), 1000));
    }
    AppendFiles append = table.table().newAppend();
    table.write(rows).forEach(append::appendFile);
    append.commit();

    Verification check =
        Checks.verify(table, Checks.move(table, dir.resolve("new")), Checks.at("rows"));

    RowDigest digest = check.rowChecks().get(0).target();
    assertThat(digest.values().hex() + " " + digest.lineage().hex())
        .isEqualTo("f8ddf7fa100b73e24d03f2182acc1c71 836b81e89cd9e2d247efc4928107e1ed");
  }
}
