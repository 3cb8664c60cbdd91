package dev.icetug.migrator.state;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.StoredFormat;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.storage.WorkFolder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The claims that runs of {@code migrate} have laid on tables in one state folder. The run that
 * holds the folder's lease claims under the id of that lease. Any other has a heartbeat of its own
 * beside its claim. Whoever finds that a run has died removes its claim, and a run whose claim is
 * gone writes nothing more.
 */
public final class TableClaims {
  private static final String FORMAT = "icetug-claim";
  private static final int VERSION = 1;
  private static final String SUFFIX = ".json";
  private static final String GRANTED = ".granted";

  /**
   * One run's claim.
   *
   * @param names of the tables at the source
   * @param records the names of their records
   * @param seenAlive false for a run on another machine that has not been heard yet
   */
  public record Claim(String id, Set<String> names, Set<String> records, boolean seenAlive) {}

  /** What one reader has heard so far of the runs that have claims. */
  public static final class Watcher {
    private final Map<String, RunWatch> watches = new HashMap<>();
  }

  private final WorkFolder folder;
  private final StateFolder state;

  public TableClaims(StateFolder state) {
    this.state = state;
    this.folder = state.folder().child("claims");
  }

  /** The claims of runs that are not known to have ended. It removes all others. */
  public List<Claim> sweep(Watcher watcher) {
    Map<String, RunWatch> watches = watcher.watches;
    List<Claim> live = new ArrayList<>();
    List<String> ids = ids();
    watches.keySet().retainAll(ids);
    for (String id : ids) {
      RunWatch.Sign sign =
          runOf(id)
              .map(run -> watches.computeIfAbsent(id, first -> new RunWatch(run)).see(run))
              .orElse(RunWatch.Sign.DEAD);
      Optional<Claim> claim =
          sign == RunWatch.Sign.DEAD ? Optional.empty() : read(id, sign == RunWatch.Sign.ALIVE);
      claim.ifPresentOrElse(live::add, () -> remove(id));
    }
    return live;
  }

  /** The claims of runs that seem to be going, for a reader that changes nothing. */
  public List<Claim> going() {
    return ids().stream()
        .filter(id -> runOf(id).filter(RunRecord::isGoing).isPresent())
        .flatMap(id -> read(id, true).stream())
        .toList();
  }

  private List<String> ids() {
    return folder.storage().list(folder.location()).stream()
        .map(FileInfo::name)
        .filter(name -> name.endsWith(SUFFIX) && !name.startsWith("."))
        .map(name -> name.substring(0, name.length() - SUFFIX.length()))
        .toList();
  }

  private Optional<RunRecord> runOf(String id) {
    return RunLease.latestIn(heartbeatOf(id))
        .or(() -> RunLease.latest(state).filter(run -> run.id().equals(id)));
  }

  /** Nothing for a claim that is gone or damaged. */
  private Optional<Claim> read(String id, boolean seenAlive) {
    try {
      JsonObject json = Json.parse(folder.storage().read(file(id)));
      StoredFormat.checkOwn(file(id), json, FORMAT, VERSION);
      return Optional.of(
          new Claim(
              id, Set.copyOf(json.texts("tables")), Set.copyOf(json.texts("records")), seenAlive));
    } catch (IOException | IllegalArgumentException damaged) {
      return Optional.empty();
    } catch (IcetugException e) {
      if (e.code() != ErrorCode.MISSING_FILE) {
        throw e;
      }
      return Optional.empty();
    }
  }

  void write(String id, Collection<TableKey> tables) {
    JsonObject json =
        StoredFormat.header(FORMAT, VERSION)
            .put("tables", tables.stream().map(TableKey::name).toList())
            .put("records", tables.stream().map(TableKey::fileName).toList());
    folder.storage().write(file(id), Json.bytes(json), WriteMode.REPLACE);
  }

  /** A replication says by this that it has stopped all work on the claimed tables. */
  public void grant(Claim claim) {
    folder.storage().write(folder.resolve(claim.id() + GRANTED), new byte[0], WriteMode.REPLACE);
  }

  boolean isGranted(String id) {
    return folder.storage().file(folder.resolve(id + GRANTED)).isPresent();
  }

  void remove(String id) {
    folder.storage().delete(file(id));
    folder.storage().delete(folder.resolve(id + GRANTED));
    WorkFolder heartbeat = heartbeatOf(id);
    List<FileInfo> beats = folder.storage().list(heartbeat.location());
    beats.forEach(beat -> folder.storage().delete(heartbeat.resolve(beat.name())));
    if (!beats.isEmpty()) {
      folder.storage().delete(heartbeat.location());
    }
  }

  String file(String id) {
    return folder.resolve(id + SUFFIX);
  }

  WorkFolder heartbeatOf(String id) {
    return folder.child(id);
  }
}
