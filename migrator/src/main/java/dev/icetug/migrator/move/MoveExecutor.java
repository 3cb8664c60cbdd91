package dev.icetug.migrator.move;

import com.google.common.base.Suppliers;
import dev.icetug.copy.Backups;
import dev.icetug.copy.Copier;
import dev.icetug.copy.CopyList;
import dev.icetug.copy.CopyOptions;
import dev.icetug.copy.CopyProof;
import dev.icetug.copy.CopyRecorder;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Quantities;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.Checksum;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.LostBytes;
import dev.icetug.core.storage.WorkFolder;
import dev.icetug.core.storage.compare.Contents;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.migrator.proof.Damage;
import dev.icetug.migrator.proof.OwnCopy;
import dev.icetug.migrator.proof.Proof;
import dev.icetug.migrator.state.Evidence;
import dev.icetug.migrator.state.KnownVersion;
import dev.icetug.migrator.state.TableRecord;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.migrator.table.OpenTable;
import dev.icetug.migrator.target.SharedData;
import dev.icetug.migrator.target.TargetState;
import dev.icetug.rewriter.RewriteResult;
import dev.icetug.verifier.Verifier;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Findings;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.StagedMetadata;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.options.VerifyOptions.Level;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/** Carries out a plan: rewrite, copy, verify, and only then publish. */
final class MoveExecutor {
  private final MoveSettings request;
  private final OpenTable table;
  private final TargetState target;
  private final TableRecord record;
  private final WorkFolder work;
  private final Supplier<Proof> proof;
  private final OwnCopy own;

  MoveExecutor(MoveSettings request, OpenTable table, TargetState target, TableRecord record) {
    this.request = request;
    this.table = table;
    this.target = target;
    this.record = record;
    this.work = record.work();
    this.own = new OwnCopy(record, table.sides().target(), table.targetMetadata());
    this.proof = Suppliers.memoize(() -> Proof.of(record));
  }

  /** {@code staged} is used in place of a new rewrite if it is for the same version and base. */
  MoveResult execute(MovePlan plan, Optional<StagedRewrite> staged) {
    if (plan instanceof MovePlan.Refuse refuse) {
      if (target.kind() == TargetState.Kind.SOURCE_RESTORED) {
        record.forget(target.file());
      }
      throw refuse.reason();
    }
    record.requireHeld();
    proof.get().beginMove();
    if (plan instanceof MovePlan.Keep) {
      if (proof.get().damage().isPresent()) {
        proof.get().requireUndamaged();
      }
      return MoveResult.KEPT;
    }
    if (target.kind() != TargetState.Kind.EMPTY
        && !target.known().map(KnownVersion::complete).orElse(false)) {
      MoveStaging.tidy(table.targetFolder()::removeLeftovers);
    }
    if (plan instanceof MovePlan.CopyAll all) {
      return copyAll(all.level(), staged);
    }
    if (proof.get().damage().filter(Damage::wasFound).isPresent() && mayMend()) {
      return copyAll(request.level(), staged);
    }
    if (plan instanceof MovePlan.Recheck recheck) {
      return recheck(recheck);
    }
    try {
      return plan instanceof MovePlan.CatchUp catchUp
          ? rewriteAndCopy(
              plan.buildsOn(), staged, (files, metadata) -> verifyNew(catchUp, files, metadata))
          : catchUpAndRecheck((MovePlan.CatchUpAndRecheck) plan, staged);
    } catch (IcetugException e) {
      if (!revokeIfDamage(e) || !mayMend()) {
        throw e;
      }
      return copyAll(request.level(), Optional.empty());
    }
  }

  /** Builds on nothing at the target, and so supplies or mends whatever is wrong there. */
  private MoveResult copyAll(Level level, Optional<StagedRewrite> staged) {
    return rewriteAndCopy(
        Optional.empty(), staged, (files, metadata) -> verifyWhole(level, files, metadata));
  }

  private boolean mayMend() {
    boolean followsSource =
        target.kind() == TargetState.Kind.CURRENT || target.kind() == TargetState.Kind.BEHIND;
    return followsSource && own.mayBeMended();
  }

