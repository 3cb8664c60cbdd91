package dev.icetug.migrator.move;

import dev.icetug.copy.TargetFolder;
import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.job.JobServices;
import dev.icetug.core.location.Locations;
import dev.icetug.core.location.PrefixMap;
import dev.icetug.core.location.TableBuckets;
import dev.icetug.core.storage.Attributes;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.storage.access.EncryptionGuard;
import dev.icetug.core.storage.compare.MarkerProbe;
import dev.icetug.core.storage.compare.SameFileDetector;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.migrator.catalog.Acceptance;
import dev.icetug.migrator.catalog.Candidate;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.catalog.CatalogTables;
import dev.icetug.migrator.catalog.Catalogs;
import dev.icetug.migrator.catalog.LibraryMetadata;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.catalog.TemporaryEntries;
import dev.icetug.migrator.cutover.DecidedWaves;
import dev.icetug.migrator.cutover.Retirement;
import dev.icetug.migrator.served.ServedFiles;
import dev.icetug.migrator.source.SourceViews;
import dev.icetug.migrator.source.TablePointer;
import dev.icetug.migrator.source.TableRef;
import dev.icetug.migrator.state.StateStore;
import dev.icetug.migrator.state.TableKey;
import dev.icetug.migrator.state.TableRecord;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.migrator.table.OpenTable;
import dev.icetug.migrator.table.Resolution;
import dev.icetug.migrator.table.ResolvedTable;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.migrator.target.CopyStanding;
import dev.icetug.migrator.target.GuardedCopy;
import dev.icetug.migrator.target.SharedData;
import dev.icetug.rewriter.PinnedTable;
import dev.icetug.rewriter.Relocation;
import dev.icetug.rewriter.RewriteOptions;
import dev.icetug.rewriter.Rewriter;
import dev.icetug.rewriter.metadata.TableOutline;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.catalog.TableIdentifier;
import org.slf4j.LoggerFactory;

/**
 * Resolves a reference to a UUID, a mapping and a target name. It reads one metadata file, and
 * changes a catalog only to undo what a killed run left half done, or to have it choose a location.
 * At the target it writes only what {@link PointerMending} does.
 */
public final class Preflight {

  private final MigrationSetup setup;
  private final MoveSettings request;
  private final StateStore states;
  private final MovedTables moved;
  private final ViewPreflight views;
  private final DecidedWaves waves;
  private final ChosenLocations locations;

  public Preflight(MigrationSetup setup, StateStore states) {
    this.setup = setup;
    this.request = setup.request();
    this.states = states;
    this.moved = new MovedTables(setup, states);
    this.waves = new DecidedWaves(setup, states);
    this.locations = new ChosenLocations(setup);
    this.views = new ViewPreflight(setup, states, waves);
  }

  /** Most entries are tables, so a view is looked for only once there is none. */
  public Resolution resolve(TableRef ref, RunContext context) {
    try {
      return resolveTable(ref, context);
    } catch (IcetugException e) {
      if (!SourceViews.mayBeView(e)) {
        throw e;
      }
      return views.resolve(ref, context).orElseThrow(() -> e);
    }
  }

  private Resolution resolveTable(TableRef ref, RunContext context) {
    if (ref instanceof TableRef.InCatalog inCatalog && !request.dryRun()) {
      Optional<TableOutcome> finished = waves.recover(inCatalog, false, context);
      if (finished.isPresent()) {
        return finished.get();
      }
    }
    TablePointer pointer = setup.sources().find(ref, context.warnings()).orElse(null);
    if (pointer == null) {
      TableOutcome outcome = moved.afterRetirement(ref, context);
      if (setup.catalogs().target().isPresent()) {
        setup
            .catalogs()
            .target()
            .get()
            .find(setup.catalogs().targetName(ref.identifier().orElseThrow()))
            .ifPresent(entry -> finishRetiring(setup, entry, context.warnings()));
      }
      return outcome;
    }
    if (ref instanceof TableRef.InCatalog && setup.isAtTarget(pointer.file())) {
      return moved.afterMoveInPlace(ref, pointer, context);
    }
    ResolvedTable table =
        setup.sources().withCurrent(ref, pointer, current -> describe(ref, current, context));
    table.targetName().ifPresent(name -> recover(setup.catalogs().target(), name, context));
    table
        .candidate()
        .ifPresent(copy -> new Retirement(setup, ref, copy).requireDroppable(context.warnings()));
    // A table that is refused has left no entry behind. Once it has one, its location is known.
    return locations.reserve(table, context.warnings())
        ? setup.sources().withCurrent(ref, pointer, current -> describe(ref, current, context))
        : table;
  }

