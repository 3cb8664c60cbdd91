package dev.icetug.verifier.check;

import dev.icetug.core.Quantities;
import dev.icetug.core.RunContext;
import dev.icetug.core.plan.FileKind;
import dev.icetug.verifier.findings.Finding.Side;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Findings;
import dev.icetug.verifier.model.FileEntry;
import dev.icetug.verifier.model.ManifestCursor;
import dev.icetug.verifier.model.ManifestRef;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.read.DeleteSummary;
import dev.icetug.verifier.spill.TextSet;
import dev.icetug.verifier.table.LiveTable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Reads every manifest list, manifest and position delete file of one table, and holds them to
 * their recorded counts.
 */
final class SnapshotsCheck {
  private final LiveTable table;
  private final Findings findings;
  private final FilesCheck files;
  private final TextSet deletesRead = new TextSet();

  /** Each live file is handed to {@code files}. */
  SnapshotsCheck(LiveTable table, Findings findings, FilesCheck files) {
    this.table = table;
    this.findings = findings;
    this.files = files;
  }

  void run(RunContext context) {
    TableDocument document = table.document();
    checkRefs(document);
    Set<ManifestRef> manifests = ConcurrentHashMap.newKeySet();
    context.step(
        "Reading manifest lists",
        document.snapshots().values(),
        snapshot ->
            findings.attempt(
                Side.TARGET,
                snapshot.manifestList().orElse(document.file()),
                () -> manifests.addAll(readList(snapshot))));
    context.step(
        "Reading manifests",
        manifests,
        manifest -> findings.attempt(Side.TARGET, manifest.path(), () -> readManifest(manifest)));
  }

  private void checkRefs(TableDocument document) {
    Map<String, Long> heads =
        new TreeMap<>(Map.of("the current snapshot", document.currentSnapshotId()));
    document.refs().keySet().forEach(ref -> heads.put("the ref " + ref, document.headOf(ref)));
    heads.forEach(
        (name, id) -> {
          if (id != TableDocument.NO_SNAPSHOT && !document.snapshots().containsKey(id)) {
            findings.target(
                FindingCode.FILE_CORRUPT,
                document.file(),
                "%s is %d, which is not among its snapshots".formatted(name, id));
          }
        });
  }

  /**
   * A list has no recorded length, so only the summary shows that it was cut at the end of a block.
   */
  private List<ManifestRef> readList(TableDocument.Snapshot snapshot) {
    List<ManifestRef> manifests = table.manifests(snapshot);
    if (manifests.stream()
        .anyMatch(
            manifest -> manifest.counts().get(0) == null || manifest.counts().get(1) == null)) {
      return manifests;
    }
    long dataFiles =
        manifests.stream()
            .filter(manifest -> !manifest.deletes())
            .mapToLong(ManifestRef::liveFiles)
            .sum();
    String recorded =
        String.valueOf(snapshot.fields().object("summary").values().get("total-data-files"));
    if (recorded.matches("\\d{1,18}") && dataFiles < Long.parseLong(recorded)) {
      findings.target(
          FindingCode.WRONG_COUNT,
          snapshot.manifestList().orElse(table.document().file()),
          "it lists %s, and the summary of snapshot %d records %s"
              .formatted(Quantities.count(dataFiles, "data file"), snapshot.id(), recorded));
    }
    return manifests;
  }

  private void readManifest(ManifestRef manifest) {
    try (ManifestCursor cursor = table.entries(manifest)) {
      if (!manifest.isInline() && cursor.length() != manifest.length()) {
        findings.target(
            FindingCode.WRONG_SIZE,
            manifest.path(),
            "it is recorded as %d bytes and has %d".formatted(manifest.length(), cursor.length()));
      }
      for (FileEntry entry = cursor.next(); entry != null; entry = cursor.next()) {
        if (entry.isLive()) {
          note(entry);
        }
      }
      for (int i = 0; i < ManifestRef.COUNT_NAMES.size(); i++) {
        Long recorded = manifest.counts().get(i);
        if (recorded != null && recorded != cursor.count(i)) {
          findings.target(
              FindingCode.WRONG_COUNT,
              manifest.path(),
              "its %s is recorded as %d and is %d"
                  .formatted(ManifestRef.COUNT_NAMES.get(i), recorded, cursor.count(i)));
        }
      }
    }
  }

  private void note(FileEntry entry) {
    if (entry.encrypted()) {
      findings.target(FindingCode.UNSUPPORTED, entry.path(), "it is encrypted");
      return;
    }
    files.add(entry);
    if (entry.kind() == FileKind.POSITION_DELETES && isUnread(entry)) {
      findings.attempt(Side.TARGET, entry.path(), () -> checkDeletes(entry, table.deletes(entry)));
    }
  }

  private synchronized boolean isUnread(FileEntry deletes) {
    return deletesRead.add(deletes.path());
  }

  private void checkDeletes(FileEntry entry, DeleteSummary deletes) {
    if (deletes.rows() != entry.records()) {
      findings.target(
          FindingCode.WRONG_COUNT,
          entry.path(),
          "it is recorded with %s and has %d"
              .formatted(Quantities.count(entry.records(), "delete"), deletes.rows()));
    }
    deletes
        .hazard()
        .ifPresent(hazard -> findings.target(FindingCode.DELETES_HIDDEN, entry.path(), hazard));
    if (!deletes.sorted()) {
      findings.target(
          FindingCode.DELETES_HIDDEN, entry.path(), "its rows are not sorted by path and position");
    }
    if (!deletes.byPath().keySet().stream().allMatch(entry::boundsAdmit)) {
      findings.target(
          FindingCode.DELETES_HIDDEN,
          entry.path(),
          "its recorded bounds exclude a data file that it deletes from");
    }
  }
}
