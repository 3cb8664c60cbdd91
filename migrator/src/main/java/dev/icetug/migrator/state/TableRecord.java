package dev.icetug.migrator.state;

import dev.icetug.copy.CopyResult;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Warnings;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.WorkFolder;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/**
 * One table's state during a run: what was remembered, what has happened since, and the saving of
 * it.
 */
public final class TableRecord {

  private static final int KEPT_VERSIONS = 8;

  private final RecordHome home;
  private final StateFolder folder;
  private final TableKey key;
  private final SharedFiles sharedFiles;
  private final Warnings warnings;
  private final Optional<TableState> remembered;
  private final String workFolder;
  private final List<KnownVersion> versions = new ArrayList<>();
  private final TableAudit audit;
  private final Runnable requireHeld;
  private Optional<TableState> written = Optional.empty();
  private String entry;
  private String targetEntry;
  private String sourceMetadata = "";

  private CopyResult copied = CopyResult.NOTHING;
  private Optional<String> serverFile = Optional.empty();
  private boolean notedOnlyPasses = true;
  private boolean retired;
  private boolean view;

  TableRecord(
      StateFolder runFolder,
      TableKey key,
      FoundRecords found,
      SharedFiles sharedFiles,
      Runnable requireHeld,
      Warnings warnings) {
    this.home = new RecordHome(key, runFolder, found);
    this.folder = home.folder();
    this.sharedFiles = sharedFiles;
    this.key = key;
    this.requireHeld = requireHeld;
    this.audit = new TableAudit(folder.audit(), key, requireHeld, true, warnings);
    this.warnings = warnings;
    this.remembered = found.merged();
    this.workFolder = remembered.map(TableState::workFolder).orElse(key.fileName());
    remembered.ifPresent(state -> state.versions().forEach(this::remember));
    this.entry = remembered.map(state -> state.source().entry()).orElse("");
    this.targetEntry = remembered.map(TableState::targetEntry).orElse("");
    this.retired = remembered.map(state -> state.source().retired()).orElse(false);
    this.view = remembered.map(state -> state.source().view()).orElse(false);
  }

  public Optional<TableState> remembered() {
    return remembered;
  }

  /** The state folder that holds this record, which need not be the run's own. */
  public StateFolder folder() {
    return folder;
  }

  /** The name of the table's folders within {@link #folder}. */
  public String workFolder() {
    return workFolder;
  }

  /** What this run has last written, or else what it has read. */
  public Optional<CopyHistory.Saved> saved() {
    return written.or(() -> remembered).map(state -> new CopyHistory.Saved(folder, state));
  }

  public TableKey key() {
    return key;
  }

  public TableAudit audit() {
    return audit;
  }

  /** Refuses to go on once this run has lost its claim on the table. */
  public void requireHeld() {
    requireHeld.run();
  }

  /** Holds the table's staging folder, journal and backups. */
  public WorkFolder work() {
    return folder.work(workFolder);
  }

  public CopiedFiles copiedFiles() {
    requireHeld();
    return folder.copiedFiles(key);
  }

  public SharedFiles sharedFiles() {
    return sharedFiles;
  }

  public List<KnownVersion> versions() {
    return List.copyOf(versions);
  }

  /** The last file that a server has written for this run. */
  public Optional<String> serverFile() {
    return serverFile;
  }

  /** What this run has copied of the table so far. */
  public CopyResult copied() {
    return copied;
  }

  public void addCopied(CopyResult more) {
    copied = copied.then(more);
  }

  /** The oldest version is always kept, because the target catalog may still point to it. */
  public void remember(KnownVersion version) {
    versions.removeIf(known -> known.file().equals(version.file()));
    versions.add(version);
    if (versions.size() > KEPT_VERSIONS) {
      versions.remove(1);
    }
  }

  /** Once the target catalog points to a version, no other needs to be recognised. */
  public void registered(String entryName, String file) {
    targetEntry = entryName;
    versions.removeIf(known -> !known.file().equals(file));
  }

  /**
   * Records the files that a server wrote for a published version, so that pruning treats them as
   * it does that version's own file.
   */
  public void served(String published, List<String> serverFiles) {
    serverFile = Optional.of(serverFiles.get(serverFiles.size() - 1));
    KnownVersion version =
        versions.stream().filter(known -> known.file().equals(published)).findFirst().orElse(null);
    if (version == null || sourceMetadata.isEmpty()) {
      return;
    }
    List<String> original =
        List.of(Locations.join(Locations.parent(sourceMetadata), Locations.name(published)));
    try {
      copiedFiles()
          .add(
              serverFiles.stream()
                  .map(
                      file ->
                          new CopiedFiles.Entry(
                              file, original, version.lastUpdatedMillis(), Optional.empty()))
                  .toList());
    } catch (IcetugException e) {
      // Such files are then never pruned, which is no reason to fail a cutover.
      warnings.add(Warnings.Code.JOURNAL_NOT_SAVED, key.name(), String.valueOf(e.getMessage()));
    }
  }

