package dev.icetug.migrator.move;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.JsonObject;
import dev.icetug.core.Quantities;
import dev.icetug.core.table.TableVersion;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.migrator.table.OpenTable;
import dev.icetug.rewriter.metadata.TableOutline;
import dev.icetug.verifier.model.TableDocument;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Lists the snapshots that a move over a target with commits of its own would lose. */
final class LostCommits {
  private static final int LISTED = 50;

  private LostCommits() {}

  /** The failure, with that list if it is the refusal of such a target. */
  static IcetugException addTo(IcetugException failure, OpenTable table, MoveSettings request) {
    if (failure.code() != ErrorCode.DIVERGED_TARGET
        || !request.mappings().isTarget(failure.location(), table.sides().target())) {
      return failure;
    }
    List<TableDocument.Snapshot> lost;
    try {
      String file = failure.location();
      lost = find(TableDocument.read(file, table.sides().target().open(file)), table, request);
    } catch (IcetugException unreadable) {
      failure.addSuppressed(unreadable);
      return failure;
    }
    if (lost.isEmpty()) {
      return failure;
    }
    IcetugException listing =
        failure.withLine("These snapshots of the target are not at the source:");
    for (TableDocument.Snapshot snapshot : lost.subList(0, Math.min(lost.size(), LISTED))) {
      listing = listing.withLine("  " + describe(snapshot));
    }
    return lost.size() > LISTED
        ? listing.withLine("  ... and %d more.".formatted(lost.size() - LISTED))
        : listing;
  }

  /** A snapshot from before the two sides parted was not lost: the source has expired it. */
  private static List<TableDocument.Snapshot> find(
      TableDocument target, OpenTable table, MoveSettings request) {
    TableOutline source = table.pinned().outline();

    Set<Long> beforeParting = new HashSet<>(lastCommonSnapshots(target, table, request));
    source.snapshots().forEach(snapshot -> beforeParting.add(snapshot.parentId()));
    source.snapshots().forEach(snapshot -> beforeParting.add(snapshot.id()));
    // A snapshot comes after its parent and after every lower sequence number, whatever its time.
    long sharedSequence = 0;
    for (long id : List.copyOf(beforeParting)) {
      TableDocument.Snapshot snapshot = target.snapshots().get(id);
      if (snapshot != null) {
        sharedSequence = Math.max(sharedSequence, sequenceOf(snapshot));
        Optional<TableDocument.Snapshot> parent = target.parentOf(snapshot);
        while (parent.isPresent() && beforeParting.add(parent.get().id())) {
          parent = target.parentOf(parent.get());
        }
      }
    }
    List<TableDocument.Snapshot> lost = new ArrayList<>();
    for (TableDocument.Snapshot snapshot : target.snapshots().values()) {
      long sequence = sequenceOf(snapshot);
      if (!beforeParting.contains(snapshot.id()) && (sequence == 0 || sequence > sharedSequence)) {
        lost.add(snapshot);
      }
    }
    lost.sort(Comparator.comparingLong(LostCommits::sequenceOf).thenComparing(LostCommits::timeOf));
    return lost;
  }

  /** The snapshots of the last version that both sides had, if its file is still at the target. */
  private static Set<Long> lastCommonSnapshots(
      TableDocument target, OpenTable table, MoveSettings request) {
    Set<Long> movedMillis = new HashSet<>();
    table
        .versionsMovedToSource(request)
        .forEach(version -> movedMillis.add(version.lastUpdatedMillis()));
    return target.metadataLog().entrySet().stream()
        .filter(
            entry ->
                table.pinned().outline().hasVersionAt(entry.getValue())
                    || movedMillis.contains(entry.getValue()))
        .map(Map.Entry::getKey)
        .reduce((earlier, later) -> later)
        .filter(file -> request.mappings().isTarget(file, table.sides().target()))
        .flatMap(file -> TableVersion.tryRead(table.sides().target(), file))
        .map(TableVersion::snapshotIds)
        .orElse(Set.of());
  }

  private static long sequenceOf(TableDocument.Snapshot snapshot) {
    return snapshot.fields().findNumber("sequence-number").orElse(0L);
  }

  private static long timeOf(TableDocument.Snapshot snapshot) {
    return snapshot.fields().findNumber("timestamp-ms").orElse(0L);
  }

  private static String describe(TableDocument.Snapshot snapshot) {
    JsonObject summary = snapshot.fields().object("summary");
    long deleted =
        count(summary, "deleted-records")
            + count(summary, "added-position-deletes")
            + count(summary, "added-equality-deletes");
    return "%d  %s  %s  %s added, %s deleted"
        .formatted(
            snapshot.id(),
            Instant.ofEpochMilli(timeOf(snapshot)),
            summary.values().getOrDefault("operation", "unknown"),
            Quantities.count(count(summary, "added-records"), "row"),
            Quantities.number(deleted));
  }

  private static long count(JsonObject summary, String key) {
    String text = String.valueOf(summary.values().get(key));
    return text.matches("\\d{1,17}") ? Long.parseLong(text) : 0;
  }
}
