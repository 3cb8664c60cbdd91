package dev.icetug.migrator.move;

import dev.icetug.copy.CopyList;
import dev.icetug.copy.CopyResult;
import dev.icetug.copy.Replacements;
import dev.icetug.copy.SharedDistCp;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.storage.WorkFolder;
import dev.icetug.migrator.catalog.TableNames;
import dev.icetug.migrator.cutover.Prepared;
import dev.icetug.migrator.cutover.Wave;
import dev.icetug.migrator.cutover.WindowEstimate;
import dev.icetug.migrator.proof.Proof;
import dev.icetug.migrator.result.Change;
import dev.icetug.migrator.source.LiveSource;
import dev.icetug.migrator.source.TableRef;
import dev.icetug.migrator.state.TableRecord;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.migrator.table.OpenTable;
import dev.icetug.migrator.table.PlannedTable;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.migrator.table.TableOutcome.Outcome;
import dev.icetug.migrator.table.TableTask;
import dev.icetug.migrator.target.TargetInspector;
import dev.icetug.migrator.target.TargetState;
import dev.icetug.rewriter.RewriteResult;
import dev.icetug.verifier.mapreduce.VerifyJob;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Moves one table: inspect the target, plan, execute, cut over. Every step starts from what the
 * target holds, so the same call begins a move, resumes a killed one, or catches up.
 */
public final class TableMigration {

  private final MigrationSetup setup;
  private final MoveSettings request;

  public TableMigration(MigrationSetup setup) {
    this.setup = setup;
    this.request = setup.request();
  }

  /** Moves the table and saves its outcome. A failure is an outcome too. */
  public TableOutcome run(TableTask task, TableRecord record, HeadStart start, RunContext context) {
    return Wave.alone(
        prepare(task, record, start, context), request.maxWindow(), context.parallel());
  }

  /** Does the part of {@link #run} that needs no fence. */
  public Prepared prepare(TableTask task, TableRecord record, HeadStart start, RunContext context) {
    record.addCopied(start.copied());
    TableOutcome.Builder report =
        TableOutcome.builder(task.ref(), context.warnings())
            .sourceMetadata(task.table().sourceMetadata());
    TableRounds rounds =
        new TableRounds(
            setup,
            task,
            record,
            context,
            report,
            start,
            outcome -> end(report, outcome, record, start, context));
    try {
      record.begin(sourceEntry(task.ref()), task.table().sourceMetadata());
      return PointerMending.around(rounds::prepare, setup, task.table(), record, context);
    } catch (RuntimeException e) {
      report.error(IcetugException.expected(e));
      return new Prepared.Ended(rounds.end(Outcome.FAILED));
    }
  }

  private TableOutcome end(
      TableOutcome.Builder report,
      Outcome outcome,
      TableRecord record,
      HeadStart start,
      RunContext context) {
    if (!start.equals(HeadStart.NONE)) {
      MoveStaging.discardStaging(record.work(), context);
    }
    TableOutcome result = report.copy(record.copied()).build(outcome);
    if (request.replica() && outcome == Outcome.FAILED) {
      record.foldEventsOfRetry();
    } else if (request.replica() && result.change() == Change.CATCH_UP) {
      record.thinEventsOfCatchUp();
    }
    result.saveTo(record);
    return result;
  }

  /**
   * Refuses a table whose target is in the way, and else returns the task with what it may discard.
   * It writes nothing.
   */
  public TableTask requireTargetFree(TableTask task, TableRecord record, RunContext context) {
    return task.withDiscardable(withPlan(task, record, context, Planned::discardable));
  }

  /**
   * Says what {@link #run} would copy, and writes nothing. {@code onPlanned} is called again if
   * maintenance overtakes it.
   */
  public TableOutcome dryRun(
      TableTask task, TableRecord record, RunContext context, Consumer<PlannedTable> onPlanned) {
    try (LiveSource source = new LiveSource(setup.sources(), task.ref())) {
      TableOutcome.Builder report = TableOutcome.builder(task.ref(), context.warnings());
      try {
        return report.build(
            source.follow(
                () ->
                    withPlan(
                        task,
                        record,
                        source,
                        context,
                        planned -> dryRun(planned, record, report, onPlanned))));
      } catch (IcetugException e) {
        if (report.build().plan().isEmpty()) {
          throw e;
        }
        return report.error(e).build(Outcome.FAILED);
      }
    }
  }

  private Outcome dryRun(
      Planned planned,
      TableRecord record,
      TableOutcome.Builder report,
      Consumer<PlannedTable> onPlanned) {
    OpenTable table = planned.table();
    MovePlan plan = planned.plan();
    MoveStaging staging =
        new MoveStaging(request, table, planned.target(), record.work(), List.of());
    RewriteResult rewrite =
        staging.dryRun(plan.isUpToDate() ? Optional.of(planned.target().file()) : plan.buildsOn());
    report
        .sourceMetadata(table.sourceMetadata())
        .targetMetadata(table.targetMetadata())
        .size(table.pinned().outline().currentSize())
        .plan(rewrite)
        .change(plannedChange(planned));
    if (request.retireSource()) {
      report.window(WindowEstimate.ofTable(planned.took()));
    }
    if (planned.target().kind() == TargetState.Kind.TO_DISCARD) {
      report.discarded(planned.target().file());
    }
    if (!rewrite.problems().isEmpty()) {
      throw IcetugException.combining(rewrite.problems());
    }
    Replacements replacements =
        plan.isUpToDate() ? Replacements.NONE : staging.findReplacements(plan.buildsOn());
    onPlanned.accept(
        new PlannedTable(table.task().ref(), table.sides().source(), table.pinned(), replacements));
    return plan.isUpToDate() ? Outcome.UP_TO_DATE : Outcome.PLANNED;
  }

