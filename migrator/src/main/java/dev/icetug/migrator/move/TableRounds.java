package dev.icetug.migrator.move;

import dev.icetug.core.Cancellation;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.location.PrefixMap;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.catalog.CatalogTables;
import dev.icetug.migrator.cutover.Fence;
import dev.icetug.migrator.cutover.Prepared;
import dev.icetug.migrator.cutover.Retirement;
import dev.icetug.migrator.cutover.TableCutover;
import dev.icetug.migrator.cutover.WaveMember;
import dev.icetug.migrator.source.Lag;
import dev.icetug.migrator.source.LiveSource;
import dev.icetug.migrator.source.TablePointer;
import dev.icetug.migrator.source.TableRef;
import dev.icetug.migrator.state.AuditEvent;
import dev.icetug.migrator.state.Evidence;
import dev.icetug.migrator.state.TableRecord;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.migrator.table.OpenTable;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.migrator.table.TableOutcome.Outcome;
import dev.icetug.migrator.table.TableTask;
import dev.icetug.migrator.target.Discard;
import dev.icetug.migrator.target.GuardedCopy;
import dev.icetug.migrator.target.SharedData;
import dev.icetug.migrator.target.TargetInspector;
import dev.icetug.migrator.target.TargetState;
import dev.icetug.rewriter.metadata.TableOutline;
import dev.icetug.verifier.findings.Verification;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * The rounds of one table's migration. A round moves one pinned version, and is repeated if the
 * source or the target's entry gets a commit during it. A table that is to be retired, or whose
 * entry cannot be moved between two commits, ends with a round behind a fence.
 */
final class TableRounds implements WaveMember {
  /** How often to catch up with a writer before giving up on registering without a fence. */
  private static final int ROUNDS = 3;

  private final MigrationSetup setup;
  private final MoveSettings request;
  private final TableTask task;
  private final TableRecord record;
  private final RunContext context;
  private final TableOutcome.Builder report;
  private final LiveSource source;
  private final Discard discard;
  private final HeadStart start;
  private final Function<Outcome, TableOutcome> ending;
  private String pinnedFile = "";
  private String pinnedCopy = "";
  private Round last = Round.NONE;
  private boolean sharedData;
  private boolean mayBeInPlace;

  /** What the round behind the fence holds open until the end. */
  private final List<Runnable> closers = new ArrayList<>();

  /** {@code ending} saves the outcome. */
  TableRounds(
      MigrationSetup setup,
      TableTask task,
      TableRecord record,
      RunContext context,
      TableOutcome.Builder report,
      HeadStart start,
      Function<Outcome, TableOutcome> ending) {
    this.start = start;
    this.ending = ending;
    this.setup = setup;
    this.request = setup.request();
    this.task = task;
    this.record = record;
    this.context = context;
    this.report = report;
    this.source = new LiveSource(setup.sources(), task.ref());
    this.discard = new Discard(setup, task);
  }

  /** Does all that needs no fence. */
  Prepared prepare() {
    start.verifyJob().ifPresent(source::useResultsOf);
    boolean retires = request.retireSource() && task.ref() instanceof TableRef.InCatalog;
    if (retires && (request.together() || !movesInPlace())) {
      return catchUp() ? this : new Prepared.Ended(end(Outcome.FAILED));
    }
    int rounds = request.replica() ? 1 : ROUNDS;
    for (int count = 0; count < rounds && last.hasMoreToDo(); count++) {
      follow(this::register);
    }
    if (last.outcome().isEmpty() && (retires || (!request.replica() && movesInPlace()))) {
      return this;
    }
    Outcome outcome = last.outcome().orElseThrow(this::stillWritten);
    if (outcome != Outcome.FAILED) {
      reportLag();
    }
    return new Prepared.Ended(end(outcome));
  }

  private boolean movesInPlace() {
    return task.table()
        .candidate()
        .filter(copy -> new Retirement(setup, task.ref(), copy).movesInPlace())
        .isPresent();
  }

  @Override
  public Fence fence() {
    return new Fence(
        new CatalogTables(setup.catalogs().source().orElseThrow()),
        task.ref().identifier().orElseThrow(),
        new CatalogTables(setup.catalogs().target().orElseThrow()),
        task.table().targetName().orElseThrow());
  }

  @Override
  public Warnings warnings() {
    return context.warnings();
  }

  @Override
  public TableOutcome.Builder report() {
    return report;
  }

