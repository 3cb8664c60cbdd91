package dev.icetug.migrator.replica;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Moment;
import dev.icetug.core.Quantities;
import dev.icetug.core.RunContext;
import dev.icetug.core.io.TemporaryFile;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.core.table.TableLocator;
import dev.icetug.core.table.VersionOrder;
import dev.icetug.migrator.move.HeadStart;
import dev.icetug.migrator.move.TableMigration;
import dev.icetug.migrator.prune.PruneOutcome;
import dev.icetug.migrator.prune.PruneSettings;
import dev.icetug.migrator.prune.TablePruning;
import dev.icetug.migrator.served.ServedFiles;
import dev.icetug.migrator.source.TablePointer;
import dev.icetug.migrator.state.ReplicaDamage;
import dev.icetug.migrator.state.ReplicaStatus;
import dev.icetug.migrator.state.TableRecord;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.migrator.table.TableTask;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Verification;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;

/** The work on one admitted table: reading its pointer, catching up, and pruning. */
record ReplicaWork(Replication run) {
  /** An idle table's target is looked at in one of this many rounds, to notice a promotion. */
  private static final int ROUNDS_PER_TARGET_CHECK = 10;

  /** Reads the source's pointer, and starts what work the table needs. */
  void check(Replica replica, TableTask task, long round) {
    if (replica.isLetGo() || run.isCancelled(replica)) {
      return;
    }
    try (Connections.Connection connection = run.connections().use()) {
      MigrationSetup setup = run.setup(connection);
      Replica.Held held = replica.held();
      Optional<TablePointer> pointer = setup.sources().poll(replica.ref(), held.source());
      if (pointer.isEmpty()) {
        replica.forgetTask();
        return;
      }
      String copied = replica.copiedFile();
      replica.observe(copied, setup.sources().lag(replica.ref(), copied, pointer.get()));
      if (!isHeld(setup, pointer.get(), held)) {
        replica.doubt(held, "The source has another version, which is being examined.");
        startCatchUp(replica, Set.of());
        return;
      }
      Set<String> atTarget =
          checksTarget(replica, round) ? targetPointers(setup, task) : held.targetPointers();
      if (atTarget.isEmpty() || !held.targetPointers().containsAll(atTarget)) {
        replica.doubt(held, "The target is not as this run left it, and is being examined.");
        startCatchUp(replica, atTarget);
        return;
      }
      run.damages().readIfDue(replica, setup);
      if (!replica.health().isSound()) {
        startCatchUp(replica, atTarget);
      } else if (replica.isIdle()) {
        run.succeed(replica);
        startPruningIfDue(replica);
      } else {
        replica.health().confirm();
      }
    } catch (RuntimeException e) {
      run.fail(replica, promotion(replica).orElseGet(() -> IcetugException.expected(e)));
    }
  }

  /** For a table that has failed, and waits to be admitted again. */
  void checkTargetAlone(Replica replica, long round) {
    if (checksTarget(replica, round) && !replica.isLetGo() && !run.isCancelled(replica)) {
      promotion(replica).ifPresent(reason -> run.fail(replica, reason));
    }
  }

  private static boolean checksTarget(Replica replica, long round) {
    return Math.floorMod(round + replica.ref().hashCode(), ROUNDS_PER_TARGET_CHECK) == 0;
  }

  /**
   * Whether the replica already has the version that the source points to. A file name such as
   * v3.metadata.json is used again after a table is recreated or restored, so its time is compared
   * too.
   */
  private static boolean isHeld(MigrationSetup setup, TablePointer pointer, Replica.Held held) {
    if (!pointer.file().equals(held.source())) {
      return false;
    }
    if (MetadataFiles.numbering(Locations.name(pointer.file()))
        == MetadataFiles.Numbering.CATALOG) {
      return true;
    }
    try (Storage source = setup.sides().source().withSettings(pointer.settings())) {
      return TableIdentity.tryRead(source, pointer.file())
          .map(TableIdentity::lastUpdatedMillis)
          .equals(Optional.of(held.writtenMillis()));
    }
  }

