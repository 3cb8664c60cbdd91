package dev.icetug.benchmarks;

import dev.icetug.testkit.DiskFileIO;
import dev.icetug.testkit.RandomRows;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * Fifty columns of all the types of format 2, twelve of them nested. A tenth of the rows is
 * deleted.
 */
final class MixedTable {
  private static final int FLAT_COLUMNS = 38;
  private static final int NESTED_COLUMNS = 12;
  private static final List<Type> TYPES =
      RandomRows.PRIMITIVES.stream()
          .filter(type -> type.typeId() != Type.TypeID.TIMESTAMP_NANO)
          .toList();

  private int lastId;

  private MixedTable() {}

  static void write(Path folder, int rowsInEachFile, int files) {
    TestTable created =
        TestTable.create(
            new DiskFileIO(),
            folder.toString(),
            2,
            new MixedTable().schema(),
            PartitionSpec.unpartitioned());
    Table table = created.table();
    RowDelta commit = table.newRowDelta();
    for (DataFile file :
        IntStream.range(0, files)
            .parallel()
            .mapToObj(number -> writeFile(table, number, rowsInEachFile))
            .toList()) {
      List<Map.Entry<String, Long>> deleted =
          LongStream.range(0, rowsInEachFile / 10)
              .mapToObj(i -> Map.entry(file.location(), 10 * i))
              .toList();
      commit.addRows(file).addDeletes(created.positionDeletes(file, deleted));
    }
    commit.commit();
  }

  private Schema schema() {
    List<Types.NestedField> columns = new ArrayList<>();
    for (int i = 0; i < FLAT_COLUMNS; i++) {
      columns.add(field(primitive()));
    }
    for (int i = 0; i < NESTED_COLUMNS; i++) {
      columns.add(field(nested(i)));
    }
    return new Schema(columns);
  }

  private Type nested(int number) {
    return switch (number % 4) {
      case 0 -> struct();
      case 1 -> Types.ListType.ofOptional(nextId(), primitive());
      case 2 -> Types.MapType.ofOptional(nextId(), nextId(), Types.StringType.get(), primitive());
      default -> Types.ListType.ofOptional(nextId(), struct());
    };
  }

  private Type struct() {
    return Types.StructType.of(field(primitive()), field(primitive()), field(primitive()));
  }

  private Type primitive() {
    return TYPES.get(lastId % TYPES.size());
  }

  private Types.NestedField field(Type type) {
    int id = nextId();
    return Types.NestedField.optional(id, "c" + id, type);
  }

  private int nextId() {
    return ++lastId;
  }

  /** Every other file has so few distinct values that its columns are dictionaries. */
  private static DataFile writeFile(Table table, int number, int rows) {
    RandomRows values = new RandomRows(number);
    DataWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .build()
            .newDataWriter(
                OutputFileFactory.builderFor(table, number, 0).build().newOutputFile(),
                table.spec(),
                null);
    try (writer) {
      for (int left = rows; left > 0; left--) {
        writer.write(
            values.row(table.schema().asStruct(), number % 2 == 0 ? 1000 : Integer.MAX_VALUE));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return writer.toDataFile();
  }
}
