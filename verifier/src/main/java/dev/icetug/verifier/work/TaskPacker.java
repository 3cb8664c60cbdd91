package dev.icetug.verifier.work;

import com.dynatrace.hash4j.hashing.HashValue128;
import dev.icetug.core.spill.Packer;
import dev.icetug.core.spill.SpillSorter;
import dev.icetug.core.spill.Unpacker;
import dev.icetug.verifier.findings.Finding.Side;
import dev.icetug.verifier.model.FileEntry;
import dev.icetug.verifier.rows.ScanTask;
import dev.icetug.verifier.rows.ScanTask.EqualityGroup;
import dev.icetug.verifier.spill.KeyTable;
import dev.icetug.verifier.spill.PackedEntries;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;

/**
 * Tasks as bytes. Deletes that may apply to many data files are packed once and referred to by a
 * number, or else the bytes would grow with the product of the two.
 */
final class TaskPacker implements AutoCloseable {
  private static final long INLINE = 0;

  private final SpillSorter shared = new SpillSorter();
  private final KeyTable numbers = new KeyTable(0);

  void pack(Packer out, Side side, ScanTask task) {
    out.number(task.snapshotId()).number(task.schemaId()).number(task.ordinal());
    PackedEntries.pack(out, task.data());
    out.number(task.positionDeletes().size());
    for (FileEntry delete : task.positionDeletes()) {
      if (delete.scope().isPresent()) {
        PackedEntries.pack(out.number(INLINE), delete);
      } else {
        out.number(
            numberOf(side + " " + delete.path() + "@" + delete.blobOffset(), List.of(delete)));
      }
    }
    out.number(task.equalityDeletes().size());
    for (EqualityGroup group : task.equalityDeletes()) {
      out.text(group.id()).number(numberOf(side + " " + group.id(), group.files()));
    }
  }

  private long numberOf(String name, List<FileEntry> deletes) {
    HashValue128 key = KeyTable.keyOf(name);
    if (numbers.get(key) == 0) {
      long number = numbers.size() + 1;
      numbers.merge(key, number, Long::sum);
      for (FileEntry delete : deletes) {
        shared.add(PackedEntries.pack(new Packer().number(number), delete).pack());
      }
    }
    return numbers.get(key);
  }

  Iterable<byte[]> shared() {
    return shared;
  }

  static ScanTask unpack(Unpacker in, LongFunction<List<FileEntry>> sharedDeletes) {
    long snapshotId = in.number();
    long schemaId = in.number();
    long ordinal = in.number();
    FileEntry data = PackedEntries.unpack(in);
    List<FileEntry> positions = new ArrayList<>();
    for (long left = in.number(); left > 0; left--) {
      long number = in.number();
      positions.add(
          number == INLINE ? PackedEntries.unpack(in) : sharedDeletes.apply(number).get(0));
    }
    List<EqualityGroup> groups = new ArrayList<>();
    for (long left = in.number(); left > 0; left--) {
      groups.add(EqualityGroup.of(in.text(), sharedDeletes.apply(in.number())));
    }
    return new ScanTask(snapshotId, schemaId, data, ordinal, positions, groups);
  }

  @Override
  public void close() {
    shared.close();
  }
}