  /** A replica is usually promoted while its source is down, so this looks at the target alone. */
  private Optional<IcetugException> promotion(Replica replica) {
    Replica.Watch watch = replica.watch().orElse(null);
    if (watch == null) {
      return Optional.empty();
    }
    try (Connections.Connection connection = run.connections().use()) {
      MigrationSetup setup = run.setup(connection);
      for (String file : targetPointers(setup, watch.task())) {
        boolean later = !watch.targetPointers().contains(file) && isLater(setup, file, watch);
        // Any work of this run, finished or not, may have published that file.
        boolean untouched = replica.isIdle() && replica.watch().equals(Optional.of(watch));
        if (later && untouched) {
          return Optional.of(
              new IcetugException(
                  ErrorCode.DIVERGED_TARGET,
                  file,
                  "The target has commits of its own: this run did not put %s there."
                      .formatted(file),
                  ""));
        }
      }
    } catch (IcetugException e) {
      run.connections().noteFailure(e);
    }
    return Optional.empty();
  }

  /** After a rename the entry may be another table's. */
  private static boolean isLater(MigrationSetup setup, String file, Replica.Watch watch) {
    TableIdentity found = TableIdentity.read(setup.sides().target(), file);
    return TableIdentity.isSameTable(found.uuid(), watch.task().table().uuid())
        && new VersionOrder(setup.sides().target())
            .isLater(
                found.uuid(),
                file,
                found.lastUpdatedMillis(),
                watch.newestFile(),
                watch.newestMillis())
        && new ServedFiles(setup.sides().target()).originOf(file).isEmpty();
  }

  /** The entry's metadata file, or without a catalog the folder's newest. */
  private static Set<String> targetPointers(MigrationSetup setup, TableTask task) {
    Set<String> files = new HashSet<>();
    if (task.table().targetName().isPresent()) {
      setup
          .catalogs()
          .target()
          .orElseThrow()
          .pointer(task.table().targetName().get())
          .ifPresent(files::add);
      return files;
    }
    String folder = task.table().metadataFolders().get(0);
    for (String name :
        TableLocator.newestNames(TableLocator.metadataNames(setup.sides().target(), folder))) {
      files.add(Locations.join(folder, name));
    }
    return files;
  }

  /**
   * Does nothing if the table is being worked on. If the catch-up finds nothing wrong, {@code
   * examined} are known to be no commits of the target.
   */
  void startCatchUp(Replica replica, Set<String> examined) {
    if (replica.tryBegin(Replica.Work.QUEUED)) {
      // Mending reads the whole table, so it may take as long as a first copy.
      boolean isShort = replica.hasCopy() && replica.health().damage().isEmpty();
      run.lanes()
          .submit(
              isShort ? Lanes.Lane.CATCH_UPS : Lanes.Lane.FIRST_COPIES,
              () -> work(replica, (setup, task) -> catchUp(replica, setup, task, examined)));
    }
  }

  /** A table that waits for its turn to be pruned is still caught up meanwhile. */
  private void startPruningIfDue(Replica replica) {
    if (isPruningDue(replica)) {
      run.lanes()
          .submitOnce(
              Lanes.Lane.PRUNING,
              replica,
              () -> {
                if (isPruningDue(replica) && replica.tryBegin(Replica.Work.RUNNING)) {
                  work(replica, (setup, task) -> prune(replica, setup, task));
                }
              });
    }
  }

  private boolean isPruningDue(Replica replica) {
    return run.request().pruneAfter().isPresent()
        && !replica.isLetGo()
        && replica.pruning().isDue(run.clock().now());
  }

  /** Runs the work that the caller has begun on a table, and leaves the table idle. */
  private void work(Replica replica, BiConsumer<MigrationSetup, TableTask> step) {
    replica.goOnTo(Replica.Work.RUNNING);
    try (Connections.Connection connection = run.connections().use()) {
      Optional<TableTask> task = replica.task();
      if (task.isPresent() && replica.isDue() && !run.isCancelled(replica)) {
        step.accept(run.setup(connection), task.get());
      }
    } catch (RuntimeException e) {
      fail(replica, IcetugException.expected(e));
    } finally {
      replica.goOnTo(Replica.Work.IDLE);
    }
  }

