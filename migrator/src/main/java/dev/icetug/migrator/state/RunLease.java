package dev.icetug.migrator.state;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.location.LocationNormalizer;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.WorkFolder;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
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

  private final ScheduledExecutorService timer;
  private volatile boolean lost;
  private volatile boolean failing;
  private volatile Optional<String> claimFile = Optional.empty();

  /** When the lease was last seen to be held. One of the two clocks stands still in a suspend. */
  private volatile long confirmedNanos = System.nanoTime();

  private volatile long confirmedMillis = System.currentTimeMillis();
  private boolean closed;

  public RunLease(StateFolder state, long tables) {
    this(state, state.folder().child(FOLDER), tables);
  }

  /** With a {@code folder} that no other run uses, the lease is only a heartbeat. */
  RunLease(StateFolder state, WorkFolder folder, long tables) {
    this.folder = folder;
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
    // Unlike a java.util.Timer, an executor does not stall when the machine's clock is set back.
    this.timer =
        Executors.newSingleThreadScheduledExecutor(
            new ThreadFactoryBuilder().setNameFormat("icetug-heartbeat").setDaemon(true).build());
    long millis = run.beat().toMillis();
    var unused =
        timer.scheduleWithFixedDelay(
            () -> beat(run.stillGoing()), millis, millis, TimeUnit.MILLISECONDS);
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
    return latestIn(state.folder().child(FOLDER));
  }

  static Optional<RunRecord> latestIn(WorkFolder folder) {
    return read(folder, lastNumber(folder));
  }

  private void awaitEnd(RunRecord holder, long last, StateFolder state) {
    RunWatch watch = new RunWatch(holder);
    RunWatch.Sign sign = watch.see(holder);
    while (sign == RunWatch.Sign.NOT_HEARD_YET) {
      LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
      sign = watch.see(read(folder, last).orElse(holder));
    }
    if (sign == RunWatch.Sign.ALIVE) {
      throw inUse(
          state,
          "(process %d, started %s)"
              .formatted(holder.pid(), holder.started().truncatedTo(ChronoUnit.SECONDS)));
    }
  }

  private static IcetugException inUse(StateFolder state, String holder) {
    return new IcetugException(
        ErrorCode.STATE_IN_USE,
        state.folder().location(),
        "The state folder %s is in use by another run %s."
            .formatted(state.folder().location(), holder),
        "Wait for it to end, or stop it.");
  }

  /** From now on the lease is lost too if that file is removed. */
  void endsWithout(String file) {
    claimFile = Optional.of(file);
  }

  /**
   * Refuses to go on once another run has taken this one for dead. After a pause it asks the store
   * first, and throws if that does not answer.
   */
  public void requireHeld() {
    confirmIfOverdue();
    if (lost) {
      throw new IcetugException(
          ErrorCode.STATE_IN_USE,
          folder.location(),
          "Another run has taken over the state folder.",
          "Let it finish.");
    }
  }

  /** For cancelling work that is under way. A store that does not answer proves no loss. */
  public boolean isLost() {
    try {
      // While the store is failing, only the heartbeat waits for it.
      if (!failing) {
        confirmIfOverdue();
      }
    } catch (IcetugException e) {
      LoggerFactory.getLogger(RunLease.class).debug("Cannot read the lease", e);
    }
    return lost;
  }

  private void confirmIfOverdue() {
    if (!lost && isOverdue()) {
      synchronized (this) {
        if (isOverdue()) {
          beatOrThrow(run.stillGoing());
        }
      }
    }
  }

  /** No other run takes over this soon after a heartbeat. */
  private boolean isOverdue() {
    Duration allowed = run.beat().plusSeconds(1);
    return System.nanoTime() - confirmedNanos > allowed.toNanos()
        || System.currentTimeMillis() - confirmedMillis > allowed.toMillis();
  }

  private void beat(RunRecord now) {
    try {
      beatOrThrow(now);
    } catch (IcetugException e) {
      LoggerFactory.getLogger(RunLease.class).warn("Cannot write the heartbeat", e);
    }
  }

  private synchronized void beatOrThrow(RunRecord now) {
    if (closed || lost) {
      return;
    }
    closed = now.finished();
    long nanos = System.nanoTime();
    long millis = System.currentTimeMillis();
    try {
      lost = isTakenOver();
      if (!lost) {
        storage.write(file(folder, number), now.toJson(), WriteMode.REPLACE);
        confirmedNanos = nanos;
        confirmedMillis = millis;
      }
      failing = false;
    } catch (IcetugException e) {
      failing = true;
      throw e;
    }
  }

  /** Later runs remove the files of earlier ones, so the next number alone would not show it. */
  private boolean isTakenOver() {
    return lastNumber(folder) > number
        || claimFile.filter(file -> storage.file(file).isEmpty()).isPresent()
        || (!exclusive
            && read(folder, number).filter(other -> !other.id().equals(run.id())).isPresent());
  }

  @Override
  public void close() {
    timer.shutdown();
    beat(run.ended());
    RunRecord.HELD_HERE.remove(run.id());
  }

  /** Ends the heartbeat as a kill would, so that {@code status} says that the run has died. */
  public synchronized void abandon() {
    timer.shutdown();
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
