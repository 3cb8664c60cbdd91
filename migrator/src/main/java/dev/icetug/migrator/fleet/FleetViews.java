package dev.icetug.migrator.fleet;

import dev.icetug.core.IcetugException;
import dev.icetug.core.Parallel;
import dev.icetug.core.Quantities;
import dev.icetug.migrator.catalog.CatalogViews;
import dev.icetug.migrator.source.TableRef;
import dev.icetug.migrator.table.ResolvedView;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.migrator.table.TableOutcome.Outcome;
import dev.icetug.migrator.view.ViewMigration;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.catalog.TableIdentifier;

/** Moves the views of a run once its tables have their outcomes. */
record FleetViews(FleetRun fleet, FleetCutover cutover) {
  private static final int VIEWS_NAMED = 10;
  private static final Set<Outcome> MOVED =
      EnumSet.of(Outcome.MIGRATED, Outcome.UP_TO_DATE, Outcome.PLANNED);

  /**
   * Refuses a cutover in which a view cannot be mapped. Tables are retired first, so that view
   * would be left at the source with nothing to read.
   */
  void requireMappedBeforeRetiring(List<ResolvedView> views) {
    if (!fleet.setup().request().retireSource() || fleet.setup().request().dryRun()) {
      return;
    }
    Parallel parallel = fleet.context().parallel();
    ViewMigration migration = new ViewMigration(fleet.setup(), fleet.states(), List.of(), parallel);
    List<IcetugException> refusals =
        parallel.map(views, migration::whyUnmapped).stream().flatMap(Optional::stream).toList();
    if (!refusals.isEmpty()) {
      throw IcetugException.combining(refusals.stream().limit(VIEWS_NAMED).toList())
          .withLine(
              "%s cannot be mapped, so nothing was moved or retired."
                  .formatted(Quantities.count(refusals.size(), "view")));
    }
  }

  /** Refuses a wave that would leave a view fenced, because the source does not drop it. */
  void requireDroppableInWave(List<ResolvedView> views) {
    if (fleet.setup().request().together() && !views.isEmpty()) {
      fleet
          .setup()
          .catalogs()
          .source()
          .map(CatalogViews::new)
          .ifPresent(CatalogViews::requireKnownToDrop);
    }
  }

  /** {@code beforeEach} may stop a view by throwing. */
  void move(List<ResolvedView> views, Runnable beforeEach) {
    Map<TableIdentifier, Outcome> outcomes = new LinkedHashMap<>();
    fleet
        .outcomes()
        .values()
        .forEach(outcome -> note(outcomes, outcome.table(), outcome.outcome()));
    cutover.waiting().forEach(ref -> note(outcomes, ref, Outcome.PLANNED));
    Set<TableIdentifier> names = new LinkedHashSet<>(outcomes.keySet());
    views.forEach(view -> view.ref().identifier().ifPresent(names::add));
    ViewMigration migration =
        new ViewMigration(fleet.setup(), fleet.states(), names, fleet.context().parallel());
    for (List<ResolvedView> group : migration.inOrder(views)) {
      List<TableOutcome> ended = moveGroup(migration, group, outcomes, beforeEach);
      group.forEach(view -> note(outcomes, view.ref(), Outcome.FAILED));
      ended.forEach(outcome -> note(outcomes, outcome.table(), outcome.outcome()));
    }
  }

  /** Leaves out the outcomes of the views that were stopped, and so have failed. */
  private List<TableOutcome> moveGroup(
      ViewMigration migration,
      List<ResolvedView> group,
      Map<TableIdentifier, Outcome> earlier,
      Runnable beforeEach) {
    Predicate<TableIdentifier> moved = name -> MOVED.contains(earlier.get(name));
    Predicate<TableIdentifier> failed = name -> earlier.get(name) == Outcome.FAILED;
    return fleet
        .runner()
        .run(
            "Migrating views",
            group,
            ResolvedView::ref,
            (view, context) -> {
              beforeEach.run();
              return cutover.take(
                  view.ref(), migration.prepare(view, moved, failed, context.warnings()));
            },
            (view, reason) ->
                fleet.recordOutcome(
                    TableOutcome.builder(
                            view.ref(), fleet.runner().contextOf(view.ref()).warnings())
                        .view(true)
                        .error(reason)
                        .build(Outcome.FAILED)));
  }

  private static void note(
      Map<TableIdentifier, Outcome> outcomes, TableRef table, Outcome outcome) {
    table.identifier().ifPresent(name -> outcomes.put(name, outcome));
  }
}
