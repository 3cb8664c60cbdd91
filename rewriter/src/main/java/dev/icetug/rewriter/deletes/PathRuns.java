package dev.icetug.rewriter.deletes;

import dev.icetug.rewriter.codec.Utf8Text;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The distinct paths of a delete file in order of appearance, and whether its rows were sorted. */
public final class PathRuns {
  private final Set<String> paths = new LinkedHashSet<>();
  private @Nullable String last;
  private boolean sorted = true;
  private long rows;

  void add(String path, long count) {
    rows += count;
    if (!path.equals(last)) {
      sorted &= last == null || Utf8Text.compare(last, path) < 0;
      paths.add(path);
      last = path;
    }
  }

  public Set<String> paths() {
    return paths;
  }

  public long rows() {
    return rows;
  }

  /**
   * Whether mapping would put sorted rows out of order. Trino stops reading at the first greater
   * path, so it would lose deletes. A file that was never sorted keeps the order that it had.
   */
  public boolean needsSorting(UnaryOperator<String> map) {
    List<String> mapped = paths.stream().map(map).toList();
    return sorted
        && IntStream.range(1, mapped.size())
            .anyMatch(i -> Utf8Text.compare(mapped.get(i - 1), mapped.get(i)) >= 0);
  }
}
