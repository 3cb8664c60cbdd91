package dev.icetug.migrator.replica;

import dev.icetug.core.Cancellation;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Parallel;
import dev.icetug.core.Quantities;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.migrator.fleet.MigrationSelection;
import dev.icetug.migrator.select.Selection;
import dev.icetug.migrator.select.TableQuery;
import dev.icetug.migrator.source.TableRef;
import dev.icetug.migrator.state.FoldersAboveState;
import dev.icetug.migrator.state.ReplicaStatus;
import dev.icetug.migrator.state.ReplicationFile;
import dev.icetug.migrator.state.RunLease;
import dev.icetug.migrator.state.RunRecord;
import dev.icetug.migrator.state.StateFolder;
import dev.icetug.migrator.state.StateStore;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.TableTask;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/**
 * Runs the rounds of a replication. A round lists the source's tables and reads each one's pointer.
 * It waits for none of the work that it starts.
 */
public final class Replicator {
  private static final Duration TICK = Duration.ofMillis(20);
  private static final Duration TIME_TO_END = Duration.ofSeconds(3);
  private static final Duration BETWEEN_SAVES = Duration.ofMillis(500);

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
  private final TableQuery query;
  private final ReplicateRequest request;
  private final Cancellation stop;
  private final Replication run;
  private final ReplicaLease lease = new ReplicaLease();
  private final ClaimedTables claimed;
  private final Drops drops;
  private final ReplicaAdmission admission;
  private final ReplicaViews views;

  private final Map<TableRef, Replica> replicas = new ConcurrentHashMap<>();
  private final AtomicLong rounds = new AtomicLong();
  private final AtomicLong failedRounds = new AtomicLong();
  private volatile boolean ending;
  private volatile Duration lastRound = Duration.ZERO;
  private volatile Optional<IcetugException> error = Optional.empty();
  private Set<String> lastWarnings = Set.of();

  private Optional<Selection> lastSelection = Optional.empty();
  private String auditId = "";
  private List<ReplicaStatus> saved = List.of();
  private Instant nextSave = Instant.MIN;

  /** {@code events} is called from any thread. The run ends when the context is cancelled. */
  public Replicator(
      StoragePair sides, ReplicateRequest request, RunContext context, Consumer<Event> events) {
    Parallel parallel = context.parallel();
    this.stop = context.cancellation();
    this.sides = sides;
    this.query = request.tables();
    this.request = request;
    this.run =
        new Replication(
            request,
            new Connections(
                sides, request.catalogs(), request.every().multipliedBy(ROUNDS_PER_CONNECTION)),
            new Lanes(parallel.threads()),
            parallel.cancelledBy(() -> ending || stop.isRequested() || lease.isLost()),
            context.progress(),
            context.clock(),
            events,
            lease);
    this.drops = new Drops(run);
    this.views = new ReplicaViews(run);

    this.claimed = new ClaimedTables(run, this::stateFolder, views::isBusy);
    this.admission = new ReplicaAdmission(run, drops);
  }

  /** May be called from any thread. */
  public Status status() {
    Map<String, ReplicaStatus> byName = new TreeMap<>();
    drops.missing().forEach(table -> byName.put(table.name(), table));
    replicas.values().forEach(replica -> byName.put(replica.ref().name(), replica.status()));
    boolean stopped = stop.isRequested();
    return new Status(
        List.copyOf(byName.values()),
        rounds.get(),
        failedRounds.get(),
        lastRound,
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
      Instant next = Instant.now().plus(request.every());
      round(command);
      // Waits before and after the last round. That round then skips no table as busy, and the run
      // ends with its work done.
      if (rounds.incrementAndGet() >= last - 1) {
        waitUntil(run.lanes()::isIdle);
        views.start(List.copyOf(replicas.values()));
        waitUntil(run.lanes()::isIdle);
      }
      if (rounds.get() < last) {
        waitUntil(() -> !Instant.now().isBefore(next));
      }
    }
  }

  private boolean isCancelled() {
    return run.parallel().cancellation().isRequested();
  }

  /** The tables that are known are followed even while the source cannot be listed. */
  private void round(List<String> command) {
    Instant began = Instant.now();
    try {
      run.connections().renewIfDue();
      Selection selection = select();
      if (lease.get().isEmpty()) {
        start(selection, command);
      }
      follow(selection);
      lastSelection = Optional.of(selection);
      error = Optional.empty();
    } catch (IcetugException e) {
      // What is refused at the start is a mistake in the command. Later it may be passing.
      if (lease.get().isEmpty() && e.code().category() != ErrorCode.Category.FAILED) {
        throw e;
      }
      failRound(e);
    }
    checkAll(began);
    views.start(List.copyOf(replicas.values()));
  }

  private Selection select() {
    try (Connections.Connection connection = run.connections().use()) {
      MigrationSetup setup = run.setup(connection);
      RunContext context = run.newContext();
      Selection found =
          new MigrationSelection(setup.sides(), setup.catalogs(), context)
              .search(query, request.move());
      tellNewWarnings(context.warnings());
      return found.asFleet(found.tables().stream().map(this::asKnown).toList());
    }
  }

  /**
   * Each search gives a new exception for what it cannot use, which would make that a new table.
   */
  private TableRef asKnown(TableRef table) {
    if (table instanceof TableRef.Unusable) {
      for (TableRef known : replicas.keySet()) {
        if (known instanceof TableRef.Unusable && known.name().equals(table.name())) {
          return known;
        }
      }
    }
    return table;
  }