  private void catchUp(
      Replica replica, MigrationSetup setup, TableTask task, Set<String> examined) {
    RunContext context = run.newContext(replica);
    TableRecord record = run.states(setup).open(task.table().key(), context.warnings());
    Optional<ReplicaDamage> damage = run.damages().beforeMove(replica, record);
    long abandonedBefore = TemporaryFile.abandonedSoFar();
    TableOutcome outcome =
        run.attempt(
            context,
            replica.ref().name(),
            watched -> new TableMigration(setup).run(task, record, HeadStart.NONE, watched));
    if (TemporaryFile.abandonedSoFar() > abandonedBefore) {
      replica.pruning().noteLeftovers();
    }
    replica.noteRecord(record);
    replica.health().addCopied(outcome.copy());
    run.warn(replica, context.warnings());
    if (outcome.outcome() == TableOutcome.Outcome.FAILED) {
      replica.mayHavePublished(record.versions());
      run.damages().afterFailedMove(replica, record);
      fail(replica, outcome.error().orElseGet(() -> failedVerification(outcome)));
      return;
    }
    String file = outcome.targetMetadata().orElseThrow();
    Set<String> pointers = new HashSet<>(examined);
    pointers.add(file);
    record.serverFile().ifPresent(pointers::add);
    long written = record.versions().get(record.versions().size() - 1).lastUpdatedMillis();
    replica.take(
        task,
        record.versions(),
        new Replica.Held(outcome.sourceMetadata().orElseThrow(), written, pointers),
        outcome.lag().orElseThrow());
    replica.health().noteMended(damage);
    run.succeed(replica);
    replica.pruning().noteVersion(file);
    if (outcome.outcome() == TableOutcome.Outcome.MIGRATED) {
      run.tell(
          Event.Kind.REPLICATED,
          outcome.name(),
          "Verified %s; copied %s (%s)."
              .formatted(
                  file,
                  Quantities.count(outcome.copy().copied(), "file"),
                  Quantities.bytes(outcome.copy().bytes())));
    }
    // A table that is never idle is pruned too.
    if (isPruningDue(replica)) {
      prune(replica, setup, task);
    }
  }

  static IcetugException failedVerification(TableOutcome outcome) {
    Verification check = outcome.verification().orElseThrow();
    return new IcetugException(
        check.codes().contains(FindingCode.INACCESSIBLE)
            ? ErrorCode.STORAGE_FAILURE
            : ErrorCode.DAMAGED_TARGET,
        outcome.name(),
        "The new version did not pass, and was not published. %s."
            .formatted(outcome.reason().orElseThrow()),
        "If this persists, run verify for the table.");
  }

  /** A stopped table keeps its task, so that no other is admitted to its folder. */
  private void fail(Replica replica, IcetugException reason) {
    run.fail(replica, reason);
    if (replica.health().phase() != ReplicaStatus.Phase.STOPPED) {
      replica.forgetTask();
    }
  }

  /** A failure to prune leaves the replica as good as it was, so it is only a warning. */
  private void prune(Replica replica, MigrationSetup setup, TableTask task) {
    Moment began = run.clock().now();
    Duration readBefore = run.claims().readingTime();
    RunContext context = run.newContext(replica);
    PruneSettings request =
        new PruneSettings(run.request().pruneAfter().orElseThrow(), replica.pruning().mode(), 0);
    PruneOutcome outcome;
    try {
      outcome =
          new TablePruning(setup, run.states(setup), request, run.claims()).run(task, context);
    } catch (IcetugException e) {
      outcome = PruneOutcome.stopped(task.table().name(), e);
    }
    Moment now = run.clock().now();
    // Reading the other tables has a share of the time of its own.
    Duration reading = run.claims().readingTime().minus(readBefore);
    replica.pruning().notePruned(outcome, now.since(began).minus(reading), run.request(), now);
    run.warn(replica, context.warnings());
    if (outcome.due().files() > 0) {
      run.tell(
          Event.Kind.PRUNED,
          outcome.name(),
          "Deleted %s (%s) that the source has removed."
              .formatted(
                  Quantities.count(outcome.due().files(), "file"),
                  Quantities.bytes(outcome.due().bytes())));
    }
    if (outcome.error().isPresent() && !run.isCancelled(replica)) {
      run.tell(
          Event.Kind.WARNING,
          outcome.name(),
          "Cannot prune. " + outcome.error().get().getMessage());
    }
  }
}
