package dev.icetug.migrator.fleet;

import dev.icetug.core.RunContext;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.FolderTables;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.catalog.TableNames;
import dev.icetug.migrator.select.Selection;
import dev.icetug.migrator.source.TableRef;
import dev.icetug.migrator.state.AuditEvent;
import dev.icetug.migrator.state.StateStore;
import dev.icetug.migrator.state.TableKey;
import dev.icetug.migrator.state.TableState;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.target.TargetEntries;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.iceberg.catalog.TableIdentifier;

/** Finds the tables that an earlier run moved and that a search of the source no longer finds. */
record DroppedTables(
    MigrationSetup setup, Selection selection, StateStore states, RunContext context) {
  /** {@code unclaimed} are the target's entries whose names no selected table wants. */
  List<DroppedTable> find(List<TableKey> selected, List<CatalogEntry> unclaimed) {
    Set<String> liveUuids = selected.stream().map(TableKey::uuid).collect(Collectors.toSet());
    Map<String, DroppedTable> copiesByName = goneByState(selected);
    for (CatalogEntry entry : unclaimed) {
      for (TableIdentifier name : setup.catalogs().sourceNames(entry.name())) {
        if (selection.isGone().test(TableRef.InCatalog.listed(name))
            && !TargetEntries.isKeptName(name)
            && cameFromSource(entry.pointer())) {
          copiesByName.putIfAbsent(
              TableNames.printed(name),
              new DroppedTable(TableRef.InCatalog.listed(name), entry.pointer()));
        }
      }
    }
    List<DroppedTable> dropped = new ArrayList<>();
    for (DroppedTable gone : copiesByName.values()) {
      Optional<TableIdentity> table = TableIdentity.tryRead(setup.sides().target(), gone.copy());
      if (table.isEmpty()
          || !(liveUuids.contains(table.get().uuid())
              || isRetired(gone.ref().name(), table.get()))) {
        dropped.add(gone);
      }
    }
    return dropped;
  }

  /** The newest copy of each table that the state knows and the search did not find. */
  private Map<String, DroppedTable> goneByState(List<TableKey> selected) {
    Map<String, DroppedTable> copiesByName = new TreeMap<>();
    for (TableState state : states.fleetFolder().tablesBesides(selected, context.parallel())) {
      TableState.Source source = state.source();
      TableRef ref =
          TableNames.tryParse(source.entry())
              .<TableRef>map(TableRef.InCatalog::listed)
              .orElse(new TableRef.AtLocation(source.name(), Optional.empty()));
      if (source.retired()
          && state.lastRun().status().equals(TableState.LastRun.RUNNING)
          && selection.isGone().test(ref)) {
        settleRetirement(state);
      }
      if (!source.retired() && !state.versions().isEmpty() && selection.isGone().test(ref)) {
        copiesByName.put(
            source.name(),
            new DroppedTable(ref, state.versions().get(state.versions().size() - 1).file()));
      }
    }
    return copiesByName;
  }

  /** A run that was killed just after its drop has left only the intent. */
  private void settleRetirement(TableState state) {
    Optional<TableIdentity> copy =
        state.versions().stream()
            .findFirst()
            .flatMap(version -> TableIdentity.tryRead(setup.sides().target(), version.file()));
    if (copy.isPresent() && !setup.request().dryRun()) {
      TableKey key =
          new TableKey(state.source().name(), copy.get().uuid(), "", copy.get().location());
      states.open(key, context.warnings()).audit().settle(AuditEvent.Kind.RETIRED, intent -> true);
    }
  }

  /** The record may be in a state folder that this fleet has no link to. */
  private boolean isRetired(String name, TableIdentity copy) {
    TableKey key = new TableKey(name, copy.uuid(), "", copy.location());
    return states
        .open(key, context.warnings())
        .remembered()
        .map(state -> state.source().retired())
        .orElse(false);
  }

  /**
   * Without the state, a table is known to have been moved by the files that it left at the source.
   */
  private boolean cameFromSource(String copy) {
    Storage target = setup.sides().target();
    Optional<String> sourceFolder =
        setup.request().mappings().sourceOf(Locations.parent(copy), target);
    Set<String> atSource =
        sourceFolder
            .map(folder -> new FolderTables(setup.sides().source(), folder).uuids())
            .orElse(Set.of());
    return !atSource.isEmpty()
        && TableIdentity.tryRead(target, copy)
            .map(table -> atSource.contains(table.uuid().toLowerCase(Locale.ROOT)))
            .orElse(false);
  }
}
