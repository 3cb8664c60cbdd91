package dev.icetug.verifier.rows;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.RemovalCause;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.verifier.model.FileEntry;
import dev.icetug.verifier.read.DataFiles;
import dev.icetug.verifier.read.PositionDeletes;
import dev.icetug.verifier.spill.SpilledPositions;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * The positions that a table's position delete files and vectors name. They are cached within a
 * budget. Past it, a file that covers several data files is set aside on disk, so that it is never
 * read twice.
 */
final class DeletedPositions {
  private static final int PATH_WEIGHT = 1024;

  private final Function<FileEntry, SeekableInput> open;
  private final UnaryOperator<String> pathKey;
  private final SpilledPositions spilled = new SpilledPositions();
  private final Cache<String, Map<String, Roaring64NavigableMap>> cached;

  DeletedPositions(
      Function<FileEntry, SeekableInput> open, UnaryOperator<String> pathKey, long budget) {
    this.open = open;
    this.pathKey = pathKey;
    this.cached =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(budget)
            .weigher(
                (String file, Map<String, Roaring64NavigableMap> byPath) -> weight(byPath.values()))
            .evictionListener(this::setAside)
            .build();
  }

  private static int weight(Collection<Roaring64NavigableMap> bitmaps) {
    long bytes =
        bitmaps.stream().mapToLong(bitmap -> PATH_WEIGHT + bitmap.getLongSizeInBytes()).sum();
    return (int) Math.min(Integer.MAX_VALUE, bytes);
  }

  private void setAside(
      @Nullable String file,
      @Nullable Map<String, Roaring64NavigableMap> byPath,
      RemovalCause cause) {
    if (file != null && byPath != null && byPath.size() > 1) {
      spilled.add(file, byPath);
    }
  }

  /** The caller may change the result. */
  Roaring64NavigableMap of(List<FileEntry> deletes, String dataFile) {
    Roaring64NavigableMap all = new Roaring64NavigableMap();
    String path = pathKey.apply(dataFile);
    for (FileEntry delete : deletes) {
      String file = delete.path() + "@" + delete.blobOffset();
      Map<String, Roaring64NavigableMap> byPath =
          cached.get(file, unused -> spilled.has(file) ? null : load(delete));
      Optional<Roaring64NavigableMap> found =
          byPath == null ? spilled.find(file, path) : Optional.ofNullable(byPath.get(path));
      found.ifPresent(all::or);
    }
    return all;
  }

  private Map<String, Roaring64NavigableMap> load(FileEntry file) {
    Map<String, Roaring64NavigableMap> byPath = new HashMap<>();
    try (SeekableInput in = open.apply(file)) {
      PositionDeletes.read(
          file,
          in,
          (path, position) ->
              byPath
                  .computeIfAbsent(path, unused -> new Roaring64NavigableMap())
                  .addLong(position));
    } catch (IOException e) {
      throw DataFiles.explain(file.path(), e);
    }
    Map<String, Roaring64NavigableMap> byKey = new HashMap<>();
    byPath.forEach(
        (path, bitmap) ->
            byKey
                .computeIfAbsent(pathKey.apply(path), unused -> new Roaring64NavigableMap())
                .or(bitmap));
    return byKey;
  }
}
