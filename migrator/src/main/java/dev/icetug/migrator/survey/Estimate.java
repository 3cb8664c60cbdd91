package dev.icetug.migrator.survey;

import dev.icetug.core.Quantities;
import java.time.Duration;

/**
 * How long a move would take at the speed of a trial copy.
 *
 * @param threads how many files the trial copied at once
 */
public record Estimate(
    Duration duration,
    long trialFiles,
    long trialBytes,
    Duration trialTime,
    double filesPerSecond,
    double bytesPerSecond,
    int threads) {
  /** What the duration rests on, and what it leaves out. */
  public String basis() {
    return "A trial copied %s (%s) in %s with %s: %s a second, and %s a second for small ones. It leaves out verification, catalogs and DistCp."
        .formatted(
            Quantities.count(trialFiles, "file"),
            Quantities.bytes(trialBytes),
            Quantities.seconds(trialTime.toMillis() / 1000.0),
            Quantities.count(threads, "thread"),
            Quantities.bytes(Math.round(bytesPerSecond)),
            Quantities.count(Math.round(filesPerSecond), "file"));
  }
}
