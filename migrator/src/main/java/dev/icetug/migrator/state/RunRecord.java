package dev.icetug.migrator.state;

import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.StoredFormat;
import dev.icetug.core.storage.Storage;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A run as it last described itself.
 *
 * @param machine equal only where process ids mean the same
 * @param beat the time between two heartbeats
 */
public record RunRecord(
    String id,
    String machine,
    long pid,
    Instant started,
    Instant heartbeat,
    Duration beat,
    boolean finished,
    long tables) {
  private static final String FORMAT = "icetug-run";

  /** Version 1 cannot name a beat, and means this one. */
  private static final Duration USUAL_BEAT = Duration.ofSeconds(3);

  private static final int NEWEST_VERSION = 2;

  /** The ids of this process's runs that are going. */
  static final Set<String> HELD_HERE = ConcurrentHashMap.newKeySet();

  static RunRecord starting(long tables) {
    Instant now = Instant.now();
    return new RunRecord(
        UUID.randomUUID().toString(),
        thisMachine(),
        ProcessHandle.current().pid(),
        now,
        now,
        USUAL_BEAT,
        false,
        tables);
  }

  RunRecord beatingEvery(Duration other) {
    return new RunRecord(id, machine, pid, started, heartbeat, other, finished, tables);
  }

  public RunRecord withTables(long count) {
    return new RunRecord(id, machine, pid, started, heartbeat, beat, finished, count);
  }

  /** Stands for commands that take no lease, and are known only by their events. */
  public static RunRecord finishedBetween(Instant first, Instant last) {
    return new RunRecord("", "", 0, first, last, USUAL_BEAT, true, 0);
  }

  RunRecord stillGoing() {
    return new RunRecord(id, machine, pid, started, Instant.now(), beat, false, tables);
  }

  RunRecord ended() {
    return new RunRecord(id, machine, pid, started, Instant.now(), beat, true, tables);
  }

  /** Whether the run writes seldom, because its store keeps every version of a file. */
  public boolean beatsSlowly() {
    return !beat.equals(USUAL_BEAT);
  }

  /** After this long without a heartbeat, a run on another machine is taken for killed. */
  Duration silence() {
    return beat.multipliedBy(3).plusSeconds(11);
  }

  public boolean isGoing() {
    return !finished
        && isAliveHere().orElseGet(() -> heartbeat.plus(silence()).isAfter(Instant.now()));
  }

  /** Empty for a run on another machine. */
  Optional<Boolean> isAliveHere() {
    if (!machine.equals(thisMachine())) {
      return Optional.empty();
    }
    if (pid == ProcessHandle.current().pid()) {
      return Optional.of(HELD_HERE.contains(id));
    }
    // A killed process that nobody has waited for has no command; a later one has reused the id.
    return Optional.of(
        ProcessHandle.of(pid)
            .map(ProcessHandle::info)
            .filter(
                info ->
                    info.command().isPresent()
                        && info.startInstant()
                            .filter(start -> start.isAfter(heartbeat.plusSeconds(2)))
                            .isEmpty())
            .isPresent());
  }

  byte[] toJson() {
    JsonObject json =
        StoredFormat.header(FORMAT, beatsSlowly() ? NEWEST_VERSION : 1)
            .put("id", id)
            .put("machine", machine)
            .put("pid", pid)
            .put("started", started.toString())
            .put("heartbeat", heartbeat.toString())
            .put("finished", finished)
            .put("tables", tables);
    return Json.bytes(beatsSlowly() ? json.put("beat_seconds", beat.toSeconds()) : json);
  }

  /** Nothing for a file that is absent or damaged. */
  static Optional<RunRecord> read(Storage storage, String file) {
    try {
      if (storage.file(file).isEmpty()) {
        return Optional.empty();
      }
      JsonObject json = Json.parse(storage.read(file));
      StoredFormat.checkOwn(file, json, FORMAT, NEWEST_VERSION);
      return Optional.of(
          new RunRecord(
              json.text("id"),
              json.text("machine"),
              json.number("pid"),
              Instant.parse(json.text("started")),
              Instant.parse(json.text("heartbeat")),
              json.number("version") == 1
                  ? USUAL_BEAT
                  : Duration.ofSeconds(json.number("beat_seconds")),
              json.flag("finished"),
              json.number("tables")));
    } catch (IOException | IllegalArgumentException | DateTimeException damaged) {
      return Optional.empty();
    }
  }

  /** Containers may share a host name, but not a kernel and a process namespace as well. */
  private static String thisMachine() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip()
          + " "
          + Files.readSymbolicLink(Path.of("/proc/self/ns/pid"));
    } catch (IOException notLinux) {
      return ManagementFactory.getRuntimeMXBean().getName().replaceFirst(".*@", "");
    }
  }
}
