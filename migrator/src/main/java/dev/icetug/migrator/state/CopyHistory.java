package dev.icetug.migrator.state;

import dev.icetug.core.Warnings;
import dev.icetug.core.location.Locations;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.options.VerifyOptions.Level;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * All that the state knows of one copy. A table may have been moved alone and with a fleet, and
 * then has two records.
 *
 * @param records the newest first
 */
public record CopyHistory(TableKey key, List<Saved> records) {
  private static final Set<String> OTHER_CONTENT =
      Set.of(FindingCode.BYTES_DIFFER.name(), FindingCode.ROWS_DIFFER.name());

  /** One record, and the folder that holds it. */
  public record Saved(StateFolder folder, TableState state) {}

  public Optional<TableState> newest() {
    return records.stream().findFirst().map(Saved::state);
  }

  /** Adds to the audit record, if there is a state. */
  public void add(AuditEvent event, Warnings warnings) {
    records.stream()
        .findFirst()
        .ifPresent(saved -> saved.folder().audit().add(key, List.of(event), warnings));
  }

  /** Oldest first. */
  public List<AuditEvent> events(Warnings warnings) {
    return records.stream()
        .flatMap(saved -> saved.folder().audit().of(key, warnings).stream())
        .sorted(Comparator.comparing(AuditEvent::time))
        .toList();
  }

  /**
   * The deepest level at which one version of the source has passed whole. Once other bytes or rows
   * were found at the target, only later passes count.
   *
   * @param written the time that the source's metadata file records
   * @param currentSnapshotOnly whether a pass that left out the table's history counts
   */
  public Optional<Level> provenLevel(
      String sourceFile, long written, boolean currentSnapshotOnly, Warnings warnings) {
    List<Level> levels = new ArrayList<>();
    for (Saved saved : records) {
      for (KnownVersion version : saved.state().versions()) {
        Evidence evidence = version.evidence().orElse(null);
        if (evidence != null
            && version.complete()
            && version.lastUpdatedMillis() == written
            && haveOneName(version.file(), sourceFile)
            && (currentSnapshotOnly || evidence.coversHistory())) {
          levels.add(evidence.level());
        }
      }
    }
    for (AuditEvent event : events(warnings)) {
      if (!Collections.disjoint(event.facts().texts("findings"), OTHER_CONTENT)) {
        levels.clear();
      } else if (event.isWholePass()
          && event.facts().number("source_written_ms") == written
          && haveOneName(event.text("source_metadata"), sourceFile)
          && (currentSnapshotOnly || !event.facts().flag("current_snapshot_only"))) {
        levels.add(event.level());
      }
    }
    return levels.stream().max(Comparator.naturalOrder());
  }

  /**
   * Whether the catalog was last pointed at another version. Its entry then does not descend from
   * this one, although this one was copied.
   */
  public boolean isRegisteredAtOtherThan(String sourceFile) {
    // Registering forgets all other versions, so the oldest is the registered one.
    return newest()
        .filter(state -> !state.targetEntry().isEmpty())
        .flatMap(state -> state.versions().stream().findFirst())
        .filter(registered -> !haveOneName(registered.file(), sourceFile))
        .isPresent();
  }

  private static boolean haveOneName(String one, String other) {
    return Locations.name(one).equals(Locations.name(other));
  }

  /**
   * The catalog that the table was last moved from, which is empty if it was given by location. A
   * state without an audit record does not say.
   */
  public Optional<String> sourceCatalog(Warnings warnings) {
    return events(warnings).stream()
        .filter(event -> event.kind() == AuditEvent.Kind.REGISTERED)
        .reduce((earlier, later) -> later)
        .map(event -> event.text("source_catalog"));
  }
}
