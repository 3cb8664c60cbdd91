package dev.icetug.migrator.cutover;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Warnings;
import dev.icetug.migrator.catalog.Acceptance;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.catalog.CatalogTables;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.proof.Proof;
import dev.icetug.migrator.served.UndoneCommit;
import dev.icetug.migrator.source.TableRef;
import dev.icetug.migrator.state.TableRecord;
import dev.icetug.migrator.table.Handover;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.OpenTable;
import dev.icetug.migrator.target.GuardedCopy;
import dev.icetug.migrator.target.NameOfOtherKind;
import dev.icetug.migrator.target.TargetEntries;
import dev.icetug.migrator.target.TargetInspector;
import dev.icetug.migrator.target.TargetState;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Decides whether the target catalog's entry may be moved to a published version of a table, and
 * has {@link Cutover} do it.
 */
public final class TableCutover {
  /** How far a registration came. */
  public enum Stage {
    FINISHED,
    /** The version is registered, and the source has a later one, which the request allows. */
    BEHIND,
    /** Another round is needed, or a fence. */
    UNFINISHED
  }

  /** {@code changed} says whether a catalog was changed. */
  public record Result(Stage stage, boolean changed) {
    public static final Result NO_CATALOG = new Result(Stage.FINISHED, false);
    private static final Result RETRY = new Result(Stage.UNFINISHED, false);
  }

  private final MigrationSetup setup;
  private final OpenTable table;
  private final TableRecord record;
  private final TableCatalog catalog;
  private final TableIdentifier name;
  private final Set<String> discarded;
  private final Retirement retirement;
  private final GuardedCopy copy;
  private final boolean sharesData;

  /**
   * An entry that points to one of the {@code discarded} files may be moved all the same.
   *
   * @param sharesData whether the copy has the very data files of the source
   */
  public TableCutover(
      MigrationSetup setup,
      OpenTable table,
      TableRecord record,
      Set<String> discarded,
      boolean sharesData) {
    this.sharesData = sharesData;
    this.discarded = discarded;
    this.setup = setup;
    this.table = table;
    this.record = record;
    this.catalog = setup.catalogs().target().orElseThrow();
    this.name = table.table().targetName().orElseThrow();
    this.retirement =
        new Retirement(
            setup,
            table.table().ref(),
            OpenTable.candidate(name, table.pinned(), table.relocation()));
    this.copy =
        new GuardedCopy(table.sides().target(), table.targetMetadata(), table.context().warnings());
  }

  /**
   * Refuses what would fail later. The table may have changed since the preflight, as by an upgrade
   * of its format.
   */
  public void requireAcceptable() {
    Proof.of(record).requireUndamaged();
    new Acceptance(catalog).requireTable(retirement.copy());
    retirement.requireSafe(table.pinned(), sharesData);
    Optional<String> pointer =
        table.targetEntry().map(CatalogEntry::pointer).filter(setup::isAtTarget);
    if (pointer.isPresent() && new CatalogTables(catalog).serving().isPresent()) {
      new UndoneCommit(table.sides().target(), pointer.get(), table.context().warnings())
          .requireNone(setup.request().discardTargetCommits());
    }
  }

  /** Refuses before the fence what {@link #behindFence} would refuse of this version. */
  public void requireFenceable() {
    requireAcceptable();
    if (retirement.movesInPlace()) {
      requireReachable(name);
    }
  }

  /** An entry in place is committed after the decision, when a refusal would come too late. */
  private void requireReachable(TableIdentifier entry) {
    boolean together = setup.request().together();
    try {
      // An entry that is replaced has its name back at once, ahead of the rest of its wave.
      new CatalogTables(catalog, table.sides().target(), mayReplace() && !together)
          .requireReachable(entry, table.targetMetadata());
    } catch (IcetugException e) {
      throw together && e.code().category() == ErrorCode.Category.REFUSED
          ? e.withFurtherStep(
              "A wave in place replaces no entry, so move this table without --together.")
          : e;
    }
  }

