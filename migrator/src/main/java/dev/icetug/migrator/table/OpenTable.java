package dev.icetug.migrator.table;

import dev.icetug.copy.TargetFolder;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.location.Locations;
import dev.icetug.core.location.Mapping;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.migrator.catalog.Candidate;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.source.LiveSource;
import dev.icetug.migrator.source.PinnedVersionCheck;
import dev.icetug.migrator.source.SourceHistory;
import dev.icetug.migrator.source.TablePointer;
import dev.icetug.migrator.state.KnownVersion;
import dev.icetug.migrator.state.StateStore;
import dev.icetug.migrator.state.TableKey;
import dev.icetug.rewriter.PinnedTable;
import dev.icetug.rewriter.Relocation;
import dev.icetug.rewriter.metadata.TableOutline;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.catalog.TableIdentifier;

/** One version of a table, pinned, with whatever credentials the two catalogs vend for it. */
public final class OpenTable implements AutoCloseable {
  private final MigrationSetup setup;
  private final TableTask task;
  private final LiveSource source;
  private final StoragePair sides;
  private final PinnedTable pinned;
  private final Relocation relocation;
  private final PinnedVersionCheck pinnedCheck;
  private final RunContext context;
  private final Optional<CatalogEntry> targetEntry;
  private Optional<String> justPublished = Optional.empty();

  /**
   * Reads the target's entry before it pins the source. If both are one entry, the pinned version
   * is then at least as new.
   */
  public OpenTable(MigrationSetup setup, TableTask task, LiveSource source, RunContext context) {
    this.setup = setup;
    this.source = source;
    this.task = task;
    this.context = context;
    this.targetEntry =
        task.entryName().flatMap(name -> setup.catalogs().target().orElseThrow().find(name));

    Map<String, String> vended =
        targetEntry
            .filter(entry -> setup.isAtTarget(entry.pointer()))
            .map(CatalogEntry::settings)
            .orElse(Map.of());
    LiveSource.Pin version = source.pin(new Warnings());
    this.sides = new StoragePair(version.storage(), setup.sides().target().withSettings(vended));
    try {
      this.pinned = pin(version.file());
    } catch (RuntimeException e) {
      sides.close();
      throw e;
    }
    this.relocation = new Relocation(pinned, task.table().map(), sides, task.table().sideBySide());
    this.pinnedCheck =
        new PinnedVersionCheck(
            setup.sources(),
            task.ref(),
            pinnedVersion(),
            () -> versionsMovedToSource(setup.request()));
  }

  private SourceHistory.Version pinnedVersion() {
    return new SourceHistory.Version(pinned.file(), pinned.outline());
  }

  /** Relates other versions to the pinned one. */
  public SourceHistory history() {
    return SourceHistory.of(
            pinnedVersion(),
            sides.source().withoutKept(),
            () -> versionsMovedToSource(setup.request()))
        .readingCopies(sides.target(), setup::isAtTarget);
  }

  /**
   * Reads the source's pointer. It fails if the source was dropped, created again or restored since
   * this version was pinned.
   */
  public TablePointer currentSource() {
    TablePointer current = setup.sources().read(task.ref(), new Warnings());
    boolean movedInPlace =
        !current.file().equals(pinned.file()) && setup.isAtTarget(current.file());
    if (source.canChange() && !movedInPlace) {
      pinnedCheck.require(current);
    }
    return current;
  }

  /** Like {@link #currentSource}, for a caller that needs only its check. */
  public void requireInSource() {
    if (source.canChange()) {
      currentSource();
    }
  }

  private PinnedTable pin(String file) {
    PinnedTable version = new PinnedTable(sides.source(), file);
    TableKey key = task.table().key();
    if (TableIdentity.isSameTable(version.outline().uuid(), key.uuid())
        && version.outline().location().equals(key.sourceLocation())) {
      return version;
    }
    version.close();
    throw new IcetugException(
        ErrorCode.POINTER_MOVED,
        key.name(),
        "%s was replaced or relocated at the source during this run.".formatted(key.name()),
        "Run the command again.");
  }

  public TableTask task() {
    return task;
  }

  public ResolvedTable table() {
    return task.table();
  }

  /** Whether a replication has opened it. */
  public boolean isReplica() {
    return setup.request().replica();
  }

