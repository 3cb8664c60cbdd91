package dev.icetug.verifier.check;

import dev.icetug.core.IcetugException;
import dev.icetug.core.Progress;
import dev.icetug.core.RunContext;
import dev.icetug.core.plan.FileKind;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.ViewFile;
import dev.icetug.verifier.findings.Finding.Side;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Findings;
import dev.icetug.verifier.findings.Verification.Totals;
import dev.icetug.verifier.model.RecordedBytes;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.model.TableDocument.Snapshot;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.options.VerifyOptions.Level;
import dev.icetug.verifier.rows.Decoded;
import dev.icetug.verifier.rows.ScanPlan;
import dev.icetug.verifier.rules.TableRules;
import dev.icetug.verifier.table.LiveTable;
import dev.icetug.verifier.table.PlainCopy;
import dev.icetug.verifier.table.TableFolders;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiPredicate;

/** Checks one version of a table or a view by itself. It writes nothing. */
public final class TableCheck {
  private final Storage storage;
  private final RunContext context;
  private final Level level;
  private final VerifyOptions.Snapshots rowsOf;
  private final Findings findings = new Findings();
  private BiPredicate<FileKind, String> checkedElsewhere = (kind, file) -> false;

  /** {@code rowsOf} chooses the snapshots that the level rows reads. A check runs once. */
  public TableCheck(
      Storage storage, RunContext context, Level level, VerifyOptions.Snapshots rowsOf) {
    this.storage = storage;
    this.context = context;
    this.level = level;
    this.rowsOf = rowsOf;
  }

  /**
   * For a file that was found in a folder. Whole files elsewhere do not make that folder a table.
   */
  public Checked checkInFolder(String file) {
    return check(file, FindingCode.OUTSIDE_TARGET);
  }

  /** For a file that the user or a catalog has named. It may lie by itself, away from the table. */
  public Checked check(String file) {
    return check(file, FindingCode.METADATA_ELSEWHERE);
  }

  /** Leaves out the data, delete and statistics files that the caller has looked at. */
  public TableCheck without(BiPredicate<FileKind, String> files) {
    this.checkedElsewhere = files;
    return this;
  }

  private Checked check(String file, FindingCode whenElsewhere) {
    Checked unread =
        new Checked(
            level,
            "",
            false,
            new Totals(file, 0, 0, 0, OptionalLong.empty()),
            0,
            0,
            Decoded.NOTHING,
            List.of());
    return findings
        .read(
            Side.TARGET,
            file,
            () ->
                ViewFile.isView(storage, file)
                    ? checkView(ViewFile.read(storage, file), whenElsewhere)
                    : checkTable(TableDocument.read(file, storage.open(file)), whenElsewhere))
        .orElse(unread)
        .withFindings(findings.groups());
  }

  private Checked checkView(ViewFile view, FindingCode whenElsewhere) {
    new LibraryCheck(storage, findings).view(view);
    PlainCopy.findByPlace(storage, view.file()).ifPresent(copy -> report(copy, whenElsewhere));
    return new Checked(
        level,
        view.uuid(),
        true,
        new Totals(view.file(), 0, 1, view.bytes().length, OptionalLong.empty()),
        0,
        0,
        Decoded.NOTHING,
        List.of());
  }

  private Checked checkTable(TableDocument document, FindingCode whenElsewhere) {
    Optional<IcetugException> unsupported = document.unsupported();
    if (unsupported.isPresent()) {
      throw unsupported.get();
    }
    new LibraryCheck(storage, findings).table(document);
    Optional<PlainCopy> copy =
        findings
            .read(
                Side.TARGET,
                document.file(),
                () -> PlainCopy.find(storage, context.parallel(), document.file()))
            .flatMap(found -> found);
    copy.ifPresent(found -> report(found, whenElsewhere));
    TableFolders own =
        copy.filter(found -> found.kind() == PlainCopy.Kind.MOVED)
            .map(found -> new TableFolders(storage, List.of(found.folder())))
            .orElseGet(() -> TableFolders.of(storage, document));
    LiveTable table = LiveTable.anywhere(storage, document, context.parallel());
    checkOlderMetadata(table);
    try (FilesCheck files = new FilesCheck(table, own, findings, checkedElsewhere)) {
      document.statistics().values().forEach(files::addStatistics);
      new SnapshotsCheck(table, findings, files).run(context);
      files.run(level, context);
      List<Snapshot> read = level.includes(Level.ROWS) ? rowsOf.of(document) : List.of();
      TableRules.check(table, context, read).groups().forEach(findings::addAll);
      OptionalLong rows = level.includes(Level.ROWS) ? readRows(table, read) : OptionalLong.empty();
      Totals totals =
          new Totals(
              document.file(),
              document.snapshots().size(),
              files.found().files(),
              files.found().bytes(),
              rows);
      return new Checked(
          level,
          document.uuid(),
          false,
          totals,
          files.filesRead(),
          files.filesWithChecksums(),
          table.decoded(),
          List.of());
    }
  }

  private void report(PlainCopy copy, FindingCode whenElsewhere) {
    FindingCode code =
        copy.kind() == PlainCopy.Kind.LONE_FILE ? whenElsewhere : FindingCode.OUTSIDE_TARGET;
    findings.target(code, copy.file(), copy.evidence());
  }

  private void checkOlderMetadata(LiveTable table) {
    context.step(
        "Checking older metadata",
        table.document().metadataLog().keySet(),
        file ->
            findings.attempt(
                Side.TARGET,
                file,
                () -> {
                  if (!table.hasSoundMetadata(file)) {
                    findings.target(
                        FindingCode.OLD_METADATA_UNREADABLE, file, "the metadata log lists it");
                  }
                }));
  }

  /** Returns the rows of the current snapshot, unless some could not be read. */
  private OptionalLong readRows(LiveTable table, List<Snapshot> snapshots) {
    context.progress().begin("Reading rows", Progress.UNKNOWN, RecordedBytes.of(snapshots));
    long current = table.document().currentSnapshotId();
    OptionalLong rows =
        current == TableDocument.NO_SNAPSHOT ? OptionalLong.of(0) : OptionalLong.empty();
    for (Snapshot snapshot : snapshots) {
      OptionalLong counted =
          findings
              .read(
                  Side.TARGET,
                  snapshot.manifestList().orElse(table.document().file()),
                  () -> countRows(table, snapshot))
              .orElse(OptionalLong.empty());
      if (snapshot.id() == current) {
        rows = counted;
      }
    }
    return rows;
  }

  private OptionalLong countRows(LiveTable table, Snapshot snapshot) {
    LongAdder rows = new LongAdder();
    AtomicBoolean whole = new AtomicBoolean(true);
    new ScanPlan(table, snapshot, table.pathKey())
        .forEach(
            context.parallel(),
            task -> {
              findings
                  .read(Side.TARGET, task.data().path(), () -> table.rows(task))
                  .ifPresentOrElse(digest -> rows.add(digest.rows()), () -> whole.set(false));
              context.progress().advance(1, task.data().size());
            });
    return whole.get() ? OptionalLong.of(rows.sum()) : OptionalLong.empty();
  }
}