  /** Lifts the guard of an entry whose run was killed just after it dropped the source's. */
  public static void finishRetiring(MigrationSetup setup, CatalogEntry entry, Warnings warnings) {
    if (!setup.request().retireSource()
        || setup.request().dryRun()
        || !setup.isAtTarget(entry.pointer())) {
      return;
    }
    try (Storage storage = setup.sides().target().withSettings(entry.settings())) {
      String registered = new ServedFiles(storage).standsFor(entry.pointer(), List::of);
      if (!GuardedCopy.isGuardedFile(registered)
          || CopyStanding.of(setup, entry) != CopyStanding.RETIRED) {
        return;
      }
      // A retirement is recorded before the drop, which may have failed.
      if (setup
          .findInSourceCatalog(
              TableIdentity.read(storage, entry.pointer()).uuid(), file -> !setup.isAtTarget(file))
          .isEmpty()) {
        new GuardedCopy(storage, GuardedCopy.publishedFile(registered), warnings)
            .lift(setup.catalogs().target().orElseThrow(), entry);
      }
    }
  }

  /** Undoes what a killed run left half done in a catalog. */
  private void recover(Optional<TableCatalog> catalog, TableIdentifier name, RunContext context) {
    if (!request.dryRun()) {
      new TemporaryEntries(catalog.orElseThrow()).recover(name, context.warnings());
    }
  }

  private ResolvedTable describe(TableRef ref, TablePointer pointer, RunContext context) {
    try (Storage source = setup.sides().source().withSettings(pointer.settings());
        PinnedTable pinned = new PinnedTable(source, pointer.file())) {
      StoragePair sides = new StoragePair(source, setup.sides().target());
      TableOutline outline = pinned.outline();
      PrefixMap map =
          locations.mappingsOf(ref, outline).forTable(outline.location(), source, sides.target());
      Relocation plain = new Relocation(pinned, map, sides, false);
      requireMapped(pinned, plain, sides, context);
      if (setup.catalogs().target().isPresent()) {
        LibraryMetadata.requireLoadable(
            pinned.file(),
            request.equivalence().currentSnapshotOnly()
                ? pinned.openCurrentSnapshotOnly()
                : pinned.open());
      }
      String targetLocation = plain.targetLocation().orElseThrow();
      if (request.distCp().isPresent()) {
        JobServices.requireDistinct(sides, sides.target().qualifiedAddress(targetLocation));
      }
      if (!request.equivalence().preserve().isEmpty()) {
        Attributes.requireKept(sides, outline.location(), targetLocation);
      }
      EncryptionGuard.require(
          source, pinned.file(), sides.target(), plain.targetMetadata().orElseThrow());
      boolean oneStore = isOneStore(pinned, plain, sides, context);
      if (oneStore && request.replica()) {
        throw SharedData.noReplica(outline.location(), targetLocation);
      }
      boolean sideBySide = oneStore || request.sideBySide() || wouldCollideByName(outline, plain);
      Relocation relocation = new Relocation(pinned, map, sides, sideBySide);
      String namingFolder =
          request.mappings().isChosenByCatalog() ? outline.location() : targetLocation;
      Optional<Candidate> candidate =
          setup
              .catalogs()
              .target()
              .map(
                  catalog ->
                      OpenTable.candidate(
                          targetName(setup.catalogs(), ref, namingFolder), pinned, relocation));
      TableKey key = new TableKey(ref.name(), outline.uuid(), outline.location(), targetLocation);
      ResolvedTable table =
          new ResolvedTable(
              ref,
              key,
              pinned.file(),
              map,
              sideBySide,
              metadataFolders(outline, relocation),
              candidate);
      if (!request.dryRun() && !TableBuckets.isUnchosen(targetLocation)) {
        mendPointer(table, source, context);
      }
      if (candidate.isPresent()) {
        new Acceptance(setup.catalogs().target().orElseThrow()).requireTable(candidate.get());
        boolean currentOnly = request.equivalence().currentSnapshotOnly();
        new CatalogTables(
                setup.catalogs().target().orElseThrow(),
                sides.target(),
                request.replaceEntry() || request.discardTargetCommits())
            .requireCopyReachable(
                candidate.get(),
                () ->
                    LibraryMetadata.read(
                        pinned.file(),
                        currentOnly ? pinned.openCurrentSnapshotOnly() : pinned.open()));
        new Retirement(setup, ref, candidate.get()).requireSafe(pinned, oneStore);
      }
      return table;
    }
  }

