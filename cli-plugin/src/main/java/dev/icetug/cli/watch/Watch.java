package dev.icetug.cli.watch;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.icetug.cli.log.LogEntry;
import dev.icetug.cli.log.LogEntry.Level;
import dev.icetug.cli.output.ReplicaText;
import dev.icetug.cli.output.Terminal;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Progress;
import dev.icetug.core.TableEnd;
import dev.icetug.migrator.replica.Event;
import dev.icetug.migrator.replica.Replicator;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * The progress, log and metrics of one run of the program. A thread of its own refreshes them, so
 * that they go on while a store hangs.
 */
public final class Watch {
  private static final Duration FIRST_TICK = Duration.ofMillis(500);
  private static final Duration BETWEEN_TICKS = Duration.ofMillis(250);
  private static final Duration BETWEEN_EXPORTS = Duration.ofSeconds(1);
  private static final int LIVE_REPLICAS = 10;

  private final Terminal terminal;
  private final boolean onTerminal;
  private final InstantSource clock;
  private final RunProgress progress;
  private final ProgressLog log;
  private final RunMetrics runMetrics;
  private volatile Optional<Supplier<Replicator.Status>> replication = Optional.empty();
  private volatile OptionalInt exitCode = OptionalInt.empty();
  private Optional<ScheduledExecutorService> timer = Optional.empty();
  private Optional<MetricsExport> export = Optional.empty();
  private Instant lastExport = Instant.EPOCH;
  private boolean exportFails;
  private boolean showsReplicas;

  /** {@code onTerminal} says whether standard error is one. */
  public Watch(String command, Terminal terminal, boolean onTerminal, InstantSource clock) {
    this.terminal = terminal;
    this.onTerminal = onTerminal;
    this.clock = clock;
    this.progress = new RunProgress(clock, terminal::notice, this::tableEnded);
    this.log = new ProgressLog(terminal, clock);
    this.runMetrics = new RunMetrics(command, clock.instant());
  }

  /** Returns where the work reports to. Only the first call's metrics options count. */
  public synchronized Progress start(Optional<String> metricsFile, Optional<String> metricsPort) {
    progress.begin(RunProgress.STARTING, Progress.UNKNOWN, Progress.UNKNOWN);
    if (timer.isEmpty()) {
      if (metricsFile.isPresent() || metricsPort.isPresent()) {
        export = Optional.of(new MetricsExport(metricsFile, metricsPort, this::metrics));
      }
      // Unlike a java.util.Timer, an executor does not stall when the machine's clock is set back.
      timer =
          Optional.of(
              Executors.newSingleThreadScheduledExecutor(
                  new ThreadFactoryBuilder()
                      .setNameFormat("icetug-watch")
                      .setDaemon(true)
                      .build()));
      var unused =
          timer
              .get()
              .scheduleWithFixedDelay(
                  this::tick,
                  FIRST_TICK.toMillis(),
                  BETWEEN_TICKS.toMillis(),
                  TimeUnit.MILLISECONDS);
    }
    return progress;
  }

  /** Adds a replication's metrics and its live table. Its events tell how its tables end. */
  public synchronized void follow(Supplier<Replicator.Status> status) {
    progress.endStep();
    replication = Optional.of(status);
    showsReplicas = true;
  }

  /** Logs an event of a replication, from any thread. */
  public void tell(Event event) {
    // On a terminal, the live table stands for the lines that a busy lake would scroll past.
    if (isLive() && event.kind() == Event.Kind.REPLICATED) {
      return;
    }
    terminal.log(
        new LogEntry(
            event.time(),
            Level.valueOf(event.kind().severity().name()),
            event.kind().name().toLowerCase(Locale.ROOT).replace('_', '-'),
            event.table(),
            event.message()));
  }

  /** Shows nothing until the next step, so that a result or a question stands by itself. */
  public synchronized void pause() {
    progress.endStep();
    showsReplicas = false;
    terminal.showLive(List.of());
  }

  /** Writes the metrics a last time, with the result. */
  public synchronized void end(int exit) {
    pause();
    timer.ifPresent(ScheduledExecutorService::shutdown);
    exitCode = OptionalInt.of(exit);
    if (export.isPresent()) {
      refresh(export.get());
      export.get().close();
    }
    if (replication.isEmpty()) {
      log.runEnded(progress.snapshot(), progress.onlyTable(), exit);
    }
  }

  synchronized void tick() {
    if (exitCode.isPresent()) {
      return;
    }
    if (isLive()) {
      terminal.showLive(liveLines());
    } else {
      log.logIfDue(progress.snapshot());
    }
    Instant now = clock.instant();
    // The absolute value keeps the metrics going when the machine's clock is set back.
    if (export.isPresent()
        && Duration.between(lastExport, now).abs().compareTo(BETWEEN_EXPORTS) >= 0) {
      lastExport = now;
      refresh(export.get());
    }
  }

  private boolean isLive() {
    return onTerminal && !terminal.logsJson();
  }

  private List<String> liveLines() {
    if (replication.isPresent() && !showsReplicas) {
      return List.of();
    }
    List<String> lines = new ArrayList<>(log.bars(progress.snapshot()));
    replication.ifPresent(
        status ->
            lines.addAll(
                new ReplicaText(status.get().tables(), clock.instant()).table(LIVE_REPLICAS)));
    return lines;
  }

  /** On a terminal the result follows soon enough, unless the table has failed. */
  private void tableEnded(TableEnd end, long bytes) {
    if (replication.isEmpty() && !(isLive() && end.succeeded())) {
      log.tableEnded(end, bytes);
    }
  }

  /** The port's threads call this too, so it does not wait for a tick. */
  private List<Metric> metrics() {
    Instant now = clock.instant();
    List<Metric> metrics = new ArrayList<>(runMetrics.of(progress.snapshot(), exitCode, now));
    replication.ifPresent(status -> metrics.addAll(ReplicationMetrics.of(status.get(), now)));
    return metrics;
  }

  /** A metrics file that can no longer be written is no reason to stop the work. */
  private void refresh(MetricsExport metrics) {
    try {
      metrics.refresh();
      exportFails = false;
    } catch (IcetugException e) {
      if (!exportFails) {
        terminal.log(new LogEntry(clock.instant(), Level.WARNING, "warning", "", e.problem()));
      }
      exportFails = true;
    }
  }
}
