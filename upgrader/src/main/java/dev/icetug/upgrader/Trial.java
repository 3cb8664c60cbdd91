package dev.icetug.upgrader;

import dev.icetug.core.BoundedGroups;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Quantities;
import dev.icetug.core.RunContext;
import dev.icetug.core.storage.TemporaryFiles;
import dev.icetug.upgrader.commit.Draft;
import dev.icetug.upgrader.commit.Drafter;
import dev.icetug.verifier.findings.Finding;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Findings;
import dev.icetug.verifier.logical.CommitCheck;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.rules.TableRules;
import dev.icetug.verifier.table.LiveTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Tries an upgrade without publishing it, and turns whatever goes wrong into concerns. */
record Trial(StoredTable table, UpgradeSettings options, RunContext context) {
  /** A draft, unless Iceberg's library could not make one, and what is wrong with it. */
  record Result(Optional<Draft> draft, List<Concern> concerns) {}

  /**
   * Drafts in the temporary folder, and also holds the result to the rules of format 3 and to a
   * scan by Iceberg's library.
   *
   * @param brokenBefore the rules that the table breaks already, which are not the upgrade's fault
   */
  List<Concern> inTemporaryFolder(Set<FindingCode> brokenBefore) {
    try (TemporaryFiles scratch = new TemporaryFiles()) {
      Result result = with(Drafter.forTrial(table.storage(), scratch.location(), context));
      List<Concern> concerns = new ArrayList<>(result.concerns());
      if (result.draft().isPresent() && concerns.stream().noneMatch(Concern::isFatal)) {
        LiveTable upgraded =
            LiveTable.anywhere(
                table.storage(),
                result.draft().get().document(table.storage()),
                context.parallel());
        concerns.addAll(concernsOf(TableRules.check(upgraded, context, List.of()), brokenBefore));
        try {
          result.draft().get().requireScannable(table.storage());
        } catch (RuntimeException e) {
          concerns.add(failure("scan the upgraded table", e));
        }
      }
      return concerns;
    }
  }

  /** Drafts the upgrade, and checks in the raw files that it changes no row. */
  Result with(Drafter drafter) {
    TableDocument before = table.document();
    Draft draft;
    TableDocument after;
    try {
      draft =
          drafter.draft(
              before, new BranchCommits(before, options).open(), options.convertDeletes());
      after = draft.document(table.storage());
    } catch (RuntimeException e) {
      return new Result(Optional.empty(), List.of(failure("upgrade the table", e)));
    }
    return new Result(
        Optional.of(draft),
        concernsOf(CommitCheck.run(table.storage(), context, before, after), Set.of()));
  }

  /** A failure of storage, or one that icetug has named, is thrown. Any other is the library's. */
  private Concern failure(String action, RuntimeException cause) {
    Optional<IcetugException> known = IcetugException.diagnosed(cause);
    if (known.isPresent()) {
      throw known.get();
    }
    return new Concern(
        Concern.Code.TRIAL_FAILED,
        table.document().file(),
        "Iceberg's library cannot %s: %s".formatted(action, IcetugException.reason(cause)));
  }

  private List<Concern> concernsOf(Findings findings, Set<FindingCode> excused) {
    List<Concern> concerns = new ArrayList<>();
    for (BoundedGroups.Group<FindingCode, Finding> group : findings.groups()) {
      Finding first = group.samples().get(0);
      String more =
          group.count() > 1
              ? ", and %s more of this kind".formatted(Quantities.number(group.count() - 1))
              : "";
      if (group.key().severity() == Finding.Severity.WARNING) {
        concerns.add(
            new Concern(
                Concern.Code.METADATA_CHANGED,
                table.document().file(),
                "Iceberg's library will change the metadata: " + first.message() + more));
      } else if (!excused.contains(group.key())) {
        concerns.add(
            new Concern(
                group.key() == FindingCode.UNSUPPORTED
                    ? Concern.Code.UNSUPPORTED
                    : Concern.Code.TRIAL_FAILED,
                first.location(),
                "A trial of the upgrade ended in %s: %s%s"
                    .formatted(group.key(), first.describe(), more)));
      }
    }
    return concerns;
  }
}
