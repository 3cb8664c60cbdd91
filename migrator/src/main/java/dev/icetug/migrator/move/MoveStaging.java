package dev.icetug.migrator.move;

import dev.icetug.copy.CopyList;
import dev.icetug.copy.Replacements;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Parallel;
import dev.icetug.core.RunContext;
import dev.icetug.core.TemporaryFolder;
import dev.icetug.core.location.Locations;
import dev.icetug.core.plan.Plan;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.WorkFolder;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.migrator.table.OpenTable;
import dev.icetug.migrator.target.TargetState;
import dev.icetug.rewriter.RewriteOptions;
import dev.icetug.rewriter.RewriteResult;
import dev.icetug.rewriter.Rewriter;
import dev.icetug.rewriter.StagingArea;
import java.util.List;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** Rewrites a table's files into a staging folder, for a move or for its plan. */
final class MoveStaging {
  private final MoveSettings request;
  private final OpenTable table;
  private final TargetState target;
  private final WorkFolder work;
  private final List<String> damaged;

  /** {@code damaged} are the files at the target that a check has named. */
  MoveStaging(
      MoveSettings request,
      OpenTable table,
      TargetState target,
      WorkFolder work,
      List<String> damaged) {
    this.damaged = damaged;
    this.request = request;
    this.table = table;
    this.target = target;
    this.work = work;
  }

  RewriteResult reuseOrRewrite(Optional<String> base, Optional<StagedRewrite> staged) {
    boolean reusable =
        staged.isPresent()
            && staged.get().base().equals(base)
            && staged.get().result().header().sourceMetadata().equals(table.sourceMetadata())
            && work.storage().file(Locations.join(stagingFolder(work), Plan.FILE_NAME)).isPresent();
    return reusable ? staged.get().result() : rewrite(base);
  }

  /**
   * Stages the rewritten files. After an interrupted run, those that reached the target are
   * adopted.
   */
  RewriteResult rewrite(Optional<String> base) {
    // It has its recorded checksum, if only because it has just been mended.
    boolean newestIsIntact =
        target.kind() == TargetState.Kind.CURRENT && target.known().isPresent();
    boolean mayBeResumed =
        base.isPresent()
            || table.sides().target().mayHoldFiles(Locations.parent(table.targetMetadata()));
    return rewrite(
        base,
        rewriteOptions(request)
            .staging(stagingFolder(work))
            .adoptLeftovers(mayBeResumed)
            .damaged(
                damaged.stream()
                    .filter(file -> !newestIsIntact || !file.equals(target.file()))
                    .toList())
            .adoptNewest(newestIsIntact)
            .lastingFirst(true));
  }

  RewriteResult dryRun(Optional<String> base) {
    return rewrite(base, rewriteOptions(request).dryRun(true));
  }

  private RewriteResult rewrite(Optional<String> base, RewriteOptions.Builder options) {
    if (base.isPresent()) {
      options.since(
          target.kind() == TargetState.Kind.TO_DISCARD
              ? new RewriteOptions.DiscardedTarget(base.get())
              : new RewriteOptions.VerifiedTarget(base.get()));
    }
    return Rewriter.rewrite(
        table.sidesForRewriting(),
        table.context(),
        table.pinned(),
        table.relocation(),
        options.build());
  }

  static RewriteOptions.Builder rewriteOptions(MoveSettings request) {
    return RewriteOptions.builder()
        .refuseArchived(true)
        .givenUp(request.givenUp())
        .currentSnapshotOnly(request.equivalence().currentSnapshotOnly())
        .allowDormantDeletes(request.equivalence().allowDormantDeletes());
  }

  static String stagingFolder(WorkFolder work) {
    return work.resolve("staging");
  }

  /** Staged files can be made again, and staged metadata must not be taken for a table. */
  static void discardStaging(WorkFolder work, RunContext context) {
    tidy(() -> StagingArea.remove(work.storage(), stagingFolder(work), context.parallel()));
    tidy(() -> work.storage().delete(work.location()));
  }

  /** What is left over is only clutter, and must not hide how the move itself ended. */
  static void tidy(Runnable step) {
    try {
      step.run();
    } catch (IcetugException e) {
      LoggerFactory.getLogger(MoveStaging.class).warn("Cannot remove leftovers", e);
    }
  }

  /**
   * A rewritten file can be compared only once it exists, so the table is staged on the local disk.
   */
  Replacements findReplacements(Optional<String> base) {
    Storage storage = table.sides().target();
    if (!storage.mayHoldFiles(table.table().key().targetLocation())
        && !storage.mayHoldFiles(Locations.parent(table.targetMetadata()))) {
      return Replacements.NONE;
    }
    String staging = TemporaryFolder.newName("icetug-plan-");
    Storage local = table.sides().storageFor(staging);
    Parallel parallel = table.context().parallel();
    boolean compares = request.overwrite() && !request.trustSizes();
    try {
      rewrite(base, rewriteOptions(request).staging(staging).scratch(true).adoptLeftovers(true));
      try (CopyList list = CopyList.ofPlan(table.sides(), local, staging)) {
        return Replacements.find(
            list,
            compares ? Replacements.DataFiles.COMPARE : Replacements.DataFiles.TRUST_SIZES,
            parallel);
      }
    } finally {
      tidy(() -> StagingArea.remove(local, staging, parallel.uncancellable()));
    }
  }
}
