package dev.icetug.cli.watch;

import dev.icetug.migrator.replica.Replicator;
import dev.icetug.migrator.state.Coverage;
import dev.icetug.migrator.state.ReplicaStatus;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The metrics that {@code replicate} has besides those of every command. */
final class ReplicationMetrics {
  private static final String PREFIX = "icetug_replication_";

  private ReplicationMetrics() {}

  static List<Metric> of(Replicator.Status status, Instant now) {
    List<ReplicaStatus> tables =
        status.tables().stream()
            .filter(table -> table.phase() != ReplicaStatus.Phase.SKIPPED)
            .toList();
    return List.of(
        gauge(
            "lag_seconds",
            "Age of the oldest commit that the replica lacks",
            byTable(tables, table -> table.lagSeconds(now))),
        gauge(
            "commits_behind",
            "Commits that the replica lacks",
            byTable(tables, ReplicaStatus::commitsBehind)),
        gauge(
            "last_success_timestamp_seconds",
            "When the replica last took a version or was found current, or 0",
            byTable(
                tables,
                table -> Optional.of(timestamp(table.lastSuccess().orElse(Instant.EPOCH))))),
        gauge(
            "current",
            "1 if the replica is confirmed to be current",
            byPhase(tables, ReplicaStatus.Phase.CURRENT)),
        gauge(
            "stopped",
            "1 if the target has commits of its own",
            byPhase(tables, ReplicaStatus.Phase.STOPPED)),
        gauge(
            "damaged",
            "1 if a check has found damage that is not mended yet",
            byTable(tables, table -> Optional.of(table.damage().isPresent() ? 1 : 0))),
        gauge(
            "oldest_proof_timestamp_seconds",
            "When the file that has waited longest was held against its proof",
            byTable(tables, table -> table.oldestProof().map(ReplicationMetrics::timestamp))),
        gauge(
            "unproven_files",
            "Files of the replica that have no proof yet",
            byTable(tables, table -> table.coverage().map(Coverage::unprovenFiles))),
        gauge(
            "scrub_overdue",
            "1 if the scrub has fallen behind --scrub-every",
            byTable(tables, table -> table.coverage().map(coverage -> coverage.overdue() ? 1 : 0))),
        counter(
            "copied_bytes",
            "Bytes that this run has copied",
            byTable(tables, table -> Optional.of(table.bytes()))),
        counter(
            "failures",
            "Failed attempts of this run",
            byTable(tables, table -> Optional.of(table.failures()))),
        gauge(
            "round_seconds",
            "Time to list the tables and read their pointers",
            Map.of(Map.of(), status.lastRound().toMillis() / 1000.0)),
        counter("rounds", "Rounds of this run", Map.of(Map.of(), status.rounds())),
        counter(
            "failed_rounds",
            "Rounds in which the tables could not be listed",
            Map.of(Map.of(), status.failedRounds())));
  }

  private static double timestamp(Instant time) {
    return time.toEpochMilli() / 1000.0;
  }

  private static Map<Map<String, String>, Number> byPhase(
      List<ReplicaStatus> tables, ReplicaStatus.Phase phase) {
    return byTable(tables, table -> Optional.of(table.phase() == phase ? 1 : 0));
  }

  private static Map<Map<String, String>, Number> byTable(
      List<ReplicaStatus> tables, Function<ReplicaStatus, Optional<? extends Number>> figure) {
    Map<Map<String, String>, Number> values = new HashMap<>();
    tables.forEach(
        table ->
            figure
                .apply(table)
                .ifPresent(value -> values.put(Map.of("table", table.name()), value)));
    return values;
  }

  private static Metric gauge(String name, String help, Map<Map<String, String>, Number> values) {
    return new Metric(Metric.Type.GAUGE, PREFIX + name, help, values);
  }

  private static Metric counter(String name, String help, Map<Map<String, String>, Number> values) {
    return new Metric(Metric.Type.COUNTER, PREFIX + name, help, values);
  }
}