  private Change plannedChange(Planned planned) {
    TableTask task = planned.table().task();
    if (setup.wouldRetire(task.ref(), task.table().targetName())) {
      return Change.RETIREMENT;
    }
    if (!planned.plan().isUpToDate()) {
      return planned.target().changeByCopying();
    }
    TargetState.Entry entry = planned.target().entry();
    return entry == TargetState.Entry.ABSENT || entry == TargetState.Entry.ELSEWHERE
        ? Change.REGISTRATION
        : Change.NONE;
  }

  /**
   * Rewrites the table and hands its data files to a job that many tables share. {@link #run} goes
   * on from there.
   */
  public Optional<StagedRewrite> stageFor(
      SharedDistCp job, TableTask task, TableRecord record, RunContext context) {
    try {
      return withPlan(task, record, context, planned -> stage(job, planned, record));
    } catch (IcetugException e) {
      if (e.code().category() != ErrorCode.Category.REFUSED) {
        throw e;
      }
      // The table's own run repairs what it can, and reports the rest.
      return Optional.empty();
    }
  }

  private Optional<StagedRewrite> stage(SharedDistCp job, Planned planned, TableRecord record) {
    OpenTable table = planned.table();
    MovePlan plan = planned.plan();
    // The job cannot use credentials that a catalog vends for one table.
    // Nor does it hold a file that was copied before to its proof.
    boolean copiesAgain =
        Proof.of(record).damage().isPresent()
            || (plan.buildsOn().isEmpty() && !record.versions().isEmpty());
    if (plan.isUpToDate()
        || copiesAgain
        || !table.sides().source().settings().equals(setup.sides().source().settings())) {
      return Optional.empty();
    }
    WorkFolder work = record.work();
    MoveExecutor executor = new MoveExecutor(request, table, planned.target(), record);
    RewriteResult rewrite = executor.staging().rewrite(plan.buildsOn());
    try (CopyList list =
        CopyList.ofPlan(table.sides(), work.storage(), MoveStaging.stagingFolder(work))) {
      job.add(list, work, executor.copyOptions().build(), table.context());
    }
    return Optional.of(new StagedRewrite(rewrite, plan.buildsOn()));
  }

  /**
   * Copies the table without publishing it, and hands its reads to a job that many tables share.
   * {@link #run} goes on from there, and reports whatever stood in the way.
   */
  public HeadStart copyFor(
      VerifyJob job, TableTask task, TableRecord record, HeadStart earlier, RunContext context) {
    record.addCopied(earlier.copied());
    Optional<StagedRewrite> rewrite;
    try {
      rewrite =
          withPlan(
              task, record, context, planned -> copyAhead(job, planned, record, earlier.rewrite()));
    } catch (IcetugException e) {
      if (e.code().isOutage()) {
        throw e;
      }
      rewrite = Optional.empty();
    }
    // The table's own copy counts the files that were there before.
    CopyResult copied = new CopyResult(record.copied().copied(), record.copied().bytes(), 0, 0, 0);
    return new HeadStart(rewrite, copied, Optional.of(job));
  }

  private Optional<StagedRewrite> copyAhead(
      VerifyJob job, Planned planned, TableRecord record, Optional<StagedRewrite> staged) {
    if (!job.reaches(planned.table().sides()) || !planned.discardable().isEmpty()) {
      return staged;
    }
    return new CopyAhead(request, planned.table(), planned.target(), record)
        .addTo(job, planned.plan(), staged);
  }

  /** A pinned version, what the target holds, and a plan that is no refusal. */
  private record Planned(
      OpenTable table, TargetState target, MovePlan plan, Set<String> discardable, Duration took) {}

  private <R> R withPlan(
      TableTask task, TableRecord record, RunContext context, Function<Planned, R> step) {
    try (LiveSource source = new LiveSource(setup.sources(), task.ref())) {
      return source.follow(() -> withPlan(task, record, source, context, step));
    }
  }

  private <R> R withPlan(
      TableTask task,
      TableRecord record,
      LiveSource source,
      RunContext context,
      Function<Planned, R> step) {
    long start = System.nanoTime();
    try (OpenTable table = new OpenTable(setup, task, source, context)) {
      TargetInspector inspector = new TargetInspector(setup, table, record.versions());
      Set<String> discardable = new HashSet<>();
      if (request.discardTargetCommits()) {
        inspector.ownCommits().forEach(version -> discardable.add(version.file()));
      }
      TargetState target = inspector.inspect(discardable);
      MovePlan plan = MovePlanner.of(request, table, Proof.of(record), false).plan(target);
      if (plan instanceof MovePlan.Refuse refuse) {
        throw LostCommits.addTo(refuse.reason(), table, request);
      }
      return step.apply(
          new Planned(
              table, target, plan, discardable, Duration.ofNanos(System.nanoTime() - start)));
    }
  }

  private static String sourceEntry(TableRef ref) {
    return ref instanceof TableRef.InCatalog inCatalog ? TableNames.quoted(inCatalog.entry()) : "";
  }
}
