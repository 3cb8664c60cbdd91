package dev.icetug.verifier.columns;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hasher128;
import com.dynatrace.hash4j.hashing.Hashing;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Values in the form in which they are hashed. Baselines store those hashes, so the form never
 * changes. Numbers are little-endian, text is UTF-16, and a length follows what it measures.
 */
public final class RowBytes {
  /** Follows the fields of a struct. */
  public static final int END_OF_STRUCT = -1;

  private static final Hasher128 HASHER = Hashing.xxh3_128();
  private static final VarHandle CHARS = view(char[].class);
  private static final VarHandle INTS = view(int[].class);
  private static final VarHandle LONGS = view(long[].class);

  private byte[] bytes = new byte[128];
  private int length;

  private static VarHandle view(Class<?> type) {
    return MethodHandles.byteArrayViewVarHandle(type, ByteOrder.LITTLE_ENDIAN);
  }

  public int length() {
    return length;
  }

  /** Drops what was put since the length was the given one. */
  public RowBytes cutTo(int earlierLength) {
    length = earlierLength;
    return this;
  }

  public HashValue128 hashFrom(int start) {
    return HASHER.hashBytesTo128Bits(bytes, start, length - start);
  }

  long longAt(int start) {
    return (long) LONGS.get(bytes, start);
  }

  public RowBytes putBoolean(boolean value) {
    int at = extend(1);
    bytes[at] = (byte) (value ? 1 : 0);
    return this;
  }

  public RowBytes putInt(int value) {
    int at = extend(Integer.BYTES);
    INTS.set(bytes, at, value);
    return this;
  }

  void replaceInt(int start, int value) {
    INTS.set(bytes, start, value);
  }

  public RowBytes putLong(long value) {
    int at = extend(Long.BYTES);
    LONGS.set(bytes, at, value);
    return this;
  }

  public RowBytes putDouble(double value) {
    return putLong(Double.doubleToLongBits(value));
  }

  public RowBytes putInstant(long epochSecond, int nanos) {
    return putLong(epochSecond).putInt(nanos);
  }

  public RowBytes putDecimal(int scale, BigInteger unscaled) {
    return putInt(scale).putBinary(ByteBuffer.wrap(unscaled.toByteArray()));
  }

  /** The same bytes as for a {@link BigInteger}: the shortest two's complement, high byte first. */
  RowBytes putDecimal(int scale, long unscaled) {
    int bits = Long.SIZE - Long.numberOfLeadingZeros(unscaled < 0 ? ~unscaled : unscaled);
    int count = bits / Byte.SIZE + 1;
    int at = putInt(scale).extend(count);
    for (int i = 0; i < count; i++) {
      bytes[at + i] = (byte) (unscaled >> (Byte.SIZE * (count - 1 - i)));
    }
    return putInt(count);
  }

  /** Leaves the buffer's position as it is. */
  public RowBytes putBinary(ByteBuffer value) {
    int count = value.remaining();
    int at = extend(count);
    value.get(value.position(), bytes, at, count);
    return putInt(count);
  }

  public RowBytes putString(String text) {
    int at = extend(Math.multiplyExact(text.length(), Character.BYTES));
    for (int i = 0; i < text.length(); i++) {
      CHARS.set(bytes, at + i * Character.BYTES, text.charAt(i));
    }
    return putInt(text.length());
  }

  /** Puts a part of what another holds. */
  void put(RowBytes other, int start, int end) {
    int at = extend(end - start);
    System.arraycopy(other.bytes, start, bytes, at, end - start);
  }

  /** Makes room for so many more bytes, and returns where they start. It may replace the array. */
  private int extend(int count) {
    int start = length;
    if (count > bytes.length - start) {
      bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(start, count), bytes.length * 2));
    }
    length = start + count;
    return start;
  }
}
