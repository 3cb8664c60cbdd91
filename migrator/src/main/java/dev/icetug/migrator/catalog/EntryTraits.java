package dev.icetug.migrator.catalog;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a Hive entry holds that the table's metadata does not. Nothing in it leads to the table's
 * files, so it suits an entry for a copy as well.
 *
 * @param parameters the entry's own, among them {@code storage_handler}
 */
public record EntryTraits(@Nullable String owner, Format format, Map<String, String> parameters) {
  /** The classes with which Hive reads and writes the table. */
  public record Format(
      @Nullable String input,
      @Nullable String output,
      @Nullable String serde,
      Map<String, String> serdeParameters) {
    public Format {
      serdeParameters = Map.copyOf(serdeParameters);
    }
  }

  public EntryTraits {
    parameters = Map.copyOf(parameters);
  }

  /** Leaves out the parameters, which may be secrets. */
  @Override
  public String toString() {
    return "EntryTraits" + parameters.keySet();
  }
}
