package dev.icetug.cli.output;

import dev.icetug.core.JsonObject;
import dev.icetug.core.location.Mapping;
import dev.icetug.migrator.fleet.FleetReport;
import dev.icetug.migrator.repair.Repair.Repaired;
import dev.icetug.migrator.result.Problem;
import dev.icetug.migrator.table.TableOutcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What a repair did, as text and in the JSON of a migration. */
public record RepairText(FleetReport<Repaired> report, boolean dryRun) {
  public List<String> lines() {
    List<String> lines =
        new ArrayList<>(dryRun ? List.of("Dry run: nothing was written.") : List.of());
    if (report.single()) {
      Repaired table = report.tables().get(0);
      table
          .mapping()
          .ifPresent(
              mapping ->
                  lines.add(
                      "The table records %s for what is now %s."
                          .formatted(mapping.from(), mapping.to())));
      table.check().ifPresent(check -> lines.addAll(new CheckText(check).lines()));
      if (table.offers().isEmpty()) {
        result(table.outcome()).ifPresent(lines::add);
      }
      lines.addAll(table.offers());
      return lines;
    }
    lines.addAll(new FleetText(report.rows()).lines(false));
    for (Repaired table : report.tables()) {
      if (table.outcome().registeredAs().isEmpty() && table.offers().isEmpty()) {
        result(table.outcome()).ifPresent(lines::add);
      }
    }
    return lines;
  }

  private Optional<String> result(TableOutcome table) {
    String label =
        dryRun
            ? "The metadata location would be: "
            : table
                .registeredAs()
                .map(name -> "Registered as " + name + ": ")
                .orElse("Metadata location to register: ");
    return table.targetMetadata().map(file -> label + file);
  }

  public JsonObject json() {
    List<JsonObject> tables = new ArrayList<>();
    for (Repaired table : report.tables()) {
      tables.add(
          Documents.move(table.outcome())
              .put("reason", table.row().problem().map(Problem::message).orElse(null))
              .put("old_prefix", table.mapping().map(Mapping::from).orElse(null))
              .put(
                  "verification",
                  table.check().map(check -> new CheckText(check).json()).orElse(null)));
    }
    return new JsonObject()
        .put("dry_run", dryRun)
        .put("counts", new FleetText(report.rows()).outcomes())
        .put("tables", tables)
        .put("namespaces", List.of());
  }
}
