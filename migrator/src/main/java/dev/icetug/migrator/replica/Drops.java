package dev.icetug.migrator.replica;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.JsonObject;
import dev.icetug.core.Warnings;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.catalog.CatalogViews;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.catalog.TableNames;
import dev.icetug.migrator.fleet.DroppedTable;
import dev.icetug.migrator.fleet.FleetRun;
import dev.icetug.migrator.source.TableRef;
import dev.icetug.migrator.state.AuditEvent;
import dev.icetug.migrator.state.ReplicaStatus;
import dev.icetug.migrator.state.TableAudit;
import dev.icetug.migrator.state.TableKey;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.target.CopyStanding;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Reports each table that the source has dropped once, and drops its entry at the target if asked.
 */
final class Drops {
  private final Replication run;
  private final Set<TableRef> handled = new HashSet<>();

  /** By name. Tables that vanished all at once were more likely lost or hidden than dropped. */
  private final Map<String, ReplicaStatus> missing = new ConcurrentHashMap<>();

  private volatile boolean knowsAllMissing = true;

  Drops(Replication run) {
    this.run = run;
  }

  /** Notes a table that vanished when the catalog listed nothing. Its entry is never dropped. */
  void addMissing(ReplicaStatus table) {
    missing.putIfAbsent(table.name(), table.asMissing());
  }

  /** The earlier runs' notes are lost, so any table that is gone by now may have been missing. */
  void forgetWhichWereMissing() {
    knowsAllMissing = false;
  }

  /** Every table that is gone from the source has been handled. */
  void noteAllFound() {
    knowsAllMissing = true;
  }

  boolean knowsAllMissing() {
    return knowsAllMissing;
  }

  Collection<ReplicaStatus> missing() {
    return List.copyOf(missing.values());
  }

  /** Returns false if a failure has left some table for the next time. */
  boolean handle(FleetRun fleet, List<DroppedTable> found) {
    Set<String> selected = new HashSet<>();
    for (TableRef table : fleet.selection().tables()) {
      selected.add(table.name());
      handled.remove(table);
      missing.remove(table.name());
    }
    List<DroppedTable> dropped =
        found.stream().filter(table -> !selected.contains(table.ref().name())).toList();
    adoptUnquotedNames(fleet.selection().tables(), dropped);
    if (fleet.selection().listedNothing() || !knowsAllMissing) {
      dropped.forEach(table -> addMissing(ReplicaStatus.unknown(table.ref().name())));
    }
    boolean handledAll = true;
    for (DroppedTable table : dropped) {
      try {
        if (!handled.contains(table.ref())) {
          handle(fleet, table);
          handled.add(table.ref());
        }
      } catch (IcetugException e) {
        run.connections().noteFailure(e);
        run.tell(
            Event.Kind.WARNING, table.ref().name(), "Cannot follow its drop. " + e.getMessage());
        if (e.code().category() == ErrorCode.Category.FAILED) {
          handledAll = false;
        } else {
          handled.add(table.ref());
        }
      }
    }
    return handledAll;
  }

  /**
   * An earlier release saved a name without quotes around a part that has a dot. Such a name stands
   * for every dropped table that prints like it, and is forgotten once a listed table explains it.
   */
  private void adoptUnquotedNames(List<TableRef> listed, List<DroppedTable> dropped) {
    List<TableRef> gone = dropped.stream().map(DroppedTable::ref).toList();
    for (TableRef table : gone) {
      if (missing.containsKey(unquoted(table))) {
        addMissing(ReplicaStatus.unknown(table.name()));
      }
    }
    Set<String> goneNames = gone.stream().map(TableRef::name).collect(Collectors.toSet());
    Stream.concat(listed.stream(), gone.stream())
        .map(Drops::unquoted)
        .filter(name -> !goneNames.contains(name))
        .forEach(missing::remove);
  }

  private static String unquoted(TableRef table) {
    return table.identifier().map(TableIdentifier::toString).orElse(table.name());
  }

