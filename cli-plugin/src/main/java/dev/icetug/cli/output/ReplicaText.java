package dev.icetug.cli.output;

import dev.icetug.core.JsonObject;
import dev.icetug.core.Quantities;
import dev.icetug.migrator.state.Coverage;
import dev.icetug.migrator.state.ReplicaStatus;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** How replicas stand at one moment, in words and as JSON. */
public record ReplicaText(List<ReplicaStatus> tables, Instant now) {
  public JsonObject json(ReplicaStatus table) {
    return table.toJson().put("lag_seconds", table.lagSeconds(now).orElse(null));
  }

  /** A table of those that need attention or lag most, and a line that counts them all. */
  public List<String> table(int maxRows) {
    Comparator<ReplicaStatus> worstFirst =
        Comparator.comparing(ReplicaStatus::needsAttention)
            .thenComparing(table -> table.lagSeconds(now).orElse(0.0))
            .reversed();
    TextTable text =
        new TextTable("llrrll")
            .row("table", "replica", "commits behind", "lag", "checked", "oldest proof");
    tables.stream()
        .sorted(worstFirst)
        .limit(maxRows)
        .forEach(
            table ->
                text.row(
                    table.name(),
                    table.phase().label(),
                    table.commitsBehind().map(Quantities::number).orElse("?"),
                    table.lagSeconds(now).map(Quantities::seconds).orElse("?"),
                    table.checkedAt().map(this::ago).orElse("never"),
                    oldestProof(table)));
    List<String> lines = new ArrayList<>(tables.isEmpty() ? List.of() : text.lines());
    List<String> counts = new ArrayList<>();
    counts().forEach((phase, count) -> counts.add(Quantities.number(count) + " " + phase));
    lines.add(
        Quantities.count(tables.size(), "table")
            + (counts.isEmpty() ? "" : ": ")
            + String.join(", ", counts)
            + ".");
    return lines;
  }

  private String oldestProof(ReplicaStatus table) {
    String age =
        table.oldestProof().map(this::ago).orElse(table.coverage().isPresent() ? "none" : "?");
    return table.coverage().filter(Coverage::overdue).isPresent() ? age + ", overdue" : age;
  }

  private String ago(Instant time) {
    return Quantities.seconds(Quantities.secondsSince(time, now)) + " ago";
  }

  /** Why tables need attention. */
  public List<String> reasons(int maxRows) {
    List<String> lines = new ArrayList<>();
    for (ReplicaStatus table :
        tables.stream().filter(ReplicaStatus::needsAttention).limit(maxRows).toList()) {
      lines.add(table.name() + ":");
      table.reason().orElse("").lines().forEach(line -> lines.add("  " + line));
    }
    return lines;
  }

  public Map<String, Long> counts() {
    return tables.stream()
        .collect(
            Collectors.groupingBy(
                table -> table.phase().label(), TreeMap::new, Collectors.counting()));
  }
}
