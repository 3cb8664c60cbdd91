package dev.icetug.migrator.source;

import dev.icetug.core.table.TableVersion;
import dev.icetug.core.table.VersionOrder;
import dev.icetug.migrator.source.SourceHistory.Version;
import dev.icetug.rewriter.metadata.TableOutline;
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
    for (Snapshot one : added) {
      if (reusesSequenceNumber(one)
          || followsUnknownParent(one, copied)
          || bypassesHead(one, copied)) {
        return true;
      }
    }
    long head = copy.outline().currentSnapshotId();
    boolean isShownLater =
        now.hasPassed(then)
            || VersionOrder.areNumberedInOrder(source.name(), copy.name())
            || (!source.outline().metadataLog().isEmpty() && keepsHead())
            || added.stream().anyMatch(snapshot -> snapshot.parentId() == head);
    // Where nothing shows the source to be later, only the time can reveal a restore.
    return !isShownLater && source.written() < copy.written();
  }

  /** Whether the source still has the copy's current snapshot, if there is one. */
  private boolean keepsHead() {
    long head = copy.outline().currentSnapshotId();
    return head == TableOutline.NO_SNAPSHOT || source.place().snapshotIds().contains(head);
  }

  /** A copy without a log may have been made without the source's other snapshots. */
  private boolean isCopyWhole() {
    return !copy.outline().metadataLog().isEmpty();
  }

  /** The first snapshot after a version can have only one of that version's as its parent. */
  private boolean followsUnknownParent(Snapshot added, Set<Long> copied) {
    return isCopyWhole()
        && added.sequenceNumber() == copy.outline().lastSequenceNumber() + 1
        && copy.outline().formatVersion() > 1
        && added.parentId() != TableOutline.NO_SNAPSHOT
        && !copied.contains(added.parentId());
  }

  private boolean reusesSequenceNumber(Snapshot added) {
    long number = added.sequenceNumber();
    if (number == 0 || number > copy.outline().lastSequenceNumber()) {
      return false;
    }
    return copy.outline().snapshots().stream()
        .map(Snapshot::sequenceNumber)
        .anyMatch(used -> isCopyWhole() ? used <= number : used == number);
  }

  /** For format 1. Where there are sequence numbers, they tell a restore from a rollback. */
  private boolean bypassesHead(Snapshot added, Set<Long> copied) {
    long head = copy.outline().currentSnapshotId();
    return added.sequenceNumber() == 0
        && copied.contains(head)
        && added.parentId() != head
        && copied.contains(added.parentId())
        && !copy.outline().refs().containsValue(added.parentId())
        && !keepsHead();
  }
}
