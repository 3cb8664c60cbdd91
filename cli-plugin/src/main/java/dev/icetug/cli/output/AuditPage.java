package dev.icetug.cli.output;

import dev.icetug.core.Quantities;
import dev.icetug.core.location.Locations;
import dev.icetug.migrator.result.Figures;
import dev.icetug.migrator.result.Grade;
import dev.icetug.migrator.result.Problem;
import dev.icetug.migrator.result.TableRow;
import dev.icetug.migrator.service.RunStatus;
import dev.icetug.migrator.state.AuditEvent;
import dev.icetug.migrator.state.KnownVersion;
import dev.icetug.migrator.state.ReplicaStatus;
import dev.icetug.migrator.state.TableState;
import dev.icetug.rewriter.metadata.RecordedSize;
import dev.icetug.verifier.options.VerifyOptions.Level;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The audit record of a state folder as one page: how each table stands, who ran what, and what
 * happened to each table.
 */
public record AuditPage(RunStatus status, List<AuditEvent> events) {
  public Page page() {
    Map<String, List<AuditEvent>> byTable =
        events.stream()
            .filter(event -> event.facts().has("table"))
            .collect(
                Collectors.groupingBy(
                    event -> event.text("table"), TreeMap::new, Collectors.toList()));
    List<TableRow> rows = new ArrayList<>();
    for (TableState table : status.tables()) {
      rows.add(row(table, byTable.getOrDefault(table.source().name(), List.of())));
    }
    AuditRuns runs = AuditRuns.of(events);
    StringBuilder headline =
        new StringBuilder(
            "%s. The latest move is %s.".formatted(new FleetText(rows).headline(), status.phase()));
    Tone tone = Tone.worstOf(rows).worse(toneOfMove());
    for (AuditRuns.Run run : runs.unresolved()) {
      headline.append(" The latest run of %s: %s.".formatted(run.step(), run.outcome()));
      tone = tone.worse(run.tone());
    }
    return new Page(
        tone,
        headline.toString(),
        page -> {
          writeReplicas(page);
          runs.write(page);
          new OverviewHtml(rows).write(page, totals(rows));
          page.element("h2", "", "What happened to each table and view");
          byTable.forEach((table, own) -> page.folded(table, () -> writeEvents(page, own)));
        });
  }

  private Tone toneOfMove() {
    if (status.hasDied() || replicas().stream().anyMatch(ReplicaStatus::needsAttention)) {
      return Tone.BAD;
    }
    return status.run().isGoing() || !replicasNotCurrent().isEmpty() ? Tone.DOUBT : Tone.GOOD;
  }

  private List<ReplicaStatus> replicas() {
    return status.replicas().orElse(List.of());
  }

  private List<ReplicaStatus> replicasNotCurrent() {
    return replicas().stream()
        .filter(replica -> replica.phase() != ReplicaStatus.Phase.CURRENT)
        .toList();
  }

  private void writeReplicas(HtmlPage page) {
    CausesHtml causes = new CausesHtml();
    for (ReplicaStatus replica : replicasNotCurrent()) {
      causes.add(
          replica.needsAttention() ? Tone.BAD : Tone.DOUBT,
          replica.phase().label(),
          replica.name(),
          replica.reason().orElse(""));
    }
    causes.write(page, "Replicas that are not current");
  }

  private Map<String, String> totals(List<TableRow> rows) {
    long proven =
        rows.stream()
            .flatMap(row -> row.figures().level().stream())
            .filter(level -> level.includes(Level.BYTES))
            .count();
    Map<String, String> totals = new LinkedHashMap<>();
    totals.put("proven at bytes or rows", Quantities.number(proven));
    totals.put(
        "retired",
        Quantities.number(
            status.tables().stream().filter(table -> table.source().retired()).count()));
    return totals;
  }

  private static void writeEvents(HtmlPage page, List<AuditEvent> events) {
    page.table(
        "list log",
        List.of("Time", "Event", "Who", "Details"),
        events.stream()
            .map(
                event ->
                    List.of(
                        AuditRuns.time(event),
                        event.kind().label(),
                        event.actor(),
                        details(event) + repeats(event)))
            .toList());
  }

