package dev.icetug.upgrader.downgrade;

import dev.icetug.core.Warnings;
import dev.icetug.core.table.GivenUp;
import dev.icetug.core.table.StreamMark;
import dev.icetug.core.table.WriterState;
import dev.icetug.core.table.WriterState.FastForward;
import dev.icetug.core.table.WriterState.Publication;
import dev.icetug.core.table.WriterState.StagedWrite;
import dev.icetug.verifier.model.TableDocument;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * The snapshots that a downgrade keeps, and what each must carry for the table's writers: the heads
 * of all branches and tags, and the staged writes.
 */
public final class KeptSnapshots {
  /**
   * The place of a kept snapshot in the format 2 table.
   *
   * @param parent the head of the nearest branch among its ancestors, or a staged write's own
   *     parent
   * @param appends the commits that it stands for, if it can be written as one append of their
   *     files
   * @param marks those that writers must find at it or between it and its parent, the newest first
   */
  record Lineage(Optional<Long> parent, Set<Long> appends, List<StreamMark> marks) {}

  private final TableDocument table;
  private final GivenUp givenUp;
  private final WriterState state;
  private final Map<Long, StagedWrite> staged = new LinkedHashMap<>();
  private final List<StagedWrite> dropped = new ArrayList<>();

  /** For each branch's head: itself and its ancestors, down to the next head of a branch. */
  private final Map<Long, List<Long>> stretches = new HashMap<>();

  public KeptSnapshots(TableDocument table, GivenUp givenUp) {
    this.table = table;
    this.givenUp = givenUp;
    this.state = table.writerState();
    Set<Long> heads = new HashSet<>(state.branches().values());
    for (long head : heads) {
      stretches.put(
          head,
          state.ancestry(head).stream()
              .takeWhile(id -> id == head || !heads.contains(id))
              .toList());
    }
    for (StagedWrite write : state.stagedWrites()) {
      // Replacing partitions needs the files that the write removed, and the history since.
      boolean publishable =
          write.publication() == Publication.APPEND
              || (write.publication() == Publication.FAST_FORWARD
                  && heads.contains(write.parentId()));
      if (publishable && !givenUp.covers(write)) {
        staged.put(write.snapshotId(), write);
      } else {
        dropped.add(write);
      }
    }
  }

  TableDocument table() {
    return table;
  }

  /** Refuses unless each staged write that is not kept is given up. */
  public void requireNoLoss(Warnings warnings) {
    givenUp.require(
        dropped, table.location(), "The downgrade", "Publish it or expire it first.", warnings);
  }

  List<StagedWrite> droppedWrites() {
    return dropped;
  }

  /** Parents come before their children. */
  List<Head> heads() {
    List<Head> heads = new ArrayList<>(Head.allOf(table));
    for (StagedWrite write : staged.values()) {
      heads.add(
          new Head(
              Head.Kind.STAGED_WRITE,
              write.name(),
              snapshot(write.snapshotId()),
              table.currentSchemaId()));
    }
    // The snapshots from format 1 all have the sequence number zero.
    heads.sort(
        Comparator.comparingLong(Head::sequenceNumber)
            .thenComparingInt(head -> state.ancestry(head.snapshot().id()).size()));
    return heads;
  }

  List<Head> headsAt(long snapshotId) {
    return heads().stream().filter(head -> head.snapshot().id() == snapshotId).toList();
  }

  private TableDocument.Snapshot snapshot(long id) {
    return Objects.requireNonNull(table.snapshots().get(id));
  }

  Lineage lineageOf(long id) {
    StagedWrite write = staged.get(id);
    if (write != null) {
      return new Lineage(
          snapshot(id).fields().findNumber("parent-snapshot-id"),
          write.publication() == Publication.APPEND ? Set.of(id) : Set.of(),
          state.marksIn(List.of(id)));
    }
    List<Long> stretch = stretches.get(id);
    if (stretch == null) {
      return new Lineage(Optional.empty(), Set.of(), state.marksIn(List.of(id)));
    }
    Optional<Long> parent = state.ancestry(id).stream().skip(stretch.size()).findFirst();
    boolean isAppend = parent.isPresent() && isOwnAppends(id, stretch);
    return new Lineage(parent, isAppend ? Set.copyOf(stretch) : Set.of(), state.marksIn(stretch));
  }

  /**
   * Two snapshots must not both have added one file, because expiring the one that was never
   * published may delete it.
   */
  private boolean isOwnAppends(long head, List<Long> stretch) {
    long oldest = stretch.get(stretch.size() - 1);
    for (Map.Entry<Long, List<Long>> other : stretches.entrySet()) {
      if (other.getKey() != head && other.getValue().contains(oldest)) {
        return false;
      }
    }
    return stretch.stream()
        .map(id -> snapshot(id).fields().object("summary").values().get("operation"))
        .allMatch("append"::equals);
  }

  /** The branches whose commits since another branch become one overwrite. */
  List<String> mergedIntoOverwrite() {
    List<String> names = new ArrayList<>();
    state
        .branches()
        .forEach(
            (name, head) -> {
              Lineage lineage = lineageOf(head);
              if (lineage.parent().isPresent() && lineage.appends().isEmpty()) {
                names.add(name);
              }
            });
    return names;
  }

  /** What writers should find in the format 2 table and do not. */
  public List<WriterState.Part> missingIn(TableDocument downgraded) {
    WriterState after = downgraded.writerState();
    List<WriterState.Part> missing = new ArrayList<>();
    for (long head : stretches.keySet()) {
      List<StreamMark> marks = new ArrayList<>(state.marksAt(head));
      marks.removeAll(after.marksAt(head));
      missing.addAll(marks);
    }
    List<StagedWrite> writes = new ArrayList<>(staged.values());
    writes.removeAll(after.stagedWrites());
    missing.addAll(writes);
    List<FastForward> pairs = new ArrayList<>(state.fastForwards());
    pairs.removeAll(after.fastForwards());
    missing.addAll(pairs);
    return missing;
  }
}
