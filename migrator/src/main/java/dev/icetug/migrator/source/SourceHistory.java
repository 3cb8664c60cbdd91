package dev.icetug.migrator.source;

import static java.util.Objects.requireNonNull;

import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.TableVersion;
import dev.icetug.migrator.state.KnownVersion;
import dev.icetug.rewriter.PinnedTable;
import dev.icetug.rewriter.metadata.TableOutline;
import dev.icetug.rewriter.metadata.TableOutline.LogEntry;
import dev.icetug.rewriter.metadata.TableOutline.Snapshot;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides how a metadata file at the target relates to the source's current version. A file counts
 * as an earlier version only on evidence; where there is none, it may be somebody's commit.
 */
public final class SourceHistory {
  /** What a file at the target is to the source. */
  public enum Relation {
    /** A copy of the current version. */
    SAME,
    /** A copy of a version that the current one descends from. */
    EARLIER,
    /** A copy of a version that left the source's history when the source was restored. */
    ABANDONED,
    /** Not shown to be any version of the source. */
    UNKNOWN
  }

  /** A metadata file and what it holds. */
  public record Version(String file, TableOutline outline) {
    public String name() {
      return Locations.name(file);
    }

    public long written() {
      return outline.lastUpdatedMillis();
    }

    /** What {@link VersionOrder} needs of it. */
    public TableVersion place() {
      return outline.versionIn(file);
    }
  }

  private final Version source;
  private final SourceFolder folder;
  private final Optional<ServedAncestors> served;

  /** Reads an older metadata file that a copy logs, unless it is gone. */
  private final Function<String, Optional<TableOutline>> olderCopies;

  SourceHistory(Version source, SourceFolder folder, Optional<ServedAncestors> served) {
    this(source, folder, served, file -> Optional.empty());
  }

  private SourceHistory(
      Version source,
      SourceFolder folder,
      Optional<ServedAncestors> served,
      Function<String, Optional<TableOutline>> olderCopies) {
    this.olderCopies = olderCopies;
    this.source = source;
    this.folder = folder;
    this.served = served;
  }

  /** For a table that is not known to be a replica itself. */
  public static SourceHistory of(PinnedTable table, Storage storage) {
    return of(new Version(table.file(), table.outline()), storage, List::of);
  }

  /** {@code published} are the versions that an earlier move put at the source. */
  public static SourceHistory of(
      Version source, Storage storage, Supplier<List<KnownVersion>> published) {
    return new SourceHistory(
        source,
        SourceFolder.of(storage, source, published),
        Optional.of(new ServedAncestors(storage, source)));
  }

  /** This history, which may also read the older versions that lie beside a copy. */
  public SourceHistory readingCopies(Storage target, Predicate<String> isAtTarget) {
    return new SourceHistory(
        source,
        folder,
        served,
        file -> isAtTarget.test(file) ? SourceFolder.read(target, file) : Optional.empty());
  }

  /**
   * {@code remembered} says that the state knows the file, unedited, as a copy that icetug
   * verified.
   */
  public Relation relate(Version copy, boolean remembered) {
    Relation direct = relateDirectly(copy, remembered);
    if (isInHistory(direct) || !copy.outline().isSameTableAs(source.outline())) {
      return direct;
    }
    return servedFormOf(copy).filter(form -> isInHistory(relateDirectly(form, true))).isPresent()
        ? Relation.EARLIER
        : direct;
  }

  private static boolean isInHistory(Relation relation) {
    return relation == Relation.SAME || relation == Relation.EARLIER;
  }

  private Optional<Version> servedFormOf(Version copy) {
    return served.flatMap(ancestors -> ancestors.servedFormOf(copy));
  }

  /** Whether the source's file has a number that cannot be compared with this earlier version's. */
  public boolean isNumberedApartFrom(Version copy) {
    return keepsNoOrder(source) || servedFormOf(copy).isPresent();
  }

  /** Whether the source has or had a file of that name, which is never so for a server's own. */
  public boolean hasOriginalOf(Version copy) {
    return copy.name().equals(source.name())
        || source.outline().metadataLog().stream()
            .anyMatch(entry -> Locations.name(entry.file()).equals(copy.name()))
        || folder.originalOf(copy).isPresent();
  }

  /**
   * Nessie gives every file the number zero, no log and one snapshot. Only the table's counters and
   * snapshots then put two versions in order.
   */
  private static boolean keepsNoOrder(Version version) {
    return MetadataFiles.numbering(version.name()) == MetadataFiles.Numbering.CATALOG
        && MetadataFiles.version(version.name()) == 0
        && version.outline().metadataLog().isEmpty()
        && version.outline().snapshots().size() <= 1;
  }

