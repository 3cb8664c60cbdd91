package dev.icetug.cli.output;

import dev.icetug.core.JsonObject;
import dev.icetug.core.Quantities;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The closing table of a run over many tables. */
public final class FleetText {
  private static final int MAX_ROWS = 50;

  /** One table's line. A row that needs no attention is left out of a long table. */
  public record Row(String name, String outcome, long files, long bytes, Optional<String> note) {}

  private FleetText() {}

  public static List<String> lines(List<Row> rows, boolean showAll) {
    List<Row> shown =
        showAll || rows.size() <= MAX_ROWS
            ? rows
            : rows.stream().filter(row -> row.note().isPresent()).toList();
    List<String> lines = new ArrayList<>();
    if (!shown.isEmpty()) {
      TextTable table = new TextTable("llrr").row("table", "outcome", "files", "bytes");
      shown.forEach(
          row ->
              table.row(
                  row.name(),
                  row.outcome(),
                  Quantities.number(row.files()),
                  Quantities.bytes(row.bytes())));
      lines.addAll(table.lines());
      lines.add("");
    }
    // Tables that were stopped for one reason are named together.
    Map<String, List<String>> byNote = new LinkedHashMap<>();
    rows.forEach(
        row ->
            row.note()
                .ifPresent(
                    note ->
                        byNote.computeIfAbsent(note, unused -> new ArrayList<>()).add(row.name())));
    byNote.forEach(
        (note, names) -> {
          lines.add(
              names.get(0)
                  + (names.size() > 1 ? " and " + Quantities.count(names.size() - 1, "other") : "")
                  + ":");
          note.lines().forEach(line -> lines.add("  " + line));
        });
    if (!byNote.isEmpty()) {
      lines.add("");
    }
    Map<String, Long> counts =
        rows.stream()
            .collect(Collectors.groupingBy(Row::outcome, TreeMap::new, Collectors.counting()));
    lines.add(
        "%s%s; %s (%s)."
            .formatted(
                Quantities.count(rows.size(), "table"),
                counts.entrySet().stream()
                    .map(count -> Quantities.number(count.getValue()) + " " + count.getKey())
                    .collect(Collectors.joining(", ", rows.isEmpty() ? "" : ": ", "")),
                Quantities.count(rows.stream().mapToLong(Row::files).sum(), "file"),
                Quantities.bytes(rows.stream().mapToLong(Row::bytes).sum())));
    return lines;
  }

  public static JsonObject counts(List<Row> rows) {
    JsonObject counts = new JsonObject();
    rows.stream()
        .collect(Collectors.groupingBy(Row::outcome, TreeMap::new, Collectors.counting()))
        .forEach(counts::put);
    return counts;
  }
}