  private void tellNewWarnings(Warnings warnings) {
    Set<String> messages = new LinkedHashSet<>();
    warnings.forEach(warning -> messages.add(warning.message()));
    for (String message : messages) {
      if (!lastWarnings.contains(message)) {
        run.tell(Event.Kind.WARNING, "", message);
      }
    }
    lastWarnings = messages;
  }

  private void start(Selection selection, List<String> command) {
    StateFolder folder = stateFolder(sides);
    for (ReplicaStatus table : new ReplicationFile(folder).readLast()) {
      if (table.phase() == ReplicaStatus.Phase.MISSING
          || (selection.listedNothing() && table.phase() != ReplicaStatus.Phase.SKIPPED)) {
        drops.addMissing(table);
      }
    }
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
    tellNewWarnings(warnings);
    run.tell(
        Event.Kind.STARTED,
        "",
        "Replicating %s. The state is in %s."
            .formatted(
                Quantities.count(selection.tables().size(), "table"), folder.folder().location()));
  }

  private StateFolder stateFolder(StoragePair connected) {
    return StateStore.forFleet(connected, request.move().mappings(), request.move().stateDir())
        .fleetFolder();
  }

  private void follow(Selection selection) {
    Set<TableRef> listed = new HashSet<>(selection.tables());
    for (Replica replica : List.copyOf(replicas.values())) {
      if (claimed.names().contains(replica.ref().name())) {
        continue;
      }
      if (listed.contains(replica.ref())) {
        if (replica.isLetGo() && !replica.running().get()) {
          replica.takeBack();
        }
      } else {
        if (selection.listedNothing() && replica.hasCopy() && !replica.isLetGo()) {
          drops.addMissing(replica.status());
        }
        replicas.remove(replica.ref());
        admission.remove(replica);
      }
    }
    Set<Replica> followed = new LinkedHashSet<>();
    selection
        .tables()
        .forEach(table -> followed.add(replicas.computeIfAbsent(table, Replica::new)));
    followed.addAll(replicas.values());
    if (!claimed.hasStarted()) {
      // The saved status tells a later claimant to wait for this run. Earlier ones are read here.
      saveStatus();
      claimed.start();
    }
    claimed.letGo(followed);
    admission.startIfDue(selection, List.copyOf(followed), claimed.names());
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

  private void checkAll(Instant began) {
    long round = rounds.get();
    AtomicInteger unfinished = new AtomicInteger(1);
    Runnable finishOne =
        () -> {
          if (unfinished.decrementAndGet() == 0) {
            lastRound = Duration.between(began, Instant.now());
          }
        };
    for (Replica replica : replicas.values()) {
      Optional<TableTask> task = replica.task();
      boolean needsCheck =
          task.isPresent()
              ? replica.isDue(Instant.now())
              : replica.phase() == ReplicaStatus.Phase.FAILING && replica.watch().isPresent();
      if (needsCheck && replica.checking().compareAndSet(false, true)) {
        unfinished.incrementAndGet();
        run.lanes()
            .submit(
                Lanes.Lane.CHECKS,
                () -> {
                  if (task.isPresent()) {
                    new ReplicaWork(run).check(replica, task.get(), round);
                  } else {
                    new ReplicaWork(run).checkTargetAlone(replica, round);
                  }
                  replica.checking().set(false);
                  finishOne.run();
                });
      }
    }
    finishOne.run();
  }

  private void waitUntil(BooleanSupplier done) {
    while (true) {
      boolean isDone = done.getAsBoolean() || isCancelled();
      run.lanes().throwIfCrashed();
      lease.throwIfLost();
      claimed.serve(replicas.values());
      if (Instant.now().isAfter(nextSave)) {
        saveStatus();
      }
      if (isDone) {
        return;
      }
      LockSupport.parkNanos(TICK.toNanos());
    }
  }

  private void saveStatus() {
    if (lease.get().isEmpty() || lease.isLost()) {
      return;
    }
    RunRecord own = lease.get().orElseThrow().run();
    List<ReplicaStatus> tables = status().tables();
    if (nextSave.equals(Instant.MIN) || !tables.equals(saved)) {
      try (Connections.Connection connection = run.connections().use()) {
        new ReplicationFile(stateFolder(run.setup(connection).sides())).write(own, tables);
        saved = tables;
      } catch (IcetugException e) {
        run.connections().noteFailure(e);
        LoggerFactory.getLogger(Replicator.class).warn("Cannot save the status", e);
      }
    }

    nextSave = Instant.now().plus(own.beatsSlowly() ? own.beat() : BETWEEN_SAVES);
  }

  /** Work that has not ended by the deadline is left as a kill would leave it. */
  private void end() {
    ending = true;
    run.lanes().shutDown();
    Instant deadline = Instant.now().plus(TIME_TO_END);
    while (!run.lanes().isIdle() && Instant.now().isBefore(deadline)) {
      LockSupport.parkNanos(TICK.toNanos());
    }
    saveStatus();
    if (lease.get().isPresent() && !lease.isLost()) {
      stateFolder(sides).audit().ended(auditId, "stopped", new Warnings());
    }
    lease.get().ifPresent(RunLease::close);
    run.connections().close();
  }
}
