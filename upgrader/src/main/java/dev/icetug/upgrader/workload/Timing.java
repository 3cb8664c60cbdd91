package dev.icetug.upgrader.workload;

import java.util.List;

/**
 * How long one statement took on one copy, in milliseconds.
 *
 * @param first the run that met cold caches, which is not among the repeats
 */
public record Timing(double first, List<Double> repeats) {
  public double median() {
    List<Double> sorted = repeats.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }

  /** The smallest time that this many percent of the repeats do not exceed. */
  public double percentile(int percent) {
    return repeats.stream().sorted().toList().get((percent * repeats.size() + 99) / 100 - 1);
  }
}
