package dev.icetug.upgrader.engines;

import dev.icetug.core.JsonObject;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * What a probe found on one access path.
 *
 * @param engineVersion as the engine gives it, or empty if it was not reached
 */
public record ProbedPath(
    String name,
    String engine,
    String version,
    String access,
    String engineVersion,
    Instant time,
    List<ProbeCell> cells) {
  public ProbedPath(AccessPath path, String engineVersion, List<ProbeCell> cells) {
    this(
        path.name(),
        path.engine(),
        path.version(),
        path.access(),
        engineVersion,
        Instant.now().truncatedTo(ChronoUnit.SECONDS),
        cells);
  }

  /** Results hold only for the release that they were made on. */
  boolean isOf(AccessPath path) {
    return name.equalsIgnoreCase(path.name())
        && engine.equals(path.engine())
        && version.equals(path.version());
  }

  public List<ProbeCell> cellsOf(Feature feature) {
    return cells.stream().filter(cell -> cell.topic().feature() == feature).toList();
  }

  /**
   * The worst of a feature's cells, leaving out statements that the dialect lacks unless it lacks
   * them all.
   */
  public Optional<ProbeCell> worstOf(Feature feature) {
    return cellsOf(feature).stream()
        .min(Comparator.comparing(ProbeCell::isOutsideDialect).thenComparing(ProbeCell::verdict));
  }

  JsonObject toJson() {
    JsonObject features = new JsonObject();
    for (Feature feature : Feature.values()) {
      worstOf(feature).ifPresent(cell -> features.put(feature.label(), cell.verdict().label()));
    }
    return new JsonObject()
        .put("name", name)
        .put("engine", engine)
        .put("version", version)
        .put("access", access)
        .put("engine_version", engineVersion)
        .put("probed_at", time.toString())
        .put("features", features)
        .put("cells", cells.stream().map(ProbeCell::toJson).toList());
  }

  static ProbedPath fromJson(JsonObject json) {
    return new ProbedPath(
        json.text("name"),
        json.text("engine"),
        json.text("version"),
        json.text("access"),
        json.text("engine_version"),
        Instant.parse(json.text("probed_at")),
        json.objects("cells").stream().map(ProbeCell::fromJson).toList());
  }
}
