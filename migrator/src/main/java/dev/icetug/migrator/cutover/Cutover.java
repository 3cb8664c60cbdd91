package dev.icetug.migrator.cutover;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Warnings;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.catalog.Entries;
import dev.icetug.migrator.catalog.EntryTraits;
import dev.icetug.migrator.catalog.LostEntry;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.catalog.TableNames;
import dev.icetug.migrator.served.EntryMove;
import dev.icetug.migrator.state.AuditEvent;
import dev.icetug.migrator.state.KnownVersion;
import dev.icetug.migrator.state.RecordFinder;
import dev.icetug.migrator.state.RetirementMark;
import dev.icetug.migrator.state.TableAudit;
import dev.icetug.migrator.state.TableKey;
import dev.icetug.migrator.state.TableRecord;
import dev.icetug.migrator.target.GuardedCopy;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Registers a table or a view in the target catalog, retires its source's entry, and records both.
 * Every command does so through this class, and decides for itself only which entries may be moved.
 */
public final class Cutover {
  /** What {@link #register} did. */
  public enum Registered {
    ALREADY,
    NOW,
    /** Somebody committed to the entry, which is left as it is. */
    LOST_RACE
  }

  /**
   * Where the steps are recorded.
   *
   * @param sourceCatalog empty for a table that was given by its location
   */
  public record Ledger(
      TableAudit audit, Optional<TableRecord> record, TableKey key, String sourceCatalog) {
    public static Ledger ofMove(TableRecord record, TableKey key, String sourceCatalog) {
      return new Ledger(record.audit(), Optional.of(record), key, sourceCatalog);
    }

    /**
     * For a command that keeps no state of its own. It writes to the audit record alone, which is
     * found from the table.
     */
    public static Ledger of(Subject subject, String name, String sourceCatalog, Warnings warnings) {
      TableIdentity table = TableIdentity.read(subject.storage(), subject.file());
      TableKey key = new TableKey(name, table.uuid(), "", table.location());
      RecordFinder finder =
          new RecordFinder(
              new StoragePair(subject.storage(), subject.storage()), MappingSpec.NONE, List.of());
      return new Ledger(finder.auditOf(key, warnings), Optional.empty(), key, sourceCatalog);
    }
  }

  private final Subject subject;
  private final TableCatalog catalog;
  private final TableIdentifier name;
  private final Ledger ledger;
  private final Warnings warnings;
  private Optional<TableAudit.Intent> retirement = Optional.empty();

  public Cutover(
      Subject subject,
      TableCatalog catalog,
      TableIdentifier name,
      Ledger ledger,
      Warnings warnings) {
    this.subject = subject;
    this.catalog = catalog;
    this.name = name;
    this.ledger = ledger;
    this.warnings = warnings;
  }

  /**
   * Points the name at the subject.
   *
   * @param entry the entry as it was when the caller found that it may be moved; empty for a free
   *     name
   * @param traits what a new entry takes from the source's
   */
  public Registered register(Optional<CatalogEntry> entry, Supplier<Optional<EntryTraits>> traits) {
    ledger
        .audit()
        .settle(
            AuditEvent.Kind.REGISTERED,
            event ->
                entry.isPresent()
                    && subject.at(event.text("target_metadata")).isHeldBy(catalog, entry.get()));
    if (entry.isPresent() && subject.isHeldBy(catalog, entry.get())) {
      if (subject instanceof Subject.Table) {
        EntryMove move = entryMove();
        move.confirm(entry.get());
        noteServerFiles(move);
      }
      noteEntry();
      return Registered.ALREADY;
    }
    Entries entries = subject.entriesIn(catalog);
    TableAudit.Intent intent =
        ledger
            .audit()
            .intend(
                AuditEvent.registered(
                    ledger.key().name(),
                    catalog.name(),
                    name,
                    subject.file(),
                    ledger.sourceCatalog()));
    BooleanSupplier change =
        () -> {
          if (entry.isPresent()) {
            return entries.advance(entry.get(), subject.file(), warnings);
          }
          entries.register(name, subject.file(), traits.get(), warnings);
          return true;
        };
    if (!(subject instanceof Subject.Table ? moveTable(entry, change) : change.getAsBoolean())) {
      intent.abandoned();
      return Registered.LOST_RACE;
    }
    intent.done();
    noteEntry();
    return Registered.NOW;
  }

