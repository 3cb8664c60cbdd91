package dev.icetug.upgrader.engines;

import dev.icetug.core.JsonObject;
import dev.icetug.upgrader.engines.Support.Status;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * What is known of a range of an engine's versions.
 *
 * @param iceberg the version of the Iceberg library that a feature needs
 */
record Release(
    Optional<Version> from,
    Optional<Version> below,
    Set<Feature> ready,
    Map<Feature, String> blocked,
    Map<Feature, String> cautions,
    Map<Feature, Version> iceberg) {
  private static final List<String> KEYS =
      List.of("from", "below", "ready", "blocked", "cautions", "iceberg");

  /** A misspelt key is refused, since it could drop a restriction unseen. */
  static Release fromJson(JsonObject json) {
    json.values().keySet().stream()
        .filter(key -> !KEYS.contains(key))
        .forEach(
            key -> {
              throw new IllegalArgumentException(
                  "\"%s\" is not one of the keys %s".formatted(key, KEYS));
            });
    return new Release(
        json.findText("from").map(Version::of),
        json.findText("below").map(Version::of),
        json.texts("ready").stream().map(Release::feature).collect(Collectors.toSet()),
        byFeature(json.object("blocked"), text -> text),
        byFeature(json.object("cautions"), text -> text),
        byFeature(json.object("iceberg"), Version::of));
  }

  private static <T> Map<Feature, T> byFeature(JsonObject json, Function<String, T> parser) {
    return json.values().keySet().stream()
        .collect(Collectors.toMap(Release::feature, key -> parser.apply(json.text(key))));
  }

  private static Feature feature(String label) {
    return Feature.labelled(label)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "\"%s\" is not one of the features %s"
                        .formatted(
                            label, Arrays.stream(Feature.values()).map(Feature::label).toList())));
  }

  boolean coversAll() {
    return from.isEmpty() && below.isEmpty();
  }

  boolean covers(Version version) {
    return from.filter(version::isBefore).isEmpty() && below.map(version::isBefore).orElse(true);
  }

  Support support(Feature feature, AccessPath path, Optional<Version> library) {
    if (feature != Feature.FORMAT_3) {
      Support format = support(Feature.FORMAT_3, path, library);
      if (format.status() != Status.READY) {
        return format;
      }
    }
    String reason = blocked.get(feature);
    if (reason != null) {
      return new Support(Status.BLOCKED, reason);
    }
    if (feature.isNew() && !ready.contains(feature)) {
      return Support.unknown(
          "The engine facts do not say whether %s supports %s"
              .formatted(path.release(), feature.label()));
    }
    Version needed = iceberg.get(feature);
    if (needed != null && library.map(found -> found.isBefore(needed)).orElse(true)) {
      return new Support(
          library.isPresent() ? Status.BLOCKED : Status.READY,
          "For %s, %s needs Iceberg %s or later".formatted(feature.label(), path.engine(), needed));
    }
    return new Support(Status.READY, cautions.getOrDefault(feature, ""));
  }
}
