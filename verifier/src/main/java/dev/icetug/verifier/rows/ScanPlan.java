package dev.icetug.verifier.rows;

import dev.icetug.core.Parallel;
import dev.icetug.core.plan.FileKind;
import dev.icetug.verifier.model.EntryCursor;
import dev.icetug.verifier.model.ManifestRef;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.model.TableEntries;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Matches the deletes of a snapshot to its data files, by the rules of the specification. */
public final class ScanPlan {
  private final TableEntries table;
  private final UnaryOperator<String> pathKey;
  private final long snapshotId;
  private final long schemaId;
  private final List<ManifestRef> manifests;

  /** A delete applies to a data file when {@code pathKey} gives the same for both paths. */
  public ScanPlan(
      TableEntries table, TableDocument.Snapshot snapshot, UnaryOperator<String> pathKey) {
    this(table, snapshot, pathKey, table.document().schemaIdOf(snapshot));
  }

  /** Reads the snapshot with another of the table's schemas. */
  public ScanPlan(
      TableEntries table,
      TableDocument.Snapshot snapshot,
      UnaryOperator<String> pathKey,
      long schemaId) {
    this.table = table;
    this.pathKey = pathKey;
    this.snapshotId = snapshot.id();
    this.schemaId = schemaId;
    this.manifests = table.manifests(snapshot);
  }

  long schemaId() {
    return schemaId;
  }

  /**
   * Reads the delete manifests, and then runs the action on every task in parallel, streaming the
   * data manifests.
   */
  public void forEach(Parallel parallel, Consumer<ScanTask> action) {
    try (DeleteIndex deletes = new DeleteIndex(table.document(), pathKey)) {
      deletes.read(table, manifests.stream().filter(ManifestRef::deletes).toList());
      parallel.forEach(
          manifests.stream().filter(manifest -> !manifest.deletes()).toList(),
          manifest -> {
            try (EntryCursor cursor = table.entries(manifest)) {
              AtomicLong ordinal = new AtomicLong();
              Stream<ScanTask> tasks =
                  Stream.generate(cursor::next)
                      .takeWhile(Objects::nonNull)
                      .filter(entry -> entry.isLive() && entry.kind() == FileKind.DATA)
                      .map(
                          data ->
                              new ScanTask(
                                  snapshotId,
                                  schemaId,
                                  data,
                                  ordinal.getAndIncrement(),
                                  deletes.positionDeletes(data),
                                  deletes.equalityDeletes(data)));
              parallel.forEachOnce(tasks.iterator(), action);
            }
          });
    }
  }
}
