package dev.icetug.rewriter.avro;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.IndexedRecord;

/** Iceberg's maps from field id to metric, which Avro holds as lists of key and value records. */
final class MetricMaps {
  /**
   * The fast reader caches a reader for each schema object, which outlives the small values here.
   */
  static final GenericData DATA = new GenericData().setFastReaderEnabled(false);

  private MetricMaps() {}

  static Optional<Object> find(Object map, int key) {
    return pairs(map).stream()
        .filter(pair -> key(pair) == key)
        .findFirst()
        .map(pair -> pair.get(1));
  }

  static List<IndexedRecord> edited(Object map, Map<Integer, ?> values, Set<Integer> removed) {
    List<IndexedRecord> kept =
        pairs(map).stream().filter(pair -> !removed.contains(key(pair))).toList();
    for (IndexedRecord pair : kept) {
      Object value = values.get(key(pair));
      if (value != null) {
        pair.put(1, value);
      }
    }
    return kept;
  }

  private static int key(IndexedRecord pair) {
    return ((Number) pair.get(0)).intValue();
  }

  private static List<IndexedRecord> pairs(Object map) {
    if (map instanceof List<?> items) {
      return items.stream().map(IndexedRecord.class::cast).toList();
    }
    throw new IllegalArgumentException("its metrics are not lists of keys and values");
  }
}
