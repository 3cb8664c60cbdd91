package dev.icetug.verifier.spill;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.icetug.core.TemporaryFolder;
import dev.icetug.core.spill.SpillBuffer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.util.function.LongBinaryOperator;

/**
 * A map from a 128-bit hash to a number. A large one lives in a mapped temporary file, outside the
 * heap. It may be read by many threads once it is no longer written.
 */
public final class KeyTable {
  private static final int SLOT_LONGS = 3;
  private static final int SEGMENT_BITS = 24;
  private static final long MAX_HEAP_SLOTS = 1 << 16;

  private LongBuffer[] segments;
  private long capacity;
  private long size;

  public KeyTable(long expectedKeys) {
    this.capacity = capacityFor(expectedKeys);
    this.segments = allocate(capacity);
  }

  private static long capacityFor(long keys) {
    return Long.highestOneBit(Math.min(Math.max(keys, 16), 1L << 27) * 3);
  }

  private static LongBuffer[] allocate(long slots) {
    if (slots <= MAX_HEAP_SLOTS) {
      return new LongBuffer[] {LongBuffer.allocate((int) slots * SLOT_LONGS)};
    }
    long bytes = Math.min(slots, 1L << SEGMENT_BITS) * SLOT_LONGS * Long.BYTES;
    LongBuffer[] mapped = new LongBuffer[(int) Math.max(1, slots >> SEGMENT_BITS)];
    try (FileChannel file = SpillBuffer.temporaryFile()) {
      reserve(file, mapped.length * bytes);
      for (int i = 0; i < mapped.length; i++) {
        mapped[i] =
            file.map(FileChannel.MapMode.READ_WRITE, i * bytes, bytes)
                .order(ByteOrder.nativeOrder())
                .asLongBuffer();
      }
    } catch (IOException e) {
      throw TemporaryFolder.failure(e);
    }
    return mapped;
  }

  /** A write to a mapped page that a full disk cannot hold is a crash, not an exception. */
  private static void reserve(FileChannel file, long bytes) throws IOException {
    ByteBuffer zeros = ByteBuffer.allocate(1 << 20);
    while (file.position() < bytes) {
      file.write(zeros.clear());
    }
  }

  public static HashValue128 keyOf(String text) {
    return Hashing.xxh3_128().hashCharsTo128Bits(text);
  }

  /** The number for a key, or zero. */
  public long get(HashValue128 key) {
    return read(segments, slotOf(high(key), key.getLeastSignificantBits()), 2);
  }

  /** Combines a value with the key's number, which starts at zero. */
  public void merge(HashValue128 key, long value, LongBinaryOperator combine) {
    if (size >= capacity / 4 * 3) {
      grow();
    }
    long slot = slotOf(high(key), key.getLeastSignificantBits());
    size += read(segments, slot, 0) == 0 ? 1 : 0;
    write(
        slot,
        high(key),
        key.getLeastSignificantBits(),
        combine.applyAsLong(read(segments, slot, 2), value));
  }

  public long size() {
    return size;
  }

  /**
   * What the table costs a cache. A mapped one is charged too, so that its file is let go in time.
   */
  public int weight() {
    return weightOfSlots(capacity);
  }

  /** The {@link #weight} of a table that is made for so many keys. */
  public static int weightFor(long keys) {
    return weightOfSlots(capacityFor(keys));
  }

  private static int weightOfSlots(long slots) {
    return (int) Math.min(slots, MAX_HEAP_SLOTS) * SLOT_LONGS * Long.BYTES;
  }

  /** Never zero, which marks a free slot. */
  private static long high(HashValue128 key) {
    return key.getMostSignificantBits() | 1;
  }

  private long slotOf(long high, long low) {
    for (long slot = low & (capacity - 1); ; slot = (slot + 1) & (capacity - 1)) {
      long found = read(segments, slot, 0);
      if (found == 0 || (found == high && read(segments, slot, 1) == low)) {
        return slot;
      }
    }
  }

  private void grow() {
    LongBuffer[] old = segments;
    long oldCapacity = capacity;
    capacity *= 4;
    segments = allocate(capacity);
    for (long slot = 0; slot < oldCapacity; slot++) {
      long high = read(old, slot, 0);
      if (high != 0) {
        write(slotOf(high, read(old, slot, 1)), high, read(old, slot, 1), read(old, slot, 2));
      }
    }
  }

  private static long read(LongBuffer[] from, long slot, int field) {
    return from[(int) (slot >> SEGMENT_BITS)].get(index(slot) + field);
  }

  private void write(long slot, long high, long low, long value) {
    segments[(int) (slot >> SEGMENT_BITS)]
        .put(index(slot), high)
        .put(index(slot) + 1, low)
        .put(index(slot) + 2, value);
  }

  private static int index(long slot) {
    return (int) (slot & ((1 << SEGMENT_BITS) - 1)) * SLOT_LONGS;
  }
}
