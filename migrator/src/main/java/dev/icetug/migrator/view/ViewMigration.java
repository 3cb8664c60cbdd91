package dev.icetug.migrator.view;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Parallel;
import dev.icetug.core.Warnings;
import dev.icetug.migrator.cutover.Prepared;
import dev.icetug.migrator.cutover.Wave;
import dev.icetug.migrator.source.TableRef;
import dev.icetug.migrator.state.StateStore;
import dev.icetug.migrator.state.TableRecord;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.ResolvedView;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.rewriter.metadata.ViewEditor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.iceberg.catalog.TableIdentifier;

/** Moves the views of one run, each after the tables and views that it reads. */
public final class ViewMigration {
  private final MigrationSetup setup;
  private final StateStore states;
  private final EntryNames names;
  private final Parallel parallel;
  private final Map<TableRef, ViewReferences> references = new ConcurrentHashMap<>();

  /** For each view that would wait for ever, one that it waits for. */
  private final Map<TableRef, TableIdentifier> inCircle = new HashMap<>();

  /** The accepted views that go first in a circle. */
  private final Set<TableRef> released = new HashSet<>();

  private final TargetViewSearch entries;

  /**
   * {@code names} are those of all tables and views of the run, for which a view may have to wait.
   */
  public ViewMigration(
      MigrationSetup setup,
      StateStore states,
      Collection<TableIdentifier> names,
      Parallel parallel) {
    this.setup = setup;
    this.states = states;
    this.names = new EntryNames(names);
    this.parallel = parallel;
    this.entries = new TargetViewSearch(setup, parallel);
  }

  /**
   * Groups the views so that each comes in a later group than those that it reads. Views that read
   * each other in a circle come last with their readers, and will fail unless one is accepted.
   */
  public List<List<ResolvedView>> inOrder(List<ResolvedView> views) {
    WaitingViews waiting = new WaitingViews(views, this::readsOf);
    List<List<ResolvedView>> groups = new ArrayList<>();
    while (!waiting.isEmpty()) {
      List<ResolvedView> ready = waiting.ready();
      if (ready.isEmpty()) {
        ready = waiting.all().stream().filter(view -> referencesOf(view).isAccepted()).toList();
        ready.forEach(view -> released.add(view.ref()));
      }
      if (ready.isEmpty()) {
        ready = waiting.all();
        ready.forEach(view -> inCircle.put(view.ref(), waiting.firstAwaitedBy(view)));
      }
      groups.add(ready);
      waiting.remove(ready);
    }
    return groups;
  }

  /** Why the names in a view cannot be mapped, if they cannot. It writes nothing. */
  public Optional<IcetugException> whyUnmapped(ResolvedView view) {
    try {
      referencesOf(view).requireCertain();
      new ViewEditor(view.map(), ViewReferences.namesOf(setup, view)).rewrite(view.version());
      return Optional.empty();
    } catch (IcetugException e) {
      // Any other failure is met again, and reported, when the view is moved.
      return Optional.of(e).filter(failure -> failure.code() == ErrorCode.VIEW_NOT_MAPPED);
    }
  }

  /** Whether {@link #inOrder} found that a view would wait for ever. */
  public boolean waitsInCircle(ResolvedView view) {
    return inCircle.containsKey(view.ref()) || released.contains(view.ref());
  }

  private ViewReferences referencesOf(ResolvedView view) {
    return references.computeIfAbsent(view.ref(), ref -> new ViewReferences(setup, view));
  }

  /**
   * Moves one view and saves its outcome. A view stays as it is on both sides while something that
   * it reads is missing.
   *
   * @param moved the tables and views of this run that are at the target, or in a dry run would be
   * @param missing those that failed, or are yet to be copied
   */
  public TableOutcome move(
      ResolvedView view,
      Predicate<TableIdentifier> moved,
      Predicate<TableIdentifier> missing,
      Warnings warnings) {
    return Wave.alone(
        prepare(view, moved, missing, warnings), setup.request().maxWindow(), parallel);
  }

  /** Does the part of {@link #move} that needs no fence. */
  public Prepared prepare(
      ResolvedView view,
      Predicate<TableIdentifier> moved,
      Predicate<TableIdentifier> missing,
      Warnings warnings) {
    TableRecord record = states.open(view.key(), warnings);
    Optional<IcetugException> reason = whyItWaits(view, missing);
    if (reason.isPresent()) {
      TableOutcome outcome =
          TableOutcome.builder(view.ref(), warnings)
              .view(true)
              .sourceMetadata(view.version().file())
              .error(reason.get())
              .build(TableOutcome.Outcome.FAILED);
      if (!setup.request().dryRun()) {
        outcome.saveTo(record);
      }
      return new Prepared.Ended(outcome);
    }
    ViewMove move = new ViewMove(setup, view, record, () -> entries.entryOf(view), warnings);
    move.report().viewRisks(warnOfRisks(view, moved, warnings));
    return move.prepare(referencesOf(view));
  }

  private Optional<IcetugException> whyItWaits(
      ResolvedView view, Predicate<TableIdentifier> missing) {
    String name = view.ref().name();
    if (inCircle.containsKey(view.ref())) {
      return Optional.of(
          new IcetugException(
              ErrorCode.NOT_REGISTERED,
              name,
              "The view %s reads %s, which leads to views that read each other in a circle."
                  .formatted(name, inCircle.get(view.ref())),
              "Correct one of those views at the source, or name it with --accept-view."));
    }
    return firstReadOf(view, missing)
        .map(
            awaited ->
                new IcetugException(
                    ErrorCode.NOT_REGISTERED,
                    name,
                    "The view %s reads %s, which has not moved.".formatted(name, awaited),
                    "Move that first, and run the command again."));
  }

  /** Returns why the view's SQL may fail at the target. */
  private List<String> warnOfRisks(
      ResolvedView view, Predicate<TableIdentifier> moved, Warnings warnings) {
    String name = view.ref().name();
    List<String> risks =
        new ArrayList<>(
            referencesOf(view)
                .unmovedTables(read -> names.spelledAs(read).stream().anyMatch(moved)));
    risks.addAll(referencesOf(view).readsThroughOtherCatalogs());
    risks.forEach(risk -> warnings.add(Warnings.Code.VIEW_READS_UNMOVED, name, risk));
    if (referencesOf(view).isAccepted() && !referencesOf(view).hasGivenSql()) {
      String risk =
          "The view %s keeps its SQL, as asked. Check that its names lead to the right tables."
              .formatted(name);
      warnings.add(Warnings.Code.VIEW_NAMES_OLD_PLACE, name, risk);
      risks.add(risk);
    }
    return risks;
  }

  /** One of the chosen tables and views that the view reads. */
  public Optional<TableIdentifier> firstReadOf(
      ResolvedView view, Predicate<TableIdentifier> chosen) {
    return readsOf(view).stream().filter(chosen).findFirst();
  }

  /** The run's tables and views that the view may read, apart from itself. */
  private Set<TableIdentifier> readsOf(ResolvedView view) {
    Set<TableIdentifier> read = referencesOf(view).mayReadOf(names);
    view.ref().identifier().ifPresent(read::remove);
    return read;
  }
}
