package dev.icetug.cli.output;

import dev.icetug.core.Progress;
import dev.icetug.core.Quantities;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Shows progress on standard error: a bar on a terminal, and an occasional plain line elsewhere.
 */
public final class ProgressDisplay implements Progress, AutoCloseable {
  private static final int BAR_WIDTH = 16;
  private static final int MAX_WIDTH = 79;
  private static final long REDRAW_MILLIS = 250;
  private static final long LINE_MILLIS = 15_000;

  private record Step(
      String name,
      long totalFiles,
      long totalBytes,
      long startNanos,
      LongAdder files,
      LongAdder bytes) {}

  private final Terminal terminal;
  private final boolean interactive;
  private final Timer timer = new Timer("icetug-progress", true);
  private volatile @Nullable Step step;
  private boolean drawn;

  public ProgressDisplay(Terminal terminal, boolean interactive) {
    this.terminal = terminal;
    this.interactive = interactive;
    long period = interactive ? REDRAW_MILLIS : LINE_MILLIS;
    timer.schedule(
        new TimerTask() {
          @Override
          public void run() {
            draw();
          }
        },
        2 * Math.min(period, LINE_MILLIS / 6),
        period);
  }

  @Override
  public void begin(String name, long files, long bytes) {
    step = new Step(name, files, bytes, System.nanoTime(), new LongAdder(), new LongAdder());
  }

  @Override
  public void advance(long files, long bytes) {
    Step current = step;
    if (current != null) {
      current.files().add(files);
      current.bytes().add(bytes);
    }
  }

  @Override
  public synchronized void note(String message) {
    if (drawn) {
      terminal.redraw("");
    }
    terminal.notice(message);
  }

  private synchronized void draw() {
    Step current = step;
    if (current == null) {
      return;
    }
    String text =
        describe(
            current.name(),
            current.files().sum(),
            current.totalFiles(),
            current.bytes().sum(),
            current.totalBytes(),
            Duration.ofNanos(System.nanoTime() - current.startNanos()),
            interactive);
    if (interactive) {
      terminal.redraw(text.substring(0, Math.min(text.length(), MAX_WIDTH)));
      drawn = true;
    } else {
      terminal.notice(text);
    }
  }

  static String describe(
      String name,
      long files,
      long totalFiles,
      long bytes,
      long totalBytes,
      Duration elapsed,
      boolean bar) {
    double share =
        Math.min(
            1,
            totalBytes > 0
                ? bytes / (double) totalBytes
                : totalFiles > 0 ? files / (double) totalFiles : -1);
    double seconds = Math.max(elapsed.toMillis(), 1) / 1000.0;
    List<String> parts = new ArrayList<>();
    parts.add(
        Quantities.number(files) + (totalFiles >= 0 ? "/" + Quantities.number(totalFiles) : ""));
    parts.add(
        bytes > 0
            ? Quantities.bytes((long) (bytes / seconds)) + "/s"
            : Quantities.number((long) (files / seconds)) + "/s");
    if (share > 0) {
      long left = (long) (seconds * (1 - share) / share);
      parts.add(
          String.format(Locale.ROOT, "%d:%02d:%02d left", left / 3600, left / 60 % 60, left % 60));
    }
    int filled = (int) (share * BAR_WIDTH);
    return name
        + (bar && share >= 0
            ? " [" + "#".repeat(filled) + "-".repeat(BAR_WIDTH - filled) + "] "
            : ": ")
        + String.join(", ", parts);
  }

  @Override
  public void close() {
    timer.cancel();
    clear();
  }

  /** Shows nothing until the next step, so that a result or a question starts on a clean line. */
  public synchronized void clear() {
    step = null;
    if (drawn) {
      terminal.redraw("");
      drawn = false;
    }
  }
}
