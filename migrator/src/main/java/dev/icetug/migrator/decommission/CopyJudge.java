package dev.icetug.migrator.decommission;

import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.core.table.TableLocator;
import dev.icetug.migrator.catalog.Catalogs;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.decommission.Owner.Standing;
import dev.icetug.migrator.state.CopyHistory;
import dev.icetug.migrator.state.KnownVersion;
import dev.icetug.migrator.state.StateSearch;
import dev.icetug.migrator.state.TableState;
import dev.icetug.migrator.table.CopyVerifier;
import dev.icetug.verifier.check.Checked;
import dev.icetug.verifier.check.TableCheck;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.options.VerifyOptions.Level;
import dev.icetug.verifier.table.RememberedReads;
import java.util.Optional;

/** Decides whether the source of one registered copy may go. */
record CopyJudge(
    SourceArea area,
    DecommissionRequest request,
    Catalogs catalogs,
    StateSearch states,
    RunContext context) {
  /** A copy that the state knows, and the version at the source that it was made from. */
  record Move(CatalogContents.Entry copy, CopyHistory history, TableState state) {
    String name() {
      return state.source().name();
    }

    String sourceFile() {
      return state.lastRun().sourceMetadata();
    }
  }

  /** {@code withoutHistory} says that only the current snapshot was moved. */
  record Verdict(Standing standing, boolean withoutHistory) {}

  /** Nothing for a table that did not come from the area. */
  Optional<Move> moveOf(CatalogContents.Entry copy) {
    CopyHistory history = states.historyOf(copy.identity());
    return history
        .newest()
        .map(state -> new Move(copy, history, state))
        .filter(
            move ->
                !move.sourceFile().isEmpty()
                    && area.holds(area.key(area.storage(), move.sourceFile())));
  }

  Verdict judge(Move move) {
    try {
      boolean withoutHistory = request.recheck().currentSnapshotOnly() && !isProven(move, false);
      return new Verdict(objection(move, withoutHistory).orElse(Standing.MOVED), withoutHistory);
    } catch (IcetugException e) {
      return new Verdict(
          Standing.unmoved(
              "Its copy could not be compared. " + Decommission.unlessFatal(e).getMessage()),
          false);
    }
  }

  private Optional<Standing> objection(Move move, boolean withoutHistory) {
    if (!request.writersStopped() && !hasLeftItsCatalog(move)) {
      return Optional.of(
          Standing.inUse(
              "It was not moved from this source catalog, so it may be live elsewhere. Name the"
                  + " catalog that it came from, or add --writers-stopped if nothing uses it."));
    }
    if (!isProven(move, withoutHistory)) {
      return Optional.of(
          Standing.unmoved(
              isProven(move, true)
                  ? "Its history was not moved. Add --current-snapshot-only to give that up."
                  : "Its copy is not proven at the level bytes. Run verify --level bytes"
                      + " --allow-ahead."));
    }
    try (Storage target = move.copy().openStorage()) {
      if (isFreed(move)) {
        Checked copy =
            new TableCheck(target, context, Level.STRUCTURE, VerifyOptions.Snapshots.CURRENT)
                .check(move.copy().entry().pointer());
        return copy.firstProblem()
            .map(
                problem ->
                    Standing.unmoved(
                        "Its old metadata is gone, and its copy is not whole. " + problem));
      }
      return laterVersion(move)
          .or(() -> compare(move, new StoragePair(area.storage(), target), withoutHistory));
    }
  }

  /** Whether its old files have been deleted already. */
  boolean isFreed(Move move) {
    return area.storage().file(move.sourceFile()).isEmpty();
  }

  /**
   * The caller has found no entry for it in the source catalog. That counts only if it is the
   * catalog that the table came from.
   */
  private boolean hasLeftItsCatalog(Move move) {
    Optional<String> given = catalogs.source().map(TableCatalog::name);
    Optional<String> recorded = move.history().sourceCatalog(context.warnings());
    return recorded.isPresent() ? recorded.equals(given) : move.state().source().retired();
  }

  private boolean isProven(Move move, boolean withoutHistory) {
    String name = Locations.name(move.sourceFile());
    long written =
        isFreed(move)
            ? move.state().versions().stream()
                .filter(version -> Locations.name(version.file()).equals(name))
                .mapToLong(KnownVersion::lastUpdatedMillis)
                .findFirst()
                .orElse(-1)
            : TableIdentity.read(area.storage(), move.sourceFile()).lastUpdatedMillis();
    return move.history()
        .provenLevel(move.sourceFile(), written, withoutHistory, context.warnings())
        .filter(level -> level.includes(Level.BYTES))
        .isPresent();
  }

  /** A writer that goes by the folder, or by a third catalog, shows only there. */
  Optional<Standing> laterVersion(Move move) {
    if (isFreed(move) || !TableLocator.hasLaterVersion(area.storage(), move.sourceFile())) {
      return Optional.empty();
    }
    return Optional.of(
        Standing.unmoved(
            "Its folder holds a later version than %s, which was moved. Recover that commit, or remove its metadata file if the commit failed."
                .formatted(move.sourceFile())));
  }

  private Optional<Standing> compare(Move move, StoragePair sides, boolean withoutHistory) {
    VerifyOptions options =
        request.recheck().toBuilder()
            .mode(VerifyOptions.ComparisonMode.AHEAD)
            .currentSnapshotOnly(withoutHistory)
            .build();
    CopyVerifier verifier = new CopyVerifier(states, catalogs, options);
    Verification check =
        verifier.compare(
            sides,
            move.sourceFile(),
            move.copy().entry().pointer(),
            RememberedReads.never(),
            context);
    verifier.record(sides, check, context.warnings());
    if (check.outcome() != Verification.Outcome.PASS) {
      return Optional.of(
          Standing.unmoved("Its copy does not pass. " + check.firstProblem().orElse("")));
    }
    return switch (check.sharing()) {
      case NO -> Optional.empty();
      case YES ->
          Optional.of(
              Standing.inUse("Its copy shares this storage, and would be destroyed with it."));
      case UNKNOWN ->
          Optional.of(
              Standing.inUse(
                  "Its copy may share this storage. Run again with write access to the target."));
    };
  }
}