  /** A state that is out of reach is left for the table's move to report. */
  private void mendPointer(ResolvedTable table, Storage source, RunContext context) {
    TableRecord record;
    try {
      record = states.open(table.key(), context.warnings());
    } catch (IcetugException e) {
      LoggerFactory.getLogger(Preflight.class)
          .debug("Cannot read the state of {}", table.name(), e);
      return;
    }
    // A first move spends no call on this, unless a server would fail before its entry is read.
    boolean served =
        setup
            .catalogs()
            .target()
            .flatMap(catalog -> new CatalogTables(catalog).serving())
            .isPresent();
    if (served || !record.versions().isEmpty()) {
      PointerMending.run(setup, table, record, source, context);
    }
  }

  /** A table without a name takes its folder's and its parent's. */
  public static TableIdentifier targetName(Catalogs catalogs, TableRef ref, String targetLocation) {
    String folder = Locations.trim(targetLocation);
    return catalogs.targetName(
        ref.identifier()
            .orElseGet(
                () ->
                    TableIdentifier.of(
                        Locations.name(Locations.parent(folder)).replaceFirst("\\.db$", ""),
                        Locations.name(folder))));
  }

  private void requireMapped(
      PinnedTable pinned, Relocation relocation, StoragePair sides, RunContext context) {
    boolean unmappedProperty =
        MetadataFiles.PATH_PROPERTIES.stream()
            .map(pinned.outline().properties()::get)
            .anyMatch(path -> path != null && relocation.map().match(path).isEmpty());
    if (relocation.targetLocation().isEmpty()
        || relocation.targetMetadata().isEmpty()
        || unmappedProperty) {
      // A dry run finds all the other unmapped roots too.
      RewriteOptions dryRun = MoveStaging.rewriteOptions(request).dryRun(true).build();
      throw IcetugException.combining(
          Rewriter.rewrite(sides, context, pinned, relocation, dryRun).problems());
    }
  }

  /**
   * On one store under two names, a rewritten file under its usual name would replace the source's.
   */
  private boolean isOneStore(
      PinnedTable pinned, Relocation plain, StoragePair sides, RunContext context) {
    SameFileDetector detector = new SameFileDetector(sides.target(), !request.dryRun());
    boolean oneStore =
        detector.isSameFile(sides.source(), pinned.file(), plain.targetMetadata().orElseThrow());
    if (oneStore) {
      context.warnings().add(Warnings.Code.SHARED_STORAGE, "", MarkerProbe.SHARED_FILES_WARNING);
    }
    return oneStore;
  }

  /**
   * A Hadoop table that was created again counts from v1 once more, as its predecessor at the
   * target did.
   */
  private boolean wouldCollideByName(TableOutline outline, Relocation plain) {
    String file = plain.targetMetadata().orElseThrow();
    Optional<TableCatalog> catalog = setup.catalogs().target();
    if (catalog.isEmpty()
        || catalog.get().isFolderBased()
        || MetadataFiles.numbering(Locations.name(file)) != MetadataFiles.Numbering.HADOOP) {
      return false;
    }
    TargetFolder.Occupants occupants =
        new TargetFolder(
                setup.sides().target(), Locations.parent(file), outline.uuid(), outline.location())
            .occupants();
    return occupants.newestVersions().isEmpty() && !occupants.otherTables().isEmpty();
  }

  private static List<String> metadataFolders(TableOutline outline, Relocation relocation) {
    Set<String> folders = new LinkedHashSet<>();
    folders.add(Locations.parent(relocation.targetMetadata().orElseThrow()));
    for (TableOutline.LogEntry earlier : outline.metadataLog()) {
      relocation.target(earlier.file(), true).map(Locations::parent).ifPresent(folders::add);
    }
    return List.copyOf(folders);
  }
}
