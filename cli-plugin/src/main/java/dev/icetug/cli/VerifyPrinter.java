package dev.icetug.cli;

import dev.icetug.cli.output.Documents;
import dev.icetug.cli.output.FleetText;
import dev.icetug.cli.output.VerificationPage;
import dev.icetug.cli.output.VerificationText;
import dev.icetug.core.JsonObject;
import dev.icetug.migrator.fleet.FleetVerdict;
import dev.icetug.verifier.findings.Verification;

/** Prints a verification, and gives its exit code. */
record VerifyPrinter(Session session) {
  int print(Verification result, Report page) {
    Output output = new Output(session);
    output.lines(VerificationText.lines(result));
    page.write(() -> VerificationPage.of(result));
    output.document("verify", Documents.verification(result));
    return ExitCode.of(result.outcome());
  }

  int print(FleetVerdict verdict, Report page) {
    Output output = new Output(session);
    FleetText fleet = new FleetText(verdict.fleet().rows());
    output.lines(fleet.lines(false));
    output.lines(
        VerificationText.slowReads(
            verdict.tables().stream()
                .flatMap(table -> table.verification().stream())
                .map(Verification::decoded)));
    output.lines(VerificationText.deletionOfAll(verdict.deletion()));
    page.write(() -> VerificationPage.of(verdict));
    output.document(
        "verify",
        new JsonObject()
            .put("outcome", verdict.outcome().label())
            .put("scope", Documents.label(Verification.Scope.WHOLE))
            .put("safe_to_delete_source", verdict.isSafeToDeleteSource())
            .put("keep_source_because", Documents.reasons(verdict.deletion()))
            .put("source_writable", verdict.deletion().writable())
            .put("shares_storage", Documents.label(verdict.sharing()))
            .put("counts", fleet.outcomes())
            .put("tables", verdict.tables().stream().map(VerifyPrinter::json).toList()));
    return ExitCode.of(verdict.outcome());
  }

  private static JsonObject json(FleetVerdict.TableVerdict table) {
    return Documents.withResult(
        table.verification().map(Documents::verification).orElseGet(JsonObject::new), table);
  }
}
