package dev.icetug.verifier.read;

import dev.icetug.verifier.model.AvroValues;
import dev.icetug.verifier.model.ManifestCursor;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.conf.HadoopParquetConfiguration;
import org.apache.parquet.conf.ParquetConfiguration;
import org.apache.parquet.example.DummyRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/**
 * Reads Parquet position deletes with Parquet's own column readers. Engines push {@code file_path =
 * X} down, so the statistics, page index and bloom filter of that column must admit its rows too.
 */
final class ParquetPositions {
  static final ParquetConfiguration SETTINGS =
      new HadoopParquetConfiguration(new Configuration(false));

  private ParquetPositions() {}

  static Optional<String> read(StreamedFile file, PositionDeletes.Visitor visitor)
      throws IOException {
    ParquetReadOptions.Builder options =
        StreamedFile.parquetOptions()
            .usePageChecksumVerification(true)
            .withCodecFactory(StreamedFile.parquetCodecs());
    Optional<String> hazard = Optional.empty();
    try (ParquetFileReader reader = file.openParquet(options)) {
      MessageType whole = reader.getFileMetaData().getSchema();
      MessageType schema =
          new MessageType(
              whole.getName(),
              column(whole, ManifestCursor.DELETE_PATH_ID, "file_path"),
              column(whole, PositionDeletes.POS_ID, "pos"));
      reader.setRequestedSchema(schema);
      if (!hasId(schema.getType(0), ManifestCursor.DELETE_PATH_ID)
          || !hasId(schema.getType(1), PositionDeletes.POS_ID)) {
        hazard = Optional.of(PositionDeletes.NO_FIELD_IDS);
      }
      for (BlockMetaData group : reader.getRowGroups()) {
        if (group.getRowCount() > 0) {
          Set<Binary> paths = readGroup(reader, schema, visitor);
          hazard =
              hazard.isPresent()
                  ? hazard
                  : findObstacle(reader, group, schema.getFieldName(0), paths);
        }
      }
    }
    return hazard;
  }

  private static boolean hasId(Type field, int id) {
    return field.getId() != null && field.getId().intValue() == id;
  }

  private static Type column(MessageType schema, int id, String name) throws IOException {
    return schema.getFields().stream()
        .filter(field -> hasId(field, id))
        .findFirst()
        .or(
            () ->
                schema.getFields().stream()
                    .filter(field -> field.getName().equals(name))
                    .findFirst())
        .orElseThrow(() -> new IOException("it has no " + name + " column"));
  }

  @SuppressWarnings("ReferenceEquality")
  private static Set<Binary> readGroup(
      ParquetFileReader reader, MessageType schema, PositionDeletes.Visitor visitor)
      throws IOException {
    Set<Binary> distinct = new HashSet<>();
    try (PageReadStore pages = reader.readNextRowGroup()) {
      ColumnReadStoreImpl store =
          new ColumnReadStoreImpl(
              pages,
              new DummyRecordConverter(schema).getRootConverter(),
              schema,
              reader.getFileMetaData().getCreatedBy());
      ColumnReader paths = store.getColumnReader(schema.getColumns().get(0));
      ColumnReader positions = store.getColumnReader(schema.getColumns().get(1));
      Binary last = null;
      Binary previous = null;
      String path = "";
      for (long left = pages.getRowCount(); left > 0; left--) {
        Binary current = paths.getBinary();
        // A dictionary gives the same object each time, which saves comparing the bytes.
        if (current != last && !current.equals(previous)) {
          previous = current.copy();
          distinct.add(previous);
          path = current.toStringUsingUTF8();
        }
        last = current;
        visitor.deleted(path, positions.getLong());
        paths.consume();
        positions.consume();
      }
    }
    return distinct;
  }

  private static Optional<String> findObstacle(
      ParquetFileReader reader, BlockMetaData group, String name, Set<Binary> paths)
      throws IOException {
    ColumnChunkMetaData chunk =
        group.getColumns().stream()
            .filter(column -> column.getPath().equals(ColumnPath.get(name)))
            .findFirst()
            .orElseThrow();
    Statistics<?> statistics = chunk.getStatistics();
    ColumnIndex index = reader.readColumnIndex(chunk);
    BloomFilter bloom = reader.readBloomFilter(chunk);
    for (Binary path : paths) {
      byte[] bytes = path.getBytes();
      if (statistics != null
          && statistics.hasNonNullValue()
          && !between(statistics.getMinBytes(), bytes, statistics.getMaxBytes())) {
        return Optional.of("its Parquet statistics leave out " + path.toStringUsingUTF8());
      }
      if (index != null
          && IntStream.range(0, index.getMinValues().size())
              .noneMatch(
                  page ->
                      between(
                          AvroValues.bytes(index.getMinValues().get(page)),
                          bytes,
                          AvroValues.bytes(index.getMaxValues().get(page))))) {
        return Optional.of("its Parquet page index leaves out " + path.toStringUsingUTF8());
      }
      if (bloom != null && !bloom.findHash(bloom.hash(path))) {
        return Optional.of("its Parquet bloom filter leaves out " + path.toStringUsingUTF8());
      }
    }
    return Optional.empty();
  }

  private static boolean between(byte[] lower, byte[] value, byte[] upper) {
    return Arrays.compareUnsigned(lower, value) <= 0 && Arrays.compareUnsigned(value, upper) <= 0;
  }
}
