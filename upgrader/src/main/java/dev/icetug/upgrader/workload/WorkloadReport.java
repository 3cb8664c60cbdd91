package dev.icetug.upgrader.workload;

import dev.icetug.core.plan.FileCounts;
import dev.icetug.upgrader.engines.AccessPath;
import java.util.List;
import java.util.Map;

/**
 * What a workload showed.
 *
 * @param engineVersions by access path, as each engine gives its own
 * @param gated the form that the upgrade would leave, which the gates judge
 */
public record WorkloadReport(
    List<Measured> measured,
    List<Problem> problems,
    Map<String, String> engineVersions,
    Map<Form, FileCounts> files,
    List<Gate> gates,
    Form gated) {
  /** One statement on one access path. */
  public record Measured(
      String path, WorkloadStatement statement, Map<Form, Timing> timings, boolean sameResults) {}

  /** What stands in the way on one access path. */
  public record Problem(Kind kind, AccessPath path, String message) {
    /** {@code NOT_RUN} is for an access path that has no JDBC URL or no statement. */
    public enum Kind {
      DIFFERS,
      FAILED,
      GATE_MISSED,
      NOT_RUN
    }
  }
}
