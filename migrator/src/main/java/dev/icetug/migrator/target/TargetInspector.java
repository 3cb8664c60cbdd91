package dev.icetug.migrator.target;

import dev.icetug.copy.TargetFolder;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.Checksum;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.compare.Contents;
import dev.icetug.core.table.FolderOrder;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.ServedMark;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.core.table.TableLocator;
import dev.icetug.core.table.VersionOrder;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.catalog.CatalogTables;
import dev.icetug.migrator.served.ServedFiles;
import dev.icetug.migrator.source.SourceHistory;
import dev.icetug.migrator.source.SourceHistory.Relation;
import dev.icetug.migrator.source.SourceHistory.Version;
import dev.icetug.migrator.state.KnownVersion;
import dev.icetug.migrator.state.StateStore;
import dev.icetug.migrator.state.TableKey;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.OpenTable;
import dev.icetug.migrator.target.TargetState.Kind;
import dev.icetug.rewriter.metadata.OutlineReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds out what the target and its catalog hold of a table. It writes nothing. */
public final class TargetInspector {
  /** A version at the target, and what it is to the source. */
  private record Found(Version version, Relation relation, Optional<KnownVersion> known) {
    boolean isInTheWay() {
      return relation == Relation.ABANDONED || relation == Relation.UNKNOWN;
    }

    Kind obstacle() {
      return relation == Relation.ABANDONED ? Kind.SOURCE_RESTORED : Kind.DIVERGED;
    }
  }

  private final MigrationSetup setup;
  private final OpenTable table;
  private final List<KnownVersion> remembered;
  private final Storage target;
  private final SourceHistory history;

  public TargetInspector(MigrationSetup setup, OpenTable table, List<KnownVersion> remembered) {
    this.setup = setup;
    this.table = table;
    this.remembered = remembered;
    this.target = table.sides().target();
    this.history = table.history();
  }

  public TargetState inspect() {
    return inspect(Set.of());
  }

  /** {@code discarded} are metadata files of the target that are not to count as obstacles. */
  public TargetState inspect(Set<String> discarded) {
    Optional<Found> registered = table.targetEntry().flatMap(this::registeredVersion);
    TargetState.Entry entry = entryState(registered);
    TargetFolder.Occupants occupants = table.occupants(remembered);
    List<Found> versions = newestVersions(occupants);
    for (Found found : Stream.concat(versions.stream(), registered.stream()).toList()) {
      if (found.isInTheWay() && !discarded.contains(found.version().file())) {
        return new TargetState(
            found.obstacle(), found.version().file(), found.known(), entry, Set.of());
      }
    }
    Optional<Found> newest =
        versions.stream().filter(found -> !isCatalogsCopy(found.version())).reduce(this::later);
    FolderNeighbours neighbours = new FolderNeighbours(setup, table, occupants);
    Optional<String> fileOfOtherTable =
        neighbours.fileOfOtherTable(entry, newest.map(found -> found.version().written()));
    if (fileOfOtherTable.isPresent()) {
      return new TargetState(
          Kind.OTHER_TABLE, fileOfOtherTable.get(), Optional.empty(), entry, Set.of());
    }
    if (newest.isEmpty()) {
      return new TargetState(Kind.EMPTY, "", Optional.empty(), entry, neighbours.uuids());
    }
    Optional<Found> toDiscard = versions.stream().filter(Found::isInTheWay).findFirst();
    if (toDiscard.isPresent()) {
      // The entry's version is known to be whole, and a file beside it may be a commit that failed.
      Found base = registered.filter(Found::isInTheWay).orElse(toDiscard.get());
      return new TargetState(
          Kind.TO_DISCARD, base.version().file(), Optional.empty(), entry, neighbours.uuids());
    }
    return new TargetState(
        kindOf(newest.get()),
        newest.get().version().file(),
        newest.get().known(),
        entry,
        neighbours.uuids());
  }

