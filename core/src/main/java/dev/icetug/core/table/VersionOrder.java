package dev.icetug.core.table;

import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import java.util.Collections;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * Decides which of two versions of a table is the later one. It asks their metadata logs, then the
 * counters that no commit lowers, and then the numbers in their names. Writers' clocks differ, so
 * the recorded times decide only where all of those are silent.
 */
public final class VersionOrder {
  private final Storage storage;

  /** {@code storage} reaches the folder of the first version in each question. */
  public VersionOrder(Storage storage) {
    this.storage = storage;
  }

  /** False for two files of one version. */
  public boolean isLater(TableVersion one, TableVersion other) {
    if (one.name().equals(other.name()) && one.writtenMillis() == other.writtenMillis()) {
      return false;
    }
    Optional<Boolean> byContent = isLaterByContent(one, other);
    if (byContent.isPresent()) {
      return byContent.get();
    }
    boolean byClock = one.writtenMillis() > other.writtenMillis();
    boolean byNumber = MetadataFiles.version(one.name()) > MetadataFiles.version(other.name());
    if (byNumber == byClock || !areNumberedInOrder(one.name(), other.name())) {
      return byClock;
    }
    // A server's numbers say nothing about those of the files that icetug published beside them.
    boolean hasServersFiles =
        ServedMark.read(storage, Locations.parent(one.file()), one.uuid()).isPresent();
    return hasServersFiles ? byClock : byNumber;
  }

  /** The same for two files, of which either may be gone. */
  public boolean isLater(
      String uuid, String file, long writtenMillis, String other, long otherMillis) {
    if (file.equals(other) && writtenMillis == otherMillis) {
      return false;
    }
    return isLater(
        TableVersion.readOrNamed(storage, file, uuid, writtenMillis),
        TableVersion.readOrNamed(storage, other, uuid, otherMillis));
  }

  /** What the logs and the counters show, if they show an order. */
  public static Optional<Boolean> isLaterByContent(TableVersion one, TableVersion other) {
    boolean logsOther = one.logs(other);
    if (logsOther != other.logs(one)) {
      return Optional.of(logsOther);
    }
    if (one.counters().isEmpty() || other.counters().isEmpty()) {
      return Optional.empty();
    }
    boolean ahead = one.counters().get().hasPassed(other.counters().get());
    boolean behind = other.counters().get().hasPassed(one.counters().get());
    return ahead == behind ? Optional.empty() : Optional.of(ahead);
  }

  /**
   * Whether two file names have different numbers of one kind. Zero orders nothing, because Nessie
   * gives it to every file.
   */
  public static boolean areNumberedInOrder(String name, String other) {
    long number = MetadataFiles.version(name);
    long otherNumber = MetadataFiles.version(other);
    return number > 0
        && otherNumber > 0
        && number != otherNumber
        && MetadataFiles.numbering(name) == MetadataFiles.numbering(other);
  }

  /**
   * Whether a version may hold a commit that {@code known} lacks: it is later, or it was written
   * after {@code known} and is not shown to be its ancestor. The second is a commit on top of an
   * old version, as after a restore.
   */
  public boolean mayGoBeyond(TableVersion one, TableVersion known) {
    if (one.writtenMillis() <= known.writtenMillis()) {
      // A failed commit leaves a file with the number of the one that won, and any counters.
      return !hasNumberUpTo(one.name(), known.name()) && isLater(one, known);
    }
    if (!isLater(known, one)) {
      return true;
    }
    return !isAncestorByLog(one, known)
        .orElseGet(() -> known.snapshotIds().containsAll(one.snapshotIds()));
  }

  /** Whether a name has a number of the other's kind that is no higher. */
  static boolean hasNumberUpTo(String name, String other) {
    return MetadataFiles.version(other) > 0
        && MetadataFiles.numbering(name) == MetadataFiles.numbering(other)
        && MetadataFiles.version(name) <= MetadataFiles.version(other);
  }

  /**
   * Nothing if the log ends before it reaches {@code earlier} or one of its ancestors. Each file
   * logs only its last predecessors, so the oldest of them is read for more.
   */
  private Optional<Boolean> isAncestorByLog(TableVersion earlier, TableVersion later) {
    Set<String> visited = new HashSet<>();
    Optional<TableVersion> next = Optional.of(later);
    while (next.isPresent() && visited.add(next.get().name())) {
      if (next.get().logs(earlier)) {
        return Optional.of(true);
      }
      if (!Collections.disjoint(next.get().log().entrySet(), earlier.log().entrySet())) {
        return Optional.of(false);
      }
      next =
          next.get().log().keySet().stream()
              .findFirst()
              .map(
                  oldest ->
                      Locations.join(Locations.parent(earlier.file()), Locations.name(oldest)))
              .flatMap(oldest -> TableVersion.tryRead(storage, oldest));
    }
    return Optional.empty();
  }
}
