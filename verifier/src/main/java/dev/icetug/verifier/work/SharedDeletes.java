package dev.icetug.verifier.work;

import dev.icetug.core.spill.Unpacker;
import dev.icetug.verifier.model.FileEntry;
import dev.icetug.verifier.spill.EntriesByKey;
import dev.icetug.verifier.spill.PackedEntries;
import java.util.List;

/** The deletes that packed tasks refer to by number. One thread adds them, and then many read. */
public final class SharedDeletes implements AutoCloseable {
  private final EntriesByKey entries = new EntriesByKey();

  public void add(byte[] record) {
    Unpacker in = new Unpacker(record);
    entries.add(Long.toString(in.number()), PackedEntries.unpack(in));
  }

  List<FileEntry> get(long number) {
    return entries.get(Long.toString(number));
  }

  @Override
  public void close() {
    entries.close();
  }
}
