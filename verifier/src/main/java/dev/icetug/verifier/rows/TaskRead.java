package dev.icetug.verifier.rows;

import dev.icetug.verifier.columns.HashedRows;
import java.util.function.Supplier;

/** A task, what to hash of its rows, and the readers of its table. */
public final class TaskRead {
  private final TableFileReaders table;
  private final ScanTask task;
  private final Projection projection;

  TaskRead(TableFileReaders table, ScanTask task, Projection projection) {
    this.table = table;
    this.task = task;
    this.projection = projection;
  }

  TableFileReaders table() {
    return table;
  }

  ScanTask task() {
    return task;
  }

  Projection projection() {
    return projection;
  }

  FileHasher.Interpretation interpretation(Projection wanted) {
    return table.hasher().interpretation(task.data(), wanted);
  }

  <R extends HashedRows> Hashed<R> hash(
      FileScanner.Range range, Projection wanted, Supplier<R> newReceiver) {
    return table.hasher().read(task.data(), range, wanted, newReceiver);
  }
}
