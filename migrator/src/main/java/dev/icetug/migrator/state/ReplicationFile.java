package dev.icetug.migrator.state;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.Parallel;
import dev.icetug.core.StoredFormat;
import dev.icetug.core.io.WriteMode;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The file in which a run of {@code replicate} tells {@code status} how its tables stand. It is a
 * cache, which the run rewrites at every heartbeat.
 */
public record ReplicationFile(StateFolder state) {
  private static final String FORMAT = "icetug-replication";
  private static final int VERSION = 2;

  /**
   * The content of the file.
   *
   * @param run the id of the run that wrote it
   * @param savedAt absent in version 1, which was rewritten only when something had changed
   * @param last whether the run wrote it as it ended
   * @param complete as in the {@link ReplicationNotes}
   */
  public record Saved(
      String run,
      List<ReplicaStatus> tables,
      Optional<Instant> savedAt,
      boolean last,
      boolean complete) {}

  /**
   * What the runs before this one have left.
   *
   * @param complete false if more tables may have been missing than {@code tables} says
   */
  public record Earlier(List<ReplicaStatus> tables, boolean complete) {}

  public void write(Saved saved) {
    JsonObject json =
        StoredFormat.header(FORMAT, VERSION)
            .put("run", saved.run())
            .put("saved_at", saved.savedAt().orElseThrow().toString())
            .put("last", saved.last())
            .put("complete", saved.complete())
            .put("tables", saved.tables().stream().map(ReplicaStatus::toJson).toList());
    state.folder().storage().write(location(), Json.bytes(json), WriteMode.REPLACE);
  }

  /** For a file that cannot be rewritten. Unlike a write, this succeeds on a full disk. */
  public void withdraw() {
    state.folder().storage().delete(location());
  }

  /** Nothing if the file is absent or damaged, or if another run wrote it. */
  public Optional<Saved> savedBy(RunRecord run) {
    return parse().filter(saved -> saved.run().equals(run.id()));
  }

  /** If damage hides the answer, a run that has not finished is taken for a replication. */
  public boolean isReplication(RunRecord run) {
    Optional<Saved> saved = parse();
    Optional<ReplicationNotes> notes = ReplicationNotes.read(state);
    if (saved.map(Saved::run).equals(Optional.of(run.id()))
        || notes.map(ReplicationNotes::run).equals(Optional.of(run.id()))) {
      return true;
    }
    return !run.finished()
        && saved.isEmpty()
        && notes.map(ReplicationNotes::areDamaged).orElseGet(this::exists);
  }

  /**
   * Nothing unless the run is a replication. If its file is lost, every table that has a record may
   * be one of its own.
   */
  public Optional<List<ReplicaStatus>> read(RunRecord run) {
    Optional<List<ReplicaStatus>> saved = savedBy(run).map(Saved::tables);
    if (saved.isPresent() || !isReplication(run)) {
      return saved;
    }
    return Optional.of(
        rebuilt(
            state.latestRecords(new Parallel(1)).stream().map(CopyHistory.Saved::state).toList()));
  }

  /** What can be said without the file, from the notes and the tables' records. */
  public List<ReplicaStatus> rebuilt(List<TableState> records) {
    Map<String, ReplicaStatus> tables = new TreeMap<>();
    for (TableState table : records) {
      if (!table.source().retired()) {
        tables.put(table.source().name(), ReplicaStatus.unknown(table.source().name()));
      }
    }
    ReplicationNotes.read(state)
        .ifPresent(notes -> notes.tables().forEach(table -> tables.put(table.name(), table)));
    return List.copyOf(tables.values());
  }

  /** The tables as the last run of {@code replicate} left them. */
  public Earlier readLast() {
    Optional<Saved> saved = parse();
    Optional<ReplicationNotes> notes = ReplicationNotes.read(state);
    Map<String, ReplicaStatus> tables = new TreeMap<>();
    saved.ifPresent(last -> last.tables().forEach(table -> tables.put(table.name(), table)));
    notes.ifPresent(last -> last.tables().forEach(table -> tables.put(table.name(), table)));
    boolean complete =
        notes
            .filter(last -> !last.areDamaged())
            .map(ReplicationNotes::complete)
            .or(() -> saved.map(Saved::complete))
            .orElseGet(() -> notes.isEmpty() && !exists());
    return new Earlier(List.copyOf(tables.values()), complete);
  }

  /** Nothing for a file that is absent or damaged. One from a later release is refused. */
  private Optional<Saved> parse() {
    try {
      JsonObject json = Json.parse(state.folder().storage().read(location()));
      StoredFormat.checkOwn(location(), json, FORMAT, VERSION);
      boolean first = json.number("version") == 1;
      return Optional.of(
          new Saved(
              json.text("run"),
              json.objects("tables").stream().map(ReplicaStatus::fromJson).toList(),
              first ? Optional.empty() : Optional.of(Instant.parse(json.text("saved_at"))),
              json.flag("last"),
              first || json.flag("complete")));
    } catch (IOException | IllegalArgumentException | DateTimeException damaged) {
      return Optional.empty();
    } catch (IcetugException e) {
      if (e.code() != ErrorCode.MISSING_FILE && exists()) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private boolean exists() {
    return state.folder().storage().file(location()).isPresent();
  }

  private String location() {
    return state.folder().resolve("replication.json");
  }
}