  /** A version with history was moved into such a source, which must have gone on from that one. */
  private boolean mayHaveLedToSourceWithoutOrder(Version copy) {
    return keepsNoOrder(source)
        && (keepsNoOrder(copy)
            || served.filter(ancestors -> ancestors.beganAtOtherThan(copy)).isEmpty());
  }

  private Relation relateDirectly(Version copy, boolean remembered) {
    Relation logged = relateByLog(copy);
    if (logged != Relation.UNKNOWN
        || !copy.outline().isSameTableAs(source.outline())
        || hasCurrentNameAndTime(copy)) {
      return logged;
    }
    Optional<Version> original = folder.originalOf(copy);
    if (!remembered
        && original.isEmpty()
        && snapshotsWithTimeOf(copy).noneMatch(this::isInSource)) {
      return Relation.UNKNOWN;
    }
    LogSearch search = searchLog(source, copy);
    boolean beyondLog = search.answer() == Answer.FORGOTTEN || mayHaveLedToSourceWithoutOrder(copy);
    boolean abandoned =
        !beyondLog
            || new RestoreSigns(source, copy).areFound()
            || (original.isPresent()
                && snapshotsAddedBy(copy).noneMatch(this::isInSourceOrHasChildThere)
                && wasLeftByRestore(original.get(), search.oldest()));
    return abandoned ? Relation.ABANDONED : Relation.EARLIER;
  }

  /**
   * For an old version whose file is still at the source, although the log ends at the later file
   * {@code endOfLog}. That alone is no sign of a restore: cleanup passes over the files from before
   * it was turned on, and a replica lacks the versions that it skipped.
   */
  private boolean wasLeftByRestore(Version original, String endOfLog) {
    if (searchLog(original, source).answer() == Answer.FOUND) {
      return true;
    }
    if (source.outline().metadataLog().isEmpty() || folder.isReplicaSince().test(original)) {
      return false;
    }
    Optional<Version> beforeGap = folder.highestBetween(original, Locations.name(endOfLog));
    boolean numberedByServer = served.filter(ServedAncestors::hasMark).isPresent();
    if (beforeGap.isPresent()
        && !numberedByServer
        && searchLog(beforeGap.get(), original).answer() == Answer.ABSENT) {
      return true;
    }
    // Cleanup has deleted an older file and a newer one, so this one was in no log between them.
    return cleansUp(original)
        && cleansUp(beforeGap.orElse(original))
        && original.outline().metadataLog().stream()
            .limit(1)
            .anyMatch(oldest -> folder.read(oldest.file()).isEmpty());
  }

  private static boolean cleansUp(Version version) {
    return Boolean.parseBoolean(
        version.outline().properties().get("write.metadata.delete-after-commit.enabled"));
  }

  /** What the source's metadata log alone shows. */
  public Relation relateByLog(Version copy) {
    if (!copy.outline().isSameTableAs(source.outline())) {
      return Relation.UNKNOWN;
    }
    if (hasCurrentNameAndTime(copy)) {
      return hasOnlySourceSnapshots(copy) ? Relation.SAME : Relation.UNKNOWN;
    }
    if (searchLog(source, copy).answer() == Answer.FOUND) {
      return Relation.EARLIER;
    }
    return isRenamedCopy(copy, source.written()) && hasOnlySourceSnapshots(copy)
        ? Relation.SAME
        : Relation.UNKNOWN;
  }

  private boolean hasCurrentNameAndTime(Version copy) {
    return copy.name().equals(source.name()) && copy.written() == source.written();
  }

  private enum Answer {
    FOUND,
    /** The log reaches back past the copy, and does not hold it. */
    ABSENT,
    /** The log ends before it reaches the copy. */
    FORGOTTEN
  }

  /** {@code oldest} is the last file that the search came to. */
  private record LogSearch(Answer answer, String oldest) {}

  /** Each file logs only its last predecessors, so the oldest of them is read for more. */
  private LogSearch searchLog(Version from, Version copy) {
    Set<String> visited = new HashSet<>();
    LogEntry oldest = new LogEntry(from.file(), from.written());
    List<LogEntry> log = from.outline().metadataLog();
    while (!log.isEmpty() && visited.add(log.get(0).file())) {
      if (log.stream().anyMatch(entry -> isCopyOf(entry, copy))) {
        return new LogSearch(Answer.FOUND, oldest.file());
      }
      oldest = log.get(0);
      if (log.stream().anyMatch(entry -> isNoLaterThan(entry, copy))) {
        return new LogSearch(Answer.ABSENT, oldest.file());
      }
      log = folder.read(oldest.file()).map(TableOutline::metadataLog).orElse(List.of());
    }
    return new LogSearch(
        isNoLaterThan(oldest, copy) ? Answer.ABSENT : Answer.FORGOTTEN, oldest.file());
  }

