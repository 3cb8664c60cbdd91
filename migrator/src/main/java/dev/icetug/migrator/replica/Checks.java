package dev.icetug.migrator.replica;

import dev.icetug.core.Moment;
import dev.icetug.migrator.state.ReplicaStatus;
import dev.icetug.migrator.table.TableTask;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** Starts each round's reading of pointers, and measures how long a round takes. */
final class Checks {
  /** What a busy machine may add to a round. */
  private static final Duration LEEWAY = Duration.ofSeconds(5);

  private final Replication run;
  private volatile Duration lastRound = Duration.ZERO;

  Checks(Replication run) {
    this.run = run;
  }

  /** How long it took to list the tables and read their pointers. */
  Duration lastRound() {
    return lastRound;
  }

  /** A replica that no check has confirmed since this moment has missed two rounds. */
  Moment oldestValid() {
    Duration round = Collections.max(List.of(run.request().every(), lastRound));
    return run.clock().now().plus(round.negated()).plus(round.negated()).plus(LEEWAY.negated());
  }

  /** Skips the tables whose check of an earlier round has not ended. */
  void start(Collection<Replica> replicas, long round, Moment began) {
    AtomicInteger unfinished = new AtomicInteger(1);
    Runnable finishOne =
        () -> {
          if (unfinished.decrementAndGet() == 0) {
            lastRound = run.clock().now().since(began);
          }
        };
    for (Replica replica : replicas) {
      Optional<TableTask> task = replica.task();
      boolean needsCheck =
          task.isPresent()
              ? replica.isDue()
              : replica.health().phase() == ReplicaStatus.Phase.FAILING
                  && replica.watch().isPresent();
      if (!needsCheck) {
        continue;
      }
      Runnable check =
          () -> {
            if (task.isPresent()) {
              new ReplicaWork(run).check(replica, task.get(), round);
            } else {
              new ReplicaWork(run).checkTargetAlone(replica, round);
            }
            finishOne.run();
          };
      unfinished.incrementAndGet();
      if (!run.lanes().submitOnce(Lanes.Lane.CHECKS, replica, check)) {
        unfinished.decrementAndGet();
      }
    }
    finishOne.run();
  }
}