  private boolean moveTable(Optional<CatalogEntry> entry, BooleanSupplier change) {
    EntryMove move = entryMove();
    try {
      return move.run(entry, change);
    } finally {
      // A move that fails may still have learnt of the files of an earlier one.
      noteServerFiles(move);
    }
  }

  private EntryMove entryMove() {
    return new EntryMove(subject.storage(), catalog, name, subject.file(), warnings);
  }

  private void noteServerFiles(EntryMove move) {
    if (ledger.record().isPresent() && !move.serverFiles().isEmpty()) {
      ledger.record().get().served(publishedFile(), move.serverFiles());
      noteCatalogFile(move.serverFiles().get(move.serverFiles().size() - 1));
    }
  }

  /** Tells a later mend which file of the catalog's stands for the published one. */
  private void noteCatalogFile(String file) {
    TableRecord record = ledger.record().orElseThrow();
    for (KnownVersion version : record.versions()) {
      if (version.file().equals(subject.file())) {
        record.remember(version.withCatalogFile(Optional.of(file)));
      }
    }
  }

  /** Points an entry whose metadata file is lost at the subject. */
  void mend(LostEntry lost) {
    TableAudit.Intent intent =
        ledger
            .audit()
            .intend(
                AuditEvent.mended(
                    ledger.key().name(),
                    catalog.name(),
                    name,
                    subject.file(),
                    lost.entry().pointer()));
    BooleanSupplier change = () -> lost.mend(subject.entriesIn(catalog), subject.file(), warnings);
    // The mark can say nothing of a file that is lost, so the move counts as one onto a free name.
    if (!moveTable(Optional.empty(), change)) {
      intent.abandoned();
      throw committedTo(name, catalog);
    }
    intent.done();
  }

  /** The failure for {@link Registered#LOST_RACE}, where there is no further round. */
  public static IcetugException committedTo(TableIdentifier name, TableCatalog catalog) {
    return new IcetugException(
        ErrorCode.POINTER_MOVED,
        name.toString(),
        "%s in the catalog %s was committed to meanwhile, and was left as it is."
            .formatted(name, catalog.name()),
        "Stop its writers and run the command again.");
  }

  private void noteEntry() {
    if (ledger.record().isPresent() && catalog.isFolderBased()) {
      catalog
          .find(name)
          .filter(
              entry ->
                  !subject
                          .storage()
                          .canonical(entry.pointer())
                          .equals(subject.storage().canonical(subject.file()))
                      && subject.isHeldBy(catalog, entry))
          .ifPresent(entry -> noteCatalogFile(entry.pointer()));
    }
    ledger
        .record()
        .ifPresent(record -> record.registered(TableNames.quoted(name), publishedFile()));
  }

  /**
   * Comes before {@link #retire}, so that no run can see the source gone and not know why.
   *
   * @param ofWave whether other entries are retired together with this one
   */
  public void announceRetirement(String sourceFile, boolean ofWave) {
    // The source's entry is still there, so no earlier attempt has dropped it.
    ledger.audit().settle(AuditEvent.Kind.RETIRED, earlier -> false);
    retirement =
        Optional.of(
            ledger
                .audit()
                .intend(
                    AuditEvent.retired(ledger.key().name(), ledger.sourceCatalog(), sourceFile)));
    if (ledger.record().isPresent()) {
      mark().write(ofWave);
      ledger.record().get().beforeRetiring(sourceFile);
    }
  }

  /** Takes the announcement back, when the source's entry is known to be still there. */
  public void withdrawRetirement() {
    retirement.ifPresent(TableAudit.Intent::abandoned);
    if (ledger.record().isPresent()) {
      ledger.record().get().notRetired();
      mark().remove();
    }
  }

  /**
   * Drops the source's entry, never its files. Returns false, and keeps it, if it was committed to.
   */
  public boolean retire(TableCatalog source, CatalogEntry entry) {
    TableAudit.Intent announced = retirement.orElseThrow();
    if (!subject.entriesIn(source).dropIfUnchanged(entry, warnings)) {
      return false;
    }
    announced.done();
    return true;
  }

  private RetirementMark mark() {
    return new RetirementMark(subject.storage(), ledger.key().targetLocation(), publishedFile());
  }

  private String publishedFile() {
    return subject instanceof Subject.Table
        ? GuardedCopy.publishedFile(subject.file())
        : subject.file();
  }
}
