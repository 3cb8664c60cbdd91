package dev.icetug.rewriter;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.VersionOrder;
import dev.icetug.rewriter.ManifestLists.Listed;
import dev.icetug.rewriter.metadata.OutlineReader;
import dev.icetug.rewriter.metadata.TableOutline;
import dev.icetug.rewriter.metadata.TableOutline.Snapshot;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * What an earlier run already moved: all that its last version reaches. An incremental run moves
 * what the end version reaches, less that. Choosing by the snapshot that added a file would lose
 * the live files of snapshots that have since expired.
 */
final class EarlierRun {
  /**
   * The earlier version, and where it is read.
   *
   * @param atTarget whether it is the moved copy, which expiry at the source cannot have thinned
   * @param verified whether the lengths that it records can be trusted
   */
  private record Version(String name, TableOutline outline, boolean atTarget, boolean verified) {}

  private final RewriteContext rewrite;
  private final MovedFiles moved;
  private final Optional<Version> version;
  private final boolean mayHoldStrayFiles;
  private final Map<Long, Snapshot> snapshots = new HashMap<>();
  private final Set<String> ancestors = new HashSet<>();
  private final Map<String, Listed> manifests = new ConcurrentHashMap<>();
  private final Set<String> deleteFiles = ConcurrentHashMap.newKeySet();

  /**
   * Set when part of the earlier version is gone, so that it may have reached more than is known.
   */
  private volatile boolean hasGaps;

  EarlierRun(RewriteContext rewrite, PinnedTable end) {
    this.rewrite = rewrite;
    RewriteOptions.Since since = rewrite.options().since().orElse(null);
    this.moved =
        new MovedFiles(
            rewrite,
            since instanceof RewriteOptions.StartVersion start
                ? start.previous()
                : Optional.empty());
    this.mayHoldStrayFiles = since instanceof RewriteOptions.DiscardedTarget;
    if (since instanceof RewriteOptions.VerifiedTarget target) {
      this.version = Optional.of(readAtTarget(target.file()));
    } else if (since instanceof RewriteOptions.DiscardedTarget target) {
      this.version = Optional.of(readAtTarget(target.file()));
    } else {
      this.version =
          since instanceof RewriteOptions.StartVersion start
              ? Optional.of(startVersion(start.file(), end))
              : Optional.empty();
    }
    version.ifPresent(
        found ->
            found
                .outline()
                .snapshots()
                .forEach(snapshot -> snapshots.put(snapshot.id(), snapshot)));
  }

  private Version readAtTarget(String file) {
    Version found = read(file, true, true);
    found.outline().metadataLog().forEach(entry -> ancestors.add(Locations.name(entry.file())));
    return found;
  }

  private Version read(String file, boolean atTarget, boolean verified) {
    Storage storage = atTarget ? rewrite.sides().target() : rewrite.source();
    return new Version(
        Locations.name(file), OutlineReader.read(file, storage.open(file)), atTarget, verified);
  }

  private Version startVersion(String typed, PinnedTable end) {
    String name = Locations.name(typed);
    String recorded =
        end.outline().metadataLog().stream()
            .map(TableOutline.LogEntry::file)
            .filter(file -> Locations.name(file).equals(name))
            .findFirst()
            .orElseGet(
                () ->
                    Locations.join(Locations.parent(rewrite.relocation().sourceMetadata()), name));
    Optional<String> copy =
        rewrite
            .relocation()
            .target(recorded, true)
            .filter(target -> moved.atTarget(target).isPresent());
    Version start =
        copy.isPresent() ? read(copy.get(), true, false) : read(end.version(typed), false, false);
    String file = copy.orElse(recorded);
    if (!start.outline().isSameTableAs(end.outline())) {
      throw new IcetugException(
          ErrorCode.DIFFERENT_TABLE,
          file,
          "%s belongs to another table than %s.".formatted(file, end.file()),
          "Check the prefixes and --start-version.");
    }
    if (start.atTarget() && start.outline().location().equals(end.outline().location())) {
      throw new IcetugException(
          ErrorCode.SYNCED_TARGET,
          file,
          "%s still names the source, so that version was copied but never rewritten."
              .formatted(file),
          "Run without --start-version.");
    }
    boolean logged =
        end.outline().metadataLog().stream()
            .anyMatch(entry -> Locations.name(entry.file()).equals(name));
    if (!logged
        && !name.equals(Locations.name(end.file()))
        && !new VersionOrder(rewrite.source())
            .isLater(end.outline().versionIn(end.file()), start.outline().versionIn(file))) {
      throw new IcetugException(
          ErrorCode.UNKNOWN_VERSION,
          file,
          "The start version %s is not earlier than the end version %s."
              .formatted(name, Locations.name(end.file())),
          "Swap them.");
    }
    return start;
  }

  Ledger ledger() {
    return moved.ledger();
  }

  boolean hasSnapshot(Snapshot snapshot) {
    Snapshot earlier = snapshots.get(snapshot.id());
    return earlier != null && earlier.hasSameContent(snapshot);
  }

  boolean isVersion(String name) {
    return version.filter(found -> found.name().equals(name)).isPresent();
  }

  /**
   * The target's version may have left the source's history, as one that is to be discarded has.
   */
  boolean isVersionOrAncestor(String name) {
    return isVersion(name) || ancestors.contains(name);
  }

  /** Whether the earlier version is assumed to have been moved, without having been verified. */
  boolean isUnverified() {
    return version.filter(found -> !found.verified()).isPresent();
  }

