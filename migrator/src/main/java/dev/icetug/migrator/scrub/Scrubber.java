package dev.icetug.migrator.scrub;

import dev.icetug.copy.Bandwidth;
import dev.icetug.core.Quantities;
import java.util.Optional;

/** What the scrubs of all replicas of one run share. Safe for concurrent use. */
public final class Scrubber {
  private final ScrubSchedule schedule;
  private final Bandwidth bandwidth;
  private final ThrottledReader reader;

  public Scrubber(ScrubSchedule schedule, Bandwidth bandwidth) {
    this.schedule = schedule;
    this.bandwidth = bandwidth;
    this.reader = new ThrottledReader(bandwidth);
  }

  /** Starts the scrub of one table or view. */
  public CopyScrub newScrub() {
    return new CopyScrub(schedule, reader);
  }

  /** A warning, if the limit alone keeps so many bytes from being read in time. */
  public Optional<String> shortfall(long bytes) {
    double seconds = schedule.cycle().toMillis() / 1000.0;
    if (bandwidth.leastSecondsFor(bytes) <= seconds) {
      return Optional.empty();
    }
    return Optional.of(
        ("To scrub %s within --scrub-every takes %s a second beside the copies, which is more than"
                + " --bandwidth allows. Raise one of the two.")
            .formatted(Quantities.bytes(bytes), Quantities.bytes((long) (bytes / seconds))));
  }
}
