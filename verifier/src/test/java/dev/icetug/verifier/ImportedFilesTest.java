package dev.icetug.verifier;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icetug.core.BoundedGroups;
import dev.icetug.core.Limits;
import dev.icetug.core.storage.Storage;
import dev.icetug.testkit.Disk;
import dev.icetug.testkit.TestTable;
import dev.icetug.verifier.check.Checked;
import dev.icetug.verifier.check.TableCheck;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.rows.RowDigest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryData;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SingleValueParser;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.parquet.Parquet;
import org.apache.orc.EncryptionAlgorithm;
import org.apache.orc.InMemoryKeystore;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.crypto.ColumnEncryptionProperties;
import org.apache.parquet.crypto.FileEncryptionProperties;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A sound file of another writer is read rightly or is unsupported, and is never corrupt. */
class ImportedFilesTest {
  private static final String INTS = list("'int'", 20);

  @TempDir Path dir;
  private ImportedFiles files;

  /** A column of a file, and the values that it holds in the JSON of Iceberg's specification. */
  record Form(String type, String column, String stored, String meaning) {}

  @BeforeEach
  void start() {
    files = new ImportedFiles(dir);
  }

  private static String list(String element, int id) {
    return "{'type':'list','element-id':%d,'element-required':false,'element':%s}"
        .formatted(id, element);
  }

  private static String struct(String name, String type) {
    return "{'type':'struct','fields':[{'id':30,'name':'%s','required':false,'type':%s}]}"
        .formatted(name, type);
  }

  private static String map(String value) {
    return "{'type':'map','key-id':40,'key':'int','value-id':41,'value-required':false,'value':%s}"
        .formatted(value);
  }

  static Stream<Form> forms() {
    return Stream.of(
        new Form(
            INTS,
            "optional group c (LIST) { repeated int32 e; }",
            "[{'e':[1,2]},{},null,{'e':[3]}]",
            "[[1,2],[],null,[3]]"),
        new Form(
            list(INTS, 21),
            "optional group c (LIST) { repeated group array (LIST) { repeated int32 array; } }",
            "[{'array':[{'array':[1,2]},{'array':[3,4]}]}]",
            "[[[1,2],[3,4]]]"),
        new Form(
            list(INTS, 21),
            "optional group c (LIST) { repeated group g (LIST) { repeated int32 e; } }",
            "[{'g':[{'e':[1]},{},{'e':[3,4]}]},{},null]",
            "[[[1],[],[3,4]],[],null]"),
        new Form(
            list(struct("x", INTS), 21),
            "optional group c (LIST) { repeated group g { repeated int32 x; } }",
            "[{'g':[{'x':[1,2]},{}]},{}]",
            "[[{'3':[1,2]},{'3':[]}],[]]"),
        new Form(
            list(struct("x", "'int'"), 21),
            "optional group c (LIST) { repeated group g { optional int32 x; optional int32 y; } }",
            "[{'g':[{'x':1,'y':5},{}]},{}]",
            "[[{'3':1},{}],[]]"),
        new Form(
            list(struct("x", "'int'"), 21),
            "optional group c (LIST) { repeated group array { required int32 x; } }",
            "[{'array':[{'x':1},{'x':2}]},{}]",
            "[[{'3':1},{'3':2}],[]]"),
        new Form(
            list(struct("x", "'int'"), 21),
            "optional group c (LIST) { repeated group c_tuple { required int32 x; } }",
            "[{'c_tuple':[{'x':1},{'x':2}]},null]",
            "[[{'3':1},{'3':2}],null]"),
        new Form(
            INTS,
            "optional group c (LIST) { repeated group bag { optional int32 x; } }",
            "[{'bag':[{'x':1},{}]},{}]",
            "[[1,null],[]]"),
        new Form(INTS, "repeated int32 c;", "[[1,2],[],[3]]", "[[1,2],[],[3]]"),
        new Form(INTS, "repeated int32 c = 1;", "[[1,2],[],[3]]", "[[1,2],[],[3]]"),
        new Form(
            list(struct("x", INTS), 21),
            "repeated group c { repeated int32 x; }",
            "[[{'x':[1,2]},{'x':[3]}],[]]",
            "[[{'3':[1,2]},{'3':[3]}],[]]"),
        new Form(
            map("'int'"),
            "optional group c (MAP_KEY_VALUE) { repeated group map { required int32 k; optional"
                + " int32 v; } }",
            "[{'map':[{'k':1,'v':2},{'k':3,'v':4}]},{},null]",
            "[{'keys':[1,3],'values':[2,4]},{'keys':[],'values':[]},null]"),
        new Form(
            map(INTS),
            "optional group c (MAP) { repeated group map (MAP_KEY_VALUE) { required int32 k;"
                + " optional group v (LIST) { repeated int32 array; } } }",
            "[{'map':[{'k':1,'v':{'array':[1,2]}},{'k':2,'v':{'array':[3]}}]}]",
            "[{'keys':[1,2],'values':[[1,2],[3]]}]"),
        new Form(
            list(map("'int'"), 21),
            "optional group c (LIST) { repeated group array (MAP) { repeated group map {"
                + " required int32 k; required int32 v; } } }",
            "[{'array':[{'map':[{'k':1,'v':2}]},{'map':[{'k':3,'v':4}]}]}]",
            "[[{'keys':[1],'values':[2]},{'keys':[3],'values':[4]}]]"),
        new Form("long", "optional int64 c (INTEGER(64,false));", "[1,null]", "[1,null]"),
        new Form("int", "optional int32 c (INTEGER(32,false));", "[1,null]", "[1,null]"),
        new Form("long", "optional int32 c (INTEGER(32,false));", "[-1]", "[4294967295]"),
        new Form(
            "decimal(20,0)",
            "optional int64 c (INTEGER(64,false));",
            "[-1,2]",
            "['18446744073709551615','2']"),
        new Form(
            list("'long'", 20),
            "repeated int32 c (INTEGER(32,false));",
            "[[-1,2],[-2]]",
            "[[4294967295,2],[4294967294]]"));
  }

