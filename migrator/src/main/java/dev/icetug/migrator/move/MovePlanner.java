package dev.icetug.migrator.move;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.migrator.proof.Proof;
import dev.icetug.migrator.state.Evidence;
import dev.icetug.migrator.state.KnownVersion;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.migrator.table.OpenTable;
import dev.icetug.migrator.target.TargetState;
import dev.icetug.verifier.findings.Finding;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.VerifyOptions.Level;
import java.util.Optional;
import java.util.function.Function;

/**
 * Decides what to trust, verify, repair and copy. It reads and writes nothing.
 *
 * @param comparisonOptions those of this run, to which earlier evidence must be equal
 * @param fullyVerified whether an earlier round of this run verified the whole table
 * @param proof gives the evidence for a version, unless that is revoked
 */
record MovePlanner(
    MoveSettings request,
    String sourceMetadata,
    String comparisonOptions,
    boolean fullyVerified,
    Function<KnownVersion, Optional<Evidence>> proof) {
  static MovePlanner of(MoveSettings request, OpenTable table, Proof proof, boolean fullyVerified) {
    return new MovePlanner(
        request,
        table.sourceMetadata(),
        request.comparisonOptions(table.table().map()),
        fullyVerified,
        proof::evidenceFor);
  }

  MovePlan plan(TargetState target) {
    if (request.replica() && target.entry() == TargetState.Entry.ELSEWHERE) {
      return new MovePlan.Refuse(
          new IcetugException(
              ErrorCode.CONFLICT,
              sourceMetadata,
              "The target catalog's entry for %s points to the table in another place, so registering a replica would take that table's readers and writers away from it."
                  .formatted(sourceMetadata),
              "Give the replica another catalog or namespace, or use migrate to move the entry."));
    }
    return switch (target.kind()) {
      case EMPTY, BEHIND_AND_STALE -> new MovePlan.CopyAll(request.level());
      case SYNCED -> request.overwrite() ? new MovePlan.CopyAll(request.level()) : refuse(target);
      case BEHIND -> catchUp(target);
      case TO_DISCARD ->
          new MovePlan.CatchUpAndRecheck(target.file(), levelForWhole(target), false);
      case CURRENT -> recheckOrKeep(target);
      case DIVERGED, SOURCE_RESTORED, OTHER_TABLE -> refuse(target);
    };
  }

  private MovePlan catchUp(TargetState target) {
    if (mayRelyOnEvidence(target)) {
      return new MovePlan.CatchUp(target.file(), request.level());
    }
    return new MovePlan.CatchUpAndRecheck(
        target.file(), levelForWhole(target), evidence(target).isEmpty() || request.overwrite());
  }

  private MovePlan recheckOrKeep(TargetState target) {
    boolean complete = target.known().map(KnownVersion::complete).orElse(false);
    boolean recheck = request.recheck() && !fullyVerified;
    if (mayRelyOnEvidence(target) && complete && !recheck) {
      return new MovePlan.Keep();
    }
    return new MovePlan.Recheck(levelForWhole(target), !complete);
  }

  /**
   * A first registration, a move in place, a retirement, a discard, --overwrite and --reread each
   * need a full verification in this run.
   */
  private boolean mayRelyOnEvidence(TargetState target) {
    boolean covered =
        evidence(target)
            .map(found -> found.covers(request.level(), comparisonOptions))
            .orElse(false);
    boolean cutsOver =
        request.retireSource()
            || request.discardTargetCommits()
            || target.entry() == TargetState.Entry.ABSENT
            || target.entry() == TargetState.Entry.ELSEWHERE;
    return covered && (fullyVerified || !(cutsOver || request.overwrite() || request.reread()));
  }

  /** Equal lengths prove nothing about files that icetug has no evidence for. */
  private Level levelForWhole(TargetState target) {
    boolean unproven = evidence(target).isEmpty() && !request.trustSizes();
    return unproven && request.level() == Level.STRUCTURE ? Level.BYTES : request.level();
  }

  private Optional<Evidence> evidence(TargetState target) {
    return target.known().flatMap(proof);
  }

  /**
   * Missing files and attributes can be supplied without touching any bytes. Wrong ones need {@code
   * --overwrite}, unless they are damage to a copy of icetug's own.
   */
  Optional<MovePlan> repair(MovePlan failed, Verification check, boolean ownCopyIsDamaged) {
    if (ownCopyIsDamaged) {
      return Optional.of(new MovePlan.CopyAll(request.level()));
    }
    boolean onlyMissing =
        check.codes().stream()
            .allMatch(
                code ->
                    code == FindingCode.FILE_MISSING
                        || code == FindingCode.ATTRIBUTES_DIFFER
                        || code.severity() != Finding.Severity.ERROR);
    if (failed instanceof MovePlan.CopyAll
        || check.outcome() != Verification.Outcome.FAIL
        || !(onlyMissing || request.overwrite())) {
      return Optional.empty();
    }
    return Optional.of(new MovePlan.CopyAll(request.level()));
  }

  private MovePlan refuse(TargetState target) {
    return new MovePlan.Refuse(TargetState.refusal(target.kind(), target.file(), sourceMetadata));
  }
}