  private Found later(Found one, Found other) {
    if ((one.relation() == Relation.SAME) != (other.relation() == Relation.SAME)) {
      return one.relation() == Relation.SAME ? one : other;
    }
    return new VersionOrder(target).isLater(other.version().place(), one.version().place())
        ? other
        : one;
  }

  private List<Found> newestVersions(TargetFolder.Occupants occupants) {
    List<String> files = occupants.newestVersions();
    if (!endsWithLastPublished(files)) {
      files = order().map(FolderOrder::newest).orElse(files);
    }
    List<Found> versions = new ArrayList<>();
    files.forEach(file -> published(file).ifPresent(versions::add));
    publishedBeneath(versions).ifPresent(versions::add);
    return versions;
  }

  /** Only a server's commits can then lie beneath the highest file, and the entry shows those. */
  private boolean endsWithLastPublished(List<String> highest) {
    return table.targetEntry().isPresent()
        && !remembered.isEmpty()
        && highest.equals(List.of(remembered.get(remembered.size() - 1).file()));
  }

  private Optional<FolderOrder> order() {
    return FolderOrder.of(target, metadataFolder(), table.table().uuid());
  }

  private String metadataFolder() {
    return Locations.parent(table.targetMetadata());
  }

  /** A version that was published under a lower number than the folder's highest. */
  private Optional<Found> publishedBeneath(List<Found> highest) {
    if (remembered.isEmpty() || highest.isEmpty()) {
      return Optional.empty();
    }
    KnownVersion last = remembered.get(remembered.size() - 1);
    if (highest.stream().anyMatch(found -> found.version().file().equals(last.file()))
        || target.file(last.file()).isEmpty()) {
      return Optional.empty();
    }
    return published(last.file()).filter(found -> found.known().isPresent() && !found.isInTheWay());
  }

  /**
   * The entry's version and then the folder's highest, if they lie at the target and are not the
   * source's.
   */
  public List<Version> ownCommits() {
    Optional<Version> inEntry =
        table
            .targetEntry()
            .flatMap(this::registeredVersion)
            .filter(this::isOwnCommit)
            .map(Found::version);
    return Stream.concat(inEntry.stream(), ownCommitsInFolder().stream()).toList();
  }

  /** The folder's highest versions that are not the source's. */
  List<Version> ownCommitsInFolder() {
    return Stream.concat(
            newestVersions(table.occupants(remembered)).stream(), abandonedBeneath().stream())
        .filter(this::isOwnCommit)
        .map(Found::version)
        .distinct()
        .toList();
  }

  /** Among a server's files, discarding one version does not bring the one before it to the top. */
  private List<Found> abandonedBeneath() {
    if (order().isEmpty()) {
      return List.of();
    }
    long restored = MetadataFiles.version(Locations.name(table.sourceMetadata()));
    return TableLocator.metadataNames(target, metadataFolder()).stream()
        .filter(name -> MetadataFiles.version(name) >= restored)
        .flatMap(name -> published(Locations.join(metadataFolder(), name)).stream())
        .filter(found -> found.relation() == Relation.ABANDONED)
        .filter(found -> history.hasOriginalOf(found.version()))
        .toList();
  }

  private boolean isOwnCommit(Found found) {
    return found.isInTheWay() && isRelocated(found.version());
  }

  /**
   * What an entry holds now, or a refusal if moving it forward would lose a commit that is to stay.
   */
  public TargetState.Entry requireMovable(CatalogEntry entry, Set<String> discarded) {
    Optional<Found> registered = registeredVersion(entry);
    if (registered.isPresent()
        && registered.get().isInTheWay()
        && !discarded.contains(registered.get().version().file())) {
      throw TargetState.refusal(
          registered.get().obstacle(), entry.pointer(), table.sourceMetadata());
    }
    return entryState(registered);
  }

  private TargetState.Entry entryState(Optional<Found> registered) {
    if (registered.isEmpty()) {
      return table.table().targetName().isPresent()
          ? TargetState.Entry.ABSENT
          : TargetState.Entry.NO_CATALOG;
    }
    return isRelocated(registered.get().version())
        ? TargetState.Entry.AT_TARGET
        : TargetState.Entry.ELSEWHERE;
  }

