package dev.icetug.migrator.view;

import dev.icetug.core.Cancellation;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Warnings;
import dev.icetug.core.storage.access.EncryptionGuard;
import dev.icetug.core.table.ViewFile;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.catalog.CatalogViews;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.catalog.TableNames;
import dev.icetug.migrator.catalog.TemporaryEntries;
import dev.icetug.migrator.cutover.Cutover;
import dev.icetug.migrator.cutover.Fence;
import dev.icetug.migrator.cutover.Prepared;
import dev.icetug.migrator.cutover.Subject;
import dev.icetug.migrator.cutover.WaveMember;
import dev.icetug.migrator.cutover.WindowEstimate;
import dev.icetug.migrator.result.Change;
import dev.icetug.migrator.source.Lag;
import dev.icetug.migrator.source.SourceViews;
import dev.icetug.migrator.source.TableRef;
import dev.icetug.migrator.state.TableRecord;
import dev.icetug.migrator.table.Handover;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.ResolvedView;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.migrator.table.TableOutcome.Outcome;
import dev.icetug.migrator.view.TargetView.Relation;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Takes one view through the steps of its move. {@link ViewCopy} writes and verifies its file, and
 * {@link TargetView} moves its entry.
 */
final class ViewMove implements WaveMember {
  private static final int ROUNDS = 3;

  private final MigrationSetup setup;
  private final ResolvedView view;
  private final TableRecord record;
  private final Warnings warnings;
  private final Supplier<Optional<CatalogEntry>> targetEntry;
  private final TableOutcome.Builder report;
  private final ViewCopy copies;
  private Change change = Change.NONE;

  /** {@code targetEntry} reads the entry that {@link TargetView} takes. */
  ViewMove(
      MigrationSetup setup,
      ResolvedView view,
      TableRecord record,
      Supplier<Optional<CatalogEntry>> targetEntry,
      Warnings warnings) {
    this.setup = setup;
    this.view = view;
    this.record = record;
    this.warnings = warnings;
    this.targetEntry = targetEntry;
    this.report =
        TableOutcome.builder(view.ref(), warnings).view(true).sourceMetadata(view.version().file());
    this.copies = new ViewCopy(setup, view, record, report, warnings);
  }

  /** Does all that needs no fence. A failure is an outcome too. */
  Prepared prepare(ViewReferences references) {
    try {
      references.requireCertain();
      if (setup.request().dryRun()) {
        return new Prepared.Ended(end(dryRun()));
      }
      begin();
      boolean retires =
          setup.request().retireSource()
              && view.ref() instanceof TableRef.InCatalog
              && view.targetName().isPresent();
      if (retires
          && (setup.request().together() || setup.wouldRetire(view.ref(), view.targetName()))) {
        return catchUp() ? this : new Prepared.Ended(end(Outcome.FAILED));
      }
      Outcome outcome = move();
      // Two catalogs of one name may be two after all.
      boolean unretired =
          retires
              && outcome != Outcome.FAILED
              && sourcePointer().filter(setup::isAtTarget).isEmpty();
      return unretired ? this : new Prepared.Ended(end(outcome));
    } catch (RuntimeException e) {
      report.error(IcetugException.expected(e));
      return new Prepared.Ended(end(Outcome.FAILED));
    }
  }

  @Override
  public Fence fence() {
    return new Fence(
        sourceViews(),
        view.ref().identifier().orElseThrow(),
        targetViews(),
        view.targetName().orElseThrow());
  }

  @Override
  public Warnings warnings() {
    return warnings;
  }

  @Override
  public TableOutcome.Builder report() {
    return report;
  }

  @Override
  public boolean catchUp() {
    ViewFile source = readSource(sourcePointer());
    ViewFile copy = copies.of(source);
    return publish(source, copy, target().orElseThrow().relateTo(source, copy));
  }

  @Override
  public Optional<Finished> finish(CatalogEntry fenced, Cancellation window) {
    ViewFile source = readSource(Optional.of(fenced.pointer()));
    ViewFile copy = copies.of(source);
    boolean inPlace = fence().holdsTarget(fenced);
    TargetView target =
        inPlace
            ? new TargetView(
                setup,
                view,
                record,
                Optional.of(
                    new CatalogEntry(view.targetName().orElseThrow(), fenced.pointer(), Map.of())))
            : target().orElseThrow();
    Relation relation = target.relateTo(source, copy);
    if (!publish(source, copy, relation)) {
      return Optional.empty();
    }
    report.change(change);
    Handover handover =
        new Handover(
            view.key(),
            true,
            view.ref().identifier().orElseThrow(),
            fenced.pointer(),
            view.targetName().orElseThrow(),
            copy.file(),
            inPlace,
            view.map().mappings());
    Cutover cutover = cutoverTo(copy.file());
    return Optional.of(
        new LastVersion(
            handover,
            cutover,
            () ->
                inPlace
                    ? target.advance(cutover, copy, Optional.of(fenced))
                    : register(target, relation, cutover, copy),
            targetViews().catalog()));
  }

  /** {@code registration} returns false if the entry has had a commit. */
  private record LastVersion(
      Handover handover, Cutover cutover, BooleanSupplier registration, TableCatalog target)
      implements Finished {
    @Override
    public void commit() {
      if (!registration.getAsBoolean()) {
        throw Cutover.committedTo(handover.targetEntry(), target);
      }
    }
  }

  @Override
  public TableOutcome end(Outcome outcome) {
    TableOutcome result = report.build(outcome);
    if (!setup.request().dryRun()) {
      result.saveTo(record);
    }
    return result;
  }

