package dev.icetug.testkit;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;

/** Plants one change in a local table, and keeps every recorded manifest length true. */
public final class Tamper {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Path metadata;
  private String codec = "deflate";
  private UnaryOperator<String> header = UnaryOperator.identity();

  public Tamper(String metadataFile) {
    this.metadata = DiskFileIO.path(metadataFile);
  }

  /** The codec of the Avro files written from now on. */
  public Tamper compressing(String newCodec) {
    codec = newCodec;
    return this;
  }

  /** Edits the schema and each other header value of the Avro files written from now on. */
  public Tamper editingHeaders(UnaryOperator<String> edit) {
    header = edit;
    return this;
  }

  public Tamper json(Consumer<ObjectNode> edit) throws IOException {
    ObjectNode root = (ObjectNode) JSON.readTree(metadata.toFile());
    edit.accept(root);
    JSON.writeValue(metadata.toFile(), root);
    return this;
  }

  /** Edits each record of each manifest list. */
  public Tamper lists(Consumer<GenericRecord> edit) throws IOException {
    for (Path list : listFiles()) {
      avro(list, records -> records.forEach(edit));
    }
    return this;
  }

  /**
   * Edits the {@code data_file} of each entry with the given content: 0 data, 1 position deletes.
   */
  public Tamper files(int content, Consumer<GenericRecord> edit) throws IOException {
    return entries(
        entry -> {
          GenericRecord file = (GenericRecord) entry.get("data_file");
          if (file.hasField("content") ? file.get("content").equals(content) : content == 0) {
            edit.accept(file);
          }
        });
  }

  public Tamper entries(Consumer<GenericRecord> edit) throws IOException {
    return manifests(records -> records.forEach(edit));
  }

  /** Edits the entries of each manifest as a list. */
  public Tamper manifests(Consumer<List<GenericRecord>> edit) throws IOException {
    Set<Path> manifests = new TreeSet<>();
    for (Path list : listFiles()) {
      records(list).forEach(record -> manifests.add(manifestOf(record)));
    }
    for (Path manifest : manifests) {
      avro(manifest, edit);
    }
    return lists(record -> record.put("manifest_length", manifestOf(record).toFile().length()));
  }

  /** Records the real length of each position delete file, after one was replaced. */
  public Tamper measureDeletes() throws IOException {
    return files(
        1,
        file ->
            file.put(
                "file_size_in_bytes",
                DiskFileIO.path(file.get("file_path").toString()).toFile().length()));
  }

  private static Path manifestOf(GenericRecord listed) {
    return DiskFileIO.path(listed.get("manifest_path").toString());
  }

  public List<Path> listFiles() throws IOException {
    return JSON.readTree(metadata.toFile()).findValuesAsText("manifest-list").stream()
        .map(DiskFileIO::path)
        .toList();
  }

  public static List<GenericRecord> records(Path file) throws IOException {
    try (DataFileReader<GenericRecord> reader =
        new DataFileReader<>(file.toFile(), new GenericDatumReader<>())) {
      List<GenericRecord> records = new ArrayList<>();
      reader.forEach(records::add);
      return records;
    }
  }

  /** Writes an Avro file again with edited records, and the same schema and header. */
  public Tamper avro(Path file, Consumer<List<GenericRecord>> edit) throws IOException {
    List<GenericRecord> records = records(file);
    edit.accept(records);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataFileReader<GenericRecord> reader =
            new DataFileReader<>(file.toFile(), new GenericDatumReader<>());
        DataFileWriter<GenericRecord> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
      reader.getMetaKeys().stream()
          .filter(key -> !key.startsWith("avro."))
          .forEach(key -> writer.setMeta(key, header.apply(reader.getMetaString(key))));
      writer
          .setCodec(CodecFactory.fromString(codec))
          .create(
              new org.apache.avro.Schema.Parser()
                  .parse(header.apply(reader.getSchema().toString())),
              bytes);
      for (GenericRecord record : records) {
        writer.append(record);
      }
    }
    Files.write(file, bytes.toByteArray());
    return this;
  }

  /** Cuts an Avro file after its header, which leaves a valid file without records. */
  public static void cutAtBlockBoundary(Path file) throws IOException {
    try (DataFileReader<GenericRecord> reader =
        new DataFileReader<>(file.toFile(), new GenericDatumReader<>())) {
      Disk.shorten(file, Files.size(file) - reader.previousSync());
    }
  }
}