  private static Checked check(TestTable table) {
    return new TableCheck(
            Storage.local(),
            Checks.context(),
            VerifyOptions.Level.ROWS,
            VerifyOptions.Snapshots.CURRENT)
        .check(table.metadataFile());
  }

  private static List<FindingCode> codes(TestTable table) {
    return check(table).findings().stream().map(BoundedGroups.Group::key).toList();
  }

  private Verification verifyCopy(TestTable table) throws IOException {
    return Checks.verify(
        table, Checks.move(table, Path.of(table.location() + "-copy")), Checks.at("rows"));
  }

  private RowDigest digest(TestTable table) throws IOException {
    Verification result = verifyCopy(table);
    assertThat(result.firstProblem()).isEmpty();
    return result.rowChecks().get(0).target();
  }

  private TestTable writtenByIceberg(String type, String values) throws IOException {
    TestTable table = files.table(type);
    Schema schema = table.table().schema();
    Path file = ImportedFiles.fileIn(table, "parquet");
    JsonNode rows = ImportedFiles.json(values);
    try (FileAppender<Record> out =
        Parquet.write(org.apache.iceberg.Files.localOutput(file.toFile()))
            .schema(schema)
            .createWriterFunc(GenericParquetWriter::create)
            .build()) {
      for (JsonNode value : rows) {
        Record row = GenericRecord.create(schema);
        row.set(0, SingleValueParser.fromJson(schema.findType("c"), value));
        out.add(row);
      }
    }
    return ImportedFiles.add(table, file, rows.size());
  }

  private TestTable parquet(String type, String column, String values) throws IOException {
    return files.parquet(type, column, values, UnaryOperator.identity());
  }

  private void assertUnsupported(TestTable table) throws IOException {
    assertThat(codes(table)).containsExactly(FindingCode.UNSUPPORTED);
    assertThat(verifyCopy(table).codes()).containsExactly(FindingCode.UNSUPPORTED);
  }

