package dev.icetug.verifier.rows;

import static java.util.Objects.requireNonNull;

import dev.icetug.core.Parallel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Digests tasks whose data files have the same bytes. Those that interpret the bytes alike share
 * one decoding, and each has its own deletes applied.
 */
public final class SharedDecoding {
  private SharedDecoding() {}

  /**
   * Returns the digests in the order of the tasks. Of those alike, the first one's file is read.
   */
  public static List<RowDigest> digest(List<TaskRead> reads, Parallel parallel) {
    Map<FileHasher.Interpretation, List<TaskRead>> groups = new LinkedHashMap<>();
    for (TaskRead read : reads) {
      groups
          .computeIfAbsent(read.interpretation(read.projection()), unused -> new ArrayList<>())
          .add(read);
    }
    Map<TaskRead, RowDigest> digests = new HashMap<>();
    for (List<TaskRead> alike : groups.values()) {
      List<FileScanner.Range> ranges = FileScanner.ranges(alike.get(0).task().data());
      Optional<String> fallback = Optional.empty();
      for (Hashed<RowSums> hashed : parallel.map(ranges, range -> digest(alike, range))) {
        List<RowDigest> ofRange = hashed.rows().digests();
        fallback = fallback.or(hashed::fallback);
        for (int i = 0; i < alike.size(); i++) {
          digests.merge(alike.get(i), ofRange.get(i), RowDigest::plus);
        }
      }
      count(alike, fallback);
    }
    return reads.stream().map(read -> requireNonNull(digests.get(read))).toList();
  }

  private static Hashed<RowSums> digest(List<TaskRead> alike, FileScanner.Range range) {
    List<Roaring64NavigableMap> deleted = DeletedRows.in(alike, range);
    TaskRead first = alike.get(0);
    return first.hash(range, first.projection(), () -> new RowSums(first.projection(), deleted));
  }

  private static void count(List<TaskRead> alike, Optional<String> fallback) {
    TaskRead first = alike.get(0);
    boolean bothSides = alike.stream().anyMatch(read -> !read.table().equals(first.table()));
    Decoded once =
        new Decoded(
            1,
            first.task().data().size(),
            bothSides ? 1 : 0,
            fallback.map(SlowReads::one).orElse(SlowReads.NONE));
    first.table().decoded().accumulateAndGet(once, Decoded::plus);
  }
}
