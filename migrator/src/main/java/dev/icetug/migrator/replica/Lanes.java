package dev.icetug.migrator.replica;

import static java.util.Objects.requireNonNull;

import dev.icetug.core.IcetugException;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/**
 * The threads of a replication. Each kind of work has its own, so that first copies that take days
 * hold up neither the catch-ups nor the reading of pointers.
 */
final class Lanes {
  /** A kind of work. */
  enum Lane {
    CHECKS,
    ADMISSION,
    FIRST_COPIES,
    CATCH_UPS,
    PRUNING,
    SCRUBS,
    SCRUB_READS,
    REVOCATIONS
  }

  private record Job(Lane lane, Object subject) {}

  private final Map<Lane, ExecutorService> pools = new EnumMap<>(Lane.class);

  /** The jobs that {@link #submitOnce} has taken and that have not ended, and whether each runs. */
  private final Map<Job, Boolean> jobs = new ConcurrentHashMap<>();

  private final AtomicInteger unfinished = new AtomicInteger();
  private final AtomicReference<Throwable> crash = new AtomicReference<>();

  Lanes(int threads) {
    for (Lane lane : Lane.values()) {
      int size =
          switch (lane) {
            case ADMISSION, REVOCATIONS -> 1;
            case FIRST_COPIES, PRUNING, SCRUBS, SCRUB_READS -> Math.max(2, threads / 2);
            case CHECKS, CATCH_UPS -> Math.max(2, threads);
          };
      pools.put(
          lane,
          Executors.newFixedThreadPool(
              size, work -> newThread(lane.name().toLowerCase(Locale.ROOT), work)));
    }
  }

  private static Thread newThread(String name, Runnable work) {
    Thread thread = new Thread(work, "icetug-" + name);
    thread.setDaemon(true);
    return thread;
  }

  /** Starts work that lasts as long as the run, and that {@link #isIdle} does not count. */
  void startLasting(String name, Runnable work) {
    newThread(name, () -> runNotingCrash(work)).start();
  }

  /** Returns false, and does nothing, if the lane has work for the subject that has not ended. */
  boolean submitOnce(Lane lane, Object subject, Runnable work) {
    Job job = new Job(lane, subject);
    if (jobs.putIfAbsent(job, false) != null) {
      return false;
    }
    submit(
        lane,
        () -> {
          jobs.put(job, true);
          try {
            work.run();
          } finally {
            jobs.remove(job);
          }
        });
    return true;
  }

  /** Whether a thread of any lane is at work that {@link #submitOnce} took for the subject. */
  boolean isRunning(Object subject) {
    for (Lane lane : Lane.values()) {
      if (jobs.getOrDefault(new Job(lane, subject), false)) {
        return true;
      }
    }
    return false;
  }

  /** Work that is handed in after {@link #shutDown} is dropped. */
  void submit(Lane lane, Runnable work) {
    unfinished.incrementAndGet();
    try {
      requireNonNull(pools.get(lane)).execute(() -> run(work));
    } catch (RejectedExecutionException shutDown) {
      unfinished.decrementAndGet();
    }
  }

  private void run(Runnable work) {
    runNotingCrash(work);
    unfinished.decrementAndGet();
  }

  private void runNotingCrash(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException | Error e) {
      crash.compareAndSet(null, e);
    }
  }

  boolean isIdle() {
    return unfinished.get() == 0;
  }

  /** Throws what some work let escape, which no pause would mend. */
  void throwIfCrashed() {
    Throwable failure = crash.get();
    if (failure != null) {
      throw IcetugException.expected(failure);
    }
  }

  void shutDown() {
    pools.values().forEach(ExecutorService::shutdown);
  }
}