  /** A catch-up reads some files of the version that it builds on, and may find them damaged. */
  private boolean revokeIfDamage(IcetugException failure) {
    String file = failure.location();
    boolean missing =
        failure.code() == ErrorCode.MISSING_FILE || failure.code() == ErrorCode.EARLIER_RUN_UNKNOWN;
    boolean corrupt =
        failure.code() == ErrorCode.DAMAGED_FILE
            || failure.code() == ErrorCode.LIMIT_EXCEEDED
            || LostBytes.areCauseOf(failure);
    String recorded = table.sides().target().recordedName(file).orElse(file);
    if (!(missing || corrupt)
        || !request.mappings().isTarget(recorded, table.sides().target())
        || Locations.covers(work.location(), recorded)) {
      return false;
    }
    Findings findings = new Findings();
    findings.target(
        missing ? FindingCode.FILE_MISSING : FindingCode.FILE_CORRUPT, recorded, failure.problem());
    proof.get().revoke(findings.groups());
    table.source().forgetReads();
    return true;
  }

  /**
   * Tries once to mend a copy that did not pass. One that icetug did not make is refused as
   * damaged.
   */
  MoveResult repairOrFail(MovePlan plan, MoveResult failed, MovePlanner planner) {
    Verification check = failed.verification().orElseThrow();
    if (check.outcome() != Verification.Outcome.FAIL) {
      return failed;
    }
    record.dropEvidence();
    table.source().forgetReads();
    // An edit of the metadata file shows by its checksum, and not in the kind of the findings.
    boolean damaged =
        Proof.isDamage(check.findings()) || (own.wasPublished() && target.known().isEmpty());
    Optional<MovePlan> repair = planner.repair(plan, check, damaged && mayMend());
    if (repair.isPresent()) {
      return execute(repair.get(), Optional.empty());
    }
    if (target.known().isEmpty() && !(plan instanceof MovePlan.CopyAll)) {
      throw new IcetugException(
          ErrorCode.DAMAGED_TARGET,
          target.file(),
          "The copy that is already at the target, %s, is damaged, so nothing was published on top of it. %s."
              .formatted(target.file(), check.firstProblem().orElseThrow()),
          "Choose an empty target, or add --overwrite to replace what is wrong.");
    }
    return failed;
  }

  private MoveResult recheck(MovePlan.Recheck plan) {
    Verification check;
    try (MoveProof files = openFiles()) {
      check = verifyWhole(plan.level(), files, StagedMetadata.NONE);
    }
    if (check.outcome() != Verification.Outcome.PASS) {
      return MoveResult.checked(check);
    }
    if (plan.finishPublishing()) {
      return finishPublishing(check);
    }
    KnownVersion version = knownVersion(check, StagedMetadata.NONE);
    record.requireHeld();
    proof.get().passed(version, check);
    record.remember(version.completed());
    return MoveResult.checked(check);
  }

  /**
   * Supplies any older metadata file or version hint that a killed run left out. The table has just
   * passed.
   */
  private MoveResult finishPublishing(Verification passed) {
    return rewriteAndCopy(
        Optional.of(target.file()), Optional.empty(), (files, metadata) -> passed);
  }

  private MoveResult catchUpAndRecheck(
      MovePlan.CatchUpAndRecheck plan, Optional<StagedRewrite> staged) {
    if (plan.checkBaseFirst()) {
      Verification base;
      try (MoveProof files = openFiles()) {
        base =
            verify(
                plan.base(),
                files,
                StagedMetadata.NONE,
                verifyOptions().mode(VerifyOptions.ComparisonMode.EARLIER));
      }
      if (base.outcome() != Verification.Outcome.PASS) {
        return MoveResult.checked(base);
      }
    }
    return rewriteAndCopy(
        plan.buildsOn(), staged, (files, metadata) -> verifyWhole(plan.level(), files, metadata));
  }

