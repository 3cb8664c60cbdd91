package dev.icetug.verifier.mapreduce;

import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.verifier.compare.JobResults;
import dev.icetug.verifier.rows.Decoded;
import dev.icetug.verifier.spill.TemporaryStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Text;
import org.h2.mvstore.MVStore;

/** The results of a job, kept in a temporary file. */
final class JobOutput implements AutoCloseable {
  /** The key under which each map says what it decoded of a table. */
  static final String DECODED = "decoded";

  private final MVStore store = TemporaryStore.open();
  private final Map<String, byte[]> results = store.openMap("results");
  private final Map<String, Decoded> decoded = new HashMap<>();

  static String keyOf(String tableId, String key) {
    return tableId + " " + key;
  }

  void read(FileSystem fs, Path folder, Configuration conf) throws IOException {
    Text key = new Text();
    BytesWritable value = new BytesWritable();
    for (FileStatus part : fs.listStatus(folder, path -> path.getName().startsWith("part-"))) {
      try (SequenceFile.Reader reader =
          new SequenceFile.Reader(conf, SequenceFile.Reader.file(part.getPath()))) {
        while (reader.next(key, value)) {
          add(key.toString(), value.copyBytes());
        }
      }
    }
  }

  private void add(String key, byte[] json) throws IOException {
    if (key.substring(key.indexOf(' ') + 1).equals(DECODED)) {
      decoded.merge(key, Decoded.from(Json.parse(json)), Decoded::plus);
    } else {
      results.put(key, json);
    }
  }

  JobResults of(String tableId) {
    return new JobResults(
        key -> find(keyOf(tableId, key)),
        decoded.getOrDefault(keyOf(tableId, DECODED), Decoded.NOTHING));
  }

  private Optional<JsonObject> find(String key) {
    byte[] json = results.get(key);
    try {
      return json == null ? Optional.empty() : Optional.of(Json.parse(json));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    store.closeImmediately();
  }
}
