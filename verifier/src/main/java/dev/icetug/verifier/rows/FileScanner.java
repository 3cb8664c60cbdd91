package dev.icetug.verifier.rows;

import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.plan.FileKind;
import dev.icetug.verifier.columns.HashedRows;
import dev.icetug.verifier.columns.ParquetColumns;
import dev.icetug.verifier.columns.RowShape;
import dev.icetug.verifier.model.FileEntry;
import dev.icetug.verifier.read.DataFiles;
import dev.icetug.verifier.read.OrcFiles;
import dev.icetug.verifier.read.SecondReading;
import dev.icetug.verifier.read.StreamedFile;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.orc.Reader;
import org.jspecify.annotations.Nullable;

/**
 * Opens data and equality delete files for reading their rows. Parquet holds a whole row group in
 * memory, so a file is read a row group at a time, and only while the heap has room.
 */
final class FileScanner {
  private static final long SMALL_FILE = 16 << 20;
  private static final int KIB = 1024;
  private static final int HEAP_KIB = (int) (Runtime.getRuntime().maxMemory() / KIB * 2 / 5);
  private static final Semaphore HEAP = new Semaphore(HEAP_KIB, true);

  /** The row groups whose midpoints lie in a range of bytes. */
  record Range(long start, long length) {
    static final Range WHOLE = new Range(0, Long.MAX_VALUE / 2);

    long lengthIn(SeekableInput file) {
      return Math.min(length, Math.max(0, file.length() - start));
    }
  }

  private final Function<FileEntry, SeekableInput> open;
  private final TableSchemas schemas;

  FileScanner(Function<FileEntry, SeekableInput> open, TableSchemas schemas) {
    this.open = open;
    this.schemas = schemas;
  }

  /** Ranges that cover a file exactly once, even if its split offsets are wrong. */
  static List<Range> ranges(FileEntry file) {
    if (file.size() <= SMALL_FILE || file.format().equals("AVRO")) {
      return List.of(Range.WHOLE);
    }
    LongStream offsets =
        file.splitOffsets().isEmpty()
            ? LongStream.range(0, file.size() / (4 * SMALL_FILE)).map(i -> i * 4 * SMALL_FILE)
            : file.splitOffsets().stream().mapToLong(offset -> offset);
    List<Range> ranges = new ArrayList<>();
    long start = 0;
    for (long offset : offsets.sorted().toArray()) {
      if (offset - start >= SMALL_FILE / 2 && offset < file.size()) {
        ranges.add(new Range(start, offset - start));
        start = offset;
      }
    }
    ranges.add(new Range(start, Range.WHOLE.length()));
    return ranges;
  }

  /** Uses Iceberg's readers. The action sees one reused record, and must not read other files. */
  void scan(FileEntry file, Range range, Schema projection, Consumer<Record> action) {
    withFile(
        file,
        range,
        in -> {
          StreamedFile stored = new StreamedFile(file.path(), in);
          if (!List.of("PARQUET", "ORC", "AVRO").contains(file.format())) {
            throw DataFiles.unsupported(file.path(), "its format is " + file.format());
          }
          if (in.length() == 0) {
            throw new EOFException("it is empty");
          }
          try {
            readRecords(file, stored, range, projection, action);
            return true;
          } catch (IOException | RuntimeException e) {
            throw SecondReading.explain(
                stored, file.format(), range.start(), range.lengthIn(in), e);
          }
        });
  }

  /** Returns what {@link ParquetColumns#read} does. */
  Optional<String> scanColumns(
      FileEntry file, Range range, Supplier<RowShape> shape, HashedRows rows) {
    return withFile(
        file,
        range,
        in ->
            ParquetColumns.read(
                new StreamedFile(file.path(), in),
                range.start(),
                range.start() + range.lengthIn(in),
                shape.get(),
                rows));
  }

  private interface Scan<T> {
    T run(SeekableInput in) throws IOException;
  }

  private <T> T withFile(FileEntry file, Range range, Scan<T> scan) {
    if (file.encrypted()) {
      throw DataFiles.encrypted(file.path());
    }
    long held =
        file.format().equals("AVRO")
            ? 0
            : Math.max(0, Math.min(range.length(), file.size() - range.start()));
    // Expanded pages and dictionaries come on top of the compressed row group.
    int cost = (int) Math.min(HEAP_KIB, (held + Math.min(8 * held, SMALL_FILE)) / KIB + KIB);
    HEAP.acquireUninterruptibly(cost);
    try (SeekableInput in = open.apply(file)) {
      return scan.run(in);
    } catch (IOException | RuntimeException | LinkageError e) {
      throw DataFiles.explainRows(file.path(), e);
    } finally {
      HEAP.release(cost);
    }
  }

  private void readRecords(
      FileEntry file, StreamedFile stored, Range range, Schema projection, Consumer<Record> action)
      throws IOException {
    Map<Integer, @Nullable Object> constants =
        file.kind() == FileKind.DATA ? schemas.constants(file, projection) : new HashMap<>();
    if (file.format().equals("PARQUET")) {
      new ParquetRecords(projection, schemas.nameMapping(), constants)
          .read(stored, range.start(), range.start() + range.lengthIn(stored.input()), action);
      return;
    }
    try (CloseableIterable<Record> records =
        file.format().equals("AVRO")
            ? avro(stored, projection, constants)
            : orc(stored, range, projection, constants)) {
      records.forEach(action);
    }
  }

  private CloseableIterable<Record> avro(
      StreamedFile file, Schema projection, Map<Integer, @Nullable Object> constants) {
    Avro.ReadBuilder avro =
        Avro.read(file.anonymous())
            .project(projection)
            .reuseContainers()
            .createResolvingReader(schema -> new AvroRowReader(schema, constants));
    schemas.nameMapping().ifPresent(avro::withNameMapping);
    return avro.build();
  }

  private CloseableIterable<Record> orc(
      StreamedFile file, Range range, Schema projection, Map<Integer, @Nullable Object> constants)
      throws IOException {
    Optional<NameMapping> mapping = schemas.nameMapping();
    Schema readable;
    try (Reader footer = OrcFiles.open(file.location(), file.input())) {
      readable = OrcProjection.adapt(projection, footer.getSchema(), mapping, constants);
    }
    ReadBuilder<Record, ?> orc =
        FormatModelRegistry.readBuilder(FileFormat.ORC, Record.class, file.anonymous());
    orc.project(readable)
        .idToConstant(constants)
        .split(range.start(), range.lengthIn(file.input()));
    mapping.ifPresent(orc::withNameMapping);
    return orc.build();
  }
}