  /**
   * Registers while the source's writers go on. {@code fullyVerified} says that this run has
   * verified the whole table. Otherwise only an entry that already points into the target may be
   * updated.
   */
  public Result register(boolean fullyVerified) {
    requireAcceptable();
    boolean guarded = sharesData && !retirement.movesInPlace();
    String file = guarded ? copy.guarded() : table.targetMetadata();
    // The copy may have taken days. The entry is read before the source, since the two may be one.
    Optional<CatalogEntry> entry = catalog.find(name);
    boolean behind = !sourcePointer().equals(table.sourceMetadata());
    // An entry in another place takes its writers along, so a commit that the copy lacks would be
    // lost.
    if (behind
        && (!setup.request().allowBehind()
            || (entry.isPresent() && !setup.isAtTarget(entry.get().pointer())))) {
      return Result.RETRY;
    }
    TargetState.Entry state = requireMovable(entry);
    if (state != TargetState.Entry.AT_TARGET && !fullyVerified) {
      return Result.RETRY;
    }
    Cutover.Registered registered = point(file, entry, state, table.table().ref().identifier());
    if (registered == Cutover.Registered.LOST_RACE) {
      return Result.RETRY;
    }
    compareServed(file);
    Optional<CatalogEntry> guardedEntry = guarded ? catalog.find(name) : Optional.empty();
    String source = sourcePointer();
    Result result = new Result(stageAt(source), registered == Cutover.Registered.NOW);
    // Two catalogs of different names may be one, which shows only once the entry has moved.
    if (guardedEntry.isPresent() && isInCatalog() && source.equals(guardedEntry.get().pointer())) {
      lift(guardedEntry.get(), file);
    } else if (guarded) {
      GuardedCopy.warn(name, file, table.context().warnings());
    }
    return result;
  }

  /**
   * For the last version of a source that is fenced, in a run that has verified the whole table.
   */
  public WaveMember.Finished behindFence(CatalogEntry fenced, boolean inPlace) {
    requireAcceptable();
    if (inPlace) {
      requireReachable(fenced.name());
    }
    return new LastVersion(
        fenced, inPlace, sharesData && !inPlace ? copy.guarded() : table.targetMetadata());
  }

  private final class LastVersion implements WaveMember.Finished {
    private final CatalogEntry fenced;
    private final boolean inPlace;
    private final String file;
    private final Cutover cutover;
    private Optional<CatalogEntry> guardedEntry = Optional.empty();

    LastVersion(CatalogEntry fenced, boolean inPlace, String file) {
      this.fenced = fenced;
      this.inPlace = inPlace;
      this.file = file;
      this.cutover = cutoverTo(file);
    }

    @Override
    public Handover handover() {
      return new Handover(
          table.table().key(),
          false,
          table.table().ref().identifier().orElseThrow(),
          fenced.pointer(),
          name,
          file,
          inPlace,
          table.table().map().mappings());
    }

    @Override
    public Cutover cutover() {
      return cutover;
    }

    @Override
    public void commit() {
      Optional<CatalogEntry> entry = inPlace ? Optional.of(fenced) : catalog.find(name);
      if (point(file, entry, requireMovable(entry), Optional.of(fenced.name()))
          == Cutover.Registered.LOST_RACE) {
        throw Cutover.committedTo(name, catalog);
      }
      if (!inPlace) {
        compareServed(file);
        guardedEntry = sharesData ? catalog.find(name) : Optional.empty();
      }
    }

    @Override
    public void requireUndamaged() {
      Proof.of(record).requireUndamaged();
    }

    @Override
    public void afterHandover() {
      if (inPlace) {
        compareServed(file);
      }
      guardedEntry.ifPresent(entry -> lift(entry, file));
    }
  }

