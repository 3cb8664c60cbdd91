package dev.icetug.core;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;

/** The time, for schedules and for people. Tests drive a clock of their own. */
public interface Clock {
  Clock SYSTEM =
      new Clock() {
        private final long started = System.nanoTime();

        @Override
        public Moment now() {
          return new Moment(System.nanoTime() - started);
        }

        @Override
        public Instant wallTime() {
          return Instant.now();
        }

        @Override
        public void pause(Duration longest) {
          LockSupport.parkNanos(longest.toNanos());
        }
      };

  /** Never jumps, so every schedule and time limit counts from it. */
  Moment now();

  /** May jump either way, so it is only for what is shown or stored. */
  Instant wallTime();

  /** May return early, so the caller looks at its condition again. */
  void pause(Duration longest);
}