  /** A verification since the last move may have overturned what that move recorded. */
  private TableRow row(TableState table, List<AuditEvent> own) {
    Optional<AuditEvent> verified =
        own.stream()
            .filter(event -> event.kind() == AuditEvent.Kind.VERIFIED)
            .reduce((earlier, later) -> later);
    Optional<AuditEvent> failed = verified.filter(event -> !event.text("outcome").equals("pass"));
    RecordedSize size =
        new RecordedSize(
            verified.flatMap(event -> event.facts().findNumber("rows")),
            verified.flatMap(event -> event.facts().findNumber("bytes")));
    TableRow stored = StoredRows.of(table, status);
    TableRow.Builder row =
        stored.toBuilder()
            .figures(
                Figures.recorded(
                    size, failed.isPresent() ? Optional.empty() : provenLevel(table, own)));
    if (stored.problem().isEmpty() && failed.isPresent()) {
      String outcome = failed.get().text("outcome");
      String code =
          failed.get().facts().texts("findings").stream().findFirst().orElse("NOT_VERIFIED");
      row.outcome(outcome)
          .grade(StoredRows.gradeOf(outcome))
          .problem(new Problem(code, "The latest verification: " + details(failed.get())));
    } else if (stored.grade() == Grade.SUCCEEDED && table.source().retired()) {
      row.outcome("retired");
    }
    return row.build();
  }

  /** The deepest level at which the newest version has passed whole, in a move or since. */
  private static Optional<Level> provenLevel(TableState table, List<AuditEvent> own) {
    List<Level> levels = new ArrayList<>();
    table.versions().stream()
        .reduce((earlier, later) -> later)
        .flatMap(KnownVersion::evidence)
        .ifPresent(evidence -> levels.add(evidence.level()));
    for (AuditEvent event : own) {
      if (event.isWholePass()
          && Locations.name(event.text("source_metadata"))
              .equals(Locations.name(table.lastRun().sourceMetadata()))) {
        levels.add(event.level());
      }
    }
    return levels.stream().max(Comparator.naturalOrder());
  }

  private static String repeats(AuditEvent event) {
    return event.times() == 1
        ? ""
        : "; stands for %s since %s"
            .formatted(
                Quantities.count(event.times(), "event"),
                event.since().truncatedTo(ChronoUnit.SECONDS));
  }

  private static String details(AuditEvent event) {
    List<String> findings = event.facts().texts("findings");
    return switch (event.kind()) {
      case VERIFIED ->
          "%s at level %s, scope %s%s: %s against %s"
              .formatted(
                  event.text("outcome"),
                  event.text("level"),
                  event.text("scope"),
                  findings.isEmpty() ? "" : ", with " + String.join(", ", findings),
                  event.text("target_metadata"),
                  event.text("source_metadata"));
      case REGISTERED ->
          "as %s in %s, at %s"
              .formatted(event.text("entry"), event.text("catalog"), event.text("target_metadata"));
      case RETIRED ->
          "from %s, at %s".formatted(event.text("catalog"), event.text("source_metadata"));

      case PRUNED ->
          "%s%s (%s)"
              .formatted(
                  event.facts().flag("settled_later") ? "at most " : "",
                  Quantities.count(event.facts().number("files"), "file"),
                  Quantities.bytes(event.facts().number("bytes")));
      case DROPPED ->
          "from %s, at %s".formatted(event.text("catalog"), event.text("target_metadata"));
      case UPGRADED -> "from " + event.text("source_metadata");
      case DOWNGRADED ->
          "from %s to %s".formatted(event.text("source_metadata"), event.text("target_metadata"));
      case MENDED -> "lost or damaged files were written again";
      case INTENDED ->
          "It was about to be %s, and no run has recorded yet whether it was."
              .formatted(event.text("intent"));
      case STARTED, ENDED -> "";
    };
  }
}
