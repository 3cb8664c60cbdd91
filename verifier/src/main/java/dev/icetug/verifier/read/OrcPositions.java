package dev.icetug.verifier.read;

import java.io.IOException;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.orc.GenericOrcReader;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.orc.ORC;

/**
 * Reads ORC position deletes with Iceberg's reader. Kept apart so that other formats do not load
 * it.
 */
final class OrcPositions {
  private OrcPositions() {}

  static void read(StreamedFile file, PositionDeletes.Visitor visitor) throws IOException {
    Schema schema = DeleteSchemaUtil.pathPosSchema();
    try (CloseableIterable<Record> rows =
        ORC.read(file.anonymous())
            .project(schema)
            .createReaderFunc(type -> GenericOrcReader.buildReader(schema, type))
            .build()) {
      rows.forEach(row -> visitor.deleted(row.get(0, String.class), row.get(1, Long.class)));
    }
  }
}
