package dev.icetug.upgrader.engines;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * What a table may ask of an engine once it is format 3. The labels appear in JSON and in the
 * engine facts.
 */
public enum Feature {
  FORMAT_3(true),
  DELETION_VECTORS(true),
  /** Asked only of an access path that writes. */
  ROW_LEVEL_CHANGES(true),
  /** No facts state it. It counts only where a probe saw an access path get it wrong. */
  ROW_LINEAGE(true),
  EQUALITY_DELETES(false),
  COLUMN_DEFAULTS(true),
  STRUCT(false),
  LIST(false),
  MAP(false),
  BINARY(false),
  UUID(false),
  TIME(false),
  TIMESTAMPTZ(false),
  VARIANT(true),
  TIMESTAMP_NS(true),
  GEOMETRY(true),
  GEOGRAPHY(true),
  UNKNOWN(true),
  SHREDDED_VARIANTS(true),
  NEW_TYPES_OUTSIDE_PARQUET(true);

  /** The column types that format 2 does not have. */
  public static final Set<Feature> NEW_TYPES =
      Set.of(VARIANT, TIMESTAMP_NS, GEOMETRY, GEOGRAPHY, UNKNOWN);

  private final boolean isNew;

  Feature(boolean isNew) {
    this.isNew = isNew;
  }

  /**
   * Support for a new feature must be stated. One of format 2 is supported unless stated otherwise.
   */
  public boolean isNew() {
    return isNew;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  static Optional<Feature> labelled(String label) {
    return Arrays.stream(values()).filter(feature -> feature.label().equals(label)).findFirst();
  }

  public static Feature named(String label) {
    return labelled(label)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "\"%s\" is not one of the features %s"
                        .formatted(label, Arrays.stream(values()).map(Feature::label).toList())));
  }

  /** The feature that a column of this type is, if any engine is particular about it. */
  public static Optional<Feature> ofType(String type) {
    return labelled(
        type.replaceFirst("\\(.*", "").replaceFirst("timestamp(tz)?_ns", TIMESTAMP_NS.label()));
  }
}
