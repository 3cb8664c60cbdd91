package dev.icetug.cli.output;

import dev.icetug.core.JsonObject;
import dev.icetug.core.Quantities;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.upgrader.Downgrade;
import java.util.ArrayList;
import java.util.List;

/** What a downgrade did, as text and in the JSON of a migration. */
public record DowngradeText(Downgrade.Result result, boolean dryRun) {
  public List<String> lines() {
    TableOutcome table = result.outcome();
    List<String> lines = new ArrayList<>();
    if (table.error().isPresent()) {
      return lines;
    }
    if (table.outcome() == TableOutcome.Outcome.FAILED) {
      lines.addAll(VerificationText.findings(table.verification().orElseThrow().findings()));
      lines.add(
          "FAIL: the format 2 table is not shown to have the original's rows. Nothing new was"
              + " published.");
      return lines;
    }
    if (dryRun && table.outcome() == TableOutcome.Outcome.PLANNED) {
      lines.add("Dry run: nothing was written. Format 2 can express the table.");
    }
    table
        .verification()
        .ifPresent(
            check -> {
              lines.add(
                  "PASS: in format 2, every branch and tag has the same rows. Main has %s."
                      .formatted(Quantities.count(check.target().rows().orElse(0), "row")));
              VerificationText.sharing(check).ifPresent(lines::add);
            });
    if (!result.lost().isEmpty()) {
      lines.add("The format 2 table is without:");
      result.lost().forEach(lost -> lines.add("  - " + lost));
    }
    table
        .targetMetadata()
        .ifPresent(
            file -> {
              lines.add(
                  table.outcome() == TableOutcome.Outcome.UP_TO_DATE
                      ? "The target is up to date. The downgrade is done."
                      : "Downgraded. " + PlanText.copy(table.copy(), false));
              lines.add(
                  table
                          .registeredAs()
                          .map(name -> "Registered as " + name + ": ")
                          .orElse("Metadata location to register: ")
                      + file);
              table
                  .sourceMetadata()
                  .filter(original -> !original.equals(file))
                  .ifPresent(original -> lines.add("The original is unchanged: " + original));
            });
    return lines;
  }

  public JsonObject json() {
    TableOutcome table = result.outcome();
    JsonObject json =
        new JsonObject()
            .put("dry_run", dryRun)
            .put("counts", new JsonObject().put(table.outcome().label(), 1L))
            .put("tables", List.of(Documents.move(table).put("lost", result.lost())))
            .put("namespaces", List.of());
    table.error().ifPresent(error -> json.put("error", Documents.error(error)));
    return json;
  }
}
