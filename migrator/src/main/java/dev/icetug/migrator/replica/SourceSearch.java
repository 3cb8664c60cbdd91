package dev.icetug.migrator.replica;

import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.migrator.fleet.MigrationSelection;
import dev.icetug.migrator.select.Selection;
import dev.icetug.migrator.source.TableRef;
import dev.icetug.migrator.table.MigrationSetup;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Lists the source's tables for a round. Only the thread of the rounds calls this. */
final class SourceSearch {
  private final Replication run;
  private Map<String, TableRef> unusable = Map.of();
  private Set<String> lastWarnings = Set.of();

  SourceSearch(Replication run) {
    this.run = run;
  }

  Selection select() {
    try (Connections.Connection connection = run.connections().use()) {
      MigrationSetup setup = run.setup(connection);
      RunContext context = run.newContext();
      Selection found =
          new MigrationSelection(setup.sides(), setup.catalogs(), context)
              .search(run.request().tables(), run.request().move());
      tellNewWarnings(context.warnings());
      return found.asFleet(asKnown(found.tables()));
    }
  }

  /**
   * Each search gives a new exception for what it cannot use, which would make that a new table.
   */
  private List<TableRef> asKnown(List<TableRef> found) {
    List<TableRef> tables = new ArrayList<>();
    Map<String, TableRef> stillUnusable = new HashMap<>();
    for (TableRef table : found) {
      if (table instanceof TableRef.Unusable) {
        TableRef known = unusable.getOrDefault(table.name(), table);
        stillUnusable.put(table.name(), known);
        tables.add(known);
      } else {
        tables.add(table);
      }
    }
    unusable = stillUnusable;
    return List.copyOf(tables);
  }

  private void tellNewWarnings(Warnings warnings) {
    Set<String> messages = new LinkedHashSet<>();
    warnings.forEach(warning -> messages.add(warning.message()));
    for (String message : messages) {
      if (!lastWarnings.contains(message)) {
        run.tell(Event.Kind.WARNING, "", message);
      }
    }
    lastWarnings = messages;
  }
}
