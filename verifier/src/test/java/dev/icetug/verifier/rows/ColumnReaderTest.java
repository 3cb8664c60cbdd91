package dev.icetug.verifier.rows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.icetug.testkit.RandomRows;
import dev.icetug.verifier.columns.RowShape;
import dev.icetug.verifier.rows.BothReaders.Row;
import dev.icetug.verifier.rows.FileScanner.Range;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the reader of columns equal to Iceberg's reader of records, row by row. */
class ColumnReaderTest {
  @TempDir Path dir;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("icetug.files", 120));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void anyFileOfIcebergsReadsTheSameUnderALaterSchema(int seed) throws IOException {
    Random random = new Random(~seed * 7919L);
    RandomRows values = new RandomRows(random.nextLong());
    Schema written = values.schema(8);
    boolean storesLineage = random.nextBoolean();
    Path file =
        write(
            storesLineage ? MetadataColumns.schemaWithRowLineage(written) : written,
            values,
            random);
    Schema later = evolve(written, random);
    BothReaders readers = new BothReaders(file, later, Optional.empty(), List.of());
    long middle = random.nextLong(Files.size(file));

    Projection rows = new Projection(later, RowShape.Form.ROW, random.nextBoolean());
    assertThat(readers.asRecords(rows, Range.WHOLE)).isNotEmpty();
    for (Range range :
        List.of(Range.WHOLE, new Range(0, middle), new Range(middle, Range.WHOLE.length()))) {
      assertThat(readers.byColumns(rows, range)).contains(readers.asRecords(rows, range));
    }
    for (Types.NestedField column : written.columns()) {
      if (column.type().isPrimitiveType()) {
        assertSame(readers, Projection.ofKeys(new Schema(column.asOptional())));
      }
    }
  }

  private static void assertSame(BothReaders readers, Projection projection) {
    assertThat(readers.byColumns(projection, Range.WHOLE))
        .contains(readers.asRecords(projection, Range.WHOLE));
  }

  private static Projection rowsOf(Schema schema) {
    return new Projection(schema, RowShape.Form.ROW, /* lineage= */ false);
  }

  private Path write(Schema schema, RandomRows values, Random random) throws IOException {
    Path file = dir.resolve("data.parquet");
    int distinct = random.nextBoolean() ? 5 : 100_000;
    try (FileAppender<Record> out =
        Parquet.write(org.apache.iceberg.Files.localOutput(file.toFile()))
            .schema(schema)
            .createWriterFunc(GenericParquetWriter::create)
            .writerVersion(
                random.nextBoolean() ? WriterVersion.PARQUET_1_0 : WriterVersion.PARQUET_2_0)
            .set("parquet.enable.dictionary", Boolean.toString(random.nextInt(4) > 0))
            .set(TableProperties.PARQUET_DICT_SIZE_BYTES, random.nextBoolean() ? "2000" : "1000000")
            .set(TableProperties.PARQUET_PAGE_ROW_LIMIT, random.nextBoolean() ? "90" : "20000")
            .set(
                TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES,
                random.nextBoolean() ? "8000" : "8000000")
            .set(
                TableProperties.PARQUET_COMPRESSION,
                List.of("zstd", "snappy", "gzip", "uncompressed").get(random.nextInt(4)))
            .build()) {
      for (int left = 1 + random.nextInt(1500); left > 0; left--) {
        out.add(values.row(schema.asStruct(), distinct));
      }
    }
    return file;
  }

  /** Widens, renames, drops, reorders and adds columns. */
  private static Schema evolve(Schema schema, Random random) {
    List<Types.NestedField> columns =
        new ArrayList<>(TableSchemas.map(schema, field -> widen(field, random)).columns());
    Collections.shuffle(columns, random);
    if (columns.size() > 1 && random.nextBoolean()) {
      columns.remove(0);
    }
    columns.add(Types.NestedField.optional(900, "empty", Types.StringType.get()));
    List<Types.NestedField> withDefaults =
        List.of(
            withDefault(Types.StringType.get(), Literal.of("none")),
            withDefault(Types.IntegerType.get(), Literal.of(-4)),
            withDefault(Types.FloatType.get(), Literal.of(0.1f)),
            withDefault(Types.DateType.get(), Literal.of("1969-07-20")),
            withDefault(Types.TimestampType.withZone(), Literal.of("1969-07-20T20:17:40.5+00:00")),
            withDefault(Types.DecimalType.of(9, 2), Literal.of(new BigDecimal("1.28"))),
            withDefault(Types.UUIDType.get(), Literal.of(new UUID(1, 2))),
            withDefault(Types.BinaryType.get(), Literal.of(ByteBuffer.wrap(new byte[] {1}))));
    columns.add(withDefaults.get(random.nextInt(withDefaults.size())));
    return new Schema(columns);
  }

  private static Types.NestedField withDefault(Type type, Literal<?> value) {
    return Types.NestedField.optional("filled")
        .withId(901)
        .ofType(type)
        .withInitialDefault(value)
        .build();
  }

  private static Types.NestedField widen(Types.NestedField field, Random random) {
    if (random.nextBoolean()) {
      return field;
    }
    Type wider =
        switch (field.type().typeId()) {
          case INTEGER -> Types.LongType.get();
          case FLOAT -> Types.DoubleType.get();
          case DECIMAL -> Types.DecimalType.of(38, ((Types.DecimalType) field.type()).scale());
          default -> field.type();
        };
    return Types.NestedField.optional(field.fieldId(), "new_" + field.name(), wider);
  }

  @Test
  void anIdentityPartitionReplacesWhatTheFileHolds() throws IOException {
    Schema schema =
        new Schema(
            Types.NestedField.optional(1, "day", Types.DateType.get()),
            Types.NestedField.optional(2, "n", Types.LongType.get()));
    Path file = write(schema, new RandomRows(1), new Random(1));
    Set<List<Row>> results = new HashSet<>();

    for (List<Object> partition :
        List.of(
            List.<Object>of(), List.<Object>of(19_000L), Collections.<Object>singletonList(null))) {
      BothReaders readers = new BothReaders(file, schema, Optional.empty(), partition);
      assertSame(readers, rowsOf(schema));
      results.add(readers.asRecords(rowsOf(schema), Range.WHOLE));
    }

    assertThat(results).hasSize(3);
  }

  /** Columns as Hive, Impala and Spark write them, without field ids. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "int96 c | timestamptz | true",
        "int64 c (TIMESTAMP(MILLIS,true)) | timestamptz | true",
        "int64 c (TIMESTAMP(MILLIS,false)) | timestamp | true",
        "int64 c (TIMESTAMP(NANOS,true)) | timestamptz_ns | true",
        "int64 c (TIMESTAMP(MICROS,true)) | timestamp | true",
        "int32 c (INTEGER(16,true)) | int | true",
        "int32 c (INTEGER(32,true)) | long | true",
        "binary c (DECIMAL(20,3)) | decimal(20,3) | true",
        "binary c (STRING) | string | true",
        "binary c | string | true",
        "float c | double | true",
        "double c | double | true",
        "int32 c (INTEGER(16,false)) | int | false",
        "int32 c (TIME(MILLIS,true)) | time | false",
        "binary c (ENUM) | string | false"
      })
  void aFileOfAnotherWriterReadsTheSameOrIsLeftToIceberg(
      String column, String type, boolean covered) throws IOException {
    MessageType stored =
        MessageTypeParser.parseMessageType("message m { optional %s; }".formatted(column));
    Schema schema = new Schema(Types.NestedField.optional(1, "c", Types.fromPrimitiveString(type)));
    Random random = new Random(1);
    List<Group> rows = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      rows.add(foreignRow(stored, random));
    }

    for (WriterVersion version : WriterVersion.values()) {
      BothReaders readers = writeForeign(stored, rows, version, schema);
      if (covered) {
        assertSame(readers, rowsOf(schema));
      } else {
        assertThat(readers.byColumns(rowsOf(schema), Range.WHOLE)).isEmpty();
      }
    }
  }

  private static Group foreignRow(MessageType stored, Random random) {
    Group row = new SimpleGroup(stored);
    // Most of them are not UTF-8.
    byte[] bytes = new byte[1 + random.nextInt(7)];
    random.nextBytes(bytes);
    return switch (stored.getType(0).asPrimitiveType().getPrimitiveTypeName()) {
      case INT96 ->
          row.append(
              "c",
              new NanoTime(
                  2_400_000 + random.nextInt(80_000), random.nextLong(86_400_000_000_000L)));
      case INT64 -> row.append("c", random.nextLong() >> 22);
      case INT32 -> row.append("c", random.nextInt(30_000));
      case FLOAT -> row.append("c", random.nextFloat());
      case DOUBLE -> row.append("c", random.nextDouble());
      default -> row.append("c", Binary.fromConstantByteArray(bytes));
    };
  }

  private BothReaders writeForeign(
      MessageType stored, List<Group> rows, WriterVersion version, Schema schema)
      throws IOException {
    Path file = dir.resolve(version + ".parquet");
    try (ParquetWriter<Group> out =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withType(stored)
            .withWriterVersion(version)
            .withByteStreamSplitEncoding(version == WriterVersion.PARQUET_2_0)
            .build()) {
      for (Group row : rows) {
        out.write(row);
      }
    }
    return new BothReaders(file, schema, Optional.of(MappingUtil.create(schema)), List.of());
  }

  @Test
  void longValuesReadTheSame() throws IOException {
    MessageType stored =
        MessageTypeParser.parseMessageType("message m { optional binary c (STRING); }");
    Schema schema = new Schema(Types.NestedField.optional(1, "c", Types.StringType.get()));
    List<Group> rows = new ArrayList<>();
    for (int i = 0; i < 700; i++) {
      Group row = new SimpleGroup(stored);
      rows.add(i % 3 == 0 ? row : row.append("c", Integer.toString(i).repeat(3 * i)));
    }

    assertSame(writeForeign(stored, rows, WriterVersion.PARQUET_1_0, schema), rowsOf(schema));
  }

  @Test
  void aMapThatRepeatsAKeyIsLeftToIceberg() throws IOException {
    MessageType stored =
        MessageTypeParser.parseMessageType(
            "message m { optional group c (MAP) { repeated group key_value { required int32 key;"
                + " optional int32 value; } } }");
    Schema schema =
        new Schema(
            Types.NestedField.optional(
                1,
                "c",
                Types.MapType.ofOptional(2, 3, Types.IntegerType.get(), Types.IntegerType.get())));
    Group row = new SimpleGroup(stored);
    Group map = row.addGroup("c");
    map.addGroup("key_value").append("key", 1).append("value", 1);
    assertSame(
        writeForeign(stored, List.of(row), WriterVersion.PARQUET_1_0, schema), rowsOf(schema));

    map.addGroup("key_value").append("key", 1).append("value", 2);
    BothReaders readers = writeForeign(stored, List.of(row), WriterVersion.PARQUET_2_0, schema);

    assertThat(readers.byColumns(rowsOf(schema), Range.WHOLE)).isEmpty();
  }

  /** What it accepts must be what an engine on Iceberg's reader would see. */
  @ParameterizedTest
  @MethodSource("seeds")
  void aDamagedFileReadsTheSameOrIsLeftToIceberg(int seed) throws IOException {
    Random random = new Random(seed * 104_729L);
    RandomRows values = new RandomRows(random.nextLong());
    Schema schema = values.schema(4);
    Path file = write(schema, values, random);
    byte[] sound = Files.readAllBytes(file);
    BothReaders readers = new BothReaders(file, schema, Optional.empty(), List.of());
    assertSame(readers, rowsOf(schema));

    for (int attempt = 0; attempt < 4; attempt++) {
      byte[] damaged = sound.clone();
      damaged[random.nextInt(damaged.length)] ^= (byte) (1 << random.nextInt(Byte.SIZE));
      Files.write(file, damaged);
      accepted(readers, schema)
          .ifPresent(
              rows -> assertThat(rows).isEqualTo(readers.asRecords(rowsOf(schema), Range.WHOLE)));
    }
  }

  private static Optional<List<Row>> accepted(BothReaders readers, Schema schema) {
    try {
      return readers.byColumns(rowsOf(schema), Range.WHOLE);
    } catch (OutOfMemoryError e) {
      // Parquet's decoders, which both readers use, allocate whatever a damaged run claims.
      return Optional.empty();
    }
  }
}
