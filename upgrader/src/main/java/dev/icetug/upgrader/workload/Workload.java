package dev.icetug.upgrader.workload;

import dev.icetug.core.IcetugException;
import dev.icetug.core.Progress;
import dev.icetug.core.RunContext;
import dev.icetug.core.plan.FileCounts;
import dev.icetug.upgrader.engines.AccessPath;
import dev.icetug.upgrader.sql.Endpoint;
import dev.icetug.upgrader.sql.Engine;
import dev.icetug.upgrader.sql.EngineFailure;
import dev.icetug.upgrader.workload.WorkloadReport.Measured;
import dev.icetug.upgrader.workload.WorkloadReport.Problem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.catalog.Namespace;

/**
 * The user's statements, and how they are to be run.
 *
 * @param namespace where the scratch copies are registered
 * @param repeats the runs of each statement on each copy, after the first
 */
public record Workload(
    List<WorkloadStatement> statements,
    List<Endpoint> endpoints,
    Namespace namespace,
    int repeats,
    List<Gate> gates) {
  /** Refuses a statement that no access path would run, since that could pass for a success. */
  public Workload {
    if (repeats < 1) {
      throw IcetugException.usage("--repeats must be at least 1.");
    }
    Set<String> known = new TreeSet<>();
    endpoints.forEach(
        endpoint ->
            known.addAll(
                List.of(
                    endpoint.path().name().toLowerCase(Locale.ROOT), endpoint.path().engine())));
    for (WorkloadStatement statement : statements) {
      for (String name : statement.only()) {
        if (!known.contains(name)) {
          throw IcetugException.usage(
              "The statement \"%s\" is only for \"%s\", which the inventory lacks."
                  .formatted(statement.name(), name),
              "Name some of: %s.".formatted(String.join(", ", known)));
        }
      }
      if (endpoints.stream()
          .map(Endpoint::path)
          .noneMatch(path -> path.hasJdbc() && statement.isFor(path))) {
        throw IcetugException.usage(
            "No access path would run the statement \"%s\".".formatted(statement.name()),
            "It needs one in --engines with a jdbc_url, with the access write if it writes, and"
                + " among those that its only: comment names.");
      }
    }
  }

  /** Access paths take turns, so that none slows another. */
  public WorkloadReport run(ScratchCopies copies, Form gated, RunContext context) {
    Map<Form, FileCounts> files = new EnumMap<>(Form.class);
    for (Form form : Form.values()) {
      files.put(form, copies.filesOf(form));
    }
    WorkloadReport report =
        new WorkloadReport(
            new ArrayList<>(), new ArrayList<>(), new LinkedHashMap<>(), files, gates, gated);
    for (Endpoint endpoint : endpoints) {
      AccessPath path = endpoint.path();
      try (Engine engine = endpoint.connect(Duration.ZERO)) {
        report.engineVersions().put(path.name(), engine.version());
        List<StatementTrial> trials = runOn(engine, copies, context);
        trials.forEach(trial -> judge(trial, path, report));
        if (trials.isEmpty()) {
          report
              .problems()
              .add(new Problem(Problem.Kind.NOT_RUN, path, "the workload has no statement for it"));
        }
      } catch (EngineFailure e) {
        report
            .problems()
            .add(
                new Problem(
                    path.hasJdbc() ? Problem.Kind.FAILED : Problem.Kind.NOT_RUN,
                    path,
                    "the workload was not run. " + e.reason()));
      }
    }
    return report;
  }

  /** Each round runs every statement on every copy, in an order of its own. */
  private List<StatementTrial> runOn(Engine engine, ScratchCopies copies, RunContext context)
      throws EngineFailure {
    AccessPath path = engine.endpoint().path();
    List<StatementTrial> trials = new ArrayList<>();
    List<Runnable> round = new ArrayList<>();
    for (WorkloadStatement statement :
        statements.stream().filter(each -> each.isFor(path)).toList()) {
      if (statement.kind() == WorkloadStatement.Kind.SETTING) {
        engine.run(statement.sql(), row -> {});
      } else {
        StatementTrial trial = new StatementTrial(engine, statement, copies);
        trials.add(trial);
        Arrays.stream(Form.values()).forEach(form -> round.add(() -> trial.run(form)));
      }
    }
    for (int number = 0; number <= repeats; number++) {
      context
          .progress()
          .begin(
              "Timing %s, round %d of %d".formatted(path.name(), number + 1, repeats + 1),
              Progress.UNKNOWN,
              Progress.UNKNOWN);
      Collections.shuffle(round);
      for (Runnable run : round) {
        context.cancellation().check();
        run.run();
      }
    }
    return trials;
  }

  private void judge(StatementTrial trial, AccessPath path, WorkloadReport report) {
    if (trial.failure().isPresent()) {
      report.problems().add(new Problem(Problem.Kind.FAILED, path, trial.failure().get()));
      return;
    }
    Measured measured = trial.measured();
    report.measured().add(measured);
    trial
        .difference()
        .ifPresent(
            difference ->
                report.problems().add(new Problem(Problem.Kind.DIFFERS, path, difference)));
    for (Gate gate : gates) {
      gate.miss(
              Objects.requireNonNull(measured.timings().get(Form.ORIGINAL)),
              Objects.requireNonNull(measured.timings().get(report.gated())))
          .ifPresent(
              miss ->
                  report
                      .problems()
                      .add(
                          new Problem(
                              Problem.Kind.GATE_MISSED,
                              path,
                              measured.statement().name() + ": " + miss)));
    }
  }
}
