package dev.icetug.upgrader;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.GivenUp;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.migrator.catalog.Acceptance;
import dev.icetug.migrator.catalog.Candidate;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.catalog.CatalogTables;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.cutover.Cutover;
import dev.icetug.migrator.cutover.Registration;
import dev.icetug.migrator.cutover.Subject;
import dev.icetug.migrator.served.ServedFiles;
import dev.icetug.upgrader.downgrade.Placement;
import dev.icetug.verifier.model.TableDocument;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * The catalog entry that is to point at a downgrade. It is new, the table's own, or that of an
 * untouched copy in the target folder.
 */
record DowngradeEntry(
    TableCatalog catalog,
    TableIdentifier name,
    DowngradeTarget target,
    String sourceCatalog,
    boolean mayReplace) {
  /** Refuses before anything is copied. */
  void requireAccepted(Placement placement, boolean retiring) {
    TableDocument source = target.source();
    Candidate copy = candidateAt(placement);
    new Acceptance(catalog).requireTable(copy);
    new CatalogTables(catalog, target.sides().target(), mayReplace).requireFormatReachable(copy);
    if (retiring) {
      new Acceptance(catalog).requireRefsServed(copy, source.refs().keySet());
    }
    Optional<CatalogEntry> entry = catalog.find(name);
    if (entry.isPresent() && catalog.isFolderBased() && !isInTarget(entry.get().pointer())) {
      throw new IcetugException(
          ErrorCode.CATALOG_REFUSES,
          name.toString(),
          "%s is a Hadoop catalog, whose entry cannot leave the original's folder."
              .formatted(catalog.name()),
          "Choose another name or catalog.");
    }
    entry.filter(found -> !isOwn(found) && !isLaterSource(found)).ifPresent(this::requireMovable);
  }

  /**
   * For an entry that has had commits, and so no longer shows what its catalog has left out.
   * Refuses a catalog that does not serve the original's refs or the state of its writers.
   */
  void requireOriginalServed(Placement placement, GivenUp givenUp, Warnings warnings) {
    TableDocument source = target.source();
    Acceptance acceptance = new Acceptance(catalog);
    acceptance.requireRefsServed(candidateAt(placement), source.refs().keySet());
    if (!acceptance.servesHistory()) {
      acceptance.requireWriterStateServed(
          name, source.writerState(), Set.of(source.currentSnapshotId()), givenUp, warnings);
    }
  }

  private Candidate candidateAt(Placement placement) {
    return new Candidate(
        name,
        target.source().uuid(),
        placement.location(),
        target.nextFile(),
        2,
        propertiesAt(placement));
  }

  private Map<String, String> propertiesAt(Placement placement) {
    Map<String, String> properties = new HashMap<>(target.source().properties());
    MetadataFiles.PATH_PROPERTIES.forEach(
        key -> properties.computeIfPresent(key, (unused, path) -> placement.map().mapOrKeep(path)));
    return properties;
  }

  boolean isInTarget(String pointer) {
    return target.sides().target().normalizer().contains(target.folder(), pointer);
  }

  Optional<String> pointerInTarget() {
    return catalog.find(name).map(CatalogEntry::pointer).filter(this::isInTarget);
  }

  boolean pointsTo(String file) {
    Storage storage = target.sides().target();
    return pointerInTarget()
        .map(pointer -> new ServedFiles(storage).standsFor(pointer, List::of))
        .filter(held -> storage.normalizer().isSameFolder(held, file))
        .isPresent();
  }

  private boolean isOwn(CatalogEntry entry) {
    return target
        .sides()
        .source()
        .normalizer()
        .isSameFolder(entry.pointer(), target.source().file());
  }

  /** The table's own entry, after a commit that this round has not seen. */
  private boolean isLaterSource(CatalogEntry entry) {
    Storage storage = target.sides().source();
    return storage
            .normalizer()
            .isSameFolder(
                Locations.parent(entry.pointer()), Locations.parent(target.source().file()))
        && TableIdentity.isSameTable(
            TableIdentity.read(storage, entry.pointer()).uuid(), target.source().uuid());
  }

  private void requireMovable(CatalogEntry entry) {
    if (!isInTarget(entry.pointer())) {
      throw new IcetugException(
          ErrorCode.DIFFERENT_TABLE,
          name.toString(),
          "%s in the catalog %s points to %s, which is neither this version of the table nor in the target."
              .formatted(name, catalog.name(), entry.pointer()),
          "Choose another name or namespace.");
    }
    target.requireUntouched(entry.pointer());
  }

  /** Returns false, and changes nothing, if the entry has had a commit. */
  boolean pointAt(String file, RunContext context) {
    CatalogEntry entry = catalog.find(name).orElse(null);
    if (entry == null) {
      return new Registration(catalog, target.sides().target(), context)
          .register(name, file, Optional.empty());
    }
    if (!isOwn(entry)) {
      if (isLaterSource(entry)) {
        return false;
      }
      requireMovable(entry);
    }
    return cutoverTo(file, context).register(Optional.of(entry), Optional::empty)
        != Cutover.Registered.LOST_RACE;
  }

  Cutover cutoverTo(String file, RunContext context) {
    Subject table = new Subject.Table(target.sides().target(), file, mayReplace);
    return new Cutover(
        table,
        catalog,
        name,
        Cutover.Ledger.of(table, name.toString(), sourceCatalog, context.warnings()),
        context.warnings());
  }
}
