package dev.icetug.migrator.state;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.location.LocationNormalizer;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.WorkFolder;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.LoggerFactory;

/**
 * Keeps two runs out of one state folder, on any store, and tells {@code status} what is running.
 * Each run creates the next numbered file, which only one can do, and rewrites it as a heartbeat.
 */
public final class RunLease implements AutoCloseable {
  private static final String FOLDER = "runs";

  /** For a versioned bucket, which keeps every heartbeat. */
  private static final Duration SLOW_BEAT = Duration.ofMinutes(1);

  private final Storage storage;
  private final WorkFolder folder;
  private final long number;
  private final RunRecord run;

  /** Whether the store lets only one run create the file. Otherwise the last to write it wins. */
  private final boolean exclusive;

  private final Timer timer;
  private volatile boolean lost;
  private boolean closed;

  public RunLease(StateFolder state, long tables) {
    this.folder = state.folder().child(FOLDER);
    this.storage = folder.storage();
    long last = lastNumber(folder);
    read(folder, last).ifPresent(holder -> awaitEnd(holder, last, state));
    if (lastNumber(folder) != last) {
      throw inUse(state, "that has just started");
    }
    this.number = last + 1;
    RunRecord first = RunRecord.starting(tables);
    RunRecord.HELD_HERE.add(first.id());
    try {
      storage.write(file(folder, number), first.toJson(), WriteMode.CREATE);
      boolean onS3 = LocationNormalizer.isS3(storage.qualifiedAddress(folder.location()));
      this.exclusive = !onS3 || refusesToCreateAgain(first);
      this.run =
          onS3 && storage.keepsVersions(file(folder, number))
              ? first.beatingEvery(SLOW_BEAT)
              : first;
      if (!exclusive) {
        // Gives a run that found the folder free at the same moment the time to write.
        LockSupport.parkNanos(first.beat().toNanos());
      }
      storage.delete(file(folder, last - 1));
    } catch (IcetugException e) {
      RunRecord.HELD_HERE.remove(first.id());
      throw e.code() == ErrorCode.CONFLICT ? inUse(state, "that has just started") : e;
    }
    if (!exclusive || run.beatsSlowly()) {
      beat(run.stillGoing());
    }
    if (lost) {
      RunRecord.HELD_HERE.remove(run.id());
      throw inUse(state, "that has just started");
    }
    this.timer = new Timer("icetug-heartbeat", true);
    timer.schedule(
        new TimerTask() {
          @Override
          public void run() {
            beat(run.stillGoing());
          }
        },
        run.beat().toMillis(),
        run.beat().toMillis());
  }

  /** Some S3 servers ignore the condition on a write, which only trying it shows. */
  private boolean refusesToCreateAgain(RunRecord first) {
    try {
      storage.write(file(folder, number), first.toJson(), WriteMode.CREATE);
      return false;
    } catch (IcetugException e) {
      if (e.code() != ErrorCode.CONFLICT) {
        throw e;
      }
      return true;
    }
  }

  /** This run, as it was at its start. */
  public RunRecord run() {
    return run;
  }

  /** The latest run of a state folder. */
  public static Optional<RunRecord> latest(StateFolder state) {
    WorkFolder folder = state.folder().child(FOLDER);
    return read(folder, lastNumber(folder));
  }

  /** Clocks differ between machines, so a distant run is watched rather than judged by its time. */
  private void awaitEnd(RunRecord holder, long last, StateFolder state) {
    if (!holder.finished() && holder.isAliveHere().orElseGet(() -> keepsBeating(holder, last))) {
      throw inUse(
          state,
          "(process %d, started %s)"
              .formatted(holder.pid(), holder.started().truncatedTo(ChronoUnit.SECONDS)));
    }
  }

  private boolean keepsBeating(RunRecord holder, long last) {
    boolean longSilent = holder.heartbeat().plus(Duration.ofHours(1)).isBefore(Instant.now());
    for (long waited = 0; !longSilent && waited < holder.silence().toSeconds(); waited++) {
      LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
      Optional<RunRecord> now = read(folder, last);
      if (now.isPresent() && !now.get().equals(holder)) {
        return !now.get().finished();
      }
    }
    return false;
  }

  private static IcetugException inUse(StateFolder state, String holder) {
    return new IcetugException(
        ErrorCode.STATE_IN_USE,
        state.folder().location(),
        "The state folder %s is in use by another run %s."
            .formatted(state.folder().location(), holder),
        "Wait for it to end, or stop it.");
  }

  /** Refuses to go on once a later run has taken this one for dead. */
  public void requireHeld() {
    if (lost) {
      throw new IcetugException(
          ErrorCode.STATE_IN_USE,
          folder.location(),
          "Another run has taken over the state folder.",
          "Let it finish.");
    }
  }

  private synchronized void beat(RunRecord now) {
    try {
      lost |= !now.finished() && storage.file(file(folder, number + 1)).isPresent();
      if (!exclusive
          && read(folder, number).filter(other -> !other.id().equals(run.id())).isPresent()) {
        lost = true;
        closed = true;
      }
      if (!closed) {
        storage.write(file(folder, number), now.toJson(), WriteMode.REPLACE);
      }
    } catch (IcetugException e) {
      LoggerFactory.getLogger(RunLease.class).warn("Cannot write the heartbeat", e);
    }
    closed |= now.finished();
  }

  @Override
  public void close() {
    timer.cancel();
    beat(run.ended());
    RunRecord.HELD_HERE.remove(run.id());
  }

  /** Ends the heartbeat as a kill would, so that {@code status} says that the run has died. */
  public synchronized void abandon() {
    timer.cancel();
    closed = true;
    RunRecord.HELD_HERE.remove(run.id());
  }

  private static String file(WorkFolder folder, long number) {
    return folder.resolve(number + ".json");
  }

  private static long lastNumber(WorkFolder folder) {
    return folder.storage().list(folder.location()).stream()
        .map(FileInfo::name)
        .filter(name -> name.matches("\\d{1,15}\\.json"))
        .mapToLong(name -> Long.parseLong(name.replace(".json", "")))
        .max()
        .orElse(0);
  }

  private static Optional<RunRecord> read(WorkFolder folder, long number) {
    return number == 0 ? Optional.empty() : RunRecord.read(folder.storage(), file(folder, number));
  }
}
