package dev.icetug.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.testkit.DiskFileIO;
import dev.icetug.testkit.TestTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Memory does not grow with the table. CI runs this with {@code -Dicetug.rows=20000000}. */
class LargeTableTest {
  private static final long ROWS = Long.getLong("icetug.rows", 1_500_000);
  private static final int FILES = 2;

  @TempDir Path dir;

  @Test
  void verifiesRowsWithBothKindsOfDeleteInASmallHeap() throws Exception {
    Schema schema =
        new Schema(
            Types.NestedField.required(1, "id", Types.LongType.get()),
            Types.NestedField.required(2, "a", Types.LongType.get()),
            Types.NestedField.required(3, "b", Types.LongType.get()));
    TestTable table =
        TestTable.create(new DiskFileIO(), dir + "/old", 2, schema, PartitionSpec.unpartitioned())
            .set("write.parquet.compression-codec", "snappy");
    GenericFileWriterFactory writers =
        new GenericFileWriterFactory.Builder(table.table())
            .equalityDeleteRowSchema(schema.select("id"))
            .equalityFieldIds(new int[] {1})
            .build();
    OutputFileFactory files = OutputFileFactory.builderFor(table.table(), 0, 0).build();
    PartitionSpec spec = table.table().spec();
    AppendFiles append = table.table().newAppend();
    RowDelta deletes = table.table().newRowDelta();
    Random random = new Random(1);
    Record row = GenericRecord.create(schema);
    Record key = GenericRecord.create(schema.select("id"));
    for (long first = 0; first < ROWS; first += ROWS / FILES) {
      var file = files.newOutputFile();
      DataWriter<Record> data = writers.newDataWriter(file, spec, null);
      PositionDeleteWriter<Record> byPosition =
          writers.newPositionDeleteWriter(files.newOutputFile(), spec, null);
      EqualityDeleteWriter<Record> byKey =
          writers.newEqualityDeleteWriter(files.newOutputFile(), spec, null);
      try (data;
          byPosition;
          byKey) {
        for (long i = 0; i < ROWS / FILES; i++) {
          row.set(0, first + i);
          row.set(1, random.nextLong());
          row.set(2, random.nextLong());
          data.write(row);
          if (i % 10 == 0) {
            byPosition.write(
                PositionDelete.<Record>create().set(file.encryptingOutputFile().location(), i));
          } else if (i % 10 == 1) {
            key.set(0, first + i);
            byKey.write(key);
          }
        }
      }
      append.appendFile(data.toDataFile());
      deletes.addDeletes(byPosition.toDeleteFile()).addDeletes(byKey.toDeleteFile());
    }
    append.commit();
    deletes.commit();

    Cli.Run run =
        Cli.finish(
                Cli.process(
                    List.of("-Xmx256m"),
                    "migrate",
                    "-l",
                    table.metadataFile(),
                    "-t",
                    dir + "/new",
                    "--verify",
                    "rows",
                    "--json"),
                dir)
            .exits(0);

    assertThat(run.table().at("/verification/rows").asLong()).isEqualTo(ROWS / 10 * 8);
  }
}
