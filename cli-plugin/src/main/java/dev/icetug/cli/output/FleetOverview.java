package dev.icetug.cli.output;

import dev.icetug.core.Lines;
import dev.icetug.core.Quantities;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The parts that every page about many tables has. */
public record FleetOverview(List<Row> rows) {
  private static final int OPEN_CAUSE_ROWS = 5;
  private static final Set<String> BAD = Set.of("fail", "failed", "blocked", "interrupted");
  private static final Set<String> IN_DOUBT = Set.of("not-verified", "skipped");

  /** Why a table needs attention. Tables with the same cause are shown together. */
  public record Problem(String table, String cause, String message) {}

  /**
   * What a table's line shows beside its name and outcome. {@code level} is empty if it was not
   * verified.
   */
  public record Figures(
      String namespace, Optional<Long> bytes, Optional<Long> rows, String level) {}

  /** One table or view. */
  public record Row(String name, String outcome, Figures figures, Optional<Problem> problem) {}

  /** The style of an outcome. In alphabetical order, the worst comes first. */
  static String tone(String outcome) {
    if (BAD.contains(outcome)) {
      return "bad";
    }
    return IN_DOUBT.contains(outcome) ? "doubt" : "good";
  }

  /** How many tables had each outcome, in a line. */
  String counts() {
    Map<String, Long> counts =
        rows.stream()
            .collect(Collectors.groupingBy(Row::outcome, TreeMap::new, Collectors.counting()));
    return Quantities.count(rows.size(), "table")
        + counts.entrySet().stream()
            .map(count -> Quantities.number(count.getValue()) + " " + count.getKey())
            .collect(Collectors.joining(", ", rows.isEmpty() ? "" : ": ", ""));
  }

  String worstTone() {
    return rows.stream()
        .map(row -> tone(row.outcome()))
        .min(Comparator.naturalOrder())
        .orElse("good");
  }

  /** Totals, then what went wrong, then where the bytes are, then every table. */
  void write(HtmlPage page, Map<String, String> moreTotals) {
    Map<String, Long> bytes = new TreeMap<>();
    rows.forEach(
        row -> bytes.merge(row.figures().namespace(), row.figures().bytes().orElse(0L), Long::sum));
    Map<String, String> totals = new LinkedHashMap<>();
    totals.put("tables", Quantities.number(rows.size()));
    totals.put("namespaces", Quantities.number(bytes.size()));
    if (rows.stream().anyMatch(row -> row.figures().bytes().isPresent())) {
      totals.put(
          "size", Quantities.bytes(bytes.values().stream().mapToLong(Long::longValue).sum()));
    }
    if (rows.stream().anyMatch(row -> row.figures().rows().isPresent())) {
      totals.put(
          "rows",
          Quantities.number(rows.stream().mapToLong(row -> row.figures().rows().orElse(0L)).sum()));
    }
    totals.putAll(moreTotals);
    page.tiles(totals);
    writeCauses(
        page,
        "What needs attention",
        rows.stream().flatMap(row -> row.problem().stream()).toList());
    page.chart("Bytes by namespace", bytes);
    writeTable(page);
  }

  /** A cause that concerns many tables is folded. */
  static void writeCauses(HtmlPage page, String heading, List<Problem> problems) {
    if (problems.isEmpty()) {
      return;
    }
    page.element("h2", "", heading);
    problems.stream()
        .collect(Collectors.groupingBy(Problem::cause, LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (cause, same) -> {
              page.markup(
                  same.size() <= OPEN_CAUSE_ROWS
                      ? "<details open><summary>"
                      : "<details><summary>");
              page.element(
                      "span",
                      "badge doubt",
                      Quantities.count(
                          same.stream().map(Problem::table).distinct().count(), "table"))
                  .element("b", "", cause)
                  .markup("</summary>\n");
              page.table(
                  "list causes",
                  List.of(),
                  same.stream()
                      .map(problem -> List.of(problem.table(), Lines.single(problem.message())))
                      .toList());
              page.markup("</details>\n");
            });
  }

  /** The worst outcomes first, and then the largest tables. */
  private void writeTable(HtmlPage page) {
    List<Row> sorted = new ArrayList<>(rows);
    sorted.sort(
        Comparator.comparing((Row row) -> tone(row.outcome()))
            .thenComparingLong(row -> -row.figures().bytes().orElse(0L)));
    List<List<String>> cells = new ArrayList<>();
    for (Row row : sorted) {
      Figures figures = row.figures();
      cells.add(
          List.of(
              row.name(),
              row.outcome(),
              figures.bytes().map(Quantities::bytes).orElse(""),
              figures.rows().map(Quantities::number).orElse(""),
              figures.level()));
    }
    page.element("h2", "", "Every table");
    page.table(
        "list figures",
        List.of("Table", "Outcome", "Size", "Rows", "Level"),
        cells,
        cell -> tone(cell).equals("good") ? "" : tone(cell));
  }
}
