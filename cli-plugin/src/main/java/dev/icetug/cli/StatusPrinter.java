package dev.icetug.cli;

import dev.icetug.cli.output.AuditPage;
import dev.icetug.cli.output.FleetText;
import dev.icetug.cli.output.ReplicaText;
import dev.icetug.cli.output.StoredRows;
import dev.icetug.core.JsonObject;
import dev.icetug.core.Quantities;
import dev.icetug.migrator.service.RunStatus;
import dev.icetug.migrator.state.AuditEvent;
import dev.icetug.migrator.state.ReplicaStatus;
import dev.icetug.migrator.state.RunRecord;
import dev.icetug.migrator.state.TableState;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Prints how a migration or a replication stands. */
record StatusPrinter(Session session) {
  private static final int LISTED = 50;

  /** {@code events} are shown only with a page. {@code all} lists every table of a long run. */
  int print(RunStatus status, List<AuditEvent> events, boolean all, Report page) {
    Output output = new Output(session);
    JsonObject json =
        new JsonObject()
            .put("state", status.phase())
            .put("died", status.hasDied())
            .put("started", status.run().started().toString())
            .put("heartbeat", status.run().heartbeat().toString());
    if (status.replicas().isPresent()) {
      printReplication(status, all, json);
    } else {
      printMigration(status, all, json);
    }
    page.write(new AuditPage(status, events)::page);
    if (page.isWanted()) {
      json.put("audit", events.stream().map(AuditEvent::toJson).toList());
    }
    output.document("status", json);
    return ExitCode.OK;
  }

  private void printMigration(RunStatus status, boolean all, JsonObject json) {
    RunRecord run = status.run();
    FleetText fleet =
        new FleetText(status.tables().stream().map(table -> StoredRows.of(table, status)).toList());
    session
        .terminal()
        .line(
            "The run that started at %s is %s, with %s of %s done."
                .formatted(
                    run.started().truncatedTo(ChronoUnit.SECONDS),
                    status.phase(),
                    Quantities.number(status.done()),
                    Quantities.count(run.tables(), "table")));
    session.terminal().lines(fleet.lines(all));
    json.put("kind", "migrate")
        .put("selected", run.tables())
        .put("done", status.done())
        .put("counts", fleet.outcomes())
        .put("tables", status.tables().stream().map(table -> json(table, status)).toList());
  }

  private void printReplication(RunStatus status, boolean all, JsonObject json) {
    List<ReplicaStatus> replicas = status.replicas().orElseThrow();
    ReplicaText text = new ReplicaText(replicas, Instant.now());
    session
        .terminal()
        .line(
            "The replication that started at %s %s."
                .formatted(
                    status.run().started().truncatedTo(ChronoUnit.SECONDS),
                    status.hasDied() ? "has died" : "is " + status.phase()));
    if (!status.run().isGoing()) {
      session
          .terminal()
          .line(
              "It was last heard of at %s. No later commit is counted here; start replicate again to catch up."
                  .formatted(status.run().heartbeat().truncatedTo(ChronoUnit.SECONDS)));
    }
    status.stale().filter(why -> !status.hasDied()).ifPresent(session.terminal()::line);
    int rows = all ? replicas.size() : LISTED;
    session.terminal().lines(text.table(rows));
    List<ReplicaStatus> explained =
        replicas.stream().filter(replica -> !replica.reason().equals(status.stale())).toList();
    session.terminal().lines(new ReplicaText(explained, text.now()).reasons(rows));
    Map<String, TableState> states = new HashMap<>();
    status.tables().forEach(table -> states.put(table.source().name(), table));
    List<JsonObject> tables = new ArrayList<>();
    for (ReplicaStatus replica : replicas) {
      TableState state = states.get(replica.name());
      JsonObject table =
          state == null
              ? new JsonObject().put("outcome", replica.phase().label())
              : json(state, status);
      table.values().putAll(text.json(replica).values());
      tables.add(table);
    }
    json.put("kind", "replicate")
        .put("stale", status.stale().isPresent())
        .put("selected", replicas.size())
        .put("done", text.counts().getOrDefault(ReplicaStatus.Phase.CURRENT.label(), 0L))
        .put("counts", text.counts())
        .put("tables", tables);
  }

  private static JsonObject json(TableState table, RunStatus status) {
    return new JsonObject()
        .put("name", table.source().name())
        .put("outcome", status.statusOf(table))
        .put("kind", table.source().view() ? "view" : "table")
        .put("change", table.lastRun().result().change().label())
        .put("error_code", table.lastRun().result().errorCode().orElse(null))
        .put("source_metadata", table.lastRun().sourceMetadata())
        .put("target_metadata", table.targetMetadata().orElse(null))
        .put("reason", table.lastRun().message().orElse(null))
        .put("updated", table.lastRun().updated().toString())
        .put("commits_behind", null)
        .put("lag_seconds", null)
        .put("checked_at", null);
  }
}
