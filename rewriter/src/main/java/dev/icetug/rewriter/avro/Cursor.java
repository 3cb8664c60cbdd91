package dev.icetug.rewriter.avro;

/** A position in a block of Avro's binary encoding. */
final class Cursor {
  byte[] bytes = new byte[0];
  int position;
  int limit;

  void reset(byte[] newBytes, int newPosition, int newLimit) {
    bytes = newBytes;
    position = newPosition;
    limit = newLimit;
  }

  long readLong() {
    long raw = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      if (position >= limit) {
        throw overrun();
      }
      byte next = bytes[position++];
      raw |= (long) (next & 0x7f) << shift;
      if (next >= 0) {
        return (raw >>> 1) ^ -(raw & 1);
      }
    }
    throw new IllegalArgumentException("a number in it is too long");
  }

  /** Passes a number of at most {@code maxBytes} without decoding it. */
  void skipNumber(int maxBytes) {
    int stop = Math.min(limit, position + maxBytes);
    for (int at = position; at < stop; at++) {
      if (bytes[at] >= 0) {
        position = at + 1;
        return;
      }
    }
    throw overrun();
  }

  void skip(long count) {
    if (count < 0 || count > limit - position) {
      throw overrun();
    }
    position += (int) count;
  }

  int readIndex(int choices) {
    long index = readLong();
    if (index < 0 || index >= choices) {
      throw new IllegalArgumentException("a record in it does not match its schema");
    }
    return (int) index;
  }

  private static IllegalArgumentException overrun() {
    return new IllegalArgumentException("a record in it does not fit its block");
  }
}
