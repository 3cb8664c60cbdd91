package dev.icetug.cli;

import dev.icetug.cli.output.DecisionDocument;
import dev.icetug.cli.output.DecisionText;
import dev.icetug.cli.output.Documents;
import dev.icetug.cli.output.FleetText;
import dev.icetug.cli.output.Terminal;
import dev.icetug.core.JsonObject;
import dev.icetug.core.location.Locations;
import dev.icetug.upgrader.Concern;
import dev.icetug.upgrader.Decision;
import dev.icetug.upgrader.Decision.Outcome;
import dev.icetug.verifier.baseline.Baseline;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Prints the decisions of an upgrade, and gives the exit code of the worst.
 *
 * @param mode check, rehearse or apply
 */
record UpgradeReport(Session session, SelectionOptions selecting, String mode) {
  int print(List<Decision> decisions, boolean single, Optional<String> reportFile) {
    Terminal terminal = session.terminal();
    JsonObject json;
    if (single) {
      Decision decision = decisions.get(0);
      if (decision.assessment().isEmpty()) {
        throw decision.error().orElseThrow();
      }
      terminal.lines(DecisionText.lines(decision, wayBack(decision)));
      decision.error().ifPresent(terminal::error);
      json = DecisionDocument.of(decision, wayBack(decision));
    } else {
      json = printMany(decisions);
    }
    terminal.lines(DecisionText.leftToTheUser());
    reportFile.ifPresent(
        file ->
            session.writeReport(
                file,
                "Upgrade to format 3",
                decisions.stream()
                    .map(decision -> DecisionText.section(decision, wayBack(decision)))
                    .toList()));
    terminal.document(
        "upgrade",
        json.put("mode", mode)
            .put("decided", Instant.now().toString())
            .put("left_to_you", Decision.LEFT_TO_THE_USER)
            .put("warnings", Documents.warnings(session.context().warnings())));
    if (single) {
      return exitCode(decisions.get(0));
    }
    return decisions.stream().allMatch(decision -> exitCode(decision) == ExitCode.OK)
        ? ExitCode.OK
        : ExitCode.CHECK_FAILED;
  }

  private JsonObject printMany(List<Decision> decisions) {
    List<FleetText.Row> rows =
        decisions.stream()
            .map(
                decision ->
                    new FleetText.Row(
                        decision.name(),
                        Documents.label(decision.outcome()),
                        decision.baseline().map(Baseline.Summary::files).orElse(0L),
                        decision.baseline().map(Baseline.Summary::bytes).orElse(0L),
                        DecisionText.problem(decision)))
            .toList();
    decisions.stream()
        .flatMap(decision -> decision.assessment().stream())
        .flatMap(found -> found.concerns().stream())
        .filter(concern -> concern.code().weight() == Concern.Weight.WARNING)
        .map(Concern::message)
        .distinct()
        .forEach(message -> session.terminal().notice("Warning: " + message + "."));
    session.terminal().lines(FleetText.lines(rows, false));
    decisions.stream()
        .filter(decision -> decision.recoveryMetadata().isPresent())
        .forEach(decision -> session.terminal().lines(wayBack(decision)));
    Set<Outcome> outcomes = decisions.stream().map(Decision::outcome).collect(Collectors.toSet());
    Outcome overall =
        outcomes.contains(Outcome.BLOCKED) || outcomes.contains(Outcome.FAILED)
            ? Outcome.BLOCKED
            : outcomes.contains(Outcome.UPGRADED) ? Outcome.UPGRADED : Outcome.READY;
    List<JsonObject> tables =
        decisions.stream()
            .map(decision -> DecisionDocument.of(decision, wayBack(decision)))
            .toList();
    return new JsonObject()
        .put("outcome", Documents.label(overall))
        .put("counts", FleetText.counts(rows))
        .put(
            "findings",
            tables.stream()
                .flatMap(
                    table ->
                        table.objects("findings").stream()
                            .map(finding -> finding.put("table", table.text("name"))))
                .toList())
        .put("tables", tables);
  }

  private static int exitCode(Decision decision) {
    return switch (decision.outcome()) {
      case READY, SKIPPED -> ExitCode.OK;
      case BLOCKED -> ExitCode.CHECK_FAILED;
      case UPGRADED ->
          decision
              .verification()
              .map(ExitCode::of)
              .orElse(
                  decision.assessment().orElseThrow().flaws().isEmpty()
                      ? ExitCode.OK
                      : ExitCode.CHECK_FAILED);
      case FAILED -> ExitCode.of(decision.error().orElseThrow());
    };
  }

  private List<String> wayBack(Decision decision) {
    if (!mode.equals("apply")
        || decision.baseline().isEmpty()
        || decision.targetMetadata().isEmpty()) {
      return List.of();
    }
    String before = decision.baseline().get().metadataFile();
    boolean inCatalog = decision.entry().isPresent();
    List<String> lines = new ArrayList<>();
    if (!inCatalog) {
      lines.add(
          "It was committed as a Hadoop table. If a catalog points to it too, register the new"
              + " metadata file there.");
    }
    decision
        .recoveryMetadata()
        .ifPresentOrElse(
            copy -> {
              lines.add(
                  inCatalog
                      ? "To take %s back to the copy: %s"
                          .formatted(decision.name(), registerCommand(decision, copy))
                      : "To take %s back, point its readers and writers at the copy: %s"
                          .formatted(decision.name(), copy));
              lines.add(
                  "That loses every write after %s.%s"
                      .formatted(
                          Locations.name(copy),
                          inCatalog
                              ? " After further commits, --expect needs the entry's new pointer."
                              : ""));
            },
            () ->
                lines.add(
                    "This run made no recovery copy. The table as it was is %s, until its snapshots expire."
                        .formatted(before)));
    lines.add(
        "To go back with all later writes, use downgrade, with the recovery copy's folder or a new"
            + " one as its --target-prefix.");
    return lines;
  }

  private String registerCommand(Decision decision, String copy) {
    List<String> words =
        new ArrayList<>(
            selecting.catalogs.registerCommand(
                String.valueOf(selecting.sourceCatalog), decision.entry().orElseThrow(), copy));
    words.addAll(List.of("--expect", decision.targetMetadata().orElseThrow()));
    return Invocation.suggestion(words);
  }
}
