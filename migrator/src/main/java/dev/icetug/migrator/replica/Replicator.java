package dev.icetug.migrator.replica;

import dev.icetug.core.Cancellation;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Moment;
import dev.icetug.core.Parallel;
import dev.icetug.core.Quantities;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.migrator.select.Selection;
import dev.icetug.migrator.state.FoldersAboveState;
import dev.icetug.migrator.state.ReplicaStatus;
import dev.icetug.migrator.state.ReplicationFile;
import dev.icetug.migrator.state.RunLease;
import dev.icetug.migrator.state.StateFolder;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Runs the rounds of a replication. A round lists the source's tables and reads each one's pointer.
 * It waits for none of the work that it starts.
 */
public final class Replicator {
  private static final Duration TICK = Duration.ofMillis(20);
  private static final Duration TIME_TO_END = Duration.ofSeconds(3);

  private static final int ROUNDS_PER_CONNECTION = 4;

  /**
   * How the whole run stands.
   *
   * @param lastRound how long it took to list the tables and read their pointers
   * @param error why the latest round could not list the tables; empty once the run is stopped
   * @param stopped whether the run was asked to end
   */
  public record Status(
      List<ReplicaStatus> tables,
      long rounds,
      long failedRounds,
      Duration lastRound,
      Optional<IcetugException> error,
      boolean stopped) {
    /** A run that was asked to end has not failed, however its tables stand. */
    public boolean succeeded() {
      return stopped
          || (error.isEmpty() && tables.stream().noneMatch(ReplicaStatus::needsAttention));
    }
  }

  private final StoragePair sides;

  private final ReplicateRequest request;
  private final Cancellation stop;
  private final Replication run;
  private final ReplicaLease lease = new ReplicaLease();
  private final ClaimedTables claimed;
  private final Drops drops;
  private final ReplicaAdmission admission;
  private final ReplicaViews views;
  private final ReplicaScrubs scrubs;
  private final SourceSearch search;
  private final Replicas replicas;
  private final Checks checks;
  private final RevocationWatch revocations;
  private final StatusSaver saver;

  private final AtomicLong rounds = new AtomicLong();
  private final AtomicLong failedRounds = new AtomicLong();
  private volatile boolean ending;
  private volatile boolean roundsAreDone;
  private volatile Optional<IcetugException> error = Optional.empty();

  private Optional<Selection> lastSelection = Optional.empty();
  private String auditId = "";

  /** {@code events} is called from any thread. The run ends when the context is cancelled. */
  public Replicator(
      StoragePair sides, ReplicateRequest request, RunContext context, Consumer<Event> events) {
    Parallel parallel = context.parallel();
    this.stop = context.cancellation();
    this.sides = sides;

    this.request = request;
    this.run =
        new Replication(
            request,
            new Connections(
                sides,
                request.catalogs(),
                request.every().multipliedBy(ROUNDS_PER_CONNECTION),
                context.clock()),
            new Lanes(parallel.threads()),
            parallel.cancelledBy(() -> ending || stop.isRequested() || lease.isLost()),
            context.progress(),
            context.clock(),
            events,
            lease);
    this.drops = new Drops(run);
    this.views = new ReplicaViews(run);
    this.scrubs = new ReplicaScrubs(run);

    this.claimed = new ClaimedTables(run, views);
    this.admission = new ReplicaAdmission(run, drops);
    this.search = new SourceSearch(run);
    this.replicas = new Replicas(run, drops, admission);
    this.checks = new Checks(run);
    this.revocations = new RevocationWatch(run);
    this.saver = new StatusSaver(run, replicas, () -> status().tables());
  }

  /** May be called from any thread. */
  public Status status() {
    // The result of the last round stands, however long its work on other tables took.
    Moment since = roundsAreDone ? Moment.MIN : checks.oldestValid();
    boolean stopped = stop.isRequested();
    return new Status(
        replicas.statuses(since),
        rounds.get(),
        failedRounds.get(),
        checks.lastRound(),
        stopped ? Optional.empty() : error,
        stopped);
  }

  /**
   * Returns when the rounds and their work are done, or soon after a cancellation. {@code command}
   * goes into the audit record.
   */
  public Status run(List<String> command) {
    try {
      runRoundsOrAbandon(command);
      failIfAllSkipped();
    } finally {
      end();
    }
    run.tell(
        Event.Kind.ENDED, "", "Ended after %s.".formatted(Quantities.count(rounds.get(), "round")));
    return status();
  }

  private void runRoundsOrAbandon(List<String> command) {
    try {
      runRounds(command);
      lease.throwIfLost();
    } catch (RuntimeException | Error e) {
      lease.get().ifPresent(RunLease::abandon);
      throw e;
    }
  }

  /** Rounds that had nothing to replicate are no success. */
  private void failIfAllSkipped() {
    List<ReplicaStatus> tables = status().tables();
    if (!isCancelled()
        && error.isEmpty()
        && !tables.isEmpty()
        && tables.stream().allMatch(table -> table.phase() == ReplicaStatus.Phase.SKIPPED)) {
      lastSelection.ifPresent(last -> last.failAsAllSkipped(tables.get(0).reason().orElse("")));
    }
  }

