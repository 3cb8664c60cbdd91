package dev.icetug.verifier.spill;

import static java.util.Objects.requireNonNull;

import dev.icetug.core.TemporaryFolder;
import dev.icetug.core.spill.SpillBuffer;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * The positions of delete files, by data file, in a temporary file. That is made on first use, and
 * is gone once this object is. Safe for concurrent use.
 */
public final class SpilledPositions {
  private final KeyTable offsets = new KeyTable(0);
  private @Nullable FileChannel file;

  public synchronized void add(String deleteFile, Map<String, Roaring64NavigableMap> byDataFile) {
    try {
      if (file == null) {
        file = SpillBuffer.temporaryFile();
      }
      file.position(file.size());
      for (Map.Entry<String, Roaring64NavigableMap> entry : byDataFile.entrySet()) {
        note(deleteFile + "\n" + entry.getKey(), file.position());
        DataOutputStream out =
            new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file)));
        entry.getValue().serialize(out);
        out.flush();
      }
    } catch (IOException e) {
      throw TemporaryFolder.failure(e);
    }
    // Noted last, so that a file that was written in part is not taken to be whole.
    note(deleteFile, 0);
  }

  public synchronized boolean has(String deleteFile) {
    return offsetOf(deleteFile) >= 0;
  }

  /** Empty if the delete file names no row of the data file. */
  public synchronized Optional<Roaring64NavigableMap> find(String deleteFile, String dataFile) {
    long offset = offsetOf(deleteFile + "\n" + dataFile);
    if (offset < 0) {
      return Optional.empty();
    }
    try {
      Roaring64NavigableMap positions = new Roaring64NavigableMap();
      InputStream in = Channels.newInputStream(requireNonNull(file).position(offset));
      positions.deserialize(new DataInputStream(new BufferedInputStream(in)));
      return Optional.of(positions);
    } catch (IOException e) {
      throw TemporaryFolder.failure(e);
    }
  }

  private void note(String key, long offset) {
    offsets.merge(KeyTable.keyOf(key), offset + 1, (old, now) -> now);
  }

  private long offsetOf(String key) {
    return offsets.get(KeyTable.keyOf(key)) - 1;
  }
}
