package dev.icetug.upgrader.commit;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.icetug.core.spill.SpillBuffer;
import java.util.function.Supplier;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.io.FileIO;

/**
 * Reads a position delete file once for all the data files that it names, as far as memory allows.
 */
public final class CachingDeleteLoader extends BaseDeleteLoader {
  private record Loaded(Object value, int weight) {}

  private final long budget = Math.min(SpillBuffer.defaultBudget(), Integer.MAX_VALUE);
  private final Cache<String, Loaded> cache =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(budget)
          .weigher((String key, Loaded loaded) -> loaded.weight())
          .build();

  public CachingDeleteLoader(FileIO io) {
    super(file -> io.newInputFile(file.location()));
  }

  @Override
  protected boolean canCache(long size) {
    return size < budget;
  }

  @Override
  @SuppressWarnings("unchecked") // Iceberg loads one type under each key.
  protected <V> V getOrLoad(String key, Supplier<V> load, long size) {
    return (V) requireNonNull(cache.get(key, unused -> new Loaded(load.get(), (int) size))).value();
  }
}
