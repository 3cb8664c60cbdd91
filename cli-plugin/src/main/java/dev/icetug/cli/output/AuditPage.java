package dev.icetug.cli.output;

import dev.icetug.core.Quantities;
import dev.icetug.core.Shell;
import dev.icetug.core.Warnings;
import dev.icetug.core.location.Locations;
import dev.icetug.migrator.service.RunStatus;
import dev.icetug.migrator.state.AuditEvent;
import dev.icetug.migrator.state.KnownVersion;
import dev.icetug.migrator.state.TableState;
import dev.icetug.verifier.options.VerifyOptions.Level;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The audit record of a state folder as one page: how each table stands, who ran what, and what
 * happened to each table.
 */
public record AuditPage(RunStatus status, List<AuditEvent> events, Warnings warnings) {
  private static final Pattern STORED_CODE = Pattern.compile("^([A-Z_]{5,}):");

  public void write(HtmlPage page) {
    Map<String, List<AuditEvent>> byTable =
        events.stream()
            .filter(event -> event.facts().has("table"))
            .collect(
                Collectors.groupingBy(
                    event -> event.text("table"), TreeMap::new, Collectors.toList()));
    FleetOverview overview =
        new FleetOverview(
            status.tables().stream()
                .map(table -> row(table, byTable.getOrDefault(table.source().name(), List.of())))
                .toList());
    page.element(
        "p",
        "verdict " + overview.worstTone(),
        "%s. The latest run is %s.".formatted(overview.counts(), status.phase()));
    warnings
        .groups()
        .forEach(
            group ->
                group
                    .samples()
                    .forEach(warning -> page.element("p", "reason doubt", warning.message())));
    List<List<String>> runs = runs();
    page.folded(
        "Who ran what, and when: " + Quantities.count(runs.size(), "run"),
        () ->
            page.table("list log", List.of("Started", "Ended", "Outcome", "Who", "Command"), runs));
    Map<String, String> totals = new LinkedHashMap<>();
    totals.put(
        "proven at bytes or rows",
        Quantities.number(
            overview.rows().stream()
                .filter(row -> Set.of("bytes", "rows").contains(row.figures().level()))
                .count()));
    totals.put(
        "retired",
        Quantities.number(
            status.tables().stream().filter(table -> table.source().retired()).count()));
    overview.write(page, totals);
    page.element("h2", "", "What happened to each table");
    byTable.forEach(
        (table, own) ->
            page.folded(
                table,
                () ->
                    page.table(
                        "list log",
                        List.of("Time", "Event", "Who", "Details"),
                        own.stream()
                            .map(
                                event ->
                                    List.of(
                                        time(event),
                                        event.kind().label(),
                                        event.actor(),
                                        details(event)))
                            .toList())));
  }

  private FleetOverview.Row row(TableState table, List<AuditEvent> own) {
    String name = table.source().name();
    Optional<AuditEvent> verified =
        own.stream()
            .filter(event -> event.kind() == AuditEvent.Kind.VERIFIED)
            .reduce((earlier, later) -> later);
    Optional<AuditEvent> failed = verified.filter(event -> !event.text("outcome").equals("pass"));
    FleetOverview.Figures figures =
        new FleetOverview.Figures(
            FleetRows.namespaceOf(name),
            verified.flatMap(event -> event.facts().findNumber("bytes")),
            verified.flatMap(event -> event.facts().findNumber("rows")),
            failed.isPresent() ? "" : provenLevel(table, own));
    Optional<FleetOverview.Problem> problem =
        table
            .lastRun()
            .message()
            .map(
                message ->
                    new FleetOverview.Problem(
                        name, causeOf(message, status.statusOf(table)), message))
            .or(
                () ->
                    failed.map(
                        event ->
                            new FleetOverview.Problem(
                                name, "The latest verification did not pass", details(event))));
    String outcome =
        table.source().retired() && table.lastRun().message().isEmpty()
            ? "retired"
            : status.statusOf(table);
    return new FleetOverview.Row(
        name,
        failed
            .filter(event -> table.lastRun().message().isEmpty())
            .map(event -> event.text("outcome"))
            .orElse(outcome),
        figures,
        problem);
  }

  /** The deepest level at which the newest version has passed whole, in a move or since. */
  private static String provenLevel(TableState table, List<AuditEvent> own) {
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
    return levels.stream().max(Comparator.naturalOrder()).map(Documents::label).orElse("");
  }

  private static String causeOf(String message, String outcome) {
    Matcher code = STORED_CODE.matcher(message);
    if (code.find()) {
      return FleetRows.inWords(code.group(1));
    }
    return outcome.equals("skipped") ? "Skipped" : "Refused";
  }

  private List<List<String>> runs() {
    Map<String, AuditEvent> ends = new HashMap<>();
    events.stream()
        .filter(event -> event.kind() == AuditEvent.Kind.ENDED)
        .forEach(event -> ends.put(event.text("run"), event));
    List<List<String>> runs = new ArrayList<>();
    for (AuditEvent event : events) {
      if (event.kind() == AuditEvent.Kind.STARTED) {
        Optional<AuditEvent> end = Optional.ofNullable(ends.get(event.text("run")));
        String command =
            event.facts().texts("command").stream()
                .map(Shell::quote)
                .collect(Collectors.joining(" "));
        runs.add(
            List.of(
                time(event),
                end.map(AuditPage::time).orElse(""),
                end.map(found -> found.text("outcome")).orElse("no end recorded"),
                event.actor(),
                command));
      }
    }
    return runs;
  }

  private static String time(AuditEvent event) {
    return event.time().truncatedTo(ChronoUnit.SECONDS).toString();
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
      case STARTED, ENDED -> "";
    };
  }
}