  private void handle(FleetRun fleet, DroppedTable table) {
    MigrationSetup setup = fleet.setup();
    Optional<CatalogEntry> entry =
        setup
            .catalogs()
            .target()
            .flatMap(
                target ->
                    table
                        .ref()
                        .identifier()
                        .flatMap(name -> findEntry(target, setup.catalogs().targetName(name))));
    if (run.request().propagateDrops() && setup.catalogs().target().isPresent()) {
      auditOf(setup, table)
          .ifPresent(audit -> audit.settle(AuditEvent.Kind.DROPPED, intent -> entry.isEmpty()));
    }
    if (entry.isEmpty() && !fleet.selection().listedNothing()) {
      missing.remove(table.ref().name());
    }
    if (entry.isEmpty() && setup.catalogs().target().isPresent()) {
      return;
    }
    if (entry.isEmpty() || !run.request().propagateDrops()) {
      report(table, "Drop them yourself if they should go.");
      return;
    }
    TableCatalog catalog = setup.catalogs().target().orElseThrow();
    Optional<String> reasonToKeep = reasonToKeep(fleet, table, entry.get());
    if (reasonToKeep.isPresent()) {
      report(table, reasonToKeep.get());
    } else if (dropAndRecord(setup, table, entry.get())) {
      run.tell(
          Event.Kind.ENTRY_DROPPED,
          table.ref().name(),
          "The source dropped it, so %s was dropped from %s. %s: %s"
              .formatted(
                  entry.get().name(),
                  catalog.name(),
                  catalog.isKnownToKeepFiles()
                      ? "Its files are kept"
                      : "The server was asked to keep its files",
                  entry.get().pointer()));
    } else {
      report(table, "The entry has just been committed to.");
    }
  }

  private static Optional<CatalogEntry> findEntry(TableCatalog catalog, TableIdentifier name) {
    return catalog.find(name).or(() -> new CatalogViews(catalog).find(name));
  }

  /** Nothing if the copy's files are gone. */
  private Optional<TableAudit> auditOf(MigrationSetup setup, DroppedTable table) {
    return TableIdentity.tryRead(setup.sides().target(), table.copy())
        .map(copy -> auditOf(setup, table, copy));
  }

  private TableAudit auditOf(MigrationSetup setup, DroppedTable table, TableIdentity copy) {
    String source =
        setup.request().mappings().sourceOf(copy.location(), setup.sides().target()).orElse("");
    TableKey key = new TableKey(table.ref().name(), copy.uuid(), source, copy.location());
    return run.states(setup).open(key, new Warnings()).audit();
  }

  private boolean dropAndRecord(MigrationSetup setup, DroppedTable table, CatalogEntry entry) {
    TableCatalog catalog = setup.catalogs().target().orElseThrow();
    JsonObject facts =
        new JsonObject()
            .put("catalog", catalog.name())
            .put("entry", TableNames.quoted(entry.name()))
            .put("target_metadata", entry.pointer());
    TableAudit.Intent intent =
        auditOf(setup, table, TableIdentity.read(setup.sides().target(), table.copy()))
            .intend(AuditEvent.of(AuditEvent.Kind.DROPPED, table.ref().name(), facts));
    if (drop(catalog, entry)) {
      intent.done();
      return true;
    }
    intent.abandoned();
    return false;
  }

  private static boolean drop(TableCatalog catalog, CatalogEntry entry) {
    CatalogViews views = new CatalogViews(catalog);
    return views.find(entry.name()).isPresent()
        ? views.dropIfUnchanged(entry, new Warnings())
        : catalog.dropIfUnchanged(entry);
  }

  private Optional<String> reasonToKeep(FleetRun fleet, DroppedTable table, CatalogEntry entry) {
    MigrationSetup setup = fleet.setup();
    if (missing.containsKey(table.ref().name())) {
      return Optional.of(
          "The source catalog listed no table at all, which may be a fault of the catalog.");
    }
    if (setup.catalogs().target().orElseThrow().isFolderBased()) {
      return Optional.of("A drop in a Hadoop catalog would delete the files.");
    }
    Optional<String> inUse = CopyStanding.of(setup, entry).reasonToKeep();
    if (inUse.isPresent()) {
      return inUse;
    }
    TableIdentity copy = TableIdentity.read(setup.sides().target(), table.copy());
    if (!TableIdentity.isSameTable(
        copy.uuid(), TableIdentity.read(setup.sides().target(), entry.pointer()).uuid())) {
      return Optional.of("The name is now another table's.");
    }
    if (findEntry(setup.catalogs().source().orElseThrow(), table.ref().identifier().orElseThrow())
        .isPresent()) {
      return Optional.of("The source catalog does not list the name, but still has it.");
    }
    return setup
        .findInSourceCatalog(copy.uuid(), file -> !setup.isAtTarget(file))
        .map(name -> "It lives on as %s, which is not replicated.".formatted(name));
  }

  private void report(DroppedTable table, String remark) {
    run.tell(
        Event.Kind.SOURCE_DROPPED,
        table.ref().name(),
        "It is no longer at the source under that name. Its copy, %s, and any entry for it are kept. %s"
            .formatted(table.copy(), remark));
  }
}
