package dev.icetug.it;

import dev.icetug.testkit.Reading;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.function.Function;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;

/** One file of a replica's current version, and a way to lose it. */
record FileDamage(FileIO io, String file, byte[] sound, Way way) {
  enum Way {
    DELETED,
    /** It keeps its length, and on a local disk its time. */
    CORRUPTED
  }

  enum Victim {
    DATA_FILE(FileDamage::firstDataFile),
    MANIFEST_LIST(table -> table.currentSnapshot().manifestListLocation()),
    METADATA_FILE(Reading::metadataFile);

    @SuppressWarnings("ImmutableEnumChecker") // The functions have no state.
    private final Function<Table, String> find;

    Victim(Function<Table, String> find) {
      this.find = find;
    }
  }

  static FileDamage plan(Table replica, Victim victim, Way way) throws IOException {
    String file = victim.find.apply(replica);
    return new FileDamage(replica.io(), file, read(replica.io(), file), way);
  }

  private static String firstDataFile(Table table) {
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
      return tasks.iterator().next().file().location();
    } catch (IOException e) {
      throw new IllegalStateException(e);
    }
  }

  void inflict() throws IOException {
    if (way == Way.DELETED) {
      io.deleteFile(file);
      return;
    }
    byte[] corrupt = corrupt();
    if (file.startsWith("/")) {
      Path path = Path.of(file);
      FileTime time = Files.getLastModifiedTime(path);
      Files.write(path, corrupt, StandardOpenOption.WRITE);
      Files.setLastModifiedTime(path, time);
    } else {
      write(io, file, corrupt);
    }
  }

  private byte[] corrupt() {
    byte[] corrupt = sound.clone();
    // The middle of a small Avro file is the text of its schema, where a change may harm no reader.
    corrupt[file.endsWith(".avro") ? corrupt.length - 1 : corrupt.length / 2] ^= 1;
    return corrupt;
  }

  boolean isStillThere() throws IOException {
    return !io.newInputFile(file).exists() || Arrays.equals(read(io, file), corrupt());
  }

  static byte[] read(FileIO io, String file) throws IOException {
    try (InputStream in = io.newInputFile(file).newStream()) {
      return in.readAllBytes();
    }
  }

  static void write(FileIO io, String file, byte[] bytes) throws IOException {
    try (OutputStream out = io.newOutputFile(file).createOrOverwrite()) {
      out.write(bytes);
    }
  }
}
