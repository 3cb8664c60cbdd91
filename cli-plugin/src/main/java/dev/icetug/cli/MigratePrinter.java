package dev.icetug.cli;

import dev.icetug.cli.output.Documents;
import dev.icetug.cli.output.FleetText;
import dev.icetug.cli.output.MigrationPage;
import dev.icetug.cli.output.MoveText;
import dev.icetug.cli.output.ProofOutput;
import dev.icetug.cli.output.SurveyText;
import dev.icetug.cli.output.VerificationText;
import dev.icetug.core.JsonObject;
import dev.icetug.core.Quantities;
import dev.icetug.migrator.fleet.MigrationReport;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.verifier.findings.Verification;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Prints what a migration did, and gives its exit code.
 *
 * @param wayBack gives the lines that say how to undo the cutovers of a run
 */
record MigratePrinter(Session session, Function<List<TableOutcome>, List<String>> wayBack) {
  int print(MigrationReport report, Report page) {
    Output output = new Output(session);
    boolean dryRun = report.isDryRun();
    List<TableOutcome> tables = report.tables();
    FleetText fleet = new FleetText(report.fleet().rows());

    JsonObject json =
        new JsonObject()
            .put("dry_run", dryRun)
            .put("counts", fleet.outcomes())
            .put("changes", fleet.changes())
            .put("tables", tables.stream().map(Documents::move).toList())
            .put("namespaces", report.namespaces().stream().map(Documents::namespace).toList());

    tables.stream()
        .flatMap(table -> table.targetMetadata().stream())
        .findFirst()
        .ifPresent(session::noteDefaultFilesystem);
    if (report.single()) {
      output.lines(MoveText.lines(tables.get(0), dryRun));
      output.soleError(report.fleet(), json);
    } else {
      output.lines(dryRun ? List.of("Dry run: nothing was written.") : List.of());
      output.lines(fleet.lines(dryRun));
      List<Verification> verified =
          tables.stream().flatMap(table -> table.verification().stream()).toList();
      ProofOutput.line(verified).ifPresent(line -> output.lines(List.of(line)));
      output.lines(VerificationText.slowReads(verified.stream().map(Verification::decoded)));
    }

    tables.forEach(table -> output.lines(MoveText.remarks(table, dryRun)));
    windowLine(tables, dryRun).ifPresent(line -> output.lines(List.of(line)));
    output.lines(wayBack.apply(tables));
    output.lines(MoveText.namespaces(report.namespaces()));
    if (report.survey().isPresent()) {
      SurveyText plan = new SurveyText(report.survey().get());

      output.lines(plan.lines());
      plan.addTo(json);
    }
    page.write(new MigrationPage(report)::page);
    output.document("migrate", json);
    if (report.succeeded()) {
      return ExitCode.OK;
    }
    return report.fleet().succeeded() ? ExitCode.CHECK_FAILED : Output.exitCode(report.fleet());
  }

  private static Optional<String> windowLine(List<TableOutcome> tables, boolean dryRun) {
    return tables.stream()
        .flatMap(table -> table.window().stream())
        .max(Comparator.naturalOrder())
        .map(longest -> Quantities.seconds(longest.toMillis() / 1000.0))
        .map(
            time ->
                dryRun
                    ? "Window: writers would be kept out for roughly %s, and while their last commits are copied."
                        .formatted(time)
                    : "Window: writers were kept out for at most %s.".formatted(time));
  }
}
