package dev.icetug.migrator.state;

import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.StoredFormat;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.storage.Storage;
import java.io.IOException;
import java.time.DateTimeException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The file in which a run of {@code replicate} tells {@code status} how its tables stand. */
public record ReplicationFile(StateFolder state) {
  private static final String FORMAT = "icetug-replication";
  private static final int VERSION = 1;

  public void write(RunRecord run, List<ReplicaStatus> tables) {
    JsonObject json =
        StoredFormat.header(FORMAT, VERSION)
            .put("run", run.id())
            .put("tables", tables.stream().map(ReplicaStatus::toJson).toList());
    state.folder().storage().write(location(), Json.bytes(json), WriteMode.REPLACE);
  }

  /** Nothing if another run wrote the file, as it is once {@code migrate} has used the folder. */
  public Optional<List<ReplicaStatus>> read(RunRecord run) {
    return read(run.id()::equals);
  }

  /** The tables as the last run of {@code replicate} left them. */
  public List<ReplicaStatus> readLast() {
    return read(id -> true).orElse(List.of());
  }

  private Optional<List<ReplicaStatus>> read(Predicate<String> isWantedRun) {
    Storage storage = state.folder().storage();
    if (storage.file(location()).isEmpty()) {
      return Optional.empty();
    }
    try {
      JsonObject json = Json.parse(storage.read(location()));
      StoredFormat.check(location(), json, FORMAT, VERSION);
      if (!isWantedRun.test(json.text("run"))) {
        return Optional.empty();
      }
      return Optional.of(json.objects("tables").stream().map(ReplicaStatus::fromJson).toList());
    } catch (IOException | IllegalArgumentException | DateTimeException e) {
      throw StoredFormat.unreadable(
          location(), e, "Delete it. A running replicate writes it again.");
    }
  }

  private String location() {
    return state.folder().resolve("replication.json");
  }
}
