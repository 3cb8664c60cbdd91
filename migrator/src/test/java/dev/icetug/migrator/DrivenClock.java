package dev.icetug.migrator;

import dev.icetug.core.Clock;
import dev.icetug.core.Moment;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;

/** A clock whose schedules stand still until the test moves them. */
public final class DrivenClock implements Clock {
  private static final Duration SHORT_PAUSE = Duration.ofMillis(1);

  private final boolean skipsPauses;
  private final AtomicLong nanos = new AtomicLong();
  private final AtomicReference<Duration> wallOffset = new AtomicReference<>(Duration.ZERO);

  public DrivenClock() {
    this(false);
  }

  private DrivenClock(boolean skipsPauses) {
    this.skipsPauses = skipsPauses;
  }

  /** A clock on which each pause passes at once, for a call that waits in the test's own thread. */
  public static DrivenClock skippingPauses() {
    return new DrivenClock(true);
  }

  /** Lets time pass for the schedules, and leaves the wall time alone. */
  public void advance(Duration time) {
    nanos.addAndGet(time.toNanos());
  }

  /** Sets the wall time forward or back, and leaves the schedules alone. */
  public void jump(Duration by) {
    wallOffset.accumulateAndGet(by, Duration::plus);
  }

  @Override
  public Moment now() {
    return new Moment(nanos.get());
  }

  /** The machine's time and the jumps, because tables and records are written with the former. */
  @Override
  public Instant wallTime() {
    return Instant.now().plus(wallOffset.get());
  }

  @Override
  public void pause(Duration longest) {
    if (skipsPauses) {
      advance(longest);
    } else {
      LockSupport.parkNanos(SHORT_PAUSE.toNanos());
    }
  }
}
