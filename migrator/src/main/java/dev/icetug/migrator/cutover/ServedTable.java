package dev.icetug.migrator.cutover;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Quantities;
import dev.icetug.core.Warnings;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.GivenUp;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.core.table.WriterState;
import dev.icetug.migrator.catalog.Acceptance;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.rewriter.metadata.TableOutline;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Loads a table back after it is registered, and compares what readers get with what was verified.
 */
record ServedTable(
    TableCatalog catalog, TableIdentifier name, TableOutline verified, String metadataFile) {
  private static final int NAMED = 5;

  /** Fails if the catalog serves another table, and warns if it serves less of this one. */
  void compare(Warnings warnings) {
    load().ifPresent(served -> warnOfMissing(served, warnings));
  }

  /** Like {@link #compare}, and fails too where {@link #requireSourceNotNeeded} does. */
  void compareBeforeRetiring(Storage storage, GivenUp givenUp, Warnings warnings) {
    Optional<TableMetadata> served = load();
    if (served.isPresent()) {
      requireEnough(served.get(), storage, givenUp, warnings);
      warnOfMissing(served.get(), warnings);
    }
  }

  /** Fails unless the catalog serves every branch and tag, and the state of the table's writers. */
  void requireSourceNotNeeded(Storage storage, GivenUp givenUp, Warnings warnings) {
    load().ifPresent(served -> requireEnough(served, storage, givenUp, warnings));
  }

  /** Nothing for a catalog that holds only a pointer, and so serves all of the table. */
  private Optional<TableMetadata> load() {
    TableMetadata served = catalog.served(name).orElse(null);
    if (served == null) {
      if (catalog.find(name).isEmpty()) {
        throw notServed("no table");
      }
      return Optional.empty();
    }
    if (!TableIdentity.isSameTable(
        Objects.requireNonNullElse(served.uuid(), ""), verified.uuid())) {
      throw notServed("a table with the UUID " + served.uuid());
    }

    long current =
        served.currentSnapshot() == null
            ? TableOutline.NO_SNAPSHOT
            : served.currentSnapshot().snapshotId();
    if (current != verified.currentSnapshotId() && !isLaterCommit(served)) {
      throw notServed(
          "the snapshot %d in place of %d".formatted(current, verified.currentSnapshotId()));
    }
    return Optional.of(served);
  }

  private void requireEnough(
      TableMetadata served, Storage storage, GivenUp givenUp, Warnings warnings) {
    if (!served.refs().keySet().containsAll(verified.refs().keySet())) {
      throw new IcetugException(
          ErrorCode.CATALOG_REFUSES,
          name.toString(),
          "The catalog %s serves less of %s than was verified, so the source was not retired. Out of reach through it: %s."
              .formatted(catalog.name(), name, String.join("; ", missingFrom(served))),
          "Choose another catalog. To give up those branches and tags, drop them at the source and"
              + " run the command again.");
    }
    WriterState state = WriterState.read(metadataFile, storage.open(metadataFile));
    new Acceptance(catalog)
        .requireWriterStateServed(name, state, snapshotsOf(served), givenUp, warnings);
  }

  private static Set<Long> snapshotsOf(TableMetadata served) {
    return served.snapshots().stream().map(Snapshot::snapshotId).collect(Collectors.toSet());
  }

  private void warnOfMissing(TableMetadata served, Warnings warnings) {
    List<String> missing = missingFrom(served);
    if (!missing.isEmpty()) {
      warnings.add(
          Warnings.Code.HISTORY_NOT_SERVED,
          metadataFile,
          "The catalog %s serves less of %s than was verified. Out of reach through it: %s. They are still in %s."
              .formatted(catalog.name(), name, String.join("; ", missing), metadataFile));
    }
  }

  /**
   * A server that rewrites the metadata gives it a later time too, so only a new snapshot counts.
   */
  private boolean isLaterCommit(TableMetadata served) {
    Snapshot current = served.currentSnapshot();
    if (current == null
        || verified.snapshots().stream()
            .anyMatch(snapshot -> snapshot.id() == current.snapshotId())) {
      return false;
    }
    return current.sequenceNumber() > verified.lastSequenceNumber()
        || Objects.equals(current.parentId(), verified.currentSnapshotId())
        || current.timestampMillis() > verified.lastUpdatedMillis();
  }

  private List<String> missingFrom(TableMetadata served) {
    List<String> missing = new ArrayList<>();
    Set<Long> ids = snapshotsOf(served);
    long snapshots =
        verified.snapshots().stream().filter(snapshot -> !ids.contains(snapshot.id())).count();
    if (snapshots > 0) {
      missing.add(
          "%d of %s"
              .formatted(snapshots, Quantities.count(verified.snapshots().size(), "snapshot")));
    }
    List<String> refs =
        verified.refs().keySet().stream()
            .filter(ref -> !served.refs().containsKey(ref))
            .sorted()
            .toList();
    if (!refs.isEmpty()) {
      String more = refs.size() > NAMED ? " and %d more".formatted(refs.size() - NAMED) : "";
      missing.add(
          "the branches and tags "
              + String.join(", ", refs.subList(0, Math.min(NAMED, refs.size())))
              + more);
    }
    return missing;
  }

  private IcetugException notServed(String found) {
    return new IcetugException(
        ErrorCode.CATALOG_FAILURE,
        name.toString(),
        "The catalog %s accepted %s for %s, but serves %s under that name."
            .formatted(catalog.name(), metadataFile, name, found),
        "Keep the source, and check that entry before anyone uses it.");
  }
}
