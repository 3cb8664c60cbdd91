package dev.icetug.migrator.replica;

import dev.icetug.copy.CopyResult;
import dev.icetug.core.Clock;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Moment;
import dev.icetug.migrator.source.Lag;
import dev.icetug.migrator.state.Coverage;
import dev.icetug.migrator.state.ReplicaDamage;
import dev.icetug.migrator.state.ReplicaStatus;
import dev.icetug.migrator.state.ReplicaStatus.Phase;
import dev.icetug.migrator.table.TableOutcome;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** How one replica stands: its phase, lag, failures and damage. Safe for concurrent use. */
final class ReplicaHealth {
  private final Clock clock;

  /** Never {@code DAMAGED}, because a damaged replica may be failing or behind as well. */
  private Phase phase = Phase.STARTING;

  private Optional<ReplicaDamage> damage = Optional.empty();
  private Optional<Coverage> coverage = Optional.empty();
  private Optional<Lag> lag = Optional.empty();
  private Optional<Instant> checkedAt = Optional.empty();
  private Optional<Instant> lastSuccess = Optional.empty();
  private Optional<IcetugException> failure = Optional.empty();
  private Optional<String> reason = Optional.empty();
  private CopyResult copied = CopyResult.NOTHING;
  private long failures;
  private int failuresInARow;
  private boolean wasDamaged;
  private Moment confirmed = Moment.MIN;
  private Moment pausedUntil = Moment.MIN;

  ReplicaHealth(Clock clock) {
    this.clock = clock;
  }

  /** The phase apart from any {@link #damage}. */
  synchronized Phase phase() {
    return phase;
  }

  /** Whether the last attempt passed, and nothing has spoken against the replica since. */
  synchronized boolean isSound() {
    return damage.isEmpty() && (phase == Phase.CURRENT || phase == Phase.BEHIND);
  }

  synchronized boolean hasSucceeded() {
    return lastSuccess.isPresent();
  }

  synchronized int failuresInARow() {
    return failuresInARow;
  }

  synchronized boolean isPaused() {
    return phase == Phase.STOPPED || clock.now().isBefore(pausedUntil);
  }

  synchronized void addCopied(CopyResult more) {
    copied = copied.then(more);
  }

  /** Notes a look at the source. */
  synchronized void observe(Lag measured) {
    noteLag(measured.after(lag.orElse(Lag.NONE)));
    if ((phase == Phase.CURRENT || phase == Phase.UNCONFIRMED) && measured.commits() > 0) {
      phase = Phase.BEHIND;
      reason = Optional.empty();
    }
  }

  synchronized void noteLag(Lag measured) {
    lag = Optional.of(measured);
    checkedAt = Optional.of(clock.wallTime());
  }

  synchronized void noteCoverage(Coverage now) {
    coverage = Optional.of(now);
  }

  /** Notes that a check has found both sides as the last catch-up left them. */
  synchronized void confirm() {
    confirmed = clock.now();
  }

  /** Notes that a check has found either side changed, and no move has said yet what that means. */
  synchronized void doubt(String why) {
    if (phase == Phase.CURRENT) {
      phase = Phase.UNCONFIRMED;
      reason = Optional.of(why);
    }
  }

  synchronized Optional<ReplicaDamage> damage() {
    return damage;
  }

  /** Returns whether the replica was undamaged until now. */
  synchronized boolean noteDamage(ReplicaDamage found) {
    boolean news = damage.isEmpty();
    damage = Optional.of(found);
    wasDamaged = true;
    return news;
  }

  /** A move that passed has mended only the damage that was {@code known} when it began. */
  synchronized void noteMended(Optional<ReplicaDamage> known) {
    if (damage.equals(known)) {
      damage = Optional.empty();
    }
  }

  /** Returns whether this ends damage or a series of failures. */
  synchronized boolean succeed() {
    if (phase == Phase.STOPPED || damage.isPresent()) {
      return false;
    }
    boolean recovered = phase == Phase.FAILING || wasDamaged;
    phase = lag.map(Lag::commits).orElse(0L) == 0 ? Phase.CURRENT : Phase.BEHIND;
    lastSuccess = Optional.of(clock.wallTime());
    failure = Optional.empty();
    reason = Optional.empty();
    failuresInARow = 0;
    wasDamaged = false;
    pausedUntil = Moment.MIN;
    confirm();
    return recovered;
  }

  /**
   * Returns whether the failure is news: the first of a series, or of another kind than the last.
   */
  synchronized boolean fail(IcetugException cause, ReplicateRequest request) {
    if (phase == Phase.STOPPED) {
      return false;
    }
    // A table that was not attempted goes first next time.
    if (cause.code() != ErrorCode.RUN_HALTED) {
      failures++;
      failuresInARow++;
    }
    return pause(Phase.FAILING, cause, request.pauseAfter(failuresInARow));
  }

  /** Returns whether the cause is news. */
  synchronized boolean pause(Phase next, IcetugException cause, Duration time) {
    boolean news =
        phase != next || !failure.map(IcetugException::code).equals(Optional.of(cause.code()));
    phase = next;
    failure = Optional.of(cause);
    reason = failure.map(TableOutcome::storable);
    pausedUntil = clock.now().plus(time);
    return news;
  }

  /** The replica is current only if a check has confirmed that {@code since} then. */
  synchronized ReplicaStatus status(String name, Moment since) {
    ReplicaStatus status =
        new ReplicaStatus(
            name,
            phase,
            lag.map(Lag::commits),
            lag.flatMap(Lag::since),
            checkedAt,
            lastSuccess,
            copied.copied(),
            copied.bytes(),
            failures,
            reason,
            Optional.empty(),
            coverage);
    if (damage.isPresent()) {
      return status.asDamaged(damage.get());
    }
    return phase == Phase.CURRENT && confirmed.isBefore(since)
        ? status.asUnconfirmed(
            "No check of it has ended in the last rounds. A catalog or a store does not answer, or"
                + " the run is waiting for other work.")
        : status;
  }
}
