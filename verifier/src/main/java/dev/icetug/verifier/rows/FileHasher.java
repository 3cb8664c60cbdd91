package dev.icetug.verifier.rows;

import static java.util.Objects.requireNonNull;

import dev.icetug.verifier.columns.HashedRows;
import dev.icetug.verifier.columns.RowBytes;
import dev.icetug.verifier.columns.RowShape;
import dev.icetug.verifier.model.FileEntry;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Hashes the rows of one table's data files. Parquet is read by columns where that covers the file,
 * and all else as records with Iceberg's readers. Both give the same hashes.
 */
final class FileHasher {
  /** Files with the same bytes give the same hashes when these are equal. */
  record Interpretation(
      String format,
      boolean encrypted,
      Types.StructType columns,
      boolean lineage,
      Optional<String> nameMapping,
      Map<Integer, @Nullable Object> constants) {}

  private final FileScanner scanner;
  private final TableSchemas schemas;

  FileHasher(FileScanner scanner, TableSchemas schemas) {
    this.scanner = scanner;
    this.schemas = schemas;
  }

  Interpretation interpretation(FileEntry file, Projection projection) {
    return new Interpretation(
        file.format(),
        file.encrypted(),
        projection.schema().asStruct(),
        projection.lineage(),
        schemas.nameMappingText(),
        schemas.constants(file, projection.schema()));
  }

  <R extends HashedRows> Hashed<R> read(
      FileEntry file, FileScanner.Range range, Projection projection, Supplier<R> newReceiver) {
    Optional<String> fallback = Optional.empty();
    if (file.format().equals("PARQUET")) {
      R rows = newReceiver.get();
      fallback = readColumns(file, range, projection, rows);
      if (fallback.isEmpty()) {
        return new Hashed<>(rows, fallback);
      }
    }
    R rows = newReceiver.get();
    readRecords(file, range, projection, rows);
    return new Hashed<>(rows, fallback);
  }

  /** Returns the reason if the Parquet file is left to {@link #readRecords}. */
  Optional<String> readColumns(
      FileEntry file, FileScanner.Range range, Projection projection, HashedRows rows) {
    return scanner.scanColumns(file, range, () -> shape(file, projection), rows);
  }

  private RowShape shape(FileEntry file, Projection projection) {
    Map<Integer, Optional<RowBytes>> constants = new HashMap<>();
    schemas
        .constants(file, projection.schema())
        .forEach(
            (id, value) -> constants.put(id, Optional.ofNullable(value).map(RowHasher::bytesOf)));
    Map<Integer, RowBytes> defaults = new HashMap<>();
    for (Types.NestedField field : projection.schema().columns()) {
      Object initial = TableSchemas.generic(field.type(), field.initialDefault());
      if (initial != null) {
        defaults.put(field.fieldId(), RowHasher.bytesOf(initial));
      }
    }
    Optional<RowShape.Lineage> lineage =
        projection.lineage()
            ? Optional.of(
                new RowShape.Lineage(requireNonNull(file.firstRowId()), file.dataSequence()))
            : Optional.empty();
    return new RowShape(
        projection.schema(),
        projection.form(),
        schemas.nameMapping(),
        constants,
        defaults,
        lineage);
  }

  void readRecords(
      FileEntry file, FileScanner.Range range, Projection projection, HashedRows rows) {
    RowHasher hasher = new RowHasher(projection.schema().asStruct(), projection.form());
    int width = projection.schema().columns().size();
    boolean lineage = projection.lineage();
    boolean positions = rows.needsPositions();
    Schema columns =
        lineage ? MetadataColumns.schemaWithRowLineage(projection.schema()) : projection.schema();
    int position = columns.columns().size();
    scanner.scan(
        file,
        range,
        positions ? TypeUtil.join(columns, new Schema(MetadataColumns.ROW_POSITION)) : columns,
        row ->
            rows.add(
                positions ? row.get(position, Long.class) : 0,
                hasher.hash(row),
                lineage ? lineageAt(row, width) : HashedRows.NO_LINEAGE,
                lineage ? lineageAt(row, width + 1) : HashedRows.NO_LINEAGE));
  }

  private static long lineageAt(Record row, int column) {
    Long value = row.get(column, Long.class);
    return value == null ? HashedRows.NO_LINEAGE : value;
  }
}
