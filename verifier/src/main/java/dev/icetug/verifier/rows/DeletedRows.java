package dev.icetug.verifier.rows;

import com.dynatrace.hash4j.hashing.HashValue128;
import dev.icetug.verifier.columns.HashedRows;
import dev.icetug.verifier.rows.ScanTask.EqualityGroup;
import dev.icetug.verifier.spill.KeyTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Works out which rows are deleted in several tasks whose data files have the same bytes. */
final class DeletedRows {
  /** The keys of so many groups of equality deletes are held at a time. */
  private static final int GROUPS_IN_A_PASS = 8;

  /** The equality deletes of one task that compare the same columns. */
  private record Filter(
      TaskRead read, EqualityGroup group, Projection keys, Roaring64NavigableMap deleted) {}

  private DeletedRows() {}

  /** The deleted positions of each task, in their order. They are complete within the range. */
  static List<Roaring64NavigableMap> in(List<TaskRead> reads, FileScanner.Range range) {
    List<Roaring64NavigableMap> all = new ArrayList<>();
    Map<FileHasher.Interpretation, List<Filter>> filters = new LinkedHashMap<>();
    for (TaskRead read : reads) {
      ScanTask task = read.task();
      Roaring64NavigableMap deleted =
          read.table().positions().of(task.positionDeletes(), task.data().path());
      all.add(deleted);
      for (EqualityGroup group : task.equalityDeletes()) {
        Projection keys = Projection.ofKeys(read.table().keys().columnsOf(group));
        filters
            .computeIfAbsent(read.interpretation(keys), unused -> new ArrayList<>())
            .add(new Filter(read, group, keys, deleted));
      }
    }
    // The key columns are read in a pass of their own, since the table may no longer have them.
    for (List<Filter> alike : filters.values()) {
      for (int from = 0; from < alike.size(); from += GROUPS_IN_A_PASS) {
        apply(alike.subList(from, Math.min(alike.size(), from + GROUPS_IN_A_PASS)), range);
      }
    }
    return all;
  }

  private static void apply(List<Filter> filters, FileScanner.Range range) {
    List<KeyTable> newest =
        filters.stream()
            .map(filter -> filter.read().table().keys().newestDeletes(filter.group()))
            .toList();
    Filter first = filters.get(0);
    Matches matches =
        first.read().hash(range, first.keys(), () -> new Matches(filters, newest)).rows();
    for (int i = 0; i < filters.size(); i++) {
      filters.get(i).deleted().or(matches.found.get(i));
    }
  }

  /** For each filter, the rows whose key a later file deletes. */
  private static final class Matches implements HashedRows {
    private final List<KeyTable> newest;
    private final long[] written;
    private final List<Roaring64NavigableMap> found = new ArrayList<>();

    Matches(List<Filter> filters, List<KeyTable> newest) {
      this.newest = newest;
      this.written =
          filters.stream()
              .mapToLong(filter -> filter.read().task().data().dataSequence())
              .toArray();
      filters.forEach(filter -> found.add(new Roaring64NavigableMap()));
    }

    @Override
    public void add(long position, HashValue128 key, long rowId, long lastUpdated) {
      for (int i = 0; i < written.length; i++) {
        if (newest.get(i).get(key) > written[i]) {
          found.get(i).addLong(position);
        }
      }
    }
  }
}
