package dev.icetug.migrator.decommission;

import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.Shell;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.FolderTables;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.migrator.catalog.Catalogs;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.catalog.TableNames;
import dev.icetug.migrator.claims.Area;
import dev.icetug.migrator.claims.Borrowing;
import dev.icetug.migrator.claims.CatalogContents;
import dev.icetug.migrator.claims.Claims;
import dev.icetug.migrator.claims.Owner.Standing;
import dev.icetug.migrator.proof.FileLedger;
import dev.icetug.migrator.proof.Proof;
import dev.icetug.migrator.select.QueryScope;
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
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.iceberg.catalog.TableIdentifier;

/** Decides whether the source of one registered copy may go. */
record CopyJudge(
    Area area,
    DecommissionRequest request,
    Catalogs catalogs,
    StateSearch states,
    QueryScope selection,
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

  /**
   * What was found of one copy.
   *
   * @param withoutHistory whether only the current snapshot was moved
   * @param read the files of the copy whose bytes were read
   */
  record Verdict(Standing standing, boolean withoutHistory, Verification.Coverage read) {}

  CopyJudge choosing(QueryScope chosen) {
    return new CopyJudge(area, request, catalogs, states, chosen, context);
  }

  CopyJudge in(RunContext other) {
    return new CopyJudge(area, request, catalogs, states, selection, other);
  }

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
    AtomicReference<Verification.Coverage> read = new AtomicReference<>(Verification.Coverage.NONE);
    try {
      boolean withoutHistory =
          request.equivalence().currentSnapshotOnly() && !isProven(move, false);
      Standing standing = objection(move, withoutHistory, read::set).orElse(Standing.MOVED);
      return new Verdict(standing, withoutHistory, Objects.requireNonNull(read.get()));
    } catch (IcetugException e) {
      return new Verdict(
          Standing.unmoved("Its copy could not be compared. " + Claims.unlessFatal(e).getMessage()),
          false,
          Objects.requireNonNull(read.get()));
    }
  }

  private Optional<Standing> objection(
      Move move, boolean withoutHistory, Consumer<Verification.Coverage> read) {
    if (!selection.covers(move.state())) {
      return Optional.of(
          Standing.inUse(
              "It has a copy, but is not among the chosen tables. Choose it too, to free its"
                  + " files."));
    }
    Optional<String> doubt = whyItMayBeLive(move);
    if (doubt.isPresent()) {
      return doubt.map(Standing::inUse);
    }
    if (!isProven(move, withoutHistory)) {
      return Optional.of(
          Standing.unmoved(
              isProven(move, true)
                  ? "Its history was not moved. Add --current-snapshot-only to give that up."
                  : "Its copy is not proven at the level bytes. Run %s"
                      .formatted(commandThatProves(move))));
    }
    try (Storage target = move.copy().openStorage()) {
      if (isFreed(move)) {
        Checked copy =
            new TableCheck(target, context, Level.STRUCTURE, VerifyOptions.Snapshots.CURRENT)
                .check(move.copy().entry().pointer());
        Proof.revoke(move.history(), copy.findings());
        return laterVersion(move)
            .or(
                () ->
                    copy.firstProblem()
                        .map(
                            problem ->
                                Standing.unmoved(
                                    "Its old metadata is gone, and its copy is not whole. "
                                        + problem)))
            .or(() -> damage(move));
      }
      return laterVersion(move)
          .or(() -> borrowing(move))
          .or(() -> compare(move, new StoragePair(area.storage(), target), withoutHistory, read))
          .or(() -> damage(move));
    }
  }

  /**
   * Damage that another command has found counts, unless this run's comparison has disproven it.
   */
  private Optional<Standing> damage(Move move) {
    return Proof.of(move.history())
        .flatMap(Proof::damage)
        .map(
            found ->
                Standing.unmoved("%s Run %s".formatted(found.describe(), commandThatProves(move))));
  }

  private Optional<Standing> borrowing(Move move) {
    if (request.isAssumedOwned(move.name())) {
      return Optional.empty();
    }
    return Borrowing.reason(area.storage(), move.sourceFile(), catalogs.source())
        .map(
            reason ->
                Standing.inUse(
                    "%s If nothing else needs them, add --assume-owned %s."
                        .formatted(reason, Shell.quote(move.name()))));
  }

  /** Whether its old files have been deleted already. */
  boolean isFreed(Move move) {
    return area.storage().file(move.sourceFile()).isEmpty();
  }

  /** A search by catalog finds only the tables that icetug has retired. */
  private String commandThatProves(Move move) {
    if (isFreed(move)) {
      return "check --level bytes, once the copy has its original bytes.";
    }
    String command =
        "verify --level bytes --allow-ahead"
            + request.stateDirs().stream()
                .map(folder -> " --state-dir " + Shell.quote(folder))
                .collect(Collectors.joining());
    return move.state().source().retired()
        ? command + "."
        : "%s --source %s --target %s"
            .formatted(
                command,
                Shell.quote(move.sourceFile()),
                Shell.quote(move.copy().entry().pointer()));
  }

  /**
   * The caller has found no entry for it in the source catalog. That counts only if it is the
   * catalog that the table came from.
   */
  private Optional<String> whyItMayBeLive(Move move) {
    boolean retired = move.state().source().retired();
    String from = move.history().sourceCatalog(context.warnings()).orElse("");
    if (from.isEmpty()) {
      return retired || request.writersStopped()
          ? Optional.empty()
          : Optional.of(
              "It was not moved from a catalog, so it may be live elsewhere. Add --writers-stopped"
                  + " if nothing uses it.");
    }
    TableCatalog given =
        catalogs.source().filter(catalog -> catalog.name().equals(from)).orElse(null);
    if (given == null) {
      return retired && request.writersStopped()
          ? Optional.empty()
          : Optional.of(
              "It came from the catalog %s, so it may be live elsewhere. Give that as --source-catalog."
                  .formatted(from));
    }
    if (retired || request.writersStopped()) {
      return Optional.empty();
    }
    return TableNames.tryParse(move.state().source().entry())
        .map(TableIdentifier::namespace)
        .filter(namespace -> !namespace.isEmpty() && !given.hasNamespace(namespace))
        .map(
            namespace ->
                "It was never retired, and the catalog %s has no namespace %s. Check that catalog's definition. If the namespace was dropped, add --writers-stopped."
                    .formatted(from, namespace));
  }

  private boolean isProven(Move move, boolean withoutHistory) {
    return Proof.of(move.history())
        .flatMap(proof -> proof.provenLevel(move.sourceFile(), writtenAt(move), withoutHistory))
        .filter(level -> level.includes(Level.BYTES))
        .isPresent();
  }

  /** The time that the moved version records. The state knows it once the file is gone. */
  private long writtenAt(Move move) {
    if (!isFreed(move)) {
      return TableIdentity.read(area.storage(), move.sourceFile()).lastUpdatedMillis();
    }
    String name = Locations.name(move.sourceFile());
    return move.state().versions().stream()
        .filter(version -> Locations.name(version.file()).equals(name))
        .mapToLong(KnownVersion::lastUpdatedMillis)
        .findFirst()
        .orElse(-1);
  }

  /** A writer that goes by the folder, or by a third catalog, shows only there. */
  Optional<Standing> laterVersion(Move move) {
    TableIdentity copy = move.copy().identity();
    FolderTables.Version moved =
        new FolderTables.Version(
            move.sourceFile(), new TableIdentity(copy.uuid(), copy.location(), writtenAt(move)));
    return new FolderTables(area.storage(), Locations.parent(move.sourceFile()))
        .laterThan(moved, context.parallel())
        .map(
            later ->
                Standing.unmoved(
                    "Its folder holds a later version than the one that was moved: %s. Recover that commit, or remove the file if the commit failed."
                        .formatted(later)));
  }

  private Optional<Standing> compare(
      Move move, StoragePair sides, boolean withoutHistory, Consumer<Verification.Coverage> read) {
    VerifyOptions options =
        VerifyOptions.builder(
                request.equivalence().toBuilder().currentSnapshotOnly(withoutHistory).build())
            .level(request.recheck())
            .mode(VerifyOptions.ComparisonMode.AHEAD)
            .build();
    CopyVerifier verifier = new CopyVerifier(states, catalogs, options).using(FileLedger.Use.SCRUB);
    Verification check =
        verifier.compare(
            sides,
            move.sourceFile(),
            move.copy().entry().pointer(),
            RememberedReads.never(),
            context);

    read.accept(check.bytes());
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