  private void runRounds(List<String> command) {
    long last = request.rounds().orElse(Long.MAX_VALUE);
    while (!isCancelled() && rounds.get() < last) {
      Moment next = run.clock().now().plus(request.every());
      round(command);
      // Waits before and after the last round. That round then skips no table as busy, and the run
      // ends with its work done.
      if (rounds.incrementAndGet() >= last - 1) {
        waitUntil(run.lanes()::isIdle);
        views.start(List.copyOf(replicas.all()));
        waitUntil(run.lanes()::isIdle);
      }
      if (rounds.get() < last) {
        waitUntil(() -> !run.clock().now().isBefore(next));
      }
    }
    scrubAfterLastRound();
    roundsAreDone = !isCancelled();
  }

  /** A run of one round holds its replicas only now, and must scrub and mend them too. */
  private void scrubAfterLastRound() {
    scrubs.startIfDue(replicas.all(), rounds.get());
    waitUntil(run.lanes()::isIdle);
    if (replicas.all().stream()
        .anyMatch(one -> one.isView() && one.health().damage().isPresent())) {
      views.start(List.copyOf(replicas.all()));
      waitUntil(run.lanes()::isIdle);
    }
  }

  private boolean isCancelled() {
    return run.parallel().cancellation().isRequested();
  }

  /** The tables that are known are followed even while the source cannot be listed. */
  private void round(List<String> command) {
    Moment began = run.clock().now();
    try {
      run.connections().renewIfDue();
      Selection selection = search.select();
      if (lease.get().isEmpty()) {
        start(selection, command);
      }
      follow(selection);
      error = Optional.empty();
    } catch (IcetugException e) {
      // What is refused at the start is a mistake in the command. Later it may be passing.
      if (lease.get().isEmpty() && e.code().category() != ErrorCode.Category.FAILED) {
        throw e;
      }
      failRound(e);
    }
    checks.start(replicas.all(), rounds.get(), began);
    views.start(List.copyOf(replicas.all()));
    scrubs.startIfDue(replicas.all(), rounds.get());
  }

  private void start(Selection selection, List<String> command) {
    StateFolder folder = run.stateFolder(sides);
    replicas.inherit(new ReplicationFile(folder).readLast(), selection);
    // With tables to report as missing, the run goes on and waits for the catalog.
    if (drops.missing().isEmpty()) {
      selection.requireListed();
    }
    Warnings warnings = new Warnings();
    MappingSpec mappings = request.move().mappings();
    if (!mappings.sourcePrefixes().isEmpty()) {
      new FoldersAboveState(sides, mappings)
          .prepare(folder, mappings.sourcePrefixes().get(0), warnings);
    }
    lease.set(new RunLease(folder, selection.tables().size()));
    auditId = folder.audit().started(command, warnings);
    warnings.forEach(warning -> run.tell(Event.Kind.WARNING, "", warning.message()));
    run.tell(
        Event.Kind.STARTED,
        "",
        "Replicating %s. The state is in %s."
            .formatted(
                Quantities.count(selection.tables().size(), "table"), folder.folder().location()));
  }

  private void follow(Selection selection) {
    List<Replica> followed = replicas.follow(selection, claimed.names());
    if (lastSelection.isEmpty()) {
      // The saved status tells a later claimant to wait for this run. Earlier ones are read here.
      saver.start();
    }
    lastSelection = Optional.of(selection);
    if (!claimed.hasStarted()) {
      claimed.start();
    }
    claimed.letGo(followed);
    admission.startIfDue(selection, followed, claimed.names());
  }

  private void failRound(IcetugException failure) {
    if (isCancelled()) {
      return;
    }
    run.connections().noteFailure(failure);
    failedRounds.incrementAndGet();
    if (!error.map(IcetugException::code).equals(Optional.of(failure.code()))) {
      run.tell(
          Event.Kind.ROUND_FAILED, "", failure.problem() + " It is tried again in each round.");
    }
    error = Optional.of(failure);
  }

  private void waitUntil(BooleanSupplier done) {
    while (true) {
      boolean isDone = done.getAsBoolean() || isCancelled();
      run.lanes().throwIfCrashed();
      lease.throwIfLost();
      claimed.serve(replicas.all());
      if (isDone) {
        return;
      }
      revocations.startIfDue(replicas.all());
      run.clock().pause(TICK);
    }
  }

  /** Work that has not ended by the deadline is left as a kill would leave it. */
  private void end() {
    ending = true;
    run.lanes().shutDown();
    Moment deadline = run.clock().now().plus(TIME_TO_END);
    while (!run.lanes().isIdle() && run.clock().now().isBefore(deadline)) {
      run.clock().pause(TICK);
    }
    saver.end();
    if (lease.get().isPresent() && !lease.isLost()) {
      run.stateFolder(sides).audit().ended(auditId, "stopped", new Warnings());
    }
    lease.get().ifPresent(RunLease::close);
    run.connections().close();
  }
}
