package dev.icetug.upgrader.engines;

import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Each access path held against each feature that a table will have. */
public record Matrix(List<Feature> features, List<Row> rows) {
  /** One access path. A reader has no cell for row-level changes. */
  public record Row(
      AccessPath path,
      String factsAsOf,
      Optional<String> source,
      Optional<ProbedPath> probe,
      Map<Feature, Support> cells) {
    public Support.Status status() {
      return cells.values().stream()
          .map(Support::status)
          .min(Comparator.naturalOrder())
          .orElseThrow();
    }
  }

  public static Matrix of(
      List<AccessPath> paths, Set<Feature> ofTable, EngineFacts facts, ProbeResults probes) {
    Set<Feature> features = EnumSet.of(Feature.FORMAT_3);
    features.addAll(ofTable);
    if (paths.stream().anyMatch(AccessPath::writes)) {
      // In format 3, a row-level change may write vectors, which every reader then meets.
      features.addAll(List.of(Feature.ROW_LEVEL_CHANGES, Feature.DELETION_VECTORS));
    }
    if (paths.stream().anyMatch(path -> probes.gotWrong(path, Feature.ROW_LINEAGE))) {
      features.add(Feature.ROW_LINEAGE);
    }
    return new Matrix(
        List.copyOf(features),
        paths.stream().map(path -> row(path, features, facts, probes)).toList());
  }

  private static Row row(
      AccessPath path, Set<Feature> features, EngineFacts facts, ProbeResults probes) {
    Map<Feature, Support> cells = new EnumMap<>(Feature.class);
    features.stream()
        .filter(feature -> path.writes() || feature != Feature.ROW_LEVEL_CHANGES)
        .filter(feature -> feature != Feature.ROW_LINEAGE || probes.gotWrong(path, feature))
        .forEach(feature -> cells.put(feature, probes.support(path, feature, facts)));
    return new Row(path, facts.asOf(path), facts.source(path), probes.of(path), cells);
  }
}
