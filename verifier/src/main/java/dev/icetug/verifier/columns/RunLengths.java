package dev.icetug.verifier.columns;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.column.values.bitpacking.BytePacker;
import org.apache.parquet.column.values.bitpacking.Packer;

/**
 * Levels or dictionary ids, which Parquet stores as runs of one number and runs of packed ones. Its
 * own decoder gives a number at a time and allocates for each run, which is slow for nested
 * columns.
 */
final class RunLengths {
  private static final int GROUP = 8;
  private static final int LONGEST_HEADER_BITS = 28;

  private final ByteBuffer in;
  private final int bitWidth;
  private final BytePacker packer;
  private final int[] group = new int[GROUP];
  private int leftInGroup;
  private int groupsLeft;
  private int repeated;
  private int repeatsLeft;

  RunLengths(int bitWidth, ByteBuffer in) {
    this.in = in;
    this.bitWidth = bitWidth;
    this.packer = Packer.LITTLE_ENDIAN.newBytePacker(bitWidth);
  }

  /** Fills the start of the array. */
  void read(int[] into, int count) {
    int done = 0;
    while (done < count) {
      if (repeatsLeft > 0) {
        int taken = Math.min(repeatsLeft, count - done);
        Arrays.fill(into, done, done + taken, repeated);
        repeatsLeft -= taken;
        done += taken;
      } else if (leftInGroup > 0) {
        into[done++] = group[GROUP - leftInGroup--];
      } else if (groupsLeft == 0) {
        startRun();
      } else if (count - done >= GROUP) {
        unpackGroup(into, done);
        done += GROUP;
      } else {
        unpackGroup(group, 0);
        leftInGroup = GROUP;
      }
    }
  }

  private void unpackGroup(int[] into, int offset) {
    packer.unpack8Values(in, in.position(), into, offset);
    in.position(in.position() + bitWidth);
    groupsLeft--;
  }

  private void startRun() {
    int header = 0;
    int next;
    int shift = 0;
    do {
      next = in.get();
      header |= (next & 0x7f) << shift;
      shift += 7;
    } while (next < 0);
    int length = header >>> 1;
    boolean packed = header % 2 != 0;
    if (length == 0
        || shift > LONGEST_HEADER_BITS
        || (packed && (long) length * bitWidth > in.remaining())) {
      throw new NotCovered("a run that is empty, or longer than its page");
    }
    if (packed) {
      groupsLeft = length;
      return;
    }
    repeatsLeft = length;
    repeated = 0;
    for (int bit = 0; bit < bitWidth; bit += Byte.SIZE) {
      repeated |= (in.get() & 0xff) << bit;
    }
  }
}