  /**
   * Forgets a version that the source has gone back on, so that no later run takes it for an
   * ancestor.
   */
  public void forget(String file) {
    versions.removeIf(known -> known.file().equals(file));
  }

  /** After a failed verification, no earlier pass says anything about the target's files. */
  public void dropEvidence() {
    versions.replaceAll(KnownVersion::withoutEvidence);
  }

  /**
   * Saves that the table is being worked on. {@code sourceEntry} is empty without a source catalog.
   */
  public void begin(String sourceEntry, String metadataFile) {
    entry = sourceEntry;
    remembered.ifPresent(state -> state.reportDamage(warnings));
    retired = false;
    sourceMetadata = metadataFile;
    write(TableState.Result.RUNNING);
  }

  /**
   * Saved before a version is published, so that a rerun after a kill knows it for the source's.
   */
  public void beforePublishing(KnownVersion version) {
    remember(version);
    write(TableState.Result.RUNNING);
  }

  /** Saved before the source's entry is dropped, so that a rerun knows why it is gone. */
  public void beforeRetiring(String metadataFile) {
    requireHeld();
    retired = true;
    sourceMetadata = metadataFile;
    save(TableState.Result.RUNNING);
  }

  /** Takes {@link #beforeRetiring} back, when the entry is known to be still there. */
  public void notRetired() {
    retired = false;
  }

  /** Adds to the audit record, which is written before a retirement and with the outcome. */
  public void note(AuditEvent event) {
    notedOnlyPasses &= event.text("outcome").equals("pass");
    audit.note(event);
  }

  /**
   * A replica may catch up every few seconds for years. So only its first catch-up in each hour is
   * recorded, as a routine event. One that found a fault, follows a failure or made the entry is
   * recorded in full.
   */
  public void thinEventsOfCatchUp() {
    TableState before = remembered.orElse(null);
    if (before == null
        || hadFailed()
        || !notedOnlyPasses
        || !before.targetEntry().equals(targetEntry)) {
      return;
    }
    if (before.lastRun().updated().isAfter(Instant.now().truncatedTo(ChronoUnit.HOURS))) {
      audit.dropUnsaved();
    } else {
      audit.replaceUnsaved(AuditEvent::asRoutine);
    }
  }

  /** A replica tries again every few minutes, so the checks after its first failure are folded. */
  public void foldEventsOfRetry() {
    if (hadFailed()) {
      audit.replaceUnsaved(
          event -> event.kind() == AuditEvent.Kind.VERIFIED ? event.asRoutine() : event);
    }
  }

  private boolean hadFailed() {
    return remembered
        .filter(state -> state.lastRun().status().equals(TableState.LastRun.FAILED))
        .isPresent();
  }

  /**
   * Links this record's folder to the record that the table had while its copy lay at another
   * location, so that pruning finds it. A record in the same folder needs no link.
   */
  public void linkFormer(String targetLocation) {
    TableKey former = new TableKey(key.name(), key.uuid(), "", targetLocation);
    if (key.uuid().isEmpty()
        || former.fileName().equals(key.fileName())
        || folder.follow(former.fileName()).isPresent()) {
      return;
    }
    requireHeld();
    for (String location : StateFolder.defaultsAbove(former)) {
      Optional<CopyHistory.Saved> found =
          StateFolder.at(folder.sides(), location, targetLocation).follow(former.fileName());
      if (found.isPresent()) {
        folder.link(former, found.get().folder());
        return;
      }
    }
  }

  /** Saves the table's outcome. */
  public void end(String metadataFile, boolean isView, TableState.Result result) {
    view = isView;
    sourceMetadata = metadataFile;
    save(result);
    if (copied.copied() > 0) {
      compactCopiedFiles();
    }
  }

  /** A failure leaves more parts than needed, and loses nothing. */
  private void compactCopiedFiles() {
    try {
      copiedFiles().compact();
    } catch (IcetugException e) {
      LoggerFactory.getLogger(TableRecord.class).debug("Cannot compact {}", key.name(), e);
    }
  }

  /** The table's outcome stands without its record, whose loss costs only time. */
  private void save(TableState.Result result) {
    try {
      requireHeld();
      audit.save();
      write(result);
    } catch (IcetugException e) {
      warnings.add(Warnings.Code.JOURNAL_NOT_SAVED, key.name(), String.valueOf(e.getMessage()));
    }
  }

  private void write(TableState.Result result) {
    requireHeld();
    TableState state =
        new TableState(
            new TableState.Source(key.name(), key.uuid(), entry, retired, view),
            targetEntry,
            new TableState.LastRun(
                result, sourceMetadata, copied.copied(), copied.bytes(), Instant.now()),
            versions(),
            workFolder,
            home.runFolders());
    home.write(state, warnings);
    written = Optional.of(state);
  }
}
