package dev.icetug.verifier.compare;

import static java.util.Objects.requireNonNull;

import dev.icetug.verifier.findings.Finding.Side;
import dev.icetug.verifier.findings.Findings;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.model.TableDocument.Snapshot;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.rows.ScanPlan;
import dev.icetug.verifier.rows.ScanTask;
import dev.icetug.verifier.table.TableReader;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.DoubleAccumulator;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/** Says which snapshots, and which of their files, a comparison of rows reads. */
final class RowPlans implements AutoCloseable {
  private final VerifyContext comparison;
  private final KeptManifests sourceManifests;
  private final KeptManifests targetManifests;

  RowPlans(VerifyContext comparison) {
    this.comparison = comparison;
    this.sourceManifests = new KeptManifests(comparison.source());
    this.targetManifests = new KeptManifests(comparison.target());
  }

  List<Long> snapshotIds() {
    TableDocument target = comparison.target().document();
    if (isAhead()) {
      return comparison.options().snapshots().of(comparison.source().document()).stream()
          .map(Snapshot::id)
          .filter(target.snapshots()::containsKey)
          .toList();
    }
    return comparison.options().snapshots().of(target).stream()
        .map(Snapshot::id)
        .filter(comparison.source().document().snapshots()::containsKey)
        .filter(id -> id == target.currentSnapshotId() || !comparison.verified().hasSnapshot(id))
        .toList();
  }

  private boolean isAhead() {
    return comparison.options().mode() == VerifyOptions.ComparisonMode.AHEAD;
  }

  Snapshot snapshot(Side side, long id) {
    return requireNonNull(comparison.side(side).document().snapshots().get(id));
  }

  /** Reads the snapshot's manifest list. */
  ScanPlan plan(Side side, long snapshotId) {
    TableReader table = comparison.side(side);
    Snapshot snapshot = snapshot(side, snapshotId);
    // A target that has moved on may have changed its schema, and is read with the source's.
    long ofSource = comparison.source().document().schemaIdOf(snapshot);
    long schemaId =
        isAhead() && table.document().schemas().containsKey(ofSource)
            ? ofSource
            : table.document().schemaIdOf(snapshot);
    return new ScanPlan(
        side == Side.SOURCE ? sourceManifests : targetManifests,
        snapshot,
        table.pathKey(),
        schemaId);
  }

  /** Picks the same files on both sides, and always at least one. */
  Predicate<ScanTask> sampler(
      Optional<ScanPlan> source, Optional<ScanPlan> target, Findings findings) {
    VerifyOptions options = comparison.options();
    Optional<ScanPlan> plan = source.or(() -> target);
    if (options.sample() >= 1 || plan.isEmpty()) {
      return task -> true;
    }
    ToDoubleFunction<ScanTask> sampleValue =
        task -> VerifyOptions.sampleValue(options.seed(), task);
    DoubleAccumulator lowest = new DoubleAccumulator(Math::min, 1);
    findings.attempt(
        Side.SOURCE,
        comparison.source().document().file(),
        () ->
            plan.get()
                .forEach(
                    comparison.run().parallel(),
                    task -> lowest.accumulate(sampleValue.applyAsDouble(task))));
    return task -> sampleValue.applyAsDouble(task) <= Math.max(options.sample(), lowest.get());
  }

  @Override
  public void close() {
    sourceManifests.close();
    targetManifests.close();
  }
}