  /** Whether a metadata file lies where the mappings send tables. */
  public boolean isAtTarget(String file) {
    return setup.isAtTarget(file);
  }

  public StoragePair sides() {
    return sides;
  }

  /**
   * After maintenance has overtaken an attempt, what the rewrite reads is kept for the verifier.
   */
  public StoragePair sidesForRewriting() {
    return source.wasOvertaken()
        ? new StoragePair(sides.source().keepingOpenedFiles(), sides.target())
        : sides;
  }

  public LiveSource source() {
    return source;
  }

  public PinnedTable pinned() {
    return pinned;
  }

  public Relocation relocation() {
    return relocation;
  }

  public RunContext context() {
    return context;
  }

  /** As it was when the table was opened. */
  public Optional<CatalogEntry> targetEntry() {
    return targetEntry;
  }

  /** The snapshots and references that the request moves. */
  public TableOutline outlineAsMoved(MoveSettings request) {
    return request.equivalence().currentSnapshotOnly()
        ? pinned.outline().currentOnly()
        : pinned.outline();
  }

  public String sourceMetadata() {
    return pinned.file();
  }

  public String targetMetadata() {
    return relocation
        .targetMetadata()
        .orElseThrow(
            () ->
                new IcetugException(
                    ErrorCode.UNMAPPED_LOCATION,
                    pinned.file(),
                    "No prefix covers %s.".formatted(pinned.file()),
                    "Add a --map for its folder."));
  }

  /** What an earlier move in the other direction put at the source. */
  public List<KnownVersion> versionsMovedToSource(MoveSettings request) {
    TableKey key = table().key();
    List<String> folders = new ArrayList<>(List.of(key.sourceLocation()));
    for (Mapping mapping : table().map().mappings()) {
      if (Locations.covers(mapping.from(), key.sourceLocation())) {
        folders.add(mapping.from());
      }
    }
    return StateStore.versionsMovedToSource(sides, key, folders, request.stateDir());
  }

  /** Spares a listing of the target's metadata folder, which grows with the table's history. */
  public void followsAtTarget(String publishedFile) {
    justPublished = Optional.of(publishedFile);
  }

  /** What the copy's metadata folder holds, given the versions that the state has on record. */
  public TargetFolder.Occupants occupants(List<KnownVersion> remembered) {
    List<String> expected = new ArrayList<>(List.of(targetMetadata()));
    targetEntry.ifPresent(entry -> expected.add(entry.pointer()));
    remembered.forEach(version -> expected.add(version.file()));
    return folderOfCatchUp(remembered)
        .flatMap(folder -> folder.occupants(targetFolder()))
        .orElseGet(() -> targetFolder().occupants(expected));
  }

  /** Nothing unless the run only adds a later version to one that it knows to be published. */
  private Optional<CatchUpFolder> folderOfCatchUp(List<KnownVersion> remembered) {
    String folder = Locations.parent(targetMetadata());
    if (remembered.isEmpty()
        || justPublished.isPresent()
        || setup.request().overwrite()
        || setup.request().discardTargetCommits()
        || !sides.target().features(folder).lists()) {
      return Optional.empty();
    }
    KnownVersion last = remembered.get(remembered.size() - 1);
    if (!last.complete()
        || last.file().equals(targetMetadata())
        || !Locations.parent(last.file()).equals(folder)) {
      return Optional.empty();
    }
    Optional<String> pointer =
        targetEntry
            .filter(entry -> !setup.catalogs().target().orElseThrow().isFolderBased())
            .map(CatalogEntry::pointer);
    return Optional.of(
        new CatchUpFolder(sides.target(), last.file(), targetEntry.isPresent(), pointer));
  }

  public TargetFolder targetFolder() {
    TargetFolder folder =
        new TargetFolder(
            sides.target(),
            Locations.parent(targetMetadata()),
            table().uuid(),
            table().key().sourceLocation());
    return justPublished.map(folder::endingWith).orElse(folder);
  }

  @Override
  public void close() {
    pinned.close();
    sides.close();
  }

  public static Candidate candidate(
      TableIdentifier name, PinnedTable pinned, Relocation relocation) {
    return Candidate.of(
        name,
        pinned.outline(),
        relocation.targetMetadata().orElseThrow(),
        relocation.map()::mapOrKeep);
  }
}
