package dev.icetug.cli;

import dev.icetug.cli.output.CheckText;
import dev.icetug.cli.output.Documents;
import dev.icetug.cli.output.FleetText;
import dev.icetug.cli.output.VerificationText;
import dev.icetug.core.JsonObject;
import dev.icetug.migrator.fleet.FleetCheck;
import dev.icetug.migrator.fleet.FleetReport;
import dev.icetug.verifier.check.Checked;
import dev.icetug.verifier.options.VerifyOptions;

/** Prints what a check found, and gives its exit code. */
record CheckPrinter(Session session) {
  int print(FleetReport<FleetCheck.Result> report, VerifyOptions.Level level, Report page) {
    Output output = new Output(session);
    JsonObject json = new JsonObject();
    if (!report.single()) {
      FleetText fleet = new FleetText(report.rows());
      output.lines(fleet.lines(false));
      output.lines(
          VerificationText.slowReads(
              report.tables().stream()
                  .flatMap(table -> table.check().stream())
                  .map(Checked::decoded)));
      json.put("outcome", report.outcome().label())
          .put("level", Documents.label(level))
          .put("counts", fleet.outcomes());
    } else if (report.soleError().isEmpty()) {
      CheckText text = new CheckText(report.tables().get(0).check().orElseThrow());
      output.lines(text.lines());
      json = text.json();
    }
    page.write(() -> CheckText.page(report));
    if (report.soleError().isPresent()) {
      throw report.soleError().get();
    }
    output.document(
        "check", json.put("tables", report.tables().stream().map(CheckPrinter::json).toList()));
    return Output.exitCode(report);
  }

  private static JsonObject json(FleetCheck.Result table) {
    return Documents.withResult(
        table.check().map(found -> new CheckText(found).json()).orElseGet(JsonObject::new), table);
  }
}
