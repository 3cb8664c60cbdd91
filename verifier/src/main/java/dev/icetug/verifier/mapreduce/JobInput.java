package dev.icetug.verifier.mapreduce;

import dev.icetug.core.Json;
import dev.icetug.core.spill.Packer;
import dev.icetug.core.spill.SpillSorter;
import dev.icetug.core.spill.Unpacker;
import dev.icetug.verifier.work.FileWork;
import dev.icetug.verifier.work.WorkList;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The work of a job's tables, and its division into shards of about equal bytes. A shard is a run
 * of records: a table, the deletes that its files share, some of its files, and then the next
 * table.
 */
final class JobInput implements AutoCloseable {
  static final int TABLE = 0;
  static final int SHARED_DELETE = 1;
  static final int FILE = 2;

  /** Opening a file takes about as long as reading this much. */
  private static final long COST_OF_OPENING = 256 << 10;

  /** Receives the records of one shard after another. */
  interface Shards {
    void startNext() throws IOException;

    void append(int kind, byte[] content) throws IOException;
  }

  private final SpillSorter records = new SpillSorter();
  private final AtomicLong nextTable = new AtomicLong();
  private final AtomicLong nextRecord = new AtomicLong();
  private final AtomicLong totalCost = new AtomicLong();

  /** Safe for concurrent use. */
  void add(JobTable table, WorkList work) {
    long number = nextTable.getAndIncrement();
    add(number, TABLE, 0, Json.bytes(table.json()));
    for (byte[] delete : work.sharedDeletes()) {
      add(number, SHARED_DELETE, 0, delete);
    }
    for (List<byte[]> file : work.files()) {
      Packer content = new Packer();
      file.forEach(content::bytes);
      add(number, FILE, FileWork.sizeOf(file) + COST_OF_OPENING, content.pack());
    }
  }

  private void add(long table, int kind, long cost, byte[] content) {
    records.add(
        new Packer()
            .number(table)
            .number(nextRecord.getAndIncrement())
            .tag(kind)
            .number(cost)
            .rest(content)
            .pack());
    totalCost.addAndGet(cost);
  }

  /** The records of a {@link #FILE}, as {@link FileWork} takes them. */
  static List<byte[]> recordsOf(byte[] file) {
    List<byte[]> parts = new ArrayList<>();
    for (Unpacker in = new Unpacker(file); in.hasMore(); ) {
      parts.add(in.bytes());
    }
    return parts;
  }

  boolean isEmpty() {
    return totalCost.get() == 0;
  }

  /** Makes at most so many shards, and no empty one. */
  void divide(int most, Shards shards) throws IOException {
    long before = 0;
    int current = -1;
    boolean introduced = false;
    try (Heading heading = new Heading()) {
      for (byte[] record : records) {
        Item item = Item.of(record);
        if (item.kind() == TABLE) {
          heading.clear();
          introduced = false;
        }
        if (item.kind() != FILE) {
          heading.records.add(record);
          continue;
        }
        // A file goes where its middle falls.
        double share = (before + item.cost() / 2.0) / totalCost.get();
        int shard = Math.min(most - 1, (int) (share * most));
        before += item.cost();
        if (shard != current) {
          shards.startNext();
          current = shard;
          introduced = false;
        }
        if (!introduced) {
          heading.appendTo(shards);
          introduced = true;
        }
        shards.append(FILE, item.content());
      }
    }
  }

  @SuppressWarnings("ArrayRecordComponent")
  private record Item(int kind, long cost, byte[] content) {
    static Item of(byte[] record) {
      Unpacker in = new Unpacker(record);
      in.number();
      in.number();
      return new Item(in.tag(), in.number(), in.rest());
    }
  }

  /** A table and its shared deletes, which come before its files in each shard that has some. */
  private static final class Heading implements AutoCloseable {
    private SpillSorter records = new SpillSorter();

    void clear() {
      records.close();
      records = new SpillSorter();
    }

    void appendTo(Shards shards) throws IOException {
      for (byte[] record : records) {
        Item item = Item.of(record);
        shards.append(item.kind(), item.content());
      }
    }

    @Override
    public void close() {
      records.close();
    }
  }

  @Override
  public void close() {
    records.close();
  }
}
