package dev.icetug.migrator.survey;

import dev.icetug.copy.Replacements;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Quantities;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.plan.FileCounts;
import dev.icetug.migrator.source.TableRef;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.PlannedTable;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.rewriter.PinnedTable;
import dev.icetug.rewriter.RewriteResult;
import dev.icetug.verifier.model.FileEntry;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.table.FileWalk;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Gathers what a dry run learns of each table into a {@link Survey}. Safe for concurrent use. */
public final class Surveyor implements AutoCloseable {
  /** A table that has had this many commits in the last hour is busy. */
  private static final int BUSY_COMMITS = 6;

  private record Observed(
      String location, Replacements replacements, long recentCommits, boolean writtenDuringPlan) {}

  private final MigrationSetup setup;
  private final RunContext context;
  private final long began = System.currentTimeMillis();
  private final FileCensus census = new FileCensus();
  private final TrialCopy trial;
  private final LeftoverSearch leftovers;
  private final Map<TableRef, Observed> observed = new ConcurrentHashMap<>();

  public Surveyor(MigrationSetup setup, RunContext context) {
    this.setup = setup;
    this.trial = new TrialCopy(setup.request().bandwidth());
    this.context = context;
    this.leftovers = new LeftoverSearch(setup, context);
  }

  public void add(PlannedTable table) {
    PinnedTable version = table.version();
    SeekableInput metadata =
        setup.request().equivalence().currentSnapshotOnly()
            ? version.openCurrentSnapshotOnly()
            : version.open();
    try {
      census.add(
          table.ref(),
          new FileWalk(table.storage(), context.parallel()),
          TableDocument.read(version.file(), metadata),
          visitorOf(version));
    } catch (IcetugException e) {
      if (e.code() != ErrorCode.DAMAGED_FILE) {
        throw e;
      }
      // The rewrite has accepted the table, so a flaw that it mends must not fail the plan.
      context
          .warnings()
          .add(
              Warnings.Code.SIZES_UNKNOWN,
              table.ref().name(),
              "The plan does not divide %s into live data and history. %s"
                  .formatted(table.ref().name(), e.problem()));
    }
    long hourAgo = began - Duration.ofHours(1).toMillis();
    long recent =
        version.outline().snapshots().stream()
            .filter(snapshot -> snapshot.timestampMillis() > hourAgo)
            .count();
    boolean movedOn =
        setup
            .sources()
            .find(table.ref(), new Warnings())
            .filter(now -> !now.file().equals(version.file()))
            .isPresent();
    long written = version.outline().lastUpdatedMillis();
    observed.put(
        table.ref(),
        new Observed(
            version.outline().location(),
            table.replacements(),
            recent,
            movedOn || (written > began && written <= System.currentTimeMillis())));
  }

  /** Gives a table's files to the trial copy and to the search for leftovers. */
  private FileWalk.Visitor visitorOf(PinnedTable version) {
    Consumer<String> cited = leftovers.addTable(version.outline().location());
    return new FileWalk.Visitor() {
      @Override
      public void file(String location) {
        cited.accept(location);
      }

      @Override
      public void entry(FileEntry entry, boolean current) {
        cited.accept(entry.path());
        trial.offer(entry.path(), entry.size());
      }
    };
  }

