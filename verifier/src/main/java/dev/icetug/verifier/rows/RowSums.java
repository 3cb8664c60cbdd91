package dev.icetug.verifier.rows;

import com.dynatrace.hash4j.hashing.HashValue128;
import dev.icetug.verifier.columns.HashedRows;
import dev.icetug.verifier.columns.RowBytes;
import java.util.List;
import org.roaringbitmap.longlong.LongIterator;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Digests one pass over a file under several sets of deleted positions at once. The digest under a
 * set is that of all rows, less that of the rows in the set.
 */
final class RowSums implements HashedRows {
  private static final HashValue128 ZERO = new HashValue128(0, 0);

  private static final class Sums {
    private long rows;
    private long valuesHigh;
    private long valuesLow;
    private long lineageHigh;
    private long lineageLow;

    void add(HashValue128 values, HashValue128 lineage) {
      rows++;
      valuesHigh += values.getMostSignificantBits();
      valuesLow += values.getLeastSignificantBits();
      lineageHigh += lineage.getMostSignificantBits();
      lineageLow += lineage.getLeastSignificantBits();
    }

    RowDigest minus(Sums other) {
      return new RowDigest(
          rows - other.rows,
          new RowDigest.Sum(valuesHigh - other.valuesHigh, valuesLow - other.valuesLow),
          new RowDigest.Sum(lineageHigh - other.lineageHigh, lineageLow - other.lineageLow));
    }
  }

  /** A cursor on one set of positions, and the sums of the rows that it has met. */
  private static final class Deleted {
    private final LongIterator positions;
    private final Sums sums = new Sums();
    private long next = -1;

    Deleted(Roaring64NavigableMap positions) {
      this.positions = positions.getLongIterator();
    }

    void advanceTo(long position) {
      while (next < position) {
        next = positions.hasNext() ? positions.next() : Long.MAX_VALUE;
      }
    }
  }

  private final boolean hasLineage;
  private final boolean hasDeletes;
  private final List<Deleted> sets;
  private final Sums all = new Sums();
  private final RowBytes traced = new RowBytes();
  private long nextDeleted;

  RowSums(Projection projection, List<Roaring64NavigableMap> deleted) {
    this.hasLineage = projection.lineage();
    this.hasDeletes = deleted.stream().anyMatch(positions -> !positions.isEmpty());
    this.sets = deleted.stream().map(Deleted::new).toList();
  }

  @Override
  public boolean needsPositions() {
    return hasDeletes;
  }

  @Override
  public void add(long position, HashValue128 values, long rowId, long lastUpdated) {
    HashValue128 lineage = hasLineage ? withLineage(values, rowId, lastUpdated) : ZERO;
    all.add(values, lineage);
    if (position >= nextDeleted) {
      addIfDeleted(position, values, lineage);
    }
  }

  private void addIfDeleted(long position, HashValue128 values, HashValue128 lineage) {
    nextDeleted = Long.MAX_VALUE;
    for (Deleted set : sets) {
      set.advanceTo(position);
      if (set.next == position) {
        set.sums.add(values, lineage);
        set.advanceTo(position + 1);
      }
      nextDeleted = Math.min(nextDeleted, set.next);
    }
  }

  private HashValue128 withLineage(HashValue128 values, long rowId, long lastUpdated) {
    return traced
        .cutTo(0)
        .putLong(values.getMostSignificantBits())
        .putLong(values.getLeastSignificantBits())
        .putLong(rowId)
        .putLong(lastUpdated)
        .hashFrom(0);
  }

  /** One for each set, in their order. */
  List<RowDigest> digests() {
    return sets.stream().map(set -> all.minus(set.sums)).toList();
  }
}