  /** Nothing if the name is another table's. */
  private Optional<Found> registeredVersion(CatalogEntry entry) {
    if (!TableIdentity.isSameTable(
        setup.identify(entry, table.table().map()).uuid(), table.table().uuid())) {
      return Optional.empty();
    }
    try (Storage storage = setup.storageOf(entry, table.table().map())) {
      Found found = read(storage, entry.pointer());
      return Optional.of(
          isUnexplainedServerFile(storage, entry, found)
              ? new Found(found.version(), Relation.UNKNOWN, Optional.empty())
              : found);
    }
  }

  /**
   * A server's file takes the time of the snapshot that it adds. So one that holds somebody's
   * commit beneath one of icetug's would pass for a version of the source.
   */
  private boolean isUnexplainedServerFile(Storage storage, CatalogEntry entry, Found found) {
    Version version = found.version();
    return new CatalogTables(setup.catalogs().target().orElseThrow()).serving().isPresent()
        && version.file().equals(entry.pointer())
        && found.known().isEmpty()
        && !history.hasOriginalOf(version)
        && !wasMovedToSource(version)
        && new ServedFiles(storage)
            .markOf(version.file())
            .flatMap(ServedMark::served)
            .filter(served -> served.registered().equals(version.file()))
            .isEmpty();
  }

