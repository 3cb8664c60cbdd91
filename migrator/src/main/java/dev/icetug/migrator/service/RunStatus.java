package dev.icetug.migrator.service;

import dev.icetug.core.RunContext;
import dev.icetug.migrator.catalog.TableNames;
import dev.icetug.migrator.select.QueryScope;
import dev.icetug.migrator.state.AuditEvent;
import dev.icetug.migrator.state.ReplicaStatus;
import dev.icetug.migrator.state.RunRecord;
import dev.icetug.migrator.state.StateFolder;
import dev.icetug.migrator.state.TableState;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * One or several state folders, as {@code status} shows them.
 *
 * @param replicas present if the latest run is a replication
 * @param stale why no replica can be called current, if the saved status no longer holds
 * @param done how many tables the latest run has settled, whether they are shown or not
 * @param leftOut the names of the tables that the selection does not cover
 * @param inWork the names of the tables that a run which is still going has begun or claimed
 */
public record RunStatus(
    RunRecord run,
    List<TableState> tables,
    Optional<List<ReplicaStatus>> replicas,
    Optional<String> stale,
    List<StateFolder> folders,
    long done,
    Set<String> leftOut,
    Set<String> inWork) {

  /** Every table of one state folder. */
  static RunStatus of(
      StateFolder folder,
      RunRecord run,
      List<TableState> tables,
      Optional<List<ReplicaStatus>> replicas,
      Optional<String> stale,
      Set<String> claimed) {
    long done = tables.stream().filter(table -> isOf(run, table) && !isRunning(table)).count();
    Set<String> inWork = new HashSet<>(claimed);
    if (run.isGoing()) {
      tables.stream()
          .filter(table -> isOf(run, table))
          .forEach(table -> inWork.add(table.source().name()));
    }
    // A later run from another folder may have worked on more tables than this run selected.
    return new RunStatus(
        run,
        tables,
        replicas,
        stale,
        List.of(folder),
        Math.min(done, run.tables()),
        Set.of(),
        inWork);
  }

  /**
   * The shards of one lake as a whole. Its run is one that has died, else one that is going, else
   * the latest. It is a replication only if every shard is.
   */
  static RunStatus sum(List<RunStatus> shards) {
    Map<String, TableState> tables = new TreeMap<>();
    Map<String, ReplicaStatus> replicas = new TreeMap<>();
    List<StateFolder> folders = new ArrayList<>();
    Set<String> leftOut = new HashSet<>();
    Set<String> inWork = new HashSet<>();
    for (RunStatus shard : shards) {
      for (TableState table : shard.tables) {
        tables.merge(
            table.source().name(),
            table,
            BinaryOperator.maxBy(Comparator.comparing(state -> state.lastRun().updated())));
      }
      for (ReplicaStatus replica : shard.replicas.orElse(List.of())) {
        replicas.merge(replica.name(), replica, (one, other) -> one.needsAttention() ? one : other);
      }
      folders.addAll(shard.folders);
      leftOut.addAll(shard.leftOut);
      inWork.addAll(shard.inWork);
    }
    leftOut.removeAll(tables.keySet());
    RunRecord decisive =
        shards.stream()
            .max(
                Comparator.comparing(RunStatus::hasDied)
                    .thenComparing(shard -> shard.run.isGoing())
                    .thenComparing(shard -> shard.run.started()))
            .orElseThrow()
            .run;
    boolean replicates = shards.stream().allMatch(shard -> shard.replicas.isPresent());
    return new RunStatus(
        decisive.withTables(shards.stream().mapToLong(shard -> shard.run.tables()).sum()),
        List.copyOf(tables.values()),
        replicates ? Optional.of(List.copyOf(replicas.values())) : Optional.empty(),
        shards.stream().flatMap(shard -> shard.stale.stream()).findFirst(),
        folders,
        shards.stream().mapToLong(RunStatus::done).sum(),
        leftOut,
        inWork);
  }

  /** Only the tables that a query covers, and that belong to the move. */
  RunStatus within(QueryScope query, Predicate<TableState> isOfMove) {
    QueryScope scope = query.among(tables, List.of());
    List<TableState> shown = tables.stream().filter(isOfMove.and(scope::covers)).toList();
    Set<String> hidden = new HashSet<>();
    tables.forEach(table -> hidden.add(table.source().name()));
    for (ReplicaStatus replica : replicas.orElse(List.of())) {
      if (!hidden.contains(replica.name()) && !coversByName(scope, replica.name())) {
        hidden.add(replica.name());
      }
    }
    shown.forEach(table -> hidden.remove(table.source().name()));
    return new RunStatus(
        run,
        shown,
        replicas.map(
            all -> all.stream().filter(replica -> !hidden.contains(replica.name())).toList()),
        stale,
        folders,
        done,
        Set.copyOf(hidden),
        inWork);
  }

  /** A replica that has not been copied yet has no record, and is known only by its name. */
  private static boolean coversByName(QueryScope scope, String name) {
    Optional<TableIdentifier> entry =
        name.contains("/") ? Optional.empty() : TableNames.tryParse(name);
    return entry.isPresent() ? scope.covers(entry.get(), Optional.empty()) : scope.covers(name);
  }

  boolean showsAny() {
    return !tables.isEmpty() || !replicas.orElse(List.of()).isEmpty();
  }

  /** The audit record of every run, and of the tables that are shown. */
  public List<AuditEvent> events(RunContext context) {
    return AuditEvent.distinct(
        folders.stream()
            .flatMap(folder -> folder.events(context).stream())
            .filter(event -> !event.facts().has("table") || !leftOut.contains(event.text("table")))
            .toList());
  }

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

  public String statusOf(TableState table) {
    boolean abandoned = isRunning(table) && !inWork.contains(table.source().name());
    return abandoned ? "interrupted" : table.lastRun().status();
  }

  private static boolean isOf(RunRecord run, TableState table) {
    return !table.lastRun().updated().isBefore(run.started());
  }

  private static boolean isRunning(TableState table) {
    return table.lastRun().status().equals(TableState.LastRun.RUNNING);
  }
}
