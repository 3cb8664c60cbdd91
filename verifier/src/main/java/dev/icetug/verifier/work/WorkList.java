package dev.icetug.verifier.work;

import com.dynatrace.hash4j.hashing.HashValue128;
import dev.icetug.core.spill.SpillBuffer;
import dev.icetug.core.spill.SpillSorter;
import dev.icetug.verifier.model.FileEntry;
import dev.icetug.verifier.rows.ScanTask.EqualityGroup;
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
  private final KeyTable facts = new KeyTable(0);
  private final long keyBudget;
  private long round;
  private boolean roundIsFull;

  public WorkList() {
    this(SpillBuffer.defaultBudget());
  }

  /** The budget is for the keys of the equality deletes that one partition needs at a time. */
  WorkList(long keyBudget) {
    this.keyBudget = keyBudget;
  }

  /**
   * Each snapshot may have other equality deletes. Once their keys would no longer fit in memory
   * together, later snapshots take another round over the files, or every file would load them all.
   */
  public synchronized void startSnapshot() {
    if (roundIsFull) {
      round++;
      roundIsFull = false;
    }
  }

  /**
   * Adds the digest of a task, unless one with this key was added before.
   *
   * @param target the name that the data file has at the target
   */
  public synchronized void addRead(String target, FileWork.Read read) {
    if (add("read " + read.key(), 1) > 1) {
      return;
    }
    long earlierReads = add("reads of " + target, 1) - 1;
    if (earlierReads == 0) {
      add("partition of " + target, PackedEntries.partitionKey(read.task().data()).hashCode());
      add("round of " + target, round);
    }
    long partition = get("partition of " + target);
    List<EqualityGroup> groups = read.task().equalityDeletes();
    for (EqualityGroup group : groups) {
      if (add("group " + round + " " + group.id(), 1) == 1) {
        long keys = group.files().stream().mapToLong(FileEntry::records).sum();
        roundIsFull |= add("keys " + round + " " + partition, KeyTable.weightFor(keys)) > keyBudget;
      }
    }
    long inRound = groups.isEmpty() ? get("round of " + target) : round;
    items.add(
        FileWork.pack(groupOf(target, inRound, earlierReads / READS_IN_A_GROUP), read, tasks));
  }

  /** Comes after all reads, so that it joins the first of its file. */
  public synchronized void addComparison(FileWork.Pair pair) {
    items.add(FileWork.pack(groupOf(pair.target(), get("round of " + pair.target()), 0), pair));
  }

  private String groupOf(String target, long inRound, long number) {
    return inRound + " " + get("partition of " + target) + " " + target + " " + number;
  }

  private long get(String fact) {
    return facts.get(KeyTable.keyOf(fact));
  }

  /** Returns the new sum. */
  private long add(String fact, long more) {
    HashValue128 key = KeyTable.keyOf(fact);
    facts.merge(key, more, Long::sum);
    return facts.get(key);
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
