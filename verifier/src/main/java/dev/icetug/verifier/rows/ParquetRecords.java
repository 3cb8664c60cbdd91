package dev.icetug.verifier.rows;

import static java.util.Objects.requireNonNull;

import dev.icetug.verifier.read.StreamedFile;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetValueReader;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * Reads a Parquet file as records. Iceberg's reader makes them, and is shown the file in its {@link
 * StandardLayout}.
 */
record ParquetRecords(
    Schema projection, Optional<NameMapping> mapping, Map<Integer, @Nullable Object> constants) {

  /** A row group whose columns are asked for by their paths in the standard layout. */
  private record Renamed(PageReadStore pages, Map<ColumnDescriptor, ColumnDescriptor> storedAs)
      implements PageReadStore {
    @Override
    public PageReader getPageReader(ColumnDescriptor column) {
      return pages.getPageReader(requireNonNull(storedAs.get(column)));
    }

    @Override
    public long getRowCount() {
      return pages.getRowCount();
    }

    @Override
    public Optional<Long> getRowIndexOffset() {
      return pages.getRowIndexOffset();
    }
  }

  /** Reads the row groups whose midpoints lie in a range of bytes, into one reused record. */
  void read(StreamedFile file, long start, long end, Consumer<Record> action) throws IOException {
    try (ParquetFileReader reader =
        file.openParquet(
            StreamedFile.parquetOptions()
                .withRange(start, end)
                .withCodecFactory(StreamedFile.parquetCodecs()))) {
      read(reader, action);
    }
  }

  private void read(ParquetFileReader reader, Consumer<Record> action) throws IOException {
    MessageType stored = reader.getFileMetaData().getSchema();
    MessageType standard = StandardLayout.of(stored, projection);
    MessageType withIds;
    MessageType wanted;
    if (ParquetSchemaUtil.hasIds(standard) || mapping.isPresent()) {
      withIds =
          ParquetSchemaUtil.hasIds(standard)
              ? standard
              : ParquetSchemaUtil.applyNameMapping(standard, mapping.orElseThrow());
      wanted = ParquetSchemaUtil.pruneColumns(withIds, projection);
    } else {
      withIds = ParquetSchemaUtil.addFallbackIds(standard);
      wanted = ParquetSchemaUtil.pruneColumnsFallback(standard, projection);
    }

    Map<ColumnDescriptor, ColumnDescriptor> storedAs = new HashMap<>();
    UnsignedColumns unsigned = new UnsignedColumns();
    List<ColumnDescriptor> storedColumns = stored.getColumns();
    List<ColumnDescriptor> columns = withIds.getColumns();
    for (int i = 0; i < columns.size(); i++) {
      storedAs.put(columns.get(i), storedColumns.get(i));
      Type.ID id = columns.get(i).getPrimitiveType().getId();
      if (id != null) {
        unsigned.add(id.intValue(), storedColumns.get(i).getPrimitiveType());
      }
    }
    reader.setRequestedSchema(wanted.getColumns().stream().map(storedAs::get).toList());

    ParquetValueReader<Record> records =
        GenericParquetReaders.buildReader(projection, withIds, constants);
    Record row = null;
    for (int group = 0; group < reader.getRowGroups().size(); group++) {
      if (reader.getRowGroups().get(group).getRowCount() == 0) {
        continue;
      }
      try (PageReadStore pages = reader.readRowGroup(group)) {
        records.setPageSource(new Renamed(pages, storedAs));
        for (long left = pages.getRowCount(); left > 0; left--) {
          row = records.read(row);
          unsigned.correct(row);
          action.accept(row);
        }
      }
    }
  }
}