  @Override
  public boolean catchUp() {
    if (!last.fullyVerified()
        || !setup.sources().read(task.ref(), new Warnings()).file().equals(pinnedFile)) {
      follow(
          (table, round) -> {
            cutover(table).requireAcceptable();
            return round;
          });
    }
    return last.moved().succeeded();
  }

  @Override
  public boolean establishAgain() {
    // Only the proof knows the versions at which files were equal.
    source.forgetReads();
    follow(this::recheck);
    return last.moved().succeeded();
  }

  /** A pass leaves the round as it is, whose verification says what this run has read. */
  private Round recheck(OpenTable table, Round round) {
    // --reread and --overwrite doubt earlier runs, and by now the proof is this run's own.
    MoveSettings trusting = request.toBuilder().reread(false).overwrite(false).build();
    TargetState target = inspector(table).inspect(discard.files());
    MoveExecutor executor = new MoveExecutor(trusting, table, target, record);
    executor.proof().requireUndamaged();
    MoveResult checked =
        executor.execute(new MovePlan.Recheck(request.level(), false), Optional.empty());
    if (!checked.succeeded()) {
      audit(table, checked);
      return round.after(asPublished(checked), target);
    }
    cutover(table).requireFenceable();
    return round;
  }

  @Override
  public Optional<Finished> finish(CatalogEntry fenced, Cancellation window) {
    if (!last.fullyVerified()) {
      throw new IllegalStateException("A table was fenced before all of it was established");
    }
    boolean inPlace = mayBeInPlace && fence().holdsTarget(fenced);
    // A job may have created the name again, so the entry is read by the name that it has now.
    LiveSource frozen =
        new LiveSource(setup.sources(), TableRef.InCatalog.named(fenced.name())).behindFence();
    closers.add(frozen::close);
    OpenTable table =
        new OpenTable(
            setup,
            task,
            frozen,
            new RunContext(
                context.parallel().cancelledBy(window), context.progress(), context.warnings()));
    closers.add(0, table::close);
    table.followsAtTarget(pinnedCopy);
    if (!table.sourceMetadata().equals(fenced.pointer())) {
      throw fence().taken();
    }
    if (!fenced.pointer().equals(pinnedFile)) {
      last = moveVersion(table, (unused, round) -> round);
      last.addTo(report, task);
    }
    return last.moved().succeeded()
        ? Optional.of(cutover(table).behindFence(fenced, inPlace))
        : Optional.empty();
  }

  /** Runs one round. {@code next} is the step after a version has passed. */
  private void follow(BiFunction<OpenTable, Round, Round> next) {
    last = source.follow(() -> attempt(next), round -> round.moved().verification());
    last.addTo(report, task);
  }

  private Round attempt(BiFunction<OpenTable, Round, Round> next) {
    if (discard.needsLookup()) {
      prepareDiscard();
    }
    try (OpenTable table = new OpenTable(setup, task, source, context)) {
      mayBeInPlace =
          table.targetEntry().filter(entry -> !setup.isAtTarget(entry.pointer())).isPresent();
      return moveVersion(table, next);
    }
  }

  private Round moveVersion(OpenTable table, BiFunction<OpenTable, Round, Round> next) {
    pinnedFile = table.sourceMetadata();
    pinnedCopy = table.targetMetadata();
    report
        .sourceMetadata(pinnedFile)
        .targetMetadata(pinnedCopy)
        .size(table.pinned().outline().currentSize());
    try {
      Round round = move(table, start.rewrite(), last);
      return round.moved().succeeded() ? next.apply(table, round) : round;
    } catch (IcetugException e) {
      throw LostCommits.addTo(e, table, request);
    }
  }

  private void prepareDiscard() {
    try (OpenTable table = new OpenTable(setup, task, source, context)) {
      discard.lookUp(inspector(table));
      if (discard.mustSetAside()) {
        try {
          discard.setAside(table, inspector(table));
        } finally {
          discard.keptIn().ifPresent(report::discarded);
        }
      }
    }
  }

