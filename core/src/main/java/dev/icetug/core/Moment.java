package dev.icetug.core;

import com.google.common.math.LongMath;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * A reading of the monotonic {@link Clock}. It means nothing outside this process, so it is never
 * shown or stored.
 *
 * @param nanos the time since the clock started
 */
public record Moment(long nanos) implements Comparable<Moment> {
  /** Before every reading, for what is due at once. */
  public static final Moment MIN = new Moment(Long.MIN_VALUE);

  /** After every reading, for what is never due. */
  public static final Moment MAX = new Moment(Long.MAX_VALUE);

  /** A sum that is too large is {@link #MAX}. */
  public Moment plus(Duration time) {
    return new Moment(LongMath.saturatedAdd(nanos, TimeUnit.NANOSECONDS.convert(time)));
  }

  public Duration since(Moment earlier) {
    return Duration.ofNanos(LongMath.saturatedSubtract(nanos, earlier.nanos));
  }

  public boolean isBefore(Moment other) {
    return nanos < other.nanos;
  }

  public boolean isAfter(Moment other) {
    return nanos > other.nanos;
  }

  @Override
  public int compareTo(Moment other) {
    return Long.compare(nanos, other.nanos);
  }
}