  /**
   * Rewrites and copies the files added since the base version. Without a base, it copies every
   * file that the target lacks.
   */
  private MoveResult rewriteAndCopy(
      Optional<String> base,
      Optional<StagedRewrite> staged,
      BiFunction<MoveProof, StagedMetadata, Verification> verifier) {
    try {
      RewriteResult rewrite = staging().reuseOrRewrite(base, staged);
      try (CopyList list =
              CopyList.ofPlan(table.sides(), work.storage(), MoveStaging.stagingFolder(work));
          MoveProof files = openFiles()) {
        CopyProof proven = files.forCopy(base.isEmpty());
        Optional<Damage> damage = proof.get().damage();
        FileMending mending = new FileMending(own, target, proven, damage);
        Copier copier =
            new Copier(list, work, table.context(), copyOptions(proven).ownFiles(mending).build());
        try {
          Verification check =
              copyVerifyAndPublish(copier, metadata -> verifier.apply(files, metadata));
          boolean changed =
              target.kind() != TargetState.Kind.CURRENT
                  || copier.result().copied() > 0
                  || damage.filter(MoveExecutor::namesPointer).isPresent();
          return new MoveResult(Optional.of(rewrite), Optional.of(check), changed);
        } finally {
          record.addCopied(copier.result());
          warnOfReplacedFiles(copier);
          mending
              .mended()
              .report(
                  record,
                  Backups.ofDamage(work, table.sides().target()),
                  table.context().warnings());
        }
      }
    } finally {
      MoveStaging.tidy(
          () -> {
            record.requireHeld();
            MoveStaging.discardStaging(work, table.context());
          });
    }
  }

  /** {@link PointerMending} has written such a file again before the move began. */
  private static boolean namesPointer(Damage damage) {
    return damage.files().stream()
        .anyMatch(
            file ->
                MetadataFiles.isMetadataName(file) || file.endsWith(MetadataFiles.VERSION_HINT));
  }

  private Verification copyVerifyAndPublish(
      Copier copier, Function<StagedMetadata, Verification> verifier) {
    Copier.Unpublished copy = copier.copyFiles();
    if (request.replica() && copier.result().shared() > 0) {
      copy.endWithoutPublishing();
      throw SharedData.noReplica(
          table.table().key().sourceLocation(), table.table().key().targetLocation());
    }
    StagedMetadata metadata =
        new StagedMetadata(
            Optional.of(work.storage()), copy.heldBack(), Optional.of(table.targetMetadata()));
    Verification check = verifier.apply(metadata);
    if (check.outcome() != Verification.Outcome.PASS) {
      copy.endWithoutPublishing();
      return check;
    }
    table.requireInSource();
    KnownVersion version = knownVersion(check, metadata);
    record.requireHeld();
    proof.get().passed(version, check);
    record.beforePublishing(version);
    if (request.overwrite() && table.sides().target().file(table.targetMetadata()).isPresent()) {
      // Replace the newest file last: while it is stale, a rerun knows that the work is unfinished.
      copy.publish();
    } else {
      copy.publishNewestFirst();
    }
    record.remember(version.completed());
    saveSpare(metadata);
    MoveStaging.tidy(
        () -> {
          record.requireHeld();
          copier.discardJournal();
        });
    return check;
  }

  /** A copy is not mended after its cutover, so the cutover spends no time on a spare. */
  private void saveSpare(StagedMetadata metadata) {
    String staged = metadata.files().get(table.targetMetadata());
    if (staged == null || request.retireSource()) {
      return;
    }
    try {
      proof.get().spare().save(work.storage(), staged);
    } catch (IcetugException e) {
      proof.get().warnNotSaved(e, table.context().warnings());
    }
  }

  MoveStaging staging() {
    return new MoveStaging(
        request, table, target, work, proof.get().damage().map(Damage::files).orElse(List.of()));
  }

  /** The proof under which this executor's checks count. */
  Proof proof() {
    return proof.get();
  }

  MoveProof openFiles() {
    return new MoveProof(proof.get(), request, table, record);
  }

  /** A copy with damage is compared deeply enough to show that it is mended. */
  Level atLeastMending(Level level) {
    return proof
        .get()
        .damage()
        .map(Damage::mendedAt)
        .filter(needed -> needed.includes(level))
        .orElse(level);
  }