  /** Call it once. With {@link Flag#ESTIMATE} it makes the trial copy. */
  public Survey finish(List<TableOutcome> outcomes) {
    Map<TableRef, FileCensus.Count> counts = census.finish();
    List<Survey.Entry> entries = new ArrayList<>();
    List<Risk> risks = new ArrayList<>();
    for (TableOutcome table : outcomes) {
      Optional<FileCensus.Count> count = Optional.ofNullable(counts.get(table.table()));
      Observed seen =
          observed.getOrDefault(
              table.table(), new Observed(table.name(), Replacements.NONE, 0, false));
      if (table.plan().isPresent() || (table.view() && table.error().isEmpty())) {
        entries.add(
            new Survey.Entry(
                table.name(),
                table.table().namespace(),
                sizeOf(table, count),
                seen.replacements()));
      }
      risks.addAll(problemsOf(table));
      risks.addAll(risksOf(table.name(), seen));
      count.filter(found -> found.sharedFiles > 0).map(Surveyor::sharingRisk).ifPresent(risks::add);
    }
    entries.sort(Comparator.comparingLong((Survey.Entry entry) -> entry.size().bytes()).reversed());
    risks.sort(Comparator.comparing(Risk::kind));
    Route route = Route.of(setup, outcomes.isEmpty() ? "" : locationOf(outcomes.get(0)));
    Survey survey = new Survey(entries, risks, Optional.empty(), route, leftovers.finish(outcomes));
    return setup.request().estimate()
        ? new Survey(entries, risks, estimate(survey.totals()), route, survey.leftovers())
        : survey;
  }

  private String locationOf(TableOutcome table) {
    Observed seen = observed.get(table.table());
    return seen == null ? table.name() : seen.location();
  }

  private Optional<Estimate> estimate(Totals toMove) {
    if (toMove.files() == 0) {
      return Optional.empty();
    }
    return trial.run(
        setup.sides(),
        setup.sides().target().absolute(setup.request().mappings().targetPrefixes().get(0)),
        toMove,
        context);
  }

  private static Totals sizeOf(TableOutcome table, Optional<FileCensus.Count> count) {
    FileCounts toMove = table.toMove();
    return new Totals(
        table.view() ? 0 : 1,
        table.view() ? 1 : 0,
        toMove.files(),
        toMove.bytes(),
        table.size().rows().orElse(0L),
        count.map(found -> found.liveBytes).orElse(0L),
        count.map(found -> found.historyBytes).orElse(0L));
  }

  private static List<Risk> problemsOf(TableOutcome table) {
    List<IcetugException> problems = table.plan().map(RewriteResult::problems).orElse(List.of());
    List<Risk> risks = new ArrayList<>();
    table.viewRisks().forEach(text -> risks.add(new Risk(Risk.Kind.VIEW_SQL, table.name(), text)));
    for (IcetugException problem :
        problems.isEmpty() ? table.error().stream().toList() : problems) {
      Risk.Kind kind =
          problem.code() == ErrorCode.UNMAPPED_LOCATION ? Risk.Kind.UNMAPPED : Risk.Kind.REFUSED;
      risks.add(
          new Risk(
              table.outcome() == TableOutcome.Outcome.SKIPPED ? Risk.Kind.SKIPPED : kind,
              table.name(),
              String.valueOf(problem.getMessage())));
    }
    return risks;
  }

  private List<Risk> risksOf(String table, Observed seen) {
    List<Risk> risks = new ArrayList<>();
    Replacements inTheWay = seen.replacements();
    if (inTheWay.files() > 0 && !setup.request().overwrite()) {
      risks.add(
          new Risk(
              Risk.Kind.CONFLICT,
              table,
              "The target has other content in %s, such as %s. A move mends what icetug put there, and is refused for any other file without --overwrite."
                  .formatted(
                      Quantities.count(inTheWay.files(), "file"), inTheWay.examples().get(0))));
    }
    if (seen.writtenDuringPlan() || seen.recentCommits() >= BUSY_COMMITS) {
      String sign =
          seen.writtenDuringPlan()
              ? "It was written while this plan was made."
              : "It has had %s in the last hour."
                  .formatted(Quantities.count(seen.recentCommits(), "commit"));
      risks.add(
          new Risk(
              Risk.Kind.BUSY,
              table,
              sign + " Its commits will fail during the window of a cutover."));
    }
    return risks;
  }

  private static Risk sharingRisk(FileCensus.Count count) {
    return new Risk(
        Risk.Kind.SHARED_FILES,
        count.table.name(),
        "It shares %s with %s. Maintenance of one can break the other, so move and retire them together."
            .formatted(
                Quantities.count(count.sharedFiles, "file"), String.join(", ", count.sharedWith)));
  }

  @Override
  public void close() {
    census.close();
    leftovers.close();
  }
}
