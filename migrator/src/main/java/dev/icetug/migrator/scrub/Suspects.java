package dev.icetug.migrator.scrub;

import dev.icetug.core.BoundedGroups;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Parallel;
import dev.icetug.core.location.Locations;
import dev.icetug.core.spill.SpillSorter;
import dev.icetug.core.storage.LostBytes;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.core.table.TableLocator;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.proof.Proof;
import dev.icetug.migrator.table.ResolvedTable;
import dev.icetug.verifier.findings.Finding;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Findings;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.table.FileWalk;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Decides which findings of a scrub are damage. A scrub holds no lock, so a catch-up and a pruning
 * may have made a file unneeded since it began, or somebody may have promoted the replica and
 * expired its snapshots.
 *
 * @param current gives the version that the replica holds at that moment
 */
record Suspects(ScrubStores stores, Supplier<Optional<HeldCopy>> current, Parallel parallel) {
  private static final int ATTEMPTS = 3;

  /** Whether a failure to read a file is the file's fault, and not the store's. */
  static boolean isSignOfDamage(IcetugException failure) {
    return Set.of(
                ErrorCode.MISSING_FILE,
                ErrorCode.DAMAGED_FILE,
                ErrorCode.LIMIT_EXCEEDED,
                ErrorCode.NOT_A_TABLE)
            .contains(failure.code())
        || LostBytes.areCauseOf(failure);
  }

  /**
   * Keeps the findings about files that the replica still needs.
   *
   * @param checked the version in which they were found
   */
  Findings confirm(HeldCopy checked, Findings found) {
    Findings confirmed = new Findings();
    if (!Proof.isDamage(found.groups())) {
      return confirmed;
    }
    List<Finding> suspects =
        found.groups().stream()
            .filter(group -> Proof.isDamage(List.of(group)))
            .flatMap(group -> group.samples().stream())
            .toList();
    if (found.has(FindingCode.FILE_CORRUPT)) {
      DataNodes.requireSomeAnswer(stores.target(), checked.file());
    }
    HeldCopy held = heldAtTarget(suspects).orElse(null);
    if (held == null) {
      return confirmed;
    }
    List<Finding> needed = held.file().equals(checked.file()) ? suspects : reached(held, suspects);
    Set<String> statistics = found.has(FindingCode.FILE_MISSING) ? statisticsOf(held) : Set.of();
    for (Finding finding : needed) {
      if (!isBack(finding)
          && !isHistoryThatTheSourceLacks(held, finding.location())
          && !isLostOnBothSides(finding, statistics)) {
        confirmed.target(finding.code(), finding.location(), finding.message());
      }
    }
    for (BoundedGroups.Group<FindingCode, Finding> group : found.groups()) {
      // The count tells the move that more files are damaged than the findings name.
      long unnamed = group.count() - group.samples().size();
      if (confirmed.has(group.key())) {
        confirmed.addAll(new BoundedGroups.Group<>(group.key(), unnamed, List.of()));
      }
    }
    return confirmed;
  }

  /** Nothing while the target has a version that this run does not know, or not yet. */
  private Optional<HeldCopy> heldAtTarget(List<Finding> suspects) {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      Optional<HeldCopy> held = current.get();
      if (held.isEmpty() || isAsLeft(held.get(), suspects)) {
        return held;
      }
    }
    return Optional.empty();
  }

  /** No commit deletes a view's file, so its pointer does not matter. */
  private boolean isAsLeft(HeldCopy held, List<Finding> suspects) {
    ResolvedTable table = held.table().orElse(null);
    if (table == null) {
      return true;
    }
    Set<String> own = new HashSet<>(held.pointers());
    own.addAll(held.currentFiles(stores.target()));
    try {
      return pointers(held, table).stream()
          .noneMatch(pointer -> !own.contains(pointer) && isLater(pointer, held, table));
    } catch (IcetugException e) {
      // A catalog that reads the metadata file itself cannot answer once that file is damaged.
      if (suspects.stream().noneMatch(finding -> own.contains(finding.location()))) {
        throw e;
      }
      return true;
    }
  }

  /** The entry's metadata file, or without a catalog the folder's newest. */
  private List<String> pointers(HeldCopy held, ResolvedTable table) {
    if (table.targetName().isPresent()) {
      TableCatalog catalog = stores.setup().catalogs().target().orElseThrow();
      return catalog.pointer(table.targetName().get()).stream().toList();
    }
    String folder = Locations.parent(held.file());
    return TableLocator.newestNames(TableLocator.metadataNames(stores.target(), folder)).stream()
        .map(name -> Locations.join(folder, name))
        .toList();
  }

  /**
   * Whether a file may be a commit on top of the held version. When the newest file of a folder is
   * lost, an older one takes its place, and that is no commit.
   */
  private boolean isLater(String file, HeldCopy held, ResolvedTable table) {
    TableIdentity found = TableIdentity.tryRead(stores.target(), file).orElse(null);
    if (found == null || !TableIdentity.isSameTable(found.uuid(), table.uuid())) {
      return false;
    }
    String name = Locations.name(file);
    String own = Locations.name(held.fileInFolder());
    if (MetadataFiles.numbering(own) == MetadataFiles.Numbering.HADOOP
        && MetadataFiles.numbering(name) == MetadataFiles.Numbering.HADOOP) {
      return MetadataFiles.version(name) >= MetadataFiles.version(own);
    }
    return table.targetName().isPresent()
        || found.lastUpdatedMillis() > held.version().lastUpdatedMillis()
        || (MetadataFiles.numbering(name) == MetadataFiles.numbering(own)
            && MetadataFiles.version(name) > MetadataFiles.version(own));
  }

  private List<Finding> reached(HeldCopy held, List<Finding> suspects) {
    Set<String> unreached =
        suspects.stream().map(Finding::location).collect(Collectors.toCollection(HashSet::new));
    unreached.removeAll(held.currentFiles(stores.target()));
    if (held.table().isPresent()) {
      try (SpillSorter files = new SpillSorter()) {
        ReachedFile.addAll(
            new FileWalk(stores.target(), parallel), held.file(), files, new Findings());
        files.forEach(file -> unreached.remove(ReachedFile.unpack(file).location()));
      }
    }
    return suspects.stream().filter(finding -> !unreached.contains(finding.location())).toList();
  }

  /** A listing may be older than the file. */
  private boolean isBack(Finding finding) {
    return finding.code() == FindingCode.FILE_MISSING
        && stores.target().file(finding.location()).isPresent();
  }

  /**
   * A metadata log may name files that both sides have lost, and no reader needs them. While the
   * source is down, such a finding is left for the next listing.
   */
  private boolean isHistoryThatTheSourceLacks(HeldCopy held, String location) {
    return MetadataFiles.isMetadataName(location)
        && !held.currentFiles(stores.target()).contains(location)
        && !stores.isKnownToHaveReadableOriginal(location);
  }

  /** No row depends on statistics, and a move passes without those that the source has lost. */
  private boolean isLostOnBothSides(Finding finding, Set<String> statistics) {
    return finding.code() == FindingCode.FILE_MISSING
        && statistics.contains(finding.location())
        && stores.isKnownToLackOriginal(finding.location());
  }

  /** None for a view, or if the metadata file is itself damaged. */
  private Set<String> statisticsOf(HeldCopy held) {
    if (held.table().isEmpty()) {
      return Set.of();
    }
    try {
      return Set.copyOf(
          TableDocument.read(held.file(), stores.target().open(held.file())).statisticsFiles());
    } catch (IcetugException e) {
      if (!isSignOfDamage(e)) {
        throw e;
      }
      return Set.of();
    }
  }
}
