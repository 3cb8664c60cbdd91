package dev.icetug.verifier.compare;

import dev.icetug.core.io.FileInfo;
import dev.icetug.core.spill.Packer;
import dev.icetug.core.spill.SpillSorter;
import dev.icetug.core.spill.Unpacker;
import dev.icetug.verifier.findings.Finding.Side;
import dev.icetug.verifier.spill.KeyTable;

/** What the stores said of the files that a comparison looked at. Safe for concurrent use. */
public final class FileVersions implements AutoCloseable {
  private final SpillSorter files = new SpillSorter();

  void add(Side side, String location, FileInfo info) {
    // Never zero, which a table of keys gives for a file that it does not know.
    long version = KeyTable.keyOf(info.length() + " " + info.version()).getAsLong() | 1;
    files.add(new Packer().text(side + " " + location).number(version).pack());
  }

  /** A file that is there already keeps its earlier version. */
  public void addTo(KeyTable known) {
    for (byte[] file : files) {
      Unpacker in = new Unpacker(file);
      known.merge(KeyTable.keyOf(in.text()), in.number(), (old, now) -> old == 0 ? now : old);
    }
  }

  /** Whether any of these files has been written since it became known. */
  public boolean anyChangedSince(KeyTable known) {
    for (byte[] file : files) {
      Unpacker in = new Unpacker(file);
      long earlier = known.get(KeyTable.keyOf(in.text()));
      if (earlier != 0 && earlier != in.number()) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void close() {
    files.close();
  }
}
