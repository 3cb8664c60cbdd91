package dev.icetug.migrator.fleet;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.location.Locations;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.catalog.TableNames;
import dev.icetug.migrator.catalog.TemporaryName;
import dev.icetug.migrator.cutover.Registration;
import dev.icetug.migrator.move.PointerMending;
import dev.icetug.migrator.state.TableRecord;
import dev.icetug.migrator.state.TableState;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.ResolvedTable;
import dev.icetug.migrator.table.TableTask;
import dev.icetug.migrator.target.TargetEntries;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Finds each table's entry in the target catalog by its UUID, and decides what must be renamed so
 * that every table has one entry, under the name that it has at the source. It changes nothing.
 */
final class EntryPlanner {
  /**
   * What the target catalog holds that concerns one table.
   *
   * @param holder the entry under the name that the table should have
   * @param own the entry that points to the table's copy, under any name
   */
  record Placement(
      TableTask task,
      Optional<CatalogEntry> holder,
      String holderUuid,
      Optional<CatalogEntry> own) {
    boolean needsRename() {
      return own.isPresent() && !own.equals(holder);
    }
  }

  private final MigrationSetup setup;
  private final RunContext context;
  private final TableCatalog catalog;
  private final OwnEntries unclaimed;
  private final OwnEntries wholeCatalog;

  /**
   * {@code unclaimed} are entries that are already known, and whose names no selected table wants.
   */
  EntryPlanner(
      MigrationSetup setup,
      RunContext context,
      List<ResolvedTable> selected,
      List<CatalogEntry> unclaimed) {
    this.setup = setup;
    this.context = context;
    this.catalog = setup.catalogs().target().orElseThrow();
    this.unclaimed = new OwnEntries(setup, context, selected, () -> unclaimed);
    Set<Namespace> namespaces =
        selected.stream()
            .map(table -> table.targetName().orElseThrow().namespace())
            .collect(Collectors.toSet());
    this.wholeCatalog =
        new OwnEntries(
            setup,
            context,
            selected,
            () -> setup.targetEntries().orElseThrow().allOrUnder(namespaces));
  }

  Placement locate(TableTask task, TableRecord record, Warnings warnings) {
    ResolvedTable table = task.table();
    TableIdentifier name = table.targetName().orElseThrow();
    Optional<CatalogEntry> holder = catalog.find(name);
    Optional<TableIdentity> identity =
        holder.map(entry -> identify(entry, table, record, warnings));
    boolean holderIsOwn =
        holder.isPresent()
            && table.owns(
                holder.get().pointer(),
                identity.orElseThrow(),
                setup.sides().target().normalizer());
    boolean searchedBefore =
        holderIsOwn
            && record
                .remembered()
                .map(TableState::targetEntry)
                .equals(Optional.of(TableNames.quoted(name)));
    List<CatalogEntry> own = new ArrayList<>(holderIsOwn ? List.of(holder.get()) : List.of());
    for (CatalogEntry entry : searchedBefore ? unclaimed.of(table) : search(table, warnings)) {
      // Hive and Glue list a name in lower case, and find it in any.
      boolean isHolder =
          holder.isPresent()
              && entry.pointer().equals(holder.get().pointer())
              && entry.name().toString().equalsIgnoreCase(name.toString());
      if (!isHolder) {
        own.add(entry);
      } else if (!holderIsOwn) {
        own.add(0, holder.get());
      }
    }
    if (own.size() > 1) {
      throw Registration.duplicate(own.get(0).name(), own.get(1).name(), catalog);
    }
    if (!own.isEmpty()
        && !holder.equals(Optional.of(own.get(0)))
        && !TemporaryName.original(own.get(0).name()).equals(name)) {
      new TargetEntries(setup).requireFollowsRenames(own.get(0), name);
    }
    return new Placement(
        task, holder, identity.map(TableIdentity::uuid).orElse(""), own.stream().findFirst());
  }

  /** The entry's file may have been lost together with the state that would have shown that. */
  private TableIdentity identify(
      CatalogEntry entry, ResolvedTable table, TableRecord record, Warnings warnings) {
    try {
      return setup.identify(entry, table.map());
    } catch (IcetugException e) {
      boolean lost = e.code() == ErrorCode.MISSING_FILE || e.code() == ErrorCode.DAMAGED_FILE;
      if (!lost || !setup.isAtTarget(entry.pointer())) {
        throw e;
      }
      RunContext ofTable =
          new RunContext(context.parallel(), context.progress(), warnings, context.clock());
      if (!PointerMending.afterFailure(e, setup, table, record, ofTable)) {
        throw e.withNextStep(
            "%s points to that file. A run of migrate mends it if the state shows that icetug put it there. It may hold commits of the target's own, so otherwise restore it, or give it up with register --expect."
                .formatted(entry.name()));
      }
      return setup.identify(entry, table.map());
    }
  }

  /**
   * A catalog that cannot be searched does not stop a first move, to which no entry can point yet.
   */
  private List<CatalogEntry> search(ResolvedTable table, Warnings warnings) {
    try {
      return wholeCatalog.of(table);
    } catch (IcetugException e) {
      if (e.code() == ErrorCode.CANCELLED || mayHaveCopy(table)) {
        throw e;
      }
      warnings.add(
          Warnings.Code.TARGET_UNREACHABLE,
          e.location(),
          "Cannot search the target catalog for another entry of the same table. " + e.problem());
      return List.of();
    }
  }

  private boolean mayHaveCopy(ResolvedTable table) {
    return Stream.concat(
            table.metadataFolders().stream(),
            Stream.of(Locations.join(table.key().targetLocation(), "metadata")))
        .distinct()
        .anyMatch(setup.sides().target()::mayHoldFiles);
  }

  /** Each placement by the pointer of its own entry. */
  static Map<String, Placement> byOwnPointer(List<Placement> placements) {
    Map<String, Placement> owners = new HashMap<>();
    placements.forEach(
        placement -> placement.own().ifPresent(entry -> owners.put(entry.pointer(), placement)));
    return owners;
  }

  /**
   * Refuses a table whose name is taken, unless the holder is about to be renamed or may be
   * replaced.
   */
  TableTask decide(Placement placement, Map<String, Placement> owners) {
    TableTask task = placement.task();
    ResolvedTable table = task.table();
    Optional<TableIdentifier> currentName =
        placement.needsRename() ? placement.own().map(CatalogEntry::name) : Optional.empty();
    TableTask renaming = task.withEntry(currentName, Optional.empty());
    if (placement.holder().isEmpty() || placement.holder().equals(placement.own())) {
      return renaming;
    }
    Placement owner = owners.get(placement.holder().get().pointer());
    if (owner != null && owner.needsRename()) {
      return renaming;
    }
    if (owner == null && TableIdentity.isSameTable(placement.holderUuid(), table.uuid())) {
      // The entry points to this table in another place, and is to be moved.
      if (currentName.isPresent()) {
        throw Registration.duplicate(placement.holder().get().name(), currentName.get(), catalog);
      }
      return task;
    }
    if (owner == null && setup.request().replaceRecreated()) {
      new TargetEntries(setup).requireReplaceable(placement.holder().get());
      return task.withEntry(currentName, Optional.of(placement.holderUuid()));
    }
    throw new TargetEntries(setup).nameTaken(table, placement.holderUuid());
  }
}
