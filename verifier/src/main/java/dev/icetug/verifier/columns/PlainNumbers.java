package dev.icetug.verifier.columns;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.column.values.ValuesReader;

/** Numbers in the plain encoding, read from their page and not through a stream. */
final class PlainNumbers extends ValuesReader {
  private final ByteBuffer in;

  PlainNumbers(ByteBuffer page) {
    this.in = page.order(ByteOrder.LITTLE_ENDIAN);
  }

  @Override
  public int readInteger() {
    return in.getInt();
  }

  @Override
  public long readLong() {
    return in.getLong();
  }

  @Override
  public float readFloat() {
    return in.getFloat();
  }

  @Override
  public double readDouble() {
    return in.getDouble();
  }

  @Override
  public void skip() {
    throw new NotCovered("a value that is skipped");
  }
}
