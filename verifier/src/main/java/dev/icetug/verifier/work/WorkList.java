package dev.icetug.verifier.work;

import com.dynatrace.hash4j.hashing.HashValue128;
import dev.icetug.core.spill.SpillSorter;
import dev.icetug.verifier.spill.KeyTable;
import dev.icetug.verifier.spill.PackedEntries;
import java.util.List;

/**
 * Gathers the reads of both sides and of all snapshots by data file, on disk past a budget. The
 * files of a partition come out together, since they share their deletes. Safe for concurrent use.
 */
public final class WorkList implements AutoCloseable {
  /**
   * Each read holds its deleted positions while the file is decoded, so their number is bounded.
   */
  private static final int READS_IN_A_GROUP = 256;

  private final SpillSorter items = new SpillSorter();
  private final TaskPacker tasks = new TaskPacker();
  private final KeyTable seen = new KeyTable(0);

  /** By target file, a hash of its partition in the high half and its reads in the low one. */
  private final KeyTable files = new KeyTable(0);

  /**
   * Adds the digest of a task, unless one with this key was added before.
   *
   * @param target the name that the data file has at the target
   */
  public synchronized void addRead(String target, FileWork.Read read) {
    HashValue128 key = KeyTable.keyOf(read.key());
    if (seen.get(key) != 0) {
      return;
    }
    seen.merge(key, 1, Long::sum);
    HashValue128 file = KeyTable.keyOf(target);
    long known = files.get(file);
    long partition = PackedEntries.partitionKey(read.task().data()).hashCode();
    long state = known == 0 ? partition << Integer.SIZE : known;
    files.merge(file, state + 1, (old, now) -> now);
    String group = groupOf(target, state, (int) state / READS_IN_A_GROUP);
    items.add(FileWork.pack(group, read, tasks));
  }

  /** Comes after all reads, so that it joins those of its file. */
  public synchronized void addComparison(FileWork.Pair pair) {
    long state = files.get(KeyTable.keyOf(pair.target()));
    items.add(FileWork.pack(groupOf(pair.target(), state, 0), pair));
  }

  private static String groupOf(String target, long state, int number) {
    return (state >>> Integer.SIZE) + " " + target + " " + number;
  }

  /** The records that {@link SharedDeletes} needs before any file can be unpacked. */
  public Iterable<byte[]> sharedDeletes() {
    return tasks.shared();
  }

  /** For each file, the records that {@link FileWork#unpack} takes. */
  public Iterable<List<byte[]>> files() {
    return items.groups();
  }

  @Override
  public void close() {
    items.close();
    tasks.close();
  }
}
