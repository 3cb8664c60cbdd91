package dev.icetug.verifier.rows;

import static java.util.Objects.requireNonNull;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.icetug.core.IcetugException;
import dev.icetug.core.JsonObject;
import dev.icetug.core.Parallel;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.spill.SpillBuffer;
import dev.icetug.verifier.columns.RowShape;
import dev.icetug.verifier.model.FileEntry;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.model.ValueFormatter;
import dev.icetug.verifier.spill.KeyTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Reads the rows of one table as an engine would: deletes applied, and row lineage included. */
public final class RowReader {
  private static final long CACHED_TASK_BYTES = 256;

  /** How often the values of some columns repeat. */
  public record Uniqueness(List<String> columns, long rows, long duplicates) {}

  private final boolean hasLineage;
  private final TableDocument document;
  private final TableSchemas schemas;
  private final FileScanner scanner;
  private final TableFileReaders readers;
  private final Parallel parallel;
  private final Cache<HashValue128, RowDigest> digests =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumSize(SpillBuffer.defaultBudget() / CACHED_TASK_BYTES)
          .build();

  public RowReader(
      TableDocument document,
      Function<FileEntry, SeekableInput> open,
      UnaryOperator<String> pathKey,
      Parallel parallel) {
    this.document = document;
    this.hasLineage = document.formatVersion() >= 3;
    this.schemas = new TableSchemas(document);
    this.scanner = new FileScanner(open, schemas);
    this.readers =
        new TableFileReaders(
            new FileHasher(scanner, schemas),
            new DeletedPositions(open, pathKey, SpillBuffer.defaultBudget()),
            new DeletedKeys(schemas, scanner),
            new AtomicReference<>(Decoded.NOTHING));
    this.parallel = parallel;
  }

  /** A file that several snapshots share with the same deletes is read once. */
  public RowDigest digest(ScanTask task) {
    HashValue128 identity = KeyTable.keyOf(task.identity().toString());
    RowDigest digest = digests.getIfPresent(identity);
    if (digest == null) {
      digest = digest(task, schemas.byId(task.schemaId()));
      digests.put(identity, digest);
    }
    return digest;
  }

  /**
   * Digests only the columns that an earlier schema had, so that the result compares with one from
   * then.
   */
  public Function<ScanTask, RowDigest> digestAsOf(JsonObject earlierSchema) {
    Schema schema = schemas.asOf(earlierSchema);
    return task -> digest(task, schema);
  }

  private RowDigest digest(ScanTask task, Schema schema) {
    return SharedDecoding.digest(List.of(readOf(task, schema)), parallel).get(0);
  }

  /** What {@link #digest} would read, for {@link SharedDecoding}. */
  public TaskRead readOf(ScanTask task) {
    return readOf(task, schemas.byId(task.schemaId()));
  }

  private TaskRead readOf(ScanTask task, Schema schema) {
    return new TaskRead(readers, task, new Projection(schema, RowShape.Form.ROW, hasLineage(task)));
  }

  /** What the digests so far have decoded of this table's files. */
  public Decoded decoded() {
    return requireNonNull(readers.decoded().get());
  }

  /** Until the first commit after an upgrade, files have no row ids to inherit. */
  private boolean hasLineage(ScanTask task) {
    return hasLineage && task.data().firstRowId() != null;
  }

  private void read(
      ScanTask task, FileScanner.Range range, Schema projection, Consumer<Record> action) {
    Roaring64NavigableMap gone = DeletedRows.in(List.of(readOf(task, projection)), range).get(0);
    if (gone.isEmpty()) {
      scanner.scan(task.data(), range, projection, action);
      return;
    }
    int position = projection.columns().size();
    scanner.scan(
        task.data(),
        range,
        TypeUtil.join(projection, new Schema(MetadataColumns.ROW_POSITION)),
        row -> {
          if (!gone.contains(row.get(position, Long.class))) {
            action.accept(row);
          }
        });
  }

  private void read(ScanTask task, Schema projection, Consumer<Record> action) {
    FileScanner.ranges(task.data()).forEach(range -> read(task, range, projection, action));
  }

