package dev.icetug.verifier.read;

import dev.icetug.core.IcetugException;
import dev.icetug.verifier.model.AvroBlocks;
import java.io.IOException;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReadStore;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.DummyRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.FileMetaData;

/**
 * Tells damage from a sound file that cannot be read as rows of its table. Iceberg's readers throw
 * the same exceptions for both, so the file is decoded again, in its own schema and with its
 * format's own library. Only a file that fails there too is damaged.
 */
public final class SecondReading {
  private SecondReading() {}

  /** Explains why the rows in a range of a file's bytes could not be read. */
  public static IcetugException explain(
      StreamedFile file, String format, long start, long length, Throwable failure) {
    if (IcetugException.diagnosed(failure).isPresent()) {
      return DataFiles.explainRows(file.location(), failure);
    }
    try {
      switch (format) {
        case "PARQUET" -> decodeParquet(file, start, length);
        case "ORC" -> decodeOrc(file, start, length);
        default -> decodeAvro(file);
      }
    } catch (IOException | RuntimeException | LinkageError e) {
      return DataFiles.explainRows(file.location(), e);
    }
    return DataFiles.unsupported(
            file.location(),
            "it decodes as %s, but not as rows of this table (%s)"
                .formatted(format, IcetugException.reason(failure)))
        .causedBy(failure);
  }

  private static void decodeAvro(StreamedFile file) throws IOException {
    file.input().seek(0);
    new AvroBlocks(file.location(), file.input()).decodeRecords();
  }

  private static void decodeOrc(StreamedFile file, long start, long length) throws IOException {
    try (Reader reader = OrcFiles.open(file.location(), file.input());
        RecordReader rows = reader.rows(reader.options().range(start, length))) {
      VectorizedRowBatch batch = reader.getSchema().createRowBatch();
      while (rows.nextBatch(batch)) {
        batch.reset();
      }
    }
  }

  private static void decodeParquet(StreamedFile file, long start, long length) throws IOException {
    try (ParquetFileReader reader =
        file.openParquet(
            StreamedFile.parquetOptions()
                .withRange(start, start + length)
                .usePageChecksumVerification(true)
                .withCodecFactory(StreamedFile.parquetCodecs()))) {
      FileMetaData footer = reader.getFileMetaData();
      for (int i = 0; i < reader.getRowGroups().size(); i++) {
        BlockMetaData group = reader.getRowGroups().get(i);
        if (group.getRowCount() == 0) {
          continue;
        }
        try (PageReadStore pages = reader.readRowGroup(i)) {
          ColumnReadStore store =
              new ColumnReadStoreImpl(
                  pages,
                  new DummyRecordConverter(footer.getSchema()).getRootConverter(),
                  footer.getSchema(),
                  footer.getCreatedBy());
          for (ColumnDescriptor column : footer.getSchema().getColumns()) {
            long entries = pages.getPageReader(column).getTotalValueCount();
            if (countRows(store.getColumnReader(column), entries) != group.getRowCount()) {
              throw new IOException(
                  "the column %s has another number of rows than its row group"
                      .formatted(String.join(".", column.getPath())));
            }
          }
        }
      }
    }
  }

  private static long countRows(ColumnReader column, long entries) throws IOException {
    ColumnDescriptor limits = column.getDescriptor();
    long rows = 0;
    for (long i = 0; i < entries; i++) {
      if (column.getCurrentDefinitionLevel() > limits.getMaxDefinitionLevel()
          || column.getCurrentRepetitionLevel() > limits.getMaxRepetitionLevel()) {
        throw new IOException("a value lies deeper than its column");
      }
      rows += column.getCurrentRepetitionLevel() == 0 ? 1 : 0;
      if (column.getCurrentDefinitionLevel() == limits.getMaxDefinitionLevel()) {
        decodeValue(column);
      }
      column.consume();
    }
    return rows;
  }

  /** Skipping a value would not look it up in the dictionary. */
  private static void decodeValue(ColumnReader column) {
    switch (column.getDescriptor().getPrimitiveType().getPrimitiveTypeName()) {
      case BOOLEAN -> column.getBoolean();
      case INT32 -> column.getInteger();
      case INT64 -> column.getLong();
      case FLOAT -> column.getFloat();
      case DOUBLE -> column.getDouble();
      default -> column.getBinary();
    }
  }
}
