package dev.icetug.verifier;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icetug.testkit.DiskFileIO;
import dev.icetug.testkit.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.util.JsonUtil;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.Type;

/** Writes files as writers other than Iceberg do, and imports them into tables of one column. */
final class ImportedFiles {
  private final Path dir;
  private int tables;

  ImportedFiles(Path dir) {
    this.dir = dir;
  }

  /** A table whose column c has the given type, in the JSON of a schema. */
  TestTable table(String type) {
    Schema schema =
        SchemaParser.fromJson(
            "{'type':'struct','fields':[{'id':1,'name':'c','required':false,'type':%s}]}"
                .formatted(type.startsWith("{") ? type : "'" + type + "'")
                .replace('\'', '"'));
    TestTable table =
        TestTable.create(
            new DiskFileIO(), dir + "/t" + tables++, 2, schema, PartitionSpec.unpartitioned());
    return table.set(
        "schema.name-mapping.default",
        NameMappingParser.toJson(MappingUtil.create(table.table().schema())));
  }

  static Path fileIn(TestTable table, String format) throws IOException {
    return Files.createDirectories(Path.of(table.location(), "data")).resolve("imported." + format);
  }

  static TestTable add(TestTable table, Path file, long rows) throws IOException {
    table
        .table()
        .newAppend()
        .appendFile(
            DataFiles.builder(table.table().spec())
                .withPath(file.toString())
                .withFileSizeInBytes(Files.size(file))
                .withRecordCount(rows)
                .build())
        .commit();
    return table;
  }

  /** Each value is JSON, with an object for a group and an array for a repeated field. */
  TestTable parquet(
      String type,
      String column,
      String values,
      UnaryOperator<ExampleParquetWriter.Builder> options)
      throws IOException {
    TestTable table = table(type);
    Path file = fileIn(table, "parquet");
    MessageType stored = MessageTypeParser.parseMessageType("message m { %s }".formatted(column));
    JsonNode rows = json(values);
    try (ParquetWriter<Group> out =
        options
            .apply(ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(stored))
            .build()) {
      for (JsonNode value : rows) {
        Group row = new SimpleGroup(stored);
        fill(row, "c", value);
        out.write(row);
      }
    }
    return add(table, file, rows.size());
  }

  static JsonNode json(String text) throws IOException {
    return JsonUtil.mapper().readTree(text.replace('\'', '"'));
  }

  private static void fill(Group parent, String name, JsonNode values) {
    Type type = parent.getType().getType(name);
    for (JsonNode value : values.isArray() ? values : List.of(values)) {
      if (value.isObject()) {
        Group group = parent.addGroup(name);
        for (Map.Entry<String, JsonNode> member : value.properties()) {
          fill(group, member.getKey(), member.getValue());
        }
      } else if (!value.isNull()) {
        switch (type.asPrimitiveType().getPrimitiveTypeName()) {
          case INT32 -> parent.add(name, value.intValue());
          case INT64 -> parent.add(name, value.longValue());
          case DOUBLE -> parent.add(name, value.doubleValue());
          default -> parent.add(name, value.asText());
        }
      }
    }
  }
}