  private Round move(OpenTable table, Optional<StagedRewrite> staged, Round before) {
    TargetState target = inspector(table).inspect(discard.files());
    MoveExecutor executor = new MoveExecutor(request, table, target, record);
    if (before.fullyVerified()) {
      // Another command has found damage that this run's pass did not show.
      executor.proof().requireUndamaged();
    }
    MovePlanner planner = MovePlanner.of(request, table, executor.proof(), before.fullyVerified());
    MovePlan plan = planner.plan(target);
    MoveResult moved = executor.execute(plan, staged);
    if (!moved.succeeded()) {
      moved = executor.repairOrFail(plan, moved, planner);
    }
    audit(table, moved);
    Round round = before.after(asPublished(moved), target);
    if (!moved.succeeded()) {
      return round;
    }
    discard.keptIn().ifPresent(report::discarded);
    discard.mark(table, inspector(table));
    // Every file is looked at once in a run, by the round that verifies the whole table.
    sharedData = sharedData || sharesData(table, round.fullyVerified() && !before.fullyVerified());
    if (sharedData && request.replica()) {
      throw SharedData.noReplica(
          table.pinned().outline().location(), task.table().key().targetLocation());
    }
    return round;
  }

  private void audit(OpenTable table, MoveResult moved) {
    TableOutline outline = table.pinned().outline();
    moved
        .verification()
        .ifPresent(
            check ->
                record.note(
                    AuditEvent.verified(
                        task.table().name(),
                        check,
                        outline.lastUpdatedMillis(),
                        outline.currentSize())));
  }

  private TargetInspector inspector(OpenTable table) {
    return new TargetInspector(setup, table, record.versions());
  }

  /**
   * It matters only to a catalog and to a replica, and the verification has usually ruled it out.
   */
  private boolean sharesData(OpenTable table, boolean fullyVerified) {
    if (task.table().targetName().isEmpty() && !request.replica()) {
      return false;
    }
    Verification.Sharing found =
        record.versions().stream()
            .filter(version -> version.file().equals(table.targetMetadata()))
            .flatMap(version -> version.evidence().stream())
            .map(Evidence::sharing)
            .findFirst()
            .orElse(Verification.Sharing.UNKNOWN);
    // A marker that fails for a moment must not stop a replica, which was probed when it was
    // admitted.
    if (found == Verification.Sharing.NO
        || (found == Verification.Sharing.UNKNOWN && request.replica())) {
      return false;
    }
    PrefixMap map = task.table().map();
    if (record.copied().shared() > 0
        || SharedData.between(table.sides(), table.pinned().outline(), map)) {
      return true;
    }
    if (fullyVerified) {
      return SharedData.inAnyFile(table.sides(), table.sourceMetadata(), map, context.parallel());
    }
    // A catch-up reads no older file. The entry shows what the run that did has found.
    return table
        .targetEntry()
        .filter(entry -> GuardedCopy.isGuarded(table.sides().target(), entry.pointer()))
        .isPresent();
  }

  private Round register(OpenTable table, Round round) {
    if (task.table().targetName().isEmpty()) {
      table.requireInSource();
      return round.after(TableCutover.Result.NO_CATALOG);
    }
    context.cancellation().check();
    return round.after(cutover(table).register(round.fullyVerified()));
  }

  private TableCutover cutover(OpenTable table) {
    return new TableCutover(setup, table, record, discard.files(), sharedData);
  }

  private static MoveResult asPublished(MoveResult moved) {
    return new MoveResult(
        moved.rewrite(),
        moved.verification().map(check -> check.withStatus(Verification.VersionStatus.CURRENT)),
        moved.changed());
  }

  /** Without {@code --allow-behind}, a cutover ends only when the source has no later version. */
  private void reportLag() {
    if (request.allowBehind()) {
      TablePointer current = setup.sources().read(task.ref(), new Warnings());
      boolean movedInPlace =
          task.ref() instanceof TableRef.InCatalog && setup.isAtTarget(current.file());
      report.lag(movedInPlace ? Lag.NONE : setup.sources().lag(task.ref(), pinnedFile, current));
    } else if (task.table().targetName().isPresent()) {
      report.lag(Lag.NONE);
    }
  }

  private IcetugException stillWritten() {
    String name = task.table().name();
    if (request.allowBehind()) {
      return new IcetugException(
          ErrorCode.POINTER_MOVED,
          name,
          "The target catalog's entry for %s changed during the run, or still serves the source's writers, so it cannot be moved to an older version."
              .formatted(name),
          "Stop its writers and run the command again.");
    }
    return new IcetugException(
        ErrorCode.POINTER_MOVED,
        name,
        "%s is still being written: it moved on during each of %d catch-ups."
            .formatted(name, ROUNDS),
        "Add --allow-behind to register the newest verified version, or --retire-source to cut"
            + " over.");
  }

  @Override
  public TableOutcome end(Outcome outcome) {
    closers.forEach(Runnable::run);
    source.close();
    return ending.apply(outcome);
  }
}
