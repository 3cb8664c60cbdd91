package dev.icetug.migrator.scrub;

import dev.icetug.core.Clock;
import dev.icetug.core.Moment;
import dev.icetug.core.Parallel;
import dev.icetug.core.Progress;
import dev.icetug.core.RunContext;
import dev.icetug.core.storage.WorkFolder;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.proof.Proof;
import dev.icetug.migrator.proof.ScrubLedger;
import dev.icetug.migrator.state.StateFolder;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.ResolvedTable;
import dev.icetug.verifier.findings.Findings;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * The scrub of one replica. A look checks its metadata, and a slice its other files. One look and
 * one slice may run at the same time, beside a catch-up and a pruning.
 *
 * <p>Both take {@code current}, which gives the version that the replica holds at that moment, or
 * nothing once it is not to be scrubbed.
 */
public final class CopyScrub {
  private static final int ROUNDS_PER_LOOK = 4;

  private final ScrubSchedule schedule;
  private final ThrottledReader reader;
  private final MetadataLook metadata;
  private final HintLook hint = new HintLook();
  private volatile Optional<ScrubProgress> progress = Optional.empty();
  private volatile Moment nextSlice = Moment.MIN;
  private volatile boolean needsNoCredentials;
  private long nextLook = -1;

  CopyScrub(ScrubSchedule schedule, ThrottledReader reader) {
    this.schedule = schedule;
    this.reader = reader;
    this.metadata = new MetadataLook(schedule, reader);
  }

  /** Absent until the first slice of a table, or the first look at a view. */
  public Optional<ScrubProgress> progress() {
    return progress;
  }

  /** Whether a file has been unread for longer than the period. */
  public boolean isOverdue(Instant now) {
    return progress.filter(last -> last.isOverdue(schedule, now)).isPresent();
  }

  /**
   * Says yes once in every few rounds. A table's first look waits, since its move has just read the
   * metadata. That of a view does not, since a view has no slice that could give its progress.
   */
  public synchronized boolean takesLook(long round, boolean view) {
    if (nextLook < 0) {
      nextLook = view ? round : round + ROUNDS_PER_LOOK;
    }
    if (round < nextLook) {
      return false;
    }
    nextLook = round + ROUNDS_PER_LOOK;
    return true;
  }

  public boolean isSliceDue(Moment now) {
    return !now.isBefore(nextSlice);
  }

  /** Throws if the target cannot be read. */
  public ScrubOutcome look(
      MigrationSetup setup, Supplier<Optional<HeldCopy>> current, RunContext context) {
    HeldCopy held = current.get().orElse(null);
    if (held == null) {
      return ScrubOutcome.NOTHING;
    }
    try (ScrubStores stores = open(setup, held)) {
      Findings found = metadata.run(held, stores.target(), context);
      hint.run(held, stores, found);
      if (held.table().isEmpty()) {
        progress =
            Optional.of(
                new ScrubProgress(
                    context.clock().wallTime(),
                    Duration.ZERO,
                    false,
                    0,
                    metadata.oldestReading(),
                    0,
                    Optional.empty()));
      }
      Findings damage = new Suspects(stores, current, context.parallel()).confirm(held, found);

      return new ScrubOutcome(damage.groups(), Optional.empty());
    }
  }

  /**
   * Throws if the table's files cannot be found or listed. It has threads of its own, so that it
   * takes none from a catch-up.
   *
   * @param tables how many the run has
   * @param requireHeld throws once this run may no longer write to the state
   */
  public ScrubOutcome slice(
      MigrationSetup setup,
      Supplier<Optional<HeldCopy>> current,
      int tables,
      Runnable requireHeld,
      RunContext run) {
    HeldCopy held = current.get().orElse(null);
    if (held == null) {
      return ScrubOutcome.NOTHING;
    }
    Clock clock = run.clock();
    nextSlice = clock.now().plus(schedule.pauseAfter(Duration.ZERO, tables));
    StateFolder state =
        held.record().folder().through(setup.sides(), held.table().orElseThrow().key());
    Proof proof = Proof.of(state, held.record().state());
    if (proof.damage().isPresent() || resumesPause(proof.folder(), tables, clock)) {
      return ScrubOutcome.NOTHING;
    }
    try (Parallel threads = new Parallel(Math.max(1, run.parallel().threads() / 2));
        ScrubStores stores = open(setup, held);
        ScrubLedger ledger = new ScrubLedger(proof, stores.target(), run.warnings())) {
      Parallel parallel = threads.cancelledBy(run.cancellation());
      RunContext context = new RunContext(parallel, Progress.SILENT, run.warnings(), clock);
      FileScrub files = new FileScrub(stores, reader, new Findings(), context);
      try (ScrubSlice slice =
          new ScrubSlice(
              held, schedule, ledger, files, progress.flatMap(ScrubProgress::unprovenSince))) {
        ScrubOutcome outcome =
            slice.run(new Suspects(stores, current, parallel), proof, requireHeld);
        slice.progress().ifPresent(now -> note(now, tables, clock));
        if (!outcome.damage().isEmpty()) {
          // The first slice after the mending finds any damage that this one did not get to.
          nextSlice = Moment.MIN;
        }
        return outcome;
      }
    }
  }

  private void note(ScrubProgress now, int tables, Clock clock) {
    progress = Optional.of(now);
    nextSlice = clock.now().plus(pauseAfter(now, tables));
  }

  private Duration pauseAfter(ScrubProgress last, int tables) {
    return last.unfinished() ? Duration.ZERO : schedule.pauseAfter(last.listing(), tables);
  }

  /** Takes over from an earlier run. Returns whether the pause after its last slice still lasts. */
  private boolean resumesPause(WorkFolder folder, int tables, Clock clock) {
    ScrubProgress saved = progress.isPresent() ? null : ScrubProgress.read(folder).orElse(null);
    if (saved == null) {
      return false;
    }
    progress = Optional.of(saved);
    Duration passed = Duration.between(saved.listed(), clock.wallTime());
    Duration pause = pauseAfter(saved, tables);
    if (passed.isNegative() || passed.compareTo(pause) >= 0) {
      return false;
    }
    nextSlice = clock.now().plus(pause.minus(passed));
    return true;
  }

  /** The target catalog is asked for credentials only as long as it vends any. */
  private ScrubStores open(MigrationSetup setup, HeldCopy held) {
    Optional<TableIdentifier> name = held.table().flatMap(ResolvedTable::targetName);
    Map<String, String> vended = Map.of();
    if (name.isPresent() && !needsNoCredentials) {
      Optional<CatalogEntry> entry = setup.catalogs().target().orElseThrow().find(name.get());
      vended = entry.map(CatalogEntry::settings).orElse(Map.of());
      needsNoCredentials = entry.isPresent() && vended.isEmpty();
    }
    return new ScrubStores(setup, held, vended);
  }
}