  @ParameterizedTest
  @MethodSource("forms")
  void anOldOrUnsignedFormReadsAsIcebergsOwn(Form form) throws IOException {
    assertThat(digest(parquet(form.type(), form.column(), form.stored())))
        .isEqualTo(digest(writtenByIceberg(form.type(), form.meaning())));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "long | optional int64 c (INTEGER(64,false)); | [-1]",
        "int | optional int32 c (INTEGER(32,false)); | [-1]",
        "int | repeated int32 c; | [[1,2],[3]]",
        "long | optional binary c (STRING); | [1]",
        "long | optional double c; | [1.5]",
        "string | optional fixed_len_byte_array(2) c; | [12]",
        "time | optional int64 c (TIME(MICROS,false)); | [86400000000]"
      })
  void parquetThatDoesNotFitItsColumnIsUnsupported(String type, String column, String values)
      throws IOException {
    assertUnsupported(parquet(type, column, values));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void encryptedParquetIsUnsupported(boolean plainFooter) throws IOException {
    byte[] key = "sixteen bytes ok".getBytes(UTF_8);
    FileEncryptionProperties.Builder keys =
        FileEncryptionProperties.builder(key)
            .withEncryptedColumns(
                Map.of(
                    ColumnPath.get("c"),
                    ColumnEncryptionProperties.builder("c").withKey(key).build()));
    FileEncryptionProperties encryption = (plainFooter ? keys.withPlaintextFooter() : keys).build();
    TestTable table =
        files.parquet("long", "optional int64 c;", "[1]", out -> out.withEncryption(encryption));

    assertUnsupported(table);
    assertThat(check(table).firstProblem().orElseThrow()).contains("is encrypted");
  }

  @Test
  void parquetWithALaterLogicalTypeIsUnsupported() throws IOException {
    TestTable table = parquet("date", "optional int32 c (DATE);", "[1]");
    Path file = ImportedFiles.fileIn(table, "parquet");
    // In Thrift, this turns the member 6 of the union LogicalType into the unused member 9.
    String bytes = Files.readString(file, ISO_8859_1);
    Files.writeString(file, bytes.replace("\114\154\0\0", "\114\234\0\0"), ISO_8859_1);

    assertUnsupported(table);
  }

  /** Labels its pages as Parquet's codec LZ4, and leaves out Hadoop's framing. */
  private record UnframedLz4(String format)
      implements CompressionCodecFactory, CompressionCodecFactory.BytesInputCompressor {
    @Override
    public BytesInput compress(BytesInput plain) throws IOException {
      ByteArrayOutputStream packed = new ByteArrayOutputStream();
      try (OutputStream out =
          new CompressorStreamFactory().createCompressorOutputStream(format, packed)) {
        plain.writeAllTo(out);
      }
      return BytesInput.from(packed.toByteArray());
    }

    @Override
    public CompressionCodecName getCodecName() {
      return CompressionCodecName.LZ4;
    }

    @Override
    public BytesInputCompressor getCompressor(CompressionCodecName name) {
      return this;
    }

    @Override
    public BytesInputDecompressor getDecompressor(CompressionCodecName name) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void release() {}
  }

  @ParameterizedTest
  @ValueSource(strings = {"lz4-block", "lz4-framed", "hadoop"})
  void lz4IsReadInEachFraming(String format) throws IOException {
    TestTable table =
        files.parquet(
            "int",
            "optional int32 c;",
            "[1,1,1,1,1,1,1,1,2]",
            out ->
                (format.equals("hadoop") ? out : out.withCodecFactory(new UnframedLz4(format)))
                    .withCompressionCodec(CompressionCodecName.LZ4)
                    .withDictionaryEncoding(false)
                    .withPageWriteChecksumEnabled(false));

    assertThat(codes(table)).isEmpty();
    assertThat(digest(table)).isEqualTo(digest(writtenByIceberg("int", "[1,1,1,1,1,1,1,1,2]")));
  }

  private TestTable orc(String type, UnaryOperator<OrcFile.WriterOptions> options)
      throws IOException {
    TestTable table = files.table(type);
    Path file = ImportedFiles.fileIn(table, "orc");
    TypeDescription schema = TypeDescription.fromString("struct<c:bigint>");
    try (Writer out =
        OrcFile.createWriter(
            new org.apache.hadoop.fs.Path(file.toString()),
            options.apply(OrcFile.writerOptions(new Configuration()).setSchema(schema)))) {
      VectorizedRowBatch zeros = schema.createRowBatch();
      zeros.size = 2;
      out.addRowBatch(zeros);
    }
    return ImportedFiles.add(table, file, 2);
  }

  @Test
  void orcThatDoesNotFitItsColumnIsUnsupported() throws IOException {
    assertUnsupported(orc("string", UnaryOperator.identity()));
  }

  @Test
  void encryptedOrcIsUnsupportedAndNotReadAsItsMask() throws IOException {
    InMemoryKeystore keys =
        new InMemoryKeystore().addKey("k", EncryptionAlgorithm.AES_CTR_128, new byte[16]);

    assertUnsupported(orc("long", options -> options.setKeyProvider(keys).encrypt("k:c")));
  }

  @Test
  void orcInALaterCodecIsUnsupported() throws IOException {
    TestTable table = orc("long", UnaryOperator.identity());
    Path file = ImportedFiles.fileIn(table, "orc");
    byte[] bytes = Files.readAllBytes(file);
    int postscript = bytes.length - 1 - bytes[bytes.length - 1];
    // The codec follows the footer's length, whose tag and one byte come first. Brotli is 6.
    assertThat(Arrays.copyOfRange(bytes, postscript + 2, postscript + 4)).containsExactly(16, 1);
    bytes[postscript + 3] = 6;
    Files.write(file, bytes);

    assertUnsupported(table);
  }

  private TestTable avro(String type, String stored, Object value) throws IOException {
    TestTable table = files.table(type);
    Path file = ImportedFiles.fileIn(table, "avro");
    org.apache.avro.Schema schema =
        new org.apache.avro.Schema.Parser()
            .parse(
                "{'type':'record','name':'r','fields':[{'name':'c','type':%s}]}"
                    .formatted(stored)
                    .replace('\'', '"'));
    try (DataFileWriter<Object> out = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
      GenericData.Record row = new GenericData.Record(schema);
      row.put(0, value);
      out.create(schema, file.toFile()).append(row);
    }
    return ImportedFiles.add(table, file, 1);
  }

  @Test
  void avroThatDoesNotFitItsColumnIsUnsupported() throws IOException {
    assertUnsupported(avro("long", "'string'", "one"));
    assertUnsupported(avro("string", "'bytes'", ByteBuffer.wrap("one".getBytes(UTF_8))));
    assertUnsupported(avro("uuid", "{'type':'string','logicalType':'uuid'}", "0".repeat(36)));
  }

  /** The file is sparse: its one value is that many zeros. */
  @Test
  void aBlockPastTheLimitIsUnsupported() throws IOException {
    TestTable table = files.table("binary");
    Path file = ImportedFiles.fileIn(table, "avro");
    byte[] sync = new byte[16];
    try (DataFileWriter<Object> out = new DataFileWriter<>(new GenericDatumWriter<>())) {
      out.create(
          SchemaBuilder.record("r").fields().requiredBytes("c").endRecord(),
          Files.newOutputStream(file),
          sync);
    }
    try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
      out.seek(out.length());
      // One record, the block's length, and the value's length, which takes five bytes.
      for (long number : List.of(1L, Limits.BLOCK_BYTES + 5L, (long) Limits.BLOCK_BYTES)) {
        byte[] encoded = new byte[10];
        out.write(encoded, 0, BinaryData.encodeLong(number, encoded, 0));
      }
      out.seek(out.length() + Limits.BLOCK_BYTES);
      out.write(sync);
    }

    assertThat(codes(ImportedFiles.add(table, file, 1))).containsExactly(FindingCode.UNSUPPORTED);
  }

  @Test
  void avroRecordsMayTakeNoBytes() throws IOException {
    assertThat(codes(avro("string", "'null'", null))).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(
      value = FileFormat.class,
      names = {"PARQUET", "ORC", "AVRO"})
  void damageIsStillCorrupt(FileFormat format) throws IOException {
    TestTable table = TestTable.create(dir, 2).writing(format).append(1, 2, 3);
    Path file = Path.of(table.fileOf(1).location());
    byte[] bytes = Files.readAllBytes(file);
    int start = format == FileFormat.AVRO ? bytes.length - 40 : 4;
    Arrays.fill(bytes, start, start + (format == FileFormat.ORC ? 200 : 24), (byte) 0x7e);
    Files.write(file, bytes);

    assertThat(codes(table)).containsExactly(FindingCode.FILE_CORRUPT);
  }

  @Test
  void damageIsCorruptInAFileThatIsUnsupportedToo() throws IOException {
    TestTable table = parquet("int", "repeated int32 c;", "[[1,2],[3]]");
    Disk.flip(ImportedFiles.fileIn(table, "parquet"), 35);

    assertThat(codes(table)).contains(FindingCode.FILE_CORRUPT);
  }
}