  /** The options for a DistCp job that many tables share. */
  CopyOptions.Builder copyOptions() {
    return copyOptions(
        MoveProof.forSharedJob(proof.get(), table.sides().target(), table.context().warnings()));
  }

  CopyOptions.Builder copyOptions(CopyProof files) {
    CopyOptions.Builder options =
        CopyOptions.builder()
            .overwrite(
                request.overwrite()
                    ? CopyOptions.Overwrite.TARGET_ONLY
                    : CopyOptions.Overwrite.NEVER)
            .trustSizes(request.trustSizes())
            .bandwidth(request.bandwidth())
            .neighbours(target.neighbours())
            .continuesCopy(target.kind() == TargetState.Kind.BEHIND)
            .preserve(request.equivalence().preserve())
            .recorder(recorder())
            .proof(files)
            .readBack(readsBack());
    request.distCp().ifPresent(options::distCp);
    return options;
  }

  /** With a verification job this process need not read the files, so only DistCp reads back. */
  private boolean readsBack() {
    return request.level().includes(Level.BYTES)
        && !request.reread()
        && (request.verifyJob().isEmpty() || request.distCp().isPresent());
  }

  CopyRecorder recorder() {
    return new MoveRecorder(table, record);
  }

  private Verification verifyWhole(Level level, MoveProof files, StagedMetadata metadata) {
    return verify(
        table.targetMetadata(), files, metadata, verifyOptions().level(atLeastMending(level)));
  }

  /**
   * Verifies only the new files, and keeps the earlier result on whether older files share storage
   * with the source.
   */
  private Verification verifyNew(MovePlan.CatchUp plan, MoveProof files, StagedMetadata metadata) {
    Verification check =
        verify(
            table.targetMetadata(),
            files,
            metadata,
            verifyOptions().level(plan.level()).verifiedCopy(plan.base()));
    return check.scope() == Verification.Scope.WHOLE
        ? check
        : check.withEarlierSharing(
            target.known().flatMap(KnownVersion::evidence).orElseThrow().sharing());
  }

  private Verification verify(
      String copy, MoveProof files, StagedMetadata metadata, VerifyOptions.Builder options) {
    Verifier verifier =
        new Verifier(
            table.sides(),
            table.context(),
            options.build(),
            table.source().reads(),
            files.forVerifier());
    return files.judged(
        verifier.compare(table.sourceMetadata(), copy, metadata, table.source().sharedJob()));
  }

  private VerifyOptions.Builder verifyOptions() {
    return request.verifyOptions(table.table().map());
  }

  private Optional<Evidence> earlierEvidence() {
    return target.known().flatMap(proof.get()::evidenceFor);
  }

  /** What to remember of a version that passed. A quicker recheck does not lower its level. */
  private KnownVersion knownVersion(Verification check, StagedMetadata metadata) {
    String file = table.targetMetadata();
    String staged = metadata.files().get(file);
    Checksum crc =
        staged == null
            ? Contents.digest(table.sides().target(), file, Checksum.CRC32C)
            : Contents.digest(work.storage(), staged, Checksum.CRC32C);
    String options = request.comparisonOptions(table.table().map());
    Level level = check.options().level();
    if (target.kind() == TargetState.Kind.CURRENT
        && staged == null
        && earlierEvidence().isPresent()
        && earlierEvidence().get().covers(level, options)) {
      level = earlierEvidence().get().level();
    }
    return new KnownVersion(
        file,
        crc.hex(),
        table.pinned().outline().lastUpdatedMillis(),
        Optional.of(new Evidence(level, options, check.sharing(), /* sealed= */ true)),
        false,
        record.versions().stream()
            .filter(known -> known.file().equals(file))
            .findFirst()
            .flatMap(KnownVersion::catalogFile));
  }

  private void warnOfReplacedFiles(Copier copier) {
    long replaced = copier.result().replaced();
    if (replaced > 0 && request.overwrite()) {
      table
          .context()
          .warnings()
          .add(
              Warnings.Code.FILES_REPLACED,
              copier.backupFolder(),
              "%s at the target had other content. The old bytes are in %s."
                  .formatted(Quantities.count(replaced, "file"), copier.backupFolder()));
    }
  }
}