  private boolean isCopyOf(LogEntry entry, Version copy) {
    if (!Locations.name(entry.file()).equals(copy.name())) {
      return isRenamedCopy(copy, entry.timestampMillis());
    }
    // Some writers log another time than the file's own.
    return entry.timestampMillis() == copy.written()
        || folder
            .read(entry.file())
            .map(TableOutline::lastUpdatedMillis)
            .equals(Optional.of(copy.written()));
  }

  /**
   * Some catalogs register a table by copying its file to a name of their own. The time tells which
   * version that is, unless a writer left it unchanged or added a snapshot in the same millisecond.
   */
  private boolean isRenamedCopy(Version copy, long versionMillis) {
    return copy.written() == versionMillis
        && isFirstOfItsMillisecond(copy.outline())
        && copy.outline().snapshots().stream()
            .allMatch(
                snapshot -> snapshot.timestampMillis() < versionMillis || isInSource(snapshot));
  }

  public static boolean isFirstOfItsMillisecond(TableOutline version) {
    return version.metadataLog().stream()
        .noneMatch(entry -> entry.timestampMillis() == version.lastUpdatedMillis());
  }

  /** Goes by the numbers where the names have one kind, and else by the copy's own log. */
  private static boolean isNoLaterThan(LogEntry entry, Version copy) {
    String name = Locations.name(entry.file());
    MetadataFiles.Numbering numbering = MetadataFiles.numbering(name);
    if (numbering != MetadataFiles.Numbering.NONE
        && numbering == MetadataFiles.numbering(copy.name())) {
      return MetadataFiles.version(name) <= MetadataFiles.version(copy.name());
    }
    return copy.outline().metadataLog().stream()
        .anyMatch(
            own ->
                own.timestampMillis() == entry.timestampMillis()
                    && Locations.name(own.file()).equals(name));
  }

  /**
   * Many writers give a metadata file the time of the snapshot that its commit adds. Iceberg 1.12
   * gives it the time at which the file is written.
   */
  private static Stream<Snapshot> snapshotsWithTimeOf(Version version) {
    return isFirstOfItsMillisecond(version.outline())
        ? version.outline().snapshots().stream()
            .filter(snapshot -> snapshot.timestampMillis() == version.written())
        : Stream.empty();
  }

  /** The snapshots that a version's own commit is known to have added. */
  private Stream<Snapshot> snapshotsAddedBy(Version copy) {
    List<LogEntry> log = copy.outline().metadataLog();
    TableOutline before =
        log.isEmpty() ? null : olderCopies.apply(log.get(log.size() - 1).file()).orElse(null);
    // A file without a log may have been copied without the older snapshots.
    if (before == null || (before.metadataLog().isEmpty() && !before.snapshots().isEmpty())) {
      return snapshotsWithTimeOf(copy);
    }
    Set<Long> older = before.snapshots().stream().map(Snapshot::id).collect(Collectors.toSet());
    return copy.outline().snapshots().stream().filter(snapshot -> !older.contains(snapshot.id()));
  }

  private boolean isInSourceOrHasChildThere(Snapshot snapshot) {
    return isInSource(snapshot)
        || source.outline().snapshots().stream()
            .anyMatch(child -> child.parentId() == snapshot.id());
  }

  private boolean hasOnlySourceSnapshots(Version copy) {
    Map<Long, Snapshot> originals = sourceSnapshots();
    return copy.outline().snapshots().stream()
        .allMatch(
            snapshot ->
                originals.containsKey(snapshot.id())
                    && requireNonNull(originals.get(snapshot.id())).hasSameContent(snapshot));
  }

  /** Whether the source holds one of the copy's snapshots under the same id with other content. */
  public boolean hasRewrittenSnapshotOf(Version copy) {
    Map<Long, Snapshot> originals = sourceSnapshots();
    return copy.outline().snapshots().stream()
        .anyMatch(
            snapshot -> !originals.getOrDefault(snapshot.id(), snapshot).hasSameContent(snapshot));
  }

  private boolean isInSource(Snapshot snapshot) {
    return source.outline().snapshots().stream().anyMatch(snapshot::hasSameContent);
  }

  private Map<Long, Snapshot> sourceSnapshots() {
    Map<Long, Snapshot> byId = new HashMap<>();
    source.outline().snapshots().forEach(snapshot -> byId.put(snapshot.id(), snapshot));
    return byId;
  }
}
