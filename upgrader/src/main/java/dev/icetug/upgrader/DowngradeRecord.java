package dev.icetug.upgrader;

import dev.icetug.core.JsonObject;
import dev.icetug.core.Warnings;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.migrator.state.AuditEvent;
import dev.icetug.migrator.state.RecordFinder;
import dev.icetug.migrator.state.TableAudit;
import dev.icetug.migrator.state.TableKey;
import dev.icetug.upgrader.downgrade.Format2Metadata;
import dev.icetug.verifier.model.TableDocument;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** What the audit record of a format 2 table says of its downgrade. */
record DowngradeRecord(Storage storage, TableAudit audit) {
  private static final String WRITTEN = "source_written_ms";
  private static final String SEQUENCE = "source_last_sequence_number";

  /** A version in format 3, by what a downgrade carries over from it. */
  record Original(String file, long writtenMillis, long lastSequenceNumber) {
    static Original of(TableDocument table) {
      return new Original(table.file(), table.lastUpdatedMillis(), lastSequenceNumberOf(table));
    }
  }

  static DowngradeRecord of(
      StoragePair sides, String name, String uuid, String location, Warnings warnings) {
    return new DowngradeRecord(
        sides.target(),
        new RecordFinder(sides, MappingSpec.NONE, List.of())
            .auditOf(new TableKey(name, uuid, "", location), warnings));
  }

  static long lastSequenceNumberOf(TableDocument table) {
    return table.root().findNumber("last-sequence-number").orElse(0L);
  }

  /** Comes before the format 2 table is published as {@code file}. */
  TableAudit.Intent intend(String name, String sourceCatalog, Original original, String file) {
    JsonObject facts =
        AuditEvent.downgraded(name, sourceCatalog, original.file(), file)
            .facts()
            .put(WRITTEN, original.writtenMillis())
            .put(SEQUENCE, original.lastSequenceNumber());
    return audit.intend(AuditEvent.of(AuditEvent.Kind.DOWNGRADED, name, facts));
  }

  /** Settles a publication that a killed run has left open. */
  void settlePublication() {
    audit.settle(
        AuditEvent.Kind.DOWNGRADED,
        intent -> storage.file(intent.text("target_metadata")).isPresent());
  }

  /**
   * The version that the table had when its entry was dropped from a catalog, or was about to be.
   */
  Optional<Original> retiredFrom(String name, String sourceCatalog) {
    return last(
            AuditEvent.Kind.RETIRED,
            event ->
                event.text("table").equals(name) && event.text("catalog").equals(sourceCatalog))
        .flatMap(retired -> downgradeOf(retired.text("source_metadata")))
        .filter(event -> event.facts().has(WRITTEN))
        .map(
            event ->
                new Original(
                    event.text("source_metadata"),
                    event.facts().number(WRITTEN),
                    event.facts().number(SEQUENCE)));
  }

  /** The metadata file in format 2 that was made from a version. */
  Optional<String> resultOf(Original original) {
    return downgradeOf(original.file()).map(event -> event.text("target_metadata"));
  }

  /**
   * Whether a version is the downgrade of the original, or follows it. It must have no snapshot
   * from before that downgrade, and something must tie it to the downgrade: a snapshot, its log, or
   * else the registration of its entry.
   */
  boolean follows(TableDocument current, Original original) {
    if (current.formatVersion() != 2
        || lastSequenceNumberOf(current) < original.lastSequenceNumber()) {
      return false;
    }
    long written = original.writtenMillis();
    boolean tied =
        current.lastUpdatedMillis() == written || current.metadataLog().containsValue(written);
    for (TableDocument.Snapshot snapshot : current.snapshots().values()) {
      if (Format2Metadata.sourceTimeOf(snapshot).equals(Optional.of(Long.toString(written)))) {
        tied = true;
      } else if (snapshot.fields().findNumber("sequence-number").orElse(0L)
          <= original.lastSequenceNumber()) {
        return false;
      }
    }
    return tied || wasRegisteredLast(original, current);
  }

  /** An earlier downgrade, or a recovery copy, shows by an older version in its log. */
  private boolean wasRegisteredLast(Original original, TableDocument current) {
    Optional<String> registered =
        last(AuditEvent.Kind.REGISTERED, event -> event.kind() == AuditEvent.Kind.REGISTERED)
            .map(event -> event.text("target_metadata"));
    return registered.isPresent()
        && registered.equals(resultOf(original))
        && current.lastUpdatedMillis() > original.writtenMillis()
        && current.metadataLog().values().stream()
            .allMatch(time -> time > original.writtenMillis());
  }

  private Optional<AuditEvent> downgradeOf(String sourceFile) {
    return last(
        AuditEvent.Kind.DOWNGRADED, event -> event.text("source_metadata").equals(sourceFile));
  }

  private Optional<AuditEvent> last(AuditEvent.Kind kind, Predicate<AuditEvent> wanted) {
    return audit.doneOrIntended(kind).stream().filter(wanted).reduce((earlier, later) -> later);
  }
}
