package dev.icetug.verifier.columns;

import com.dynatrace.hash4j.hashing.HashValue128;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The readers of structs, lists and maps, which follow Parquet's levels. */
final class NestedReaders {
  private NestedReaders() {}

  /**
   * Where a list or a map lies among the levels of its columns.
   *
   * @param defined the definition level from which it is not null. At one more it has an element
   * @param repetition the level of each element but the first
   */
  record Depth(int defined, int repetition) {
    /** Whether the column's next entry is a further element. */
    boolean continuesIn(ColumnBatches column) {
      if (column.repetition() < repetition) {
        return false;
      }
      if (column.repetition() > repetition || column.definition() <= defined) {
        throw new NotCovered("an element of a list that is empty");
      }
      return true;
    }
  }

  /** Columns side by side must agree on all that encloses them, down to the given level. */
  private static void requireAgreement(ColumnBatches one, ColumnBatches other, int defined) {
    if (one.repetition() != other.repetition()
        || Math.min(one.definition(), defined) != Math.min(other.definition(), defined)) {
      throw new NotCovered("columns that disagree about their nesting");
    }
  }

  /** A field of a struct: read from the file, or else the same in every row. */
  record Member(int id, @Nullable FieldReader reader, RowBytes constant) {
    static Member read(int id, FieldReader reader) {
      return new Member(id, reader, new RowBytes());
    }

    static Member constant(int id, RowBytes value) {
      return new Member(id, null, value);
    }
  }

  static final class Struct implements FieldReader {
    private final Member[] members;
    private final List<FieldReader> readers = new ArrayList<>();
    private final ColumnBatches first;
    private final int defined;

    /**
     * @param members in the order of their ids
     */
    Struct(List<Member> members, int defined) {
      this.members = members.toArray(Member[]::new);
      this.defined = defined;
      for (Member member : members) {
        if (member.reader() != null) {
          readers.add(member.reader());
        }
      }
      if (readers.isEmpty()) {
        throw new NotCovered("a struct none of whose fields is in the file");
      }
      this.first = readers.get(0).firstColumn();
    }

    @Override
    public boolean isNull() {
      return first.definition() < defined;
    }

    @Override
    public void write(RowBytes out) {
      checkLevels();
      writeMembers(out);
      out.putInt(RowBytes.END_OF_STRUCT);
    }

    private void checkLevels() {
      for (int i = 1; i < readers.size(); i++) {
        requireAgreement(first, readers.get(i).firstColumn(), defined);
      }
    }

    void writeMembers(RowBytes out) {
      for (Member member : members) {
        FieldReader reader = member.reader();
        if (reader == null) {
          out.putInt(member.id()).put(member.constant(), 0, member.constant().length());
        } else if (reader.isNull()) {
          reader.skip();
        } else {
          reader.write(out.putInt(member.id()));
        }
      }
    }

    @Override
    public void skip() {
      checkLevels();
      for (FieldReader reader : readers) {
        reader.skip();
      }
    }

    @Override
    public ColumnBatches firstColumn() {
      return first;
    }
  }

  static final class Elements implements FieldReader {
    private final FieldReader element;
    private final ColumnBatches first;
    private final Depth depth;

    Elements(FieldReader element, Depth depth) {
      this.element = element;
      this.first = element.firstColumn();
      this.depth = depth;
    }

    @Override
    public boolean isNull() {
      return first.definition() < depth.defined();
    }

    @Override
    public void write(RowBytes out) {
      int sizeAt = out.length();
      out.putInt(0);
      if (first.definition() <= depth.defined()) {
        skip();
        return;
      }
      int size = 0;
      do {
        element.writeNullable(out);
        size++;
      } while (depth.continuesIn(first));
      out.replaceInt(sizeAt, size);
    }

    @Override
    public void skip() {
      element.skip();
    }

    @Override
    public ColumnBatches firstColumn() {
      return first;
    }
  }

  /** The hashes of the entries are summed, because a map has no order. */
  static final class Entries implements FieldReader {
    private final FieldReader key;
    private final FieldReader value;
    private final ColumnBatches first;
    private final Depth depth;
    private long[] keyHashes = new long[8];

    Entries(FieldReader key, FieldReader value, Depth depth) {
      this.key = key;
      this.value = value;
      this.first = key.firstColumn();
      this.depth = depth;
    }

    @Override
    public boolean isNull() {
      return first.definition() < depth.defined();
    }

    @Override
    public void write(RowBytes out) {
      if (first.definition() <= depth.defined()) {
        skip();
        out.putInt(0).putLong(0).putLong(0);
        return;
      }
      int start = out.length();
      int size = 0;
      long high = 0;
      long low = 0;
      do {
        checkLevels();
        key.write(out);
        noteKey(size++, out.hashFrom(start).getAsLong());
        value.writeNullable(out);
        HashValue128 entry = out.hashFrom(start);
        high += entry.getMostSignificantBits();
        low += entry.getLeastSignificantBits();
        out.cutTo(start);
      } while (depth.continuesIn(first));
      requireDistinctKeys(size);
      out.putInt(size).putLong(high).putLong(low);
    }

    private void checkLevels() {
      requireAgreement(first, value.firstColumn(), depth.defined() + 1);
    }

    private void noteKey(int index, long hash) {
      if (index == keyHashes.length) {
        keyHashes = Arrays.copyOf(keyHashes, 2 * index);
      }
      keyHashes[index] = hash;
    }

    /** Iceberg's reader keeps only one value of a key that a file repeats. */
    private void requireDistinctKeys(int size) {
      Arrays.sort(keyHashes, 0, size);
      for (int i = 1; i < size; i++) {
        if (keyHashes[i] == keyHashes[i - 1]) {
          throw new NotCovered("a map that repeats a key");
        }
      }
    }

    @Override
    public void skip() {
      checkLevels();
      key.skip();
      value.skip();
    }

    @Override
    public ColumnBatches firstColumn() {
      return first;
    }
  }
}