  private boolean mayReplace() {
    return setup.request().replaceEntry() || setup.request().discardTargetCommits();
  }

  private Cutover cutoverTo(String file) {
    Cutover.Ledger ledger =
        Cutover.Ledger.ofMove(
            record, table.table().key(), setup.sourceCatalogOf(table.table().ref()));
    return new Cutover(
        new Subject.Table(table.sides().target(), file, mayReplace()),
        catalog,
        name,
        ledger,
        table.context().warnings());
  }

  private TargetState.Entry requireMovable(Optional<CatalogEntry> entry) {
    return entry
        .map(
            found ->
                new TargetInspector(setup, table, record.versions())
                    .requireMovable(found, discarded))
        .orElse(TargetState.Entry.ABSENT);
  }

  /** {@code sourceName} is the name that the source's entry has at this moment. */
  private Cutover.Registered point(
      String file,
      Optional<CatalogEntry> entry,
      TargetState.Entry state,
      Optional<TableIdentifier> sourceName) {
    boolean ofOtherTable = entry.isPresent() && state == TargetState.Entry.ABSENT;
    if (ofOtherTable) {
      new TargetEntries(setup)
          .keepUnderAnotherName(entry.get(), table.task(), table.context().warnings());
    } else if (entry.isEmpty()) {
      new NameOfOtherKind(setup, name, false).free(table.context().warnings());
    }
    return cutoverTo(file)
        .register(
            ofOtherTable ? Optional.empty() : entry,
            () ->
                isInCatalog()
                    ? setup.catalogs().source().orElseThrow().traitsOf(sourceName.orElseThrow())
                    : Optional.empty());
  }

  private void compareServed(String file) {
    ServedTable served =
        new ServedTable(catalog, name, table.outlineAsMoved(setup.request()), file);
    if (retirement.dropsEntry()) {
      served.compareBeforeRetiring(
          table.sides().target(), setup.request().givenUp(), table.context().warnings());
    } else {
      served.compare(table.context().warnings());
    }
  }

  private void lift(CatalogEntry entry, String file) {
    try {
      // A writer may have committed since the registration, and that commit must stay.
      boolean untouched = GuardedCopy.pointsTo(catalog, entry, file, table.sides().target());
      copy.lift(catalog, untouched ? entry : new CatalogEntry(name, file, entry.settings()));
    } catch (IcetugException e) {
      throw e.withFurtherStep(
          "The source is retired, and %s keeps gc.enabled=false until then.".formatted(name));
    }
  }

  /** {@code source} is the source's pointer after the registration. */
  private Stage stageAt(String source) {
    if (isInCatalog() && setup.isAtTarget(source)) {
      return Stage.FINISHED;
    }
    boolean behind = !source.equals(table.sourceMetadata());
    if (retirement.dropsEntry() || (behind && !setup.request().allowBehind())) {
      return Stage.UNFINISHED;
    }
    if (isInCatalog() && !setup.request().replica()) {
      warnOfTwoCatalogs();
    }
    return behind ? Stage.BEHIND : Stage.FINISHED;
  }

  private boolean isInCatalog() {
    return table.table().ref() instanceof TableRef.InCatalog;
  }

  private String sourcePointer() {
    return table.currentSource().file();
  }

  private void warnOfTwoCatalogs() {
    TableCatalog source = setup.catalogs().source().orElseThrow();
    String advice =
        source.isFolderBased()
            ? "%s is a Hadoop catalog, where a drop deletes the files, so icetug leaves it. Make the old folder read-only, and delete it yourself once you have verified the copy."
                .formatted(source.name())
            : "To take it out of %s, run again with --retire-source.".formatted(source.name());
    table
        .context()
        .warnings()
        .add(
            Warnings.Code.TWO_CATALOGS,
            table.sourceMetadata(),
            "%s is now in two catalogs, and a commit to one does not reach the other. %s"
                .formatted(table.table().name(), advice));
  }
}
