package dev.icetug.migrator.cutover;

import dev.icetug.core.Cancellation;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Parallel;
import dev.icetug.core.Quantities;
import dev.icetug.core.Warnings;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.catalog.TableNames;
import dev.icetug.migrator.result.Change;
import dev.icetug.migrator.source.Lag;
import dev.icetug.migrator.table.Handover;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.migrator.table.TableOutcome.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * Cuts tables and views over, all or none: catch up, establish again, fence, finish, commit,
 * retire. A table that moves by itself is a wave of one. Until the decision, any failure gives
 * every source its name back. After it, a wave of several only goes forward, in this run or through
 * {@link DecidedWaves}.
 */
public final class Wave {
  private static final int MAX_CATCH_UPS = 10;

  /**
   * A catch-up that takes no longer than this has most likely found no commit. A fence that follows
   * it at once usually finds none either, which makes the window several times shorter.
   */
  private static final Duration QUICK = Duration.ofMillis(25);

  /** One member, and how far it has come. */
  private static final class Place {
    final WaveMember member;
    final Fence fence;
    Optional<CatalogEntry> fenced = Optional.empty();
    Optional<WaveMember.Finished> finished = Optional.empty();
    Optional<IcetugException> error = Optional.empty();
    boolean failed;
    boolean announced;
    boolean done;

    Place(WaveMember member) {
      this.member = member;
      this.fence = member.fence();
    }

    WaveMember.Finished last() {
      return finished.orElseThrow();
    }

    boolean isFrozen() {
      return fenced.orElseThrow().name().equals(fence.name());
    }

    boolean movesInPlace() {
      return last().handover().inPlace();
    }
  }

  private final List<Place> places;
  private final Duration maxWindow;
  private final Parallel parallel;
  private final Cancellation caller;
  private volatile @Nullable Place firstFailed;

  public Wave(List<WaveMember> members, Duration maxWindow, Parallel parallel) {
    this.places = members.stream().map(Place::new).toList();
    this.maxWindow = maxWindow;
    this.parallel = parallel.uncancellable();
    this.caller = parallel.cancellation();
  }

  /** Ends a table or view that waits for no other. */
  public static TableOutcome alone(Prepared prepared, Duration maxWindow, Parallel parallel) {
    if (prepared instanceof WaveMember member) {
      return new Wave(List.of(member), maxWindow, parallel)
          .run(Optional.empty(), () -> {}, () -> {})
          .get(0);
    }
    return ((Prepared.Ended) prepared).outcome();
  }

  /** Ends a member that is not cut over because another one cannot be. */
  public static TableOutcome stop(WaveMember member, String culprit) {
    member.report().error(stopped(member, culprit));
    return member.end(Outcome.FAILED);
  }

  private static IcetugException stopped(WaveMember member, String culprit) {
    String name = TableNames.printed(member.fence().name());
    return new IcetugException(
        ErrorCode.WAVE_STOPPED,
        name,
        "%s was not cut over, because %s of the same wave failed.".formatted(name, culprit),
        "Fix that and run the command again.");
  }

  /**
   * Returns the members' outcomes, in their order.
   *
   * @param decisions where a wave of several records that it goes ahead
   * @param requireClaim throws if this run may no longer change the tables
   * @param beforeFence the last step while writers go on
   */
  public List<TableOutcome> run(
      Optional<WaveDecisions> decisions, Runnable requireClaim, Runnable beforeFence) {
    untilFailure(place -> place.fence.requirePossible());
    catchUp();
    // Days may have passed since the first member was established.
    untilFailure(place -> place.failed = !place.member.establishAgain());
    catchUp();
    once(
        () -> {
          requireClaim.run();
          caller.check();
          beforeFence.run();
        });
    if (firstFailed != null) {
      return parallel.map(places, place -> fail(place, reasonOf(place)));
    }
    List<Fence> fences = places.stream().map(place -> place.fence).toList();
    try (Window window = new Window(fences, maxWindow, caller)) {
      inWindow(window, place -> place.fenced = Optional.of(place.fence.raise()));
      inWindow(window, place -> finish(place, window));
      inWindow(
          window,
          place -> {
            if (!place.movesInPlace()) {
              place.last().commit();
            }
          });
      Duration untilCommit = window.elapsed();
      inWindow(window, place -> place.last().requireUndamaged());
      once(requireClaim);
      if (firstFailed != null || !window.decide()) {
        return giveBack(window);
      }
      List<Handover> wave = places.stream().map(place -> place.last().handover()).toList();
      Optional<WaveDecisions> saved = decisions.filter(unused -> places.size() > 1);
      once(() -> saved.ifPresent(store -> store.write(wave)));
      if (firstFailed != null) {
        saved.ifPresent(store -> store.forget(wave));
        return giveBack(window);
      }
      return goForward(wave, saved, window, untilCommit);
    }
  }

