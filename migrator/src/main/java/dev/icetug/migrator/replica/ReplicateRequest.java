package dev.icetug.migrator.replica;

import dev.icetug.core.IcetugException;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.migrator.catalog.CatalogPair;
import dev.icetug.migrator.select.TableQuery;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.migrator.table.S3TablesLimits;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.immutables.value.Value;

/**
 * What {@code replicate} is to do.
 *
 * @param move how each version is moved
 * @param every the time from the start of one round to the start of the next
 * @param rounds after how many the run ends; absent if it runs until it is cancelled
 * @param propagateDrops whether a table's entry is dropped at the target when the source drops it
 * @param pruneAfter the grace period for pruning; absent if nothing is pruned
 * @param scrubEvery the time within which every file of a replica is held against its proof
 * @param assumedUnrelated names of tables that cannot be read, and that need not stop the pruning
 */
@Value.Builder
public record ReplicateRequest(
    CatalogPair catalogs,
    TableQuery tables,
    MoveSettings move,
    Duration every,
    Optional<Long> rounds,
    boolean propagateDrops,
    Optional<Duration> pruneAfter,
    Duration scrubEvery,
    Set<String> assumedUnrelated) {
  public static final Duration DEFAULT_EVERY = Duration.ofSeconds(30);
  public static final Duration DEFAULT_SCRUB_EVERY = Duration.ofDays(30);
  private static final Duration LONGEST_SCRUB = Duration.ofDays(3650);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);
  private static final int MAX_DOUBLINGS = 4;

  public ReplicateRequest {
    S3TablesLimits.refuse(
        catalogs, propagateDrops, "--propagate-drops", "a drop there deletes the table's files");
    S3TablesLimits.refuse(
        catalogs, pruneAfter.isPresent(), "--prune-after", S3TablesLimits.NO_DELETES);
    S3TablesLimits.requireMovable(catalogs, move);
    if (every.isZero() || every.isNegative()) {
      throw IcetugException.usage("--every cannot be zero.", "Give a time such as 1s.");
    }
    if (scrubEvery.isZero() || scrubEvery.isNegative() || scrubEvery.compareTo(LONGEST_SCRUB) > 0) {
      throw IcetugException.usage(
          "--scrub-every has to be more than zero, and at most 3650d.", "Give a time such as 30d.");
    }
    if (rounds.isPresent() && rounds.get() < 1) {
      throw IcetugException.usage(
          "--rounds is %d.".formatted(rounds.get()),
          "Give 1 or more, or leave it out to run until stopped.");
    }
    if (tables.location().filter(MetadataFiles::isMetadataName).isPresent()) {
      throw IcetugException.usage(
          "%s is one version of a table, which never changes.".formatted(tables.location().get()),
          "Give the table's folder, or its catalog.");
    }
    if (propagateDrops && (catalogs.source().isEmpty() || catalogs.target().isEmpty())) {
      throw IcetugException.usage("--propagate-drops needs --source-catalog and --target-catalog.");
    }
    if (move.dryRun()) {
      throw IcetugException.usage(
          "replicate has no dry run.",
          "To see what it would copy first, run migrate with --dry-run.");
    }
    if (move.retireSource()) {
      throw IcetugException.usage(
          "replicate never retires a source.", "To cut over, run migrate with --retire-source.");
    }
  }

  /** Starts with no catalog, and with rounds that go on until the run is cancelled. */
  public static Builder builder(TableQuery tables, MoveSettings move) {
    return new Builder()
        .catalogs(CatalogPair.NONE)
        .tables(tables)
        .move(move)
        .every(DEFAULT_EVERY)
        .scrubEvery(DEFAULT_SCRUB_EVERY)
        .propagateDrops(false);
  }

  public Builder toBuilder() {
    return new Builder().from(this);
  }

  /** Its methods are generated from the components. */
  public static final class Builder extends ReplicateRequestBuilder {}

  /** The pause after failures in a row. It doubles from one round's time. */
  Duration pauseAfter(int failures) {
    Duration doubled = every.multipliedBy(1L << Math.min(Math.max(failures - 1, 0), MAX_DOUBLINGS));
    return Collections.max(List.of(every, Collections.min(List.of(doubled, LONGEST_PAUSE))));
  }
}
