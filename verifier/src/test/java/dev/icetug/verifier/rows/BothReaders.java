package dev.icetug.verifier.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.HashValue128;
import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.plan.FileKind;
import dev.icetug.core.storage.Storage;
import dev.icetug.verifier.columns.HashedRows;
import dev.icetug.verifier.model.FileEntry;
import dev.icetug.verifier.model.TableDocument;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;

/** Reads one Parquet file by columns and as records, under a schema of the test's choice. */
final class BothReaders {
  record Row(long position, HashValue128 values, long rowId, long lastUpdated) {}

  private final FileHasher hasher;
  private final FileEntry entry;

  /**
   * With a {@code partition} value, the table is partitioned by the identity of its first column.
   */
  BothReaders(Path file, Schema schema, Optional<NameMapping> mapping, List<Object> partition)
      throws IOException {
    String spec =
        partition.isEmpty()
            ? ""
            : "{\"source-id\":%d,\"name\":\"p\",\"transform\":\"identity\"}"
                .formatted(schema.columns().get(0).fieldId());
    JsonObject table =
        Json.parse(
            "{\"format-version\":3,\"location\":\"/t\",\"schemas\":[%s],\"partition-spec\":[%s]}"
                .formatted(SchemaParser.toJson(schema), spec)
                .getBytes(UTF_8));
    mapping.ifPresent(
        names ->
            table.put(
                "properties",
                new JsonObject()
                    .put("schema.name-mapping.default", NameMappingParser.toJson(names))));
    TableSchemas schemas =
        new TableSchemas(TableDocument.read("t.json", SeekableInput.of(Json.bytes(table))));
    this.hasher =
        new FileHasher(
            new FileScanner(data -> Storage.local().open(data.path()), schemas), schemas);
    this.entry =
        new FileEntry(
            1,
            FileKind.DATA,
            file.toString(),
            "PARQUET",
            0,
            partition,
            0,
            Files.size(file),
            1L,
            7L,
            7L,
            500L,
            List.of(),
            List.of(),
            null,
            -1,
            -1,
            null,
            null,
            false);
  }

  /** Empty if the file is left to the other reader. */
  Optional<List<Row>> byColumns(Projection projection, FileScanner.Range range) {
    List<Row> rows = new ArrayList<>();
    return hasher.readColumns(entry, range, projection, into(rows)).isEmpty()
        ? Optional.of(rows)
        : Optional.empty();
  }

  List<Row> asRecords(Projection projection, FileScanner.Range range) {
    List<Row> rows = new ArrayList<>();
    hasher.readRecords(entry, range, projection, into(rows));
    return rows;
  }

  private static HashedRows into(List<Row> rows) {
    return (position, values, rowId, lastUpdated) ->
        rows.add(new Row(position, values, rowId, lastUpdated));
  }
}
