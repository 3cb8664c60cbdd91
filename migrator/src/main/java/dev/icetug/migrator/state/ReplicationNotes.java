package dev.icetug.migrator.state;

import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.StoredFormat;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.storage.Storage;
import java.io.IOException;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What the next run of {@code replicate} must not forget. The {@link ReplicationFile} repeats it,
 * so either file may be lost.
 *
 * @param run the id of the run that wrote them
 * @param tables those that are missing, or have damage for which their proof could not be revoked
 * @param complete false if earlier notes were lost, so that further tables may be missing
 */
public record ReplicationNotes(String run, List<ReplicaStatus> tables, boolean complete) {
  private static final String FORMAT = "icetug-replication-notes";
  private static final int VERSION = 1;
  private static final ReplicationNotes LOST = new ReplicationNotes("", List.of(), false);

  /** Keeps only what has to be noted, so that the notes seldom change. */
  public static ReplicationNotes of(String run, List<ReplicaStatus> tables, boolean complete) {
    List<ReplicaStatus> noted = new ArrayList<>();
    for (ReplicaStatus table : tables) {
      if (table.phase() == ReplicaStatus.Phase.MISSING) {
        noted.add(table);
      } else {
        table
            .damage()
            .filter(damage -> !damage.revoked())
            .ifPresent(damage -> noted.add(ReplicaStatus.unknown(table.name()).asDamaged(damage)));
      }
    }
    return new ReplicationNotes(run, List.copyOf(noted), complete);
  }

  public void write(StateFolder state) {
    JsonObject json =
        StoredFormat.header(FORMAT, VERSION)
            .put("run", run)
            .put("complete", complete)
            .put("tables", tables.stream().map(ReplicaStatus::toJson).toList());
    state.folder().storage().write(location(state), Json.bytes(json), WriteMode.REPLACE);
  }

  /** Nothing if there is no such file. Damaged notes name no run, and are not complete. */
  static Optional<ReplicationNotes> read(StateFolder state) {
    Storage storage = state.folder().storage();
    String file = location(state);
    if (storage.file(file).isEmpty()) {
      return Optional.empty();
    }
    try {
      JsonObject json = Json.parse(storage.read(file));
      StoredFormat.checkOwn(file, json, FORMAT, VERSION);
      return Optional.of(
          new ReplicationNotes(
              json.text("run"),
              json.objects("tables").stream().map(ReplicaStatus::fromJson).toList(),
              json.flag("complete")));
    } catch (IOException | IllegalArgumentException | DateTimeException damaged) {
      return Optional.of(LOST);
    }
  }

  boolean areDamaged() {
    return run.isEmpty();
  }

  private static String location(StateFolder state) {
    return state.folder().resolve("replication-notes.json");
  }
}
