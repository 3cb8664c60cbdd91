package dev.icetug.verifier.columns;

import java.util.Optional;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.io.api.Binary;

/**
 * A column's dictionary in the form that is hashed, so that each value is converted once.
 *
 * @param offsets where each value starts, and where the last one ends
 */
@SuppressWarnings("ArrayRecordComponent")
record CopiedDictionary(RowBytes bytes, int[] offsets) {
  private static final int MAX_BYTES = 1 << 20;
  private static final int MAX_VALUES = 1 << 16;

  /** Empty for a large dictionary, whose copy would cost too much memory in a wide table. */
  static Optional<CopiedDictionary> of(Dictionary dictionary, ValueCopier copier) {
    int count = dictionary.getMaxId() + 1;
    if (count > MAX_VALUES) {
      return Optional.empty();
    }
    RowBytes bytes = new RowBytes();
    int[] offsets = new int[count + 1];
    ValuesReader values = new InOrder(dictionary);
    for (int id = 0; id < count; id++) {
      copier.copy(values, bytes);
      if (bytes.length() > MAX_BYTES) {
        return Optional.empty();
      }
      offsets[id + 1] = bytes.length();
    }
    return Optional.of(new CopiedDictionary(bytes, offsets));
  }

  private static final class InOrder extends ValuesReader {
    private final Dictionary dictionary;
    private int id;

    InOrder(Dictionary dictionary) {
      this.dictionary = dictionary;
    }

    @Override
    public int readInteger() {
      return dictionary.decodeToInt(id++);
    }

    @Override
    public long readLong() {
      return dictionary.decodeToLong(id++);
    }

    @Override
    public float readFloat() {
      return dictionary.decodeToFloat(id++);
    }

    @Override
    public double readDouble() {
      return dictionary.decodeToDouble(id++);
    }

    @Override
    public Binary readBytes() {
      return dictionary.decodeToBinary(id++);
    }

    @Override
    public void skip() {
      id++;
    }
  }
}
