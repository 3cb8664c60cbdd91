package dev.icetug.migrator;

import dev.icetug.copy.Bandwidth;
import dev.icetug.core.Parallel;
import dev.icetug.core.Progress;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.migrator.catalog.CatalogPair;
import dev.icetug.migrator.catalog.Catalogs;
import dev.icetug.migrator.move.Preflight;
import dev.icetug.migrator.proof.Proof;
import dev.icetug.migrator.scrub.CopyScrub;
import dev.icetug.migrator.scrub.HeldCopy;
import dev.icetug.migrator.scrub.ScrubOutcome;
import dev.icetug.migrator.scrub.ScrubProgress;
import dev.icetug.migrator.scrub.ScrubSchedule;
import dev.icetug.migrator.scrub.Scrubber;
import dev.icetug.migrator.source.TableRef;
import dev.icetug.migrator.state.CopyHistory;
import dev.icetug.migrator.state.StateStore;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.migrator.table.ResolvedTable;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.verifier.findings.Finding;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/** The copy of {@code db.t} in a {@link Lake}, whose scrub a test runs one step at a time. */
final class ScrubbedTable {
  static final Duration PERIOD = Duration.ofDays(30);

  final DrivenClock clock = new DrivenClock();
  final AtomicBoolean cancelled = new AtomicBoolean();
  private final Lake lake;
  private final CatalogPair catalogs;
  private volatile Optional<HeldCopy> held = Optional.empty();
  private CopyScrub scrub = newScrub();

  ScrubbedTable(Lake lake, CatalogPair catalogs) {
    this.lake = lake;
    this.catalogs = catalogs;
  }

  private static CopyScrub newScrub() {
    return new Scrubber(new ScrubSchedule(PERIOD, Duration.ofSeconds(30)), Bandwidth.UNLIMITED)
        .newScrub();
  }

  /** Forgets all that is not in the state. */
  void restart() {
    scrub = newScrub();
  }

  void pass(Duration time) {
    clock.advance(time);
    clock.jump(time);
  }

  void catchUp() {
    catchUp(lake.request(Flag.REPLICA));
  }

  void catchUp(MoveSettings.Builder request) {
    TableOutcome moved = lake.migrate(catalogs, Lake.all(), request).succeeds().table();
    held = Optional.of(withSetup(setup -> heldAfter(moved, setup)));
  }

  private HeldCopy heldAfter(TableOutcome moved, MigrationSetup setup) {
    StateStore states = StateStore.forFleet(setup.sides(), lake.mappings(), Optional.empty());
    ResolvedTable table =
        (ResolvedTable)
            new Preflight(setup, states)
                .resolve(new TableRef.InCatalog(Lake.id("t"), false), context());
    Set<String> pointers = new HashSet<>(Set.of(moved.targetMetadata().orElseThrow()));
    setup.catalogs().target().flatMap(to -> to.pointer(Lake.id("t"))).ifPresent(pointers::add);
    return new HeldCopy(
        Optional.of(table),
        states.open(table.key(), new Warnings()).saved().orElseThrow(),
        moved.sourceMetadata().orElseThrow(),
        pointers);
  }

  /** Revokes the proof for what the scrub has found, and runs the move that follows. */
  void mend(ScrubOutcome found) {
    CopyHistory.Saved record = held.orElseThrow().record();
    Proof.of(record.folder(), record.state()).revoke(found.damage());
    catchUp();
  }

  ScrubOutcome slice() {
    return withSetup(setup -> scrub.slice(setup, () -> held, 1, () -> {}, context()));
  }

  ScrubOutcome look() {
    return withSetup(setup -> scrub.look(setup, () -> held, context()));
  }

  ScrubProgress progress() {
    return scrub.progress().orElseThrow();
  }

  boolean isOverdue() {
    return scrub.isOverdue(clock.wallTime());
  }

  boolean isSliceDue() {
    return scrub.isSliceDue(clock.now());
  }

  /** The files that an outcome calls damaged. */
  static List<String> damaged(ScrubOutcome outcome) {
    return outcome.damage().stream()
        .flatMap(group -> group.samples().stream())
        .map(Finding::location)
        .distinct()
        .toList();
  }

  private RunContext context() {
    Parallel parallel = lake.operations().context().parallel().cancelledBy(cancelled::get);
    return new RunContext(parallel, Progress.SILENT, new Warnings(), clock);
  }

  private <T> T withSetup(Function<MigrationSetup, T> work) {
    StoragePair sides = lake.operations().sides();
    try (Catalogs connected = catalogs.connect(sides)) {
      return work.apply(
          MigrationSetup.of(
              sides, connected, lake.request(Flag.REPLICA).build(), context().parallel()));
    }
  }
}