  /** Each catch-up has only the commits that were made during the one before it. */
  private void catchUp() {
    Optional<Duration> before = Optional.empty();
    for (int count = 0; count < MAX_CATCH_UPS && firstFailed == null; count++) {
      long start = System.nanoTime();
      untilFailure(place -> place.failed = !place.member.catchUp());
      Duration took = Duration.ofNanos(System.nanoTime() - start);
      if (took.compareTo(QUICK) <= 0 || (before.isPresent() && took.compareTo(before.get()) >= 0)) {
        return;
      }
      before = Optional.of(took);
    }
  }

  private void finish(Place place, Window window) {
    place.finished = place.member.finish(place.fenced.orElseThrow(), window);
    place.failed = place.finished.isEmpty();
    // One catalog under two names shows only behind the fence.
    if (!place.failed && places.size() > 1 && place.movesInPlace() && place.isFrozen()) {
      throw Retirement.noWaveInPlace(place.fence.sourceCatalog());
    }
  }

  private List<TableOutcome> goForward(
      List<Handover> wave, Optional<WaveDecisions> saved, Window window, Duration untilCommit) {
    // An entry is moved in place only after the decision, since a lowered fence would expose it.
    untilFailure(
        place -> {
          if (place.movesInPlace()) {
            commitInPlace(place);
          } else {
            announce(place);
          }
        });
    if (firstFailed == null) {
      parallel.forEach(
          places, place -> attempt(place, place.movesInPlace() ? Wave::release : Wave::retire));
    }
    Duration time = wave.stream().anyMatch(Handover::inPlace) ? window.elapsed() : untilCommit;
    if (firstFailed == null) {
      saved.ifPresent(store -> store.forget(wave));
    }
    return parallel.map(
        places,
        place -> {
          place.member.report().window(time);
          if (place.done) {
            return succeed(place, wave);
          }
          return saved.isPresent()
              ? fail(place, reasonOf(place).map(e -> unfinished(place, e)))
              : giveBack(place, reasonOf(place));
        });
  }

  private static void commitInPlace(Place place) {
    if (place.isFrozen()) {
      // A frozen entry takes no commit. The commit is conditional, so it cannot hide a writer's.
      place.fence.lower();
    }
    place.last().commit();
  }

  private static void release(Place place) {
    Optional<TableIdentifier> left = place.fence.lower();
    if (left.isPresent()) {
      throw Fence.movedUnderOtherName(place.fence.name(), left.get());
    }
    place.done = true;
    place.last().afterHandover();
  }

  private void announce(Place place) {
    place.announced = true;
    place
        .last()
        .cutover()
        .announceRetirement(place.fenced.orElseThrow().pointer(), places.size() > 1);
  }

  private static void retire(Place place) {
    TableCatalog source = place.fence.sourceCatalog();
    boolean filesKept = source.isKnownToKeepFiles();
    if (!place.last().cutover().retire(source, place.fenced.orElseThrow())) {
      throw place.fence.taken();
    }
    place.done = true;
    place.member.report().retired(true).filesKept(filesKept);
    place.last().afterHandover();
    place.fence.warnOfSuccessor(place.member.warnings());
  }

