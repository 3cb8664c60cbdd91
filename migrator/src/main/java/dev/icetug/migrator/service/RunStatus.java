package dev.icetug.migrator.service;

import dev.icetug.migrator.state.AuditLog;
import dev.icetug.migrator.state.ReplicaStatus;
import dev.icetug.migrator.state.RunRecord;
import dev.icetug.migrator.state.TableState;
import java.util.List;
import java.util.Optional;

/**
 * A state folder, as {@code status} shows it.
 *
 * @param replicas present if the latest run is a replication
 */
public record RunStatus(
    RunRecord run,
    List<TableState> tables,
    Optional<List<ReplicaStatus>> replicas,
    AuditLog audit) {
  /** Whether the run has ended without saying so. */
  public boolean hasDied() {
    return !run.isGoing() && !run.finished();
  }

  /** {@code running}, {@code finished} or {@code interrupted}. */
  public String phase() {
    if (run.isGoing()) {
      return "running";
    }
    return run.finished() ? "finished" : "interrupted";
  }

  /** How many tables the latest run has settled. */
  public long done() {
    return tables.stream().filter(table -> isOfThisRun(table) && !isRunning(table)).count();
  }

  public String statusOf(TableState table) {
    boolean abandoned = isRunning(table) && (!run.isGoing() || !isOfThisRun(table));
    return abandoned ? "interrupted" : table.lastRun().status();
  }

  private boolean isOfThisRun(TableState table) {
    return !table.lastRun().updated().isBefore(run.started());
  }

  private static boolean isRunning(TableState table) {
    return table.lastRun().status().equals(TableState.LastRun.RUNNING);
  }
}
