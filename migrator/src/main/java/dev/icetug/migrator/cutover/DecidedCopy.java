package dev.icetug.migrator.cutover;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.location.PrefixMap;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.core.table.VersionOrder;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.catalog.Entries;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.proof.FileLedger;
import dev.icetug.migrator.proof.Proof;
import dev.icetug.migrator.state.StateSearch;
import dev.icetug.migrator.state.TableRecord;
import dev.icetug.migrator.table.CopyVerifier;
import dev.icetug.migrator.table.Handover;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.migrator.target.GuardedCopy;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.options.VerifyOptions.ComparisonMode;
import dev.icetug.verifier.table.RememberedReads;
import java.util.Optional;

/**
 * Looks again at the copy of one member of a decided wave. Days may have passed since the decision,
 * in which its files or its entry were changed.
 */
record DecidedCopy(MigrationSetup setup, Handover member, TableRecord record, RunContext context) {
  /**
   * Whether the fenced source may be given up.
   *
   * @param pass the comparison that shows it, unless writers have moved the copy on too far for one
   */
  record Verdict(boolean inOrder, Optional<Verification> pass) {
    static final Verdict NOT_IN_ORDER = new Verdict(false, Optional.empty());

    static Verdict of(Verification check) {
      return check.outcome() == Verification.Outcome.PASS
          ? new Verdict(true, Optional.of(check))
          : NOT_IN_ORDER;
    }
  }

  /** Throws if the copy cannot be judged now. */
  Verdict judge(CatalogEntry fenced) {
    if (Proof.of(record).damage().isPresent()) {
      return Verdict.NOT_IN_ORDER;
    }
    TableCatalog catalog = setup.catalogs().target().orElseThrow();
    CatalogEntry entry =
        member.inPlace()
            ? fenced
            : Entries.of(catalog, member.view()).find(member.targetEntry()).orElse(null);
    if (entry == null || !(member.inPlace() || setup.isAtTarget(entry.pointer()))) {
      return Verdict.NOT_IN_ORDER;
    }
    try (Storage source = setup.sides().source().withSettings(fenced.settings());
        Storage target = setup.sides().target().withSettings(entry.settings())) {
      StoragePair sides = new StoragePair(source, target);
      String file = member.targetMetadata();
      Subject subject = DecidedWave.subject(member, target, file);
      if (member.inPlace() || subject.isHeldBy(catalog, entry)) {
        return judgeHandedOver(compare(sides, file, false));
      }
      return judgeLaterVersion(sides, entry.pointer());
    }
  }

  /** Writers may use the target from the decision on, and may have expired what was handed over. */
  private Verdict judgeLaterVersion(StoragePair sides, String file) {
    TableIdentity copy = TableIdentity.read(sides.target(), file);
    if (!TableIdentity.isSameTable(copy.uuid(), member.key().uuid())) {
      return Verdict.NOT_IN_ORDER;
    }
    if (member.view()) {
      return new Verdict(true, Optional.empty());
    }
    Verification check = compare(sides, file, true);
    if (check.outcome() == Verification.Outcome.PASS) {
      return Verdict.of(check);
    }
    long written = TableIdentity.read(sides.source(), member.sourceMetadata()).lastUpdatedMillis();
    boolean wentBack =
        new VersionOrder(sides.target())
            .isLater(copy.uuid(), member.targetMetadata(), written, file, copy.lastUpdatedMillis());
    return new Verdict(!wentBack && !Proof.isDamage(check.findings()), Optional.empty());
  }

  private Verdict judgeHandedOver(Verification check) {
    if (check.outcome() == Verification.Outcome.NOT_VERIFIED) {
      throw unchecked(check);
    }
    // An unchanged copy of a view fails only under another mapping of its names.
    if (member.view()
        && check.outcome() != Verification.Outcome.PASS
        && !Proof.isDamage(check.findings())) {
      throw otherOptions();
    }
    return Verdict.of(check);
  }

  private Verification compare(StoragePair sides, String file, boolean ahead) {
    MoveSettings request = setup.request();
    PrefixMap map = new PrefixMap(member.mappings(), sides.source().normalizer());
    requireSameOptions(request.comparisonOptions(map));
    VerifyOptions.Builder options = request.verifyOptions(map).level(request.level());
    if (ahead) {
      options.mode(ComparisonMode.AHEAD);
    }
    StateSearch states = new StateSearch(setup.sides(), request.mappings(), request.stateDir());
    Verification check =
        new CopyVerifier(states, setup.catalogs(), options.build())
            .using(request.reread() ? FileLedger.Use.AFRESH : FileLedger.Use.RELY)
            .compare(
                sides,
                member.sourceMetadata(),
                GuardedCopy.publishedFile(file),
                RememberedReads.never(),
                context);
    if (check.codes().contains(FindingCode.INACCESSIBLE)) {
      throw unchecked(check);
    }
    return check;
  }

  /** Under other options a sound copy could fail, and that would split the wave. */
  private void requireSameOptions(String options) {
    String file = GuardedCopy.publishedFile(member.targetMetadata());
    boolean differ =
        record.versions().stream()
            .filter(version -> version.file().equals(file))
            .flatMap(version -> version.evidence().stream())
            .anyMatch(evidence -> !evidence.options().equals(options));
    if (differ) {
      throw otherOptions();
    }
  }

  private IcetugException otherOptions() {
    return new IcetugException(
        ErrorCode.CONFLICT,
        member.key().name(),
        "An interrupted run had decided to retire %s and the rest of its wave."
            .formatted(member.key().name()),
        "Run that command again, with the options that it had.");
  }

  private IcetugException unchecked(Verification check) {
    return new IcetugException(
        ErrorCode.STORAGE_FAILURE,
        member.key().name(),
        "An interrupted run had decided to retire %s and the rest of its wave, but its copy cannot be checked. %s."
            .formatted(member.key().name(), check.firstProblem().orElse("It was not verified")),
        "Fix that and run the command again.");
  }
}
