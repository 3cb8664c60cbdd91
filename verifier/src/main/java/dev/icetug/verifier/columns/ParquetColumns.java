package dev.icetug.verifier.columns;

import dev.icetug.core.IcetugException;
import dev.icetug.verifier.read.StreamedFile;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.apache.iceberg.MetadataColumns;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hashes the rows of a Parquet file without making objects of them. */
public final class ParquetColumns {
  /**
   * Any number of threads may fetch row groups. More of them decoding than there are cores would
   * only starve the JVM's compiler, and so keep the slow code running.
   */
  private static final Semaphore CORES = new Semaphore(Runtime.getRuntime().availableProcessors());

  private final RowShape shape;
  private final NestedReaders.Struct row;
  private final @Nullable ColumnBatches rowIds;
  private final @Nullable ColumnBatches updates;
  private final List<ColumnBatches> columns;
  private final ColumnBatches[] repeated;
  private final RowBytes bytes = new RowBytes();

  private ParquetColumns(MessageType stored, RowShape shape) {
    ReaderPlan plan = new ReaderPlan(stored, shape);
    this.shape = shape;
    this.row = plan.row();
    this.rowIds =
        shape.lineage().flatMap(unused -> plan.lineage(MetadataColumns.ROW_ID)).orElse(null);
    this.updates =
        shape
            .lineage()
            .flatMap(unused -> plan.lineage(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER))
            .orElse(null);
    this.columns = plan.columns();
    this.repeated =
        columns.stream()
            .filter(column -> column.descriptor().getMaxRepetitionLevel() > 0)
            .toArray(ColumnBatches[]::new);
  }

  /**
   * Reads the row groups whose midpoints lie in a range of bytes.
   *
   * @return the reason, if it gives up on a file that is unusual or damaged. Iceberg's reader must
   *     then decide what it holds, and any rows that were passed on count for nothing
   * @throws IcetugException if the storage failed
   */
  public static Optional<String> read(
      StreamedFile file, long start, long end, RowShape shape, HashedRows rows) {
    ParquetReadOptions.Builder options =
        StreamedFile.parquetOptions()
            .withRange(start, end)
            .withCodecFactory(new WholeZstdPages(StreamedFile.parquetCodecs()));
    try (ParquetFileReader reader = file.openParquet(options)) {
      new ParquetColumns(reader.getFileMetaData().getSchema(), shape).read(reader, rows);
      return Optional.empty();
    } catch (IOException | RuntimeException | LinkageError e) {
      Optional<IcetugException> diagnosed = IcetugException.diagnosed(e);
      if (diagnosed.isPresent()) {
        throw diagnosed.get();
      }
      logFallback(file.location(), e);
      return Optional.of(
          e instanceof NotCovered ? IcetugException.reason(e) : "reading it by columns failed");
    }
  }

  /** Any failure but {@link NotCovered} is damage or a bug here, so its trace is logged too. */
  private static void logFallback(String location, Throwable cause) {
    Logger log = LoggerFactory.getLogger(ParquetColumns.class);
    if (cause instanceof NotCovered) {
      log.info("{} is left to Iceberg's slower reader: {}", location, cause.getMessage());
    } else {
      log.warn(
          "{} is left to Iceberg's slower reader, because reading it by columns failed",
          location,
          cause);
    }
  }

  private void read(ParquetFileReader reader, HashedRows rows) throws IOException {
    reader.setRequestedSchema(columns.stream().map(ColumnBatches::descriptor).toList());
    for (BlockMetaData group : reader.getRowGroups()) {
      if (group.getRowCount() <= 0 || group.getRowIndexOffset() < 0) {
        throw new NotCovered("a row group without rows, or without a position");
      }
      try (PageReadStore pages = reader.readNextRowGroup()) {
        CORES.acquireUninterruptibly();
        try {
          decode(group, pages, rows);
        } finally {
          CORES.release();
        }
      }
    }
  }

  private void decode(BlockMetaData group, PageReadStore pages, HashedRows rows)
      throws IOException {
    for (ColumnBatches column : columns) {
      column.start(pages);
    }
    long end = group.getRowIndexOffset() + group.getRowCount();
    for (long position = group.getRowIndexOffset(); position < end; position++) {
      readRow(position, rows);
    }
    columns.forEach(ColumnBatches::finish);
  }

  private void readRow(long position, HashedRows rows) {
    for (ColumnBatches column : repeated) {
      if (column.repetition() != 0) {
        throw new NotCovered("a row that starts within a list");
      }
    }
    row.writeMembers(bytes.cutTo(0));
    if (shape.form() == RowShape.Form.ROW) {
      bytes.putInt(RowBytes.END_OF_STRUCT);
    }
    long rowId = HashedRows.NO_LINEAGE;
    long lastUpdated = HashedRows.NO_LINEAGE;
    if (shape.lineage().isPresent()) {
      RowShape.Lineage inherited = shape.lineage().get();
      rowId = storedOr(rowIds, inherited.firstRowId() + position);
      lastUpdated = storedOr(updates, inherited.sequenceNumber());
    }
    rows.add(position, bytes.hashFrom(0), rowId, lastUpdated);
  }

  private static long storedOr(@Nullable ColumnBatches column, long inherited) {
    return column == null ? inherited : column.takeLong(inherited);
  }
}
