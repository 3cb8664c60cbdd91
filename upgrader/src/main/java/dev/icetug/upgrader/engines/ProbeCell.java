package dev.icetug.upgrader.engines;

import dev.icetug.core.JsonObject;
import java.util.List;
import java.util.Locale;

/**
 * One statement of a probe, on one access path.
 *
 * @param compacted whether the table had been compacted
 * @param statement empty if the engine's dialect has none
 * @param actual the engine's answer; the reason says why there is none
 */
public record ProbeCell(
    Topic topic,
    boolean compacted,
    Verdict verdict,
    String statement,
    List<String> expected,
    List<String> actual,
    String reason) {
  /** What is tried. {@code writes} says that the engine changes the table. */
  public record Topic(Feature feature, String name, boolean writes) {}

  /** The worst comes first. The labels appear in JSON. */
  public enum Verdict {
    WRONG,
    REFUSES,
    NOT_TRIED,
    WORKS;

    public String label() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    public boolean isFailure() {
      return this == WRONG || this == REFUSES;
    }
  }

  /** Whether it was left out only because the dialect has no such statement. */
  public boolean isOutsideDialect() {
    return verdict == Verdict.NOT_TRIED && statement.isEmpty();
  }

  /** A failure or an omission, in one line. */
  public String describe() {
    String what = topic.name() + (compacted ? ", after a compaction" : "");
    return verdict == Verdict.WRONG && reason.isEmpty()
        ? "%s: expected %s, and got %s".formatted(what, expected, actual)
        : what + ": " + reason;
  }

  JsonObject toJson() {
    return new JsonObject()
        .put("feature", topic.feature().label())
        .put("case", topic.name())
        .put("writes", topic.writes())
        .put("compacted", compacted)
        .put("result", verdict.label())
        .put("statement", statement)
        .put("expected", expected)
        .put("actual", actual)
        .put("reason", reason);
  }

  static ProbeCell fromJson(JsonObject json) {
    return new ProbeCell(
        new Topic(Feature.named(json.text("feature")), json.text("case"), json.flag("writes")),
        json.flag("compacted"),
        Verdict.valueOf(json.text("result").toUpperCase(Locale.ROOT).replace(' ', '_')),
        json.text("statement"),
        json.texts("expected"),
        json.texts("actual"),
        json.text("reason"));
  }
}
