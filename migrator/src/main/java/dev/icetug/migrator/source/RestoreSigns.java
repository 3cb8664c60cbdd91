package dev.icetug.migrator.source;

import dev.icetug.core.table.TableVersion;
import dev.icetug.core.table.VersionOrder;
import dev.icetug.migrator.source.SourceHistory.Version;
import dev.icetug.rewriter.metadata.TableOutline.Snapshot;
import java.util.List;
import java.util.Set;

/**
 * Looks in the source's counters and snapshots for a sign that it was restored to a version before
 * a copy. It serves where the metadata log no longer reaches that copy.
 */
record RestoreSigns(Version source, Version copy) {
  boolean areFound() {
    TableVersion.Counters now = source.outline().counters();
    TableVersion.Counters then = copy.outline().counters();
    if (then.hasPassed(now) || copy.place().logs(source.place())) {
      return true;
    }
    Set<Long> copied = copy.place().snapshotIds();
    List<Snapshot> added =
        source.outline().snapshots().stream().filter(one -> !copied.contains(one.id())).toList();
    if (added.stream().anyMatch(one -> reusesSequenceNumber(one) || bypassesHead(one, copied))) {
      return true;
    }
    long head = copy.outline().currentSnapshotId();
    boolean isShownLater =
        now.hasPassed(then)
            || VersionOrder.areNumberedInOrder(source.name(), copy.name())
            || !source.outline().metadataLog().isEmpty()
            || added.stream().anyMatch(snapshot -> snapshot.parentId() == head);
    // With no log, no number and no new snapshot, nothing else would tell a rollback of the entry.
    return !isShownLater && source.written() < copy.written();
  }

  private boolean reusesSequenceNumber(Snapshot added) {
    long number = added.sequenceNumber();
    if (number == 0 || number > copy.outline().lastSequenceNumber()) {
      return false;
    }
    // A copy without a log may have been made without the source's other snapshots.
    boolean isWhole = !copy.outline().metadataLog().isEmpty();
    return copy.outline().snapshots().stream()
        .map(Snapshot::sequenceNumber)
        .anyMatch(used -> isWhole ? used <= number : used == number);
  }

  /** For format 1. Where there are sequence numbers, they tell a restore from a rollback. */
  private boolean bypassesHead(Snapshot added, Set<Long> copied) {
    long head = copy.outline().currentSnapshotId();
    return added.sequenceNumber() == 0
        && copied.contains(head)
        && added.parentId() != head
        && copied.contains(added.parentId())
        && !copy.outline().refs().containsValue(added.parentId())
        && source.outline().snapshots().stream().noneMatch(snapshot -> snapshot.id() == head);
  }
}