  /** A damaged file that this move would write anyway is left to the copy, as a conflict. */
  private Optional<Found> published(String file) {
    try {
      return Optional.of(read(target, file));
    } catch (IcetugException e) {
      if (e.code() == ErrorCode.DAMAGED_FILE && hasSourceName(file)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** A file that a server wrote for icetug is read as the one that was registered. */
  private Found read(Storage storage, String file) {
    boolean published =
        hasSourceName(file) || remembered.stream().anyMatch(known -> known.file().equals(file));
    Optional<ServedFiles.Origin> origin =
        published || !setup.isAtTarget(file)
            ? Optional.empty()
            : new ServedFiles(storage).originOf(file, this::publishedFiles);
    if (origin.isEmpty()) {
      return readPublished(storage, file);
    }
    Found registered = readPublished(storage, origin.get().registered());
    if (!registered.isInTheWay()) {
      return registered;
    }
    // After a failback, the source goes on from its copy of the server's file.
    Found asServed = readPublished(storage, file);
    return history.hasOriginalOf(asServed.version()) ? asServed : registered;
  }

  /**
   * Where the source's versions are published, newest first, as far as its log and the state tell.
   */
  private List<String> publishedFiles() {
    List<String> names = new ArrayList<>(List.of(Locations.name(table.sourceMetadata())));
    table
        .pinned()
        .outline()
        .metadataLog()
        .forEach(entry -> names.add(1, Locations.name(entry.file())));
    return Stream.concat(
            names.stream().map(name -> Locations.join(metadataFolder(), name)),
            remembered.stream().limit(1).map(KnownVersion::file))
        .distinct()
        .toList();
  }

  private Found readPublished(Storage storage, String file) {
    Version version = new Version(file, OutlineReader.read(file, storage.open(file)));
    Optional<KnownVersion> known = Optional.empty();
    boolean isCatalogsCopyOfKnown = false;
    for (KnownVersion candidate : remembered) {
      if (storage.canonical(candidate.file()).equals(storage.canonical(file))) {
        boolean unedited =
            Contents.digest(storage, file, Checksum.CRC32C).hex().equals(candidate.crc32c());
        known = unedited ? Optional.of(candidate) : Optional.empty();
      } else if (candidate.lastUpdatedMillis() == version.written()
          && SourceHistory.isFirstOfItsMillisecond(version.outline())) {
        isCatalogsCopyOfKnown = true;
      }
    }
    Relation relation = history.relate(version, known.isPresent() || isCatalogsCopyOfKnown);
    if (relation == Relation.UNKNOWN
        && (wasMovedToSource(version) || wasCopiedToFormerLocation(storage, version))) {
      relation = history.relate(version, true);
    }
    return new Found(version, relation, known);
  }

  /** On the way back, the source began as a copy of a version that the target still holds. */
  private boolean wasMovedToSource(Version version) {
    return table.versionsMovedToSource(setup.request()).stream()
        .anyMatch(
            moved ->
                Locations.name(moved.file()).equals(version.name())
                    && moved.lastUpdatedMillis() == version.written());
  }

  /** A table has one record for each location that it has had. */
  private boolean wasCopiedToFormerLocation(Storage storage, Version version) {
    if (!liesAtFormerLocation(version)) {
      return false;
    }
    TableKey key = table.table().key();
    TableKey former = new TableKey(key.name(), key.uuid(), "", version.outline().location());
    String crc32c = Contents.digest(storage, version.file(), Checksum.CRC32C).hex();
    return StateStore.forFleet(
            table.sides(), setup.request().mappings(), setup.request().stateDir())
        .open(former, new Warnings())
        .versions()
        .stream()
        .anyMatch(known -> known.file().equals(version.file()) && known.crc32c().equals(crc32c));
  }

  private Kind kindOf(Found newest) {
    Version version = newest.version();
    if (!isRelocated(version)) {
      return Kind.SYNCED;
    }
    if (newest.relation() == Relation.SAME && hasSourceName(version.file())) {
      return Kind.CURRENT;
    }
    if (wouldHideSourceVersion(version.name()) && !mayPublishBeneath(version)) {
      return Kind.SOURCE_RESTORED;
    }
    boolean stale = history.hasRewrittenSnapshotOf(version) || liesAtFormerLocation(version);
    return stale ? Kind.BEHIND_AND_STALE : Kind.BEHIND;
  }

  /** Readers of a folder take the highest version, so none may be published beneath another. */
  private boolean wouldHideSourceVersion(String name) {
    String sourceName = Locations.name(table.sourceMetadata());
    return MetadataFiles.numbering(name) != MetadataFiles.Numbering.NONE
        && MetadataFiles.numbering(name) == MetadataFiles.numbering(sourceName)
        && MetadataFiles.version(name) >= MetadataFiles.version(sourceName);
  }

  /**
   * A source whose server numbers its own files may be later and yet have a lower number. A
   * catalog's entry then says which file is current. A folder alone can bear only equal numbers.
   */
  private boolean mayPublishBeneath(Version version) {
    boolean hasEntry =
        setup.catalogs().target().filter(catalog -> !catalog.isFolderBased()).isPresent();
    boolean equal =
        MetadataFiles.version(version.name())
            == MetadataFiles.version(Locations.name(table.sourceMetadata()));
    return (hasEntry || equal) && history.isNumberedApartFrom(version);
  }

  /** A Hadoop catalog registers a table by copying its metadata file to a name of its own kind. */
  private boolean isCatalogsCopy(Version version) {
    return MetadataFiles.numbering(version.name()) == MetadataFiles.Numbering.HADOOP
        && MetadataFiles.numbering(Locations.name(table.sourceMetadata()))
            != MetadataFiles.Numbering.HADOOP
        && table.pinned().outline().metadataLog().stream()
            .noneMatch(entry -> Locations.name(entry.file()).equals(version.name()));
  }

  private boolean isRelocated(Version version) {
    return liesAtPresentLocation(version) || liesAtFormerLocation(version);
  }

  /** Whether the mappings made the version's location from one that the source table has left. */
  private boolean liesAtFormerLocation(Version version) {
    return !liesAtPresentLocation(version)
        && setup.isAtTarget(version.file())
        && setup.isAtTarget(version.outline().location());
  }

  private boolean liesAtPresentLocation(Version version) {
    return Locations.trim(version.outline().location())
        .equals(Locations.trim(table.table().key().targetLocation()));
  }

  private boolean hasSourceName(String file) {
    return Locations.name(file).equals(Locations.name(table.sourceMetadata()));
  }
}
