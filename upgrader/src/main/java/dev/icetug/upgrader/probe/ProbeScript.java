package dev.icetug.upgrader.probe;

import dev.icetug.core.IcetugException;
import dev.icetug.upgrader.probe.ProbeCase.Question;
import dev.icetug.upgrader.sql.Endpoint;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Writes the probe of one access path as SQL for a person to run, with each answer above its query.
 */
record ProbeScript(Endpoint endpoint, ProbeTables tables) {
  String text() {
    List<String> lines =
        new ArrayList<>(
            List.of(
                comment(
                    "The format 3 probe of "
                        + endpoint.path().name()
                        + ", in the dialect "
                        + endpoint.dialect().name()
                        + "."),
                comment(
                    "Rows may come in any order. An error is a refusal, and another answer is"
                        + " worse.")));
    Set<ProbeTable> used = new LinkedHashSet<>();
    for (ProbeCase probe : ProbeTables.casesFor(endpoint.path())) {
      try {
        lines.addAll(linesOf(probe, used));
      } catch (RuntimeException e) {
        lines.add(
            "\n"
                + comment(
                    "%s is left out, since its table could not be made. %s"
                        .formatted(probe.name(), IcetugException.reason(e))));
      }
    }
    lines.add("\n" + comment("When every script has been run:"));
    used.forEach(table -> lines.add(comment(statement("drop", table, Map.of()))));
    return String.join("\n", lines) + "\n";
  }

  private List<String> linesOf(ProbeCase probe, Set<ProbeTable> used) {
    List<String> lines = new ArrayList<>();
    Optional<ProbeTable> own =
        probe.isWriting() ? Optional.of(tables.fresh(probe, 3)) : Optional.empty();
    for (boolean compacted : List.of(false, true)) {
      ProbeTable table = own.orElseGet(() -> tables.toRead(probe, 3, compacted));
      used.add(table);
      lines.add(
          "\n"
              + comment(
                  probe.feature().label()
                      + ": "
                      + probe.name()
                      + (compacted ? ", after a compaction" : "")));
      if (probe.isWriting()) {
        (compacted ? List.of("compact") : probe.writes())
            .forEach(key -> lines.add(statement(key, table, Map.of())));
      }
      for (Question question : probe.questions()) {
        question.answer().forEach(row -> lines.add(comment("  " + row)));
        lines.add(statement(question.key(), table, question.values()));
      }
    }
    own.ifPresent(
        table ->
            lines.add(
                comment("Then run icetug check --level rows --snapshots all on " + table.name())));
    return lines;
  }

  private String statement(String key, ProbeTable table, Map<String, String> values) {
    return endpoint
        .dialect()
        .statement(key, ProbeTables.valuesFor(endpoint, table, values))
        .map(sql -> sql + ";")
        .orElse(comment("The dialect has no statement " + key + "."));
  }

  private static String comment(String text) {
    return "-- " + text.replaceAll("\\R", " ");
  }
}