  private Outcome dryRun() {
    long start = System.nanoTime();
    ViewFile copy = copies.of(view.version());
    EncryptionGuard.require(
        setup.sides().source(), view.version().file(), setup.sides().target(), copy.file());
    Optional<TargetView> target = target();
    Relation relation =
        target.map(entry -> entry.relateTo(view.version(), copy)).orElse(Relation.ABSENT);
    if (copies.needsWriting(copy)) {
      change = changeByCopying(relation);
    } else if (target.isPresent()
        && (relation != Relation.CURRENT || target.get().hasOtherName())) {
      change = Change.REGISTRATION;
    }
    if (setup.request().retireSource()) {
      report.window(WindowEstimate.ofTable(Duration.ofNanos(System.nanoTime() - start)));
    }
    report.change(setup.wouldRetire(view.ref(), view.targetName()) ? Change.RETIREMENT : change);
    return change == Change.NONE ? Outcome.UP_TO_DATE : Outcome.PLANNED;
  }

  private Change changeByCopying(Relation relation) {
    return relation == Relation.ABSENT && record.versions().isEmpty()
        ? Change.FIRST_COPY
        : Change.CATCH_UP;
  }

  private void begin() {
    String entry =
        view.ref() instanceof TableRef.InCatalog inCatalog
            ? TableNames.quoted(inCatalog.entry())
            : "";
    record.begin(entry, view.version().file());
    view.targetName()
        .ifPresent(name -> new TemporaryEntries(targetViews()).recover(name, warnings));
  }

  private Outcome move() {
    for (int round = 0; round < ROUNDS; round++) {
      Optional<Outcome> outcome = moveVersion(readSource(sourcePointer()));
      if (outcome.isPresent()) {
        return outcome.get();
      }
    }
    throw new IcetugException(
        ErrorCode.POINTER_MOVED,
        view.ref().name(),
        "The view %s was changed during each of %d attempts.".formatted(view.ref().name(), ROUNDS),
        "Run the command again.");
  }

  private Optional<String> sourcePointer() {
    return new SourceViews(setup.sides().source(), setup.catalogs().source()).find(view.ref());
  }

  private ViewFile readSource(Optional<String> pointer) {
    Optional<ViewFile> current = pointer.map(file -> ViewFile.read(setup.sides().source(), file));
    if (current.isEmpty()
        || !current.get().uuid().equals(view.key().uuid())
        || !current.get().location().equals(view.key().sourceLocation())) {
      throw new IcetugException(
          ErrorCode.POINTER_MOVED,
          view.ref().name(),
          "%s was dropped, replaced or relocated at the source during this run."
              .formatted(view.ref().name()),
          "Run the command again.");
    }
    return current.get();
  }

  /** Nothing if somebody committed meanwhile. */
  private Optional<Outcome> moveVersion(ViewFile source) {
    ViewFile copy = copies.of(source);
    Optional<TargetView> target = target();
    Relation relation = target.map(entry -> entry.relateTo(source, copy)).orElse(Relation.ABSENT);
    if (!publish(source, copy, relation)) {
      return Optional.of(Outcome.FAILED);
    }
    if (!isCurrent(source)) {
      return Optional.empty();
    }
    if (target.isPresent()
        && !(register(target.get(), relation, cutoverTo(copy.file()), copy)
            && leaveSource(source))) {
      return Optional.empty();
    }
    report.lag(Lag.NONE).change(change);
    return Optional.of(change == Change.NONE ? Outcome.UP_TO_DATE : Outcome.MIGRATED);
  }

  private Optional<TargetView> target() {
    return view.targetName().map(name -> new TargetView(setup, view, record, targetEntry.get()));
  }

  /** Returns whether the copy passed, as read back from the target. */
  private boolean publish(ViewFile source, ViewFile copy, Relation relation) {
    if (copies.needsWriting(copy)) {
      copies.write(source, copy);
      change = change.and(changeByCopying(relation));
    }
    return copies.verify(source, copy, change != Change.NONE);
  }

  private boolean isCurrent(ViewFile source) {
    return sourcePointer().equals(Optional.of(source.file()));
  }

  private Cutover cutoverTo(String copy) {
    return new Cutover(
        new Subject.View(setup.sides().target(), copy),
        targetViews().catalog(),
        view.targetName().orElseThrow(),
        Cutover.Ledger.ofMove(record, view.key(), setup.sourceCatalogOf(view.ref())),
        warnings);
  }

  private boolean register(TargetView target, Relation relation, Cutover cutover, ViewFile copy) {
    if (!target.pointAt(cutover, copy, relation, warnings)) {
      return false;
    }
    if (relation != Relation.CURRENT || target.hasOtherName()) {
      change = change.and(Change.REGISTRATION);
    }
    if (relation == Relation.TO_DISCARD) {
      report.discarded(target.pointer().orElseThrow());
    }
    report.registeredAs(view.targetName().orElseThrow());
    return true;
  }

  /** Returns false if the source has had a commit. */
  private boolean leaveSource(ViewFile source) {
    if (!(view.ref() instanceof TableRef.InCatalog)
        || sourcePointer().filter(setup::isAtTarget).isPresent()) {
      return true;
    }
    if (!setup.request().replica() && !setup.request().retireSource()) {
      warnings.add(
          Warnings.Code.TWO_CATALOGS,
          source.file(),
          "The view %s is now in two catalogs, and a change to one does not reach the other. Run again with --retire-source."
              .formatted(view.ref().name()));
    }
    return isCurrent(source);
  }

  private CatalogViews targetViews() {
    return new CatalogViews(setup.catalogs().target().orElseThrow());
  }

  private CatalogViews sourceViews() {
    return new CatalogViews(setup.catalogs().source().orElseThrow());
  }
}
