package dev.icetug.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.icetug.core.Quantities;
import dev.icetug.core.Samples;
import dev.icetug.verifier.Finding;
import dev.icetug.verifier.FindingCode;
import dev.icetug.verifier.Verification;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One self-contained page of evidence, with no scripts and nothing to fetch. */
public final class HtmlReport {
  /**
   * One table of the report.
   *
   * @param outcome its label, such as {@code pass} or {@code migrated}
   * @param reason why it was not verified, when it was not
   */
  public record Section(
      String name, String outcome, Optional<Verification> verification, Optional<String> reason) {
    public static Section of(String name, Verification verification) {
      return new Section(
          name,
          Documents.label(verification.outcome()),
          Optional.of(verification),
          Optional.empty());
    }
  }

  private final StringBuilder html = new StringBuilder();

  private HtmlReport() {}

  public static String render(
      String title, String toolVersion, Instant time, List<Section> sections) {
    HtmlReport report = new HtmlReport();
    report
        .html
        .append("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n")
        .append("<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n")
        .append(
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src"
                + " 'unsafe-inline'\">\n");
    report
        .element("title", "", title)
        .html
        .append("<style>\n")
        .append(style())
        .append("</style>\n</head>\n<body>\n");
    report
        .element("h1", "", title)
        .element(
            "p", "muted", "%s, %s".formatted(toolVersion, time.truncatedTo(ChronoUnit.SECONDS)));
    if (sections.size() == 1) {
      report.details(sections.get(0));
    } else {
      report.fleet(sections);
    }
    return report.html.append("</body>\n</html>\n").toString();
  }

  private static String style() {
    try (InputStream in = requireNonNull(HtmlReport.class.getResourceAsStream("report.css"))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Tables that need attention come first, and are unfolded. */
  private void fleet(List<Section> sections) {
    Map<String, Long> counts =
        sections.stream()
            .collect(Collectors.groupingBy(Section::outcome, TreeMap::new, Collectors.counting()));
    element(
        "p",
        "verdict "
            + sections.stream().map(HtmlReport::tone).min(Comparator.naturalOrder()).orElse("good"),
        Quantities.count(sections.size(), "table")
            + counts.entrySet().stream()
                .map(count -> Quantities.number(count.getValue()) + " " + count.getKey())
                .collect(Collectors.joining(", ", ": ", "")));
    for (Section section :
        sections.stream().sorted(Comparator.comparing(HtmlReport::tone)).toList()) {
      html.append(tone(section).equals("good") ? "<details>" : "<details open>")
          .append("<summary>");
      element("span", "badge " + tone(section), section.outcome())
          .element("code", "", section.name())
          .html
          .append("</summary>\n");
      details(section);
      html.append("</details>\n");
    }
  }

  /** The style of an outcome. In alphabetical order, the worst comes first. */
  private static String tone(Section section) {
    if (section.outcome().startsWith("fail")) {
      return "bad";
    }
    boolean shared =
        section
            .verification()
            .filter(result -> result.sharing() == Verification.Sharing.YES)
            .isPresent();
    return shared || List.of("not-verified", "skipped").contains(section.outcome())
        ? "doubt"
        : "good";
  }

  private void details(Section section) {
    section
        .reason()
        .ifPresent(
            reason ->
                reason.lines().forEach(line -> element("p", "reason " + tone(section), line)));
    if (section.verification().isEmpty() && section.reason().isEmpty()) {
      element("p", "", "This run did not verify the table.");
    }
    section.verification().ifPresent(this::verification);
  }

  private void verification(Verification result) {
    element(
        "p",
        "verdict "
            + switch (result.outcome()) {
              case PASS -> "good";
              case FAIL -> "bad";
              case NOT_VERIFIED -> "doubt";
            },
        VerificationText.verdict(result));
    VerificationText.sharing(result)
        .ifPresent(
            text ->
                element(
                    "p", result.sharing() == Verification.Sharing.YES ? "verdict bad" : "", text));
    List<List<String>> facts =
        new ArrayList<>(
            List.of(
                List.of("Source", result.source().metadataFile()),
                List.of("Target", result.target().metadataFile()),
                List.of("Table UUID", result.tableUuid())));
    result
        .mappings()
        .forEach(
            mapping -> facts.add(List.of("Mapping", mapping.from() + " \u2192 " + mapping.to())));
    table("facts", List.of(), facts);
    if (!result.mappings().isEmpty()) {
      element("h2", "", "What was compared")
          .table("figures", List.of("", "Source", "Target"), VerificationText.sideBySide(result));
      VerificationText.methods(result).forEach(line -> element("p", "method", line));
    }
    if (!result.rowChecks().isEmpty()) {
      element("h2", "", "Row digests")
          .table(
              "facts",
              List.of("Snapshot", "Side", "Rows", "Digest"),
              result.rowChecks().stream()
                  .flatMap(
                      check ->
                          Stream.of(
                              List.of(
                                  Long.toString(check.snapshotId()),
                                  "source",
                                  Quantities.number(check.source().rows()),
                                  check.source().values().hex()),
                              List.of(
                                  "",
                                  "target",
                                  Quantities.number(check.target().rows()),
                                  check.target().values().hex())))
                  .toList());
    }
    element("h2", "", result.findings().isEmpty() ? "No findings" : "Findings");
    result.findings().forEach(this::findings);
  }

  private void findings(Samples.Group<FindingCode, Finding> group) {
    FindingCode code = group.key();
    html.append("<h3>");
    element(
        "span",
        code.severity() == Finding.Severity.ERROR ? "badge bad" : "badge doubt",
        VerificationText.severity(code));
    html.append(escape("%s (%s)".formatted(code, Quantities.number(group.count()))))
        .append("</h3>\n");
    element("p", "", code.meaning() + ". Next step: " + code.nextStep());
    table(
        "findings",
        List.of("Side", "Location", "What was found"),
        group.samples().stream()
            .map(
                finding ->
                    List.of(Documents.label(finding.side()), finding.location(), finding.message()))
            .toList());
    if (group.count() > group.samples().size()) {
      element(
          "p",
          "muted",
          "... and %s more".formatted(Quantities.number(group.count() - group.samples().size())));
    }
  }

  private void table(String style, List<String> header, List<List<String>> rows) {
    html.append("<table class=\"").append(style).append("\">\n");
    row("th", header);
    rows.forEach(cells -> row("td", cells));
    html.append("</table>\n");
  }

  private void row(String tag, List<String> cells) {
    if (!cells.isEmpty()) {
      html.append("<tr>");
      cells.forEach(cell -> element(tag, "", cell));
      html.append("</tr>\n");
    }
  }

  /** All text reaches the page through here. */
  private HtmlReport element(String tag, String style, String text) {
    html.append('<')
        .append(tag)
        .append(style.isEmpty() ? "" : " class=\"" + style + "\"")
        .append('>')
        .append(escape(text))
        .append("</")
        .append(tag)
        .append(">\n");
    return this;
  }

  private static String escape(String text) {
    return Terminal.visible(text)
        .replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;")
        .replace("'", "&#39;");
  }
}
