package dev.icetug.verifier.rows;

import dev.icetug.core.JsonObject;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The Parquet files that the fast reader of columns left to the slower reader of records.
 *
 * @param reasons the number of files for each reason. Only the first few reasons are kept, in the
 *     order of their text, so these may add up to less than {@code files}
 */
public record SlowReads(long files, Map<String, Long> reasons) {
  static final SlowReads NONE = new SlowReads(0, Map.of());

  private static final int KEPT_REASONS = 10;

  static SlowReads one(String reason) {
    return new SlowReads(1, Map.of(reason, 1L));
  }

  SlowReads plus(SlowReads other) {
    TreeMap<String, Long> both = new TreeMap<>(reasons);
    other.reasons.forEach((reason, count) -> both.merge(reason, count, Long::sum));
    while (both.size() > KEPT_REASONS) {
      both.pollLastEntry();
    }
    return new SlowReads(files + other.files, Collections.unmodifiableMap(both));
  }

  JsonObject toJson() {
    List<JsonObject> listed =
        reasons.entrySet().stream()
            .map(
                each -> new JsonObject().put("reason", each.getKey()).put("files", each.getValue()))
            .toList();
    return new JsonObject().put("files", files).put("reasons", listed);
  }

  static SlowReads from(JsonObject json) {
    Map<String, Long> reasons = new TreeMap<>();
    json.objects("reasons").forEach(each -> reasons.put(each.text("reason"), each.number("files")));
    return new SlowReads(json.number("files"), reasons);
  }
}