  boolean hasStatistics(String target) {
    return version.stream()
        .flatMap(found -> found.outline().statistics().stream())
        .anyMatch(file -> targetOf(file.file(), false).equals(target));
  }

  /** Whether the earlier run moved a metadata file of its version or before. */
  boolean hasMetadata(String source, String target) {
    if (version.filter(Version::atTarget).isPresent()) {
      return moved.atTarget(target).isPresent();
    }
    return moved.find(source, Optional.empty()).isPresent();
  }

  /**
   * Reads the earlier manifest lists. When the version is verified, the parents of the new
   * snapshots nearly always account for every old manifest, and the rest of history is left unread.
   */
  void learnManifests(List<Snapshot> fresh, Collection<Listed> cited) {
    if (version.isEmpty() || fresh.isEmpty()) {
      return;
    }
    TableOutline outline = version.get().outline();
    Set<Long> parents = fresh.stream().map(Snapshot::parentId).collect(Collectors.toSet());
    Set<Long> freshIds = fresh.stream().map(Snapshot::id).collect(Collectors.toSet());
    Map<Boolean, List<Snapshot>> near =
        outline.snapshots().stream()
            .collect(
                Collectors.partitioningBy(
                    snapshot ->
                        parents.contains(snapshot.id())
                            || snapshot.id() == outline.currentSnapshotId()));
    readLists(near.getOrDefault(true, List.of()));
    if (isUnverified()
        || cited.stream()
            .anyMatch(
                manifest -> !freshIds.contains(manifest.addedBy()) && !mayHaveManifest(manifest))) {
      readLists(near.getOrDefault(false, List.of()));
    }
  }

  private void readLists(List<Snapshot> chosen) {
    Consumer<Listed> remember =
        manifest -> manifests.putIfAbsent(targetOf(manifest.path(), true), manifest);
    rewrite
        .context()
        .step(
            "Reading moved manifest lists",
            chosen,
            snapshot -> {
              snapshot.manifests().stream().map(Listed::inline).forEach(remember);
              snapshot
                  .manifestList()
                  .ifPresent(
                      list -> open(list).ifPresent(in -> ManifestLists.scan(list, in, remember)));
            });
  }

  boolean mayHaveManifest(Listed manifest) {
    return version.isPresent()
        && (hasGaps || manifests.containsKey(rewrite.problems().targetOf(manifest.path(), true)));
  }

  Optional<StagedFile> manifest(Listed manifest) {
    String target = rewrite.problems().targetOf(manifest.path(), true);
    Listed known = manifests.get(target);
    if (known != null && known.length() >= 0 && !isUnverified()) {
      return Optional.of(new StagedFile(target, known.length()));
    }
    return measured(manifest.path(), known != null, Optional.empty());
  }

  void learnDeleteFiles() {
    scanManifests(Listed::deletes, entry -> deleteFiles.add(targetOf(entry.path(), true)));
  }

  /** The moved form of a live delete file, if the earlier run moved it. */
  Optional<StagedFile> deleteFile(String source, String format) {
    boolean known = deleteFiles.contains(rewrite.problems().targetOf(source, true));
    return known || hasGaps || mayHoldStrayFiles
        ? measured(source, known, rowFormat(format))
        : Optional.empty();
  }

  /** For an entry that only records a file's removal, and can do without its measurements. */
  Optional<StagedFile> deleteFileIfThere(String source, String format) {
    boolean known = deleteFiles.contains(rewrite.problems().targetOf(source, true));
    return known ? moved.find(source, rowFormat(format)) : Optional.empty();
  }

  private static Optional<String> rowFormat(String format) {
    return Optional.of(format).filter(name -> !name.equalsIgnoreCase("puffin"));
  }

  private Optional<StagedFile> measured(
      String source, boolean known, Optional<String> deleteFormat) {
    Optional<StagedFile> file = moved.find(source, deleteFormat);
    if (file.isEmpty() && known) {
      throw new IcetugException(
          ErrorCode.EARLIER_RUN_UNKNOWN,
          rewrite.problems().targetOf(source, true),
          "The size of %s is needed, but it is not at the target."
              .formatted(rewrite.problems().targetOf(source, true)),
          "Copy the earlier run's file-list first, or give its staging folder with --previous.");
    }
    return file;
  }

  /** Keeps files out of the plan that a rewritten manifest carries over from before. */
  void excludePublishedFiles(CopySet copies) {
    scanManifests(
        manifest -> true,
        entry -> {
          if (!entry.kind().isRewritten()) {
            copies.published(targetOf(entry.path(), false));
          }
        });
  }

  private void scanManifests(Predicate<Listed> which, Consumer<ManifestEntry> liveEntries) {
    rewrite
        .context()
        .step(
            "Reading moved manifests",
            manifests.values().stream().filter(which).toList(),
            manifest ->
                open(manifest.path())
                    .ifPresent(
                        in ->
                            ManifestEntry.scan(
                                manifest.path(),
                                in,
                                entry -> {
                                  if (entry.isLive()) {
                                    liveEntries.accept(entry);
                                  }
                                })));
  }

  private Optional<SeekableInput> open(String location) {
    try {
      return Optional.of(
          (version.orElseThrow().atTarget() ? rewrite.sides().target() : rewrite.source())
              .open(location));
    } catch (IcetugException e) {
      if (e.code() != ErrorCode.MISSING_FILE) {
        throw e;
      }
      hasGaps = true;
      return Optional.empty();
    }
  }

  /** The target name of a location in the earlier version. */
  private String targetOf(String location, boolean rewritten) {
    return version.orElseThrow().atTarget()
        ? location
        : rewrite.relocation().target(location, rewritten).orElse(location);
  }
}