  private void forEachRow(ScanTask task, BiConsumer<HashValue128, Record> action) {
    Schema schema = schemas.byId(task.schemaId());
    RowHasher hasher = new RowHasher(schema.asStruct(), RowShape.Form.ROW);
    read(task, schema, row -> action.accept(hasher.hash(row), row));
  }

  /**
   * The positions of a data file that one delete file or vector names. The caller may change the
   * result.
   */
  public Roaring64NavigableMap positions(FileEntry delete, String dataFile) {
    return readers.positions().of(List.of(delete), dataFile);
  }

  /**
   * Reads an equality delete file, and tells whether it has each of its key columns under the right
   * field id.
   */
  public boolean hasKeyColumns(FileEntry equalityDelete) {
    return readers.keys().hasKeyColumns(equalityDelete);
  }

  public void forEachRowId(ScanTask task, LongConsumer action) {
    if (hasLineage(task)) {
      read(task, new Schema(MetadataColumns.ROW_ID), row -> action.accept(row.get(0, Long.class)));
    }
  }

  /**
   * Counts the rows in which a top-level column of the current schema has another value than its
   * initial default.
   */
  public long rowsWithoutInitialDefault(ScanTask task, String column) {
    Types.NestedField field = schemas.byId(document.currentSchemaId()).asStruct().field(column);
    Schema projection = new Schema(field);
    RowHasher hasher = new RowHasher(projection.asStruct(), RowShape.Form.KEY);
    Record initial = GenericRecord.create(projection);
    initial.set(0, TableSchemas.generic(field.type(), field.initialDefault()));
    HashValue128 expected = hasher.hash(initial);
    LongAdder rows = new LongAdder();
    read(task, projection, row -> rows.add(hasher.hash(row).equals(expected) ? 0 : 1));
    return rows.sum();
  }

  /**
   * Up to {@code limit} rows that one task yields more often than the other side's task, as text.
   */
  public List<String> rowsNotIn(
      ScanTask task, RowReader other, Optional<ScanTask> otherTask, int limit) {
    KeyTable available = new KeyTable(otherTask.map(found -> found.data().records()).orElse(0L));
    otherTask.ifPresent(
        found -> other.forEachRow(found, (hash, row) -> available.merge(hash, 1, Long::sum)));
    List<Types.NestedField> columns = schemas.byId(task.schemaId()).columns();
    List<String> rows = new ArrayList<>();
    forEachRow(
        task,
        (hash, row) -> {
          if (available.get(hash) > 0) {
            available.merge(hash, -1, Long::sum);
          } else if (rows.size() < limit) {
            rows.add(
                IntStream.range(0, columns.size())
                    .mapToObj(i -> columns.get(i).name() + "=" + ValueFormatter.value(row.get(i)))
                    .collect(Collectors.joining(", ", "(", ")")));
          }
        });
    return rows;
  }

  /** The key to count: the given columns, or else the table's identifier fields. */
  public List<String> keyColumns(List<String> given) {
    Schema schema = schemas.byId(document.currentSchemaId());
    for (String name : given) {
      if (schema.findField(name) == null) {
        throw IcetugException.usage(
            "The table has no column %s.".formatted(name),
            "Give --key some of: %s."
                .formatted(
                    schema.columns().stream()
                        .map(Types.NestedField::name)
                        .collect(Collectors.joining(", "))));
      }
    }
    return given.isEmpty() ? schema.identifierFieldNames().stream().sorted().toList() : given;
  }

  /** Counts the rows of the current snapshot whose key an earlier row already has. */
  public Uniqueness uniqueness(ScanPlan current, List<String> columns) {
    Schema key = schemas.byId(document.currentSchemaId()).select(columns);
    KeyTable seen = new KeyTable(0);
    LongAdder rows = new LongAdder();
    current.forEach(
        parallel,
        task -> {
          RowHasher hasher = new RowHasher(key.asStruct(), RowShape.Form.KEY);
          read(
              task,
              key,
              row -> {
                HashValue128 hash = hasher.hash(row);
                rows.increment();
                synchronized (seen) {
                  seen.merge(hash, 1, Long::sum);
                }
              });
        });
    return new Uniqueness(columns, rows.sum(), rows.sum() - seen.size());
  }
}
