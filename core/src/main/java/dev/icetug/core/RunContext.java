package dev.icetug.core;

import java.util.Collection;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What every step needs to do its work and tell the user about it. */
public record RunContext(Parallel parallel, Progress progress, Warnings warnings, Clock clock) {
  public RunContext(Parallel parallel, Progress progress, Warnings warnings) {
    this(parallel, progress, warnings, Clock.SYSTEM);
  }

  public RunContext withClock(Clock other) {
    return new RunContext(parallel, progress, warnings, other);
  }

  public RunContext withProgress(Progress other) {
    return new RunContext(parallel, other, warnings, clock);
  }

  public Cancellation cancellation() {
    return parallel.cancellation();
  }

  /** Does work that concerns one table, whose name the progress shows meanwhile. */
  public <T> T onTable(String name, Supplier<T> work) {
    progress.enterTable(name);
    try {
      return work.get();
    } finally {
      progress.leaveTable(name);
    }
  }

  /** Runs a named step over files whose number is known. */
  public <T> void step(String name, Collection<T> files, Consumer<T> action) {
    if (files.isEmpty()) {
      return;
    }
    progress.begin(name, files.size(), Progress.UNKNOWN);
    parallel.forEach(
        files,
        file -> {
          action.accept(file);
          progress.advance(1, 0);
        });
  }
}