  private static TableOutcome succeed(Place place, List<Handover> wave) {
    TableOutcome.Builder report = place.member.report();
    report
        .wave(wave)
        .lag(Lag.NONE)
        .registeredAs(place.last().handover().targetEntry())
        .change(report.build(Outcome.MIGRATED).change().and(Change.REGISTRATION));
    return place.failed ? fail(place, place.error) : place.member.end(Outcome.MIGRATED);
  }

  private static IcetugException unfinished(Place place, IcetugException reason) {
    return reason.withFurtherStep(
        "The wave is decided, so %s stays out of its writers' reach, %s, until the same command retires it."
            .formatted(place.fence.name(), place.fence.place()));
  }

  private List<TableOutcome> giveBack(Window window) {
    boolean overdue = window.isOverdue();
    parallel.forEach(places, place -> place.member.report().window(window.elapsed()));
    return parallel.map(
        places, place -> giveBack(place, overdue ? Optional.of(tooLong(place)) : reasonOf(place)));
  }

  private static TableOutcome giveBack(Place place, Optional<IcetugException> reason) {
    Fence fence = place.fence;
    Optional<String> trouble;
    try {
      boolean withdraws = place.announced && fence.stands(place.fenced.orElseThrow());
      trouble =
          fence
              .lower()
              .map(
                  left ->
                      "A job created %s again meanwhile, so the earlier entry is kept as %s. Run migrate on its namespace with --retire-source to finish its cutover."
                          .formatted(fence.name(), left));
      if (withdraws) {
        place.last().cutover().withdrawRetirement();
      }
      if (withdraws || !place.announced) {
        fence.warnOfTwoEntries(place.member.warnings());
      }
    } catch (IcetugException e) {
      trouble =
          Optional.of(
              "The entry may be left %s; the same command restores it.".formatted(fence.place()));
      fence.warnOfTwoEntries(place.member.warnings());
    }
    trouble.ifPresent(
        text ->
            place
                .member
                .warnings()
                .add(Warnings.Code.TEMPORARY_ENTRY, fence.name().toString(), text));
    Optional<String> step = trouble;
    return fail(place, reason.map(e -> step.map(e::withFurtherStep).orElse(e)));
  }

  private IcetugException tooLong(Place place) {
    String name = TableNames.printed(place.fence.name());
    return new IcetugException(
        ErrorCode.WINDOW_EXCEEDED,
        name,
        "The cutover of %s would have kept its writers out for more than %s, so it was given up."
            .formatted(name, Quantities.seconds(maxWindow.toMillis() / 1000.0)),
        "What was copied is kept. Run the command again when writers are quieter, or raise"
            + " --max-window.");
  }

  /** Nothing for a member whose verification says why it failed. */
  private Optional<IcetugException> reasonOf(Place place) {
    Place culprit = firstFailed;
    if (place.failed) {
      return place.error;
    }
    return Optional.of(
        culprit == null
            ? Cancellation.failure()
            : stopped(place.member, TableNames.printed(culprit.fence.name())));
  }

  private static TableOutcome fail(Place place, Optional<IcetugException> reason) {
    reason.ifPresent(place.member.report()::error);
    return place.member.end(Outcome.FAILED);
  }

  private void inWindow(Window window, Consumer<Place> step) {
    untilFailure(
        place -> {
          window.check();
          step.accept(place);
        });
  }

  /** A step for the whole wave, whose failure is reported with the first member. */
  private void once(Runnable step) {
    if (firstFailed == null) {
      attempt(places.get(0), place -> step.run());
    }
  }

  /** Runs a step for every member, and starts no more once any member has failed. */
  private void untilFailure(Consumer<Place> step) {
    parallel.forEach(
        places,
        place -> {
          if (firstFailed == null) {
            attempt(place, step);
          }
        });
  }

  private void attempt(Place place, Consumer<Place> step) {
    try {
      step.accept(place);
    } catch (RuntimeException e) {
      place.failed = true;
      place.error = Optional.of(IcetugException.expected(e));
    }
    if (place.failed && firstFailed == null) {
      firstFailed = place;
    }
  }
}
