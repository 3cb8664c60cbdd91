package dev.icetug.migrator.move;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.icetug.copy.Backups;
import dev.icetug.copy.TargetFolder;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.Checksum;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.location.Locations;
import dev.icetug.core.plan.FileKind;
import dev.icetug.core.storage.LostBytes;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.storage.access.Permissions;
import dev.icetug.core.storage.compare.Contents;
import dev.icetug.core.storage.compare.SameFileDetector;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.core.table.TableLocator;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.catalog.CatalogTables;
import dev.icetug.migrator.catalog.LostEntry;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.proof.MendedFiles;
import dev.icetug.migrator.proof.OwnCopy;
import dev.icetug.migrator.proof.Proof;
import dev.icetug.migrator.source.TablePointer;
import dev.icetug.migrator.state.KnownVersion;
import dev.icetug.migrator.state.TableRecord;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.ResolvedTable;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Findings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/**
 * Writes again the files by which readers find a copy: its current metadata file, the file that a
 * catalog wrote for that, and the version hint. Neither a catalog nor a move can load the copy
 * without them, so this comes before both. It revokes the proof, and the move mends the rest.
 *
 * <p>It changes no entry, and gives a file only the version that it had. So a commit at the target
 * stays as visible as it was.
 */
public final class PointerMending {
  private final MigrationSetup setup;
  private final ResolvedTable table;
  private final TableRecord record;
  private final RunContext context;
  private final Storage source;
  private final Storage target;
  private final OwnCopy own;
  private final MendedFiles mended = new MendedFiles();
  private boolean serverFailed;

  private PointerMending(
      MigrationSetup setup,
      ResolvedTable table,
      TableRecord record,
      StoragePair sides,
      RunContext context) {
    this.setup = setup;
    this.table = table;
    this.record = record;
    this.context = context;
    this.source = sides.source();
    this.target = sides.target();
    this.own =
        new OwnCopy(
            record,
            target,
            Locations.join(table.metadataFolders().get(0), Locations.name(table.sourceMetadata())));
  }

  /**
   * Returns whether it wrote a file. A target that is out of reach is left for the move to report.
   *
   * @param source reaches the table's source
   */
  static boolean run(
      MigrationSetup setup,
      ResolvedTable table,
      TableRecord record,
      Storage source,
      RunContext context) {
    PointerMending usual =
        new PointerMending(
            setup, table, record, new StoragePair(source, setup.sides().target()), context);
    Optional<List<KnownVersion>> broken = usual.findBroken();
    if (broken.isPresent()) {
      return usual.mend(broken.get());
    }
    Optional<CatalogEntry> vending = usual.entry().filter(entry -> !entry.settings().isEmpty());
    if (vending.isEmpty()) {
      return false;
    }
    try (Storage vended = setup.sides().target().withSettings(vending.get().settings())) {
      PointerMending other =
          new PointerMending(setup, table, record, new StoragePair(source, vended), context);
      return other.mend(other.findBroken().orElse(List.of()));
    }
  }

  /**
   * Runs a table's move. A replica is admitted once and then moved many times, so its pointer is
   * mended here: first if its proof is revoked, and otherwise if the move fails.
   */
  static <R> R around(
      Supplier<R> move,
      MigrationSetup setup,
      ResolvedTable table,
      TableRecord record,
      RunContext context) {
    if (!setup.request().replica()) {
      return move.get();
    }
    if (Proof.of(record).damage().isPresent()) {
      runWithCurrentSource(setup, table, record, context);
    }
    try {
      return move.get();
    } catch (IcetugException e) {
      if (!afterFailure(e, setup, table, record, context)) {
        throw e;
      }
    }
    return move.get();
  }

  /** Returns whether a file was mended, so that the step which failed is worth repeating. */
  public static boolean afterFailure(
      IcetugException failure,
      MigrationSetup setup,
      ResolvedTable table,
      TableRecord record,
      RunContext context) {
    try {
      return failure.code() != ErrorCode.CANCELLED
          && !setup.request().dryRun()
          && runWithCurrentSource(setup, table, record, context);
    } catch (IcetugException e) {
      failure.addSuppressed(e);
      return false;
    }
  }

  private static boolean runWithCurrentSource(
      MigrationSetup setup, ResolvedTable table, TableRecord record, RunContext context) {
    TablePointer pointer = setup.sources().read(table.ref(), new Warnings());
    ResolvedTable current =
        new ResolvedTable(
            table.ref(),
            table.key(),
            pointer.file(),
            table.map(),
            table.sideBySide(),
            table.metadataFolders(),
            table.candidate());
    try (Storage source = setup.sides().source().withSettings(pointer.settings())) {
      return run(setup, current, record, source, context);
    }
  }

  /** Nothing if the target cannot be read. */
  private Optional<List<KnownVersion>> findBroken() {
    try {
      List<KnownVersion> broken = new ArrayList<>();
      for (KnownVersion version : candidates()) {
        boolean intact =
            isIntact(version)
                && catalogFileOf(version).map(CatalogFile::isIntact).orElse(true)
                && hasHint(version);
        if (!intact
            && !liesInSourceFolder(version.file())
            && !liesInSourceFolder(pointerOf(version))
            && isCurrent(version)
            && (setup.request().overwrite() || !own.isRetired())) {
          broken.add(version);
        }
      }
      return Optional.of(broken);
    } catch (IcetugException e) {
      if (!e.code().isOutage()) {
        throw e;
      }
      LoggerFactory.getLogger(PointerMending.class).debug("Cannot look at {}", table.name(), e);
      return Optional.empty();
    }
  }

  /** The newest published version, and the oldest known one, to which an entry may still point. */
  private List<KnownVersion> candidates() {
    List<KnownVersion> known = record.versions().stream().filter(KnownVersion::complete).toList();
    if (known.isEmpty()) {
      return record.versions().isEmpty() ? withoutState().stream().toList() : List.of();
    }
    KnownVersion newest = known.get(known.size() - 1);
    return known.size() > 1 && table.targetName().isPresent()
        ? List.of(known.get(0), newest)
        : List.of(newest);
  }

  /**
   * The state may have been lost with the table's folder. An entry that points to the copy of one
   * of the source's files has had no commit. Nothing shows who wrote a file that is still there.
   */
  private Optional<KnownVersion> withoutState() {
    return entry()
        .or(this::entryThatDoesNotLoad)
        .map(CatalogEntry::pointer)
        .filter(file -> table.metadataFolders().contains(Locations.parent(file)))
        .filter(
            file ->
                target.file(file).isEmpty()
                    || (setup.request().overwrite()
                        && TableIdentity.tryRead(target, file).isEmpty()))
        .flatMap(
            file ->
                TableIdentity.tryRead(source, originalOf(file))
                    .map(
                        original ->
                            new KnownVersion(
                                file, "", original.lastUpdatedMillis(), Optional.empty(), true)));
  }

  /** A server that cannot load the table shows its pointer only to one who can name it. */
  private Optional<CatalogEntry> entryThatDoesNotLoad() {
    if (!serverFailed) {
      return Optional.empty();
    }
    String current =
        Locations.join(table.metadataFolders().get(0), Locations.name(table.sourceMetadata()));
    return LostEntry.find(
            setup.catalogs().target().orElseThrow(),
            target,
            table.targetName().orElseThrow(),
            current)
        .map(LostEntry::entry);
  }

  private String originalOf(String file) {
    return Locations.join(Locations.parent(table.sourceMetadata()), Locations.name(file));
  }

  /** A Hadoop catalog has no entries, and a server that cannot load the table shows none. */
  private Optional<CatalogEntry> entry() {
    TableCatalog catalog = setup.catalogs().target().orElse(null);
    if (catalog == null || catalog.isFolderBased()) {
      return Optional.empty();
    }
    try {
      return catalog.find(table.targetName().orElseThrow());
    } catch (IcetugException e) {
      if (!isServed() || e.code() == ErrorCode.CANCELLED) {
        throw e;
      }
      serverFailed = true;
      return Optional.empty();
    }
  }

  private boolean isServed() {
    return setup
        .catalogs()
        .target()
        .flatMap(catalog -> new CatalogTables(catalog).serving())
        .isPresent();
  }

  private Optional<CatalogFile> catalogFileOf(KnownVersion version) {
    return version
        .catalogFile()
        .map(file -> new CatalogFile(target, file, version.file(), table.uuid()));
  }

  /**
   * A link, a mount or a name service may have made the copy's folder another name of the source's.
   */
  private boolean liesInSourceFolder(String file) {
    String twin = Locations.join(Locations.parent(file), Locations.name(table.sourceMetadata()));
    return new SameFileDetector(target, true).isSameFile(source, table.sourceMetadata(), twin);
  }

  private static String pointerOf(KnownVersion version) {
    return version.catalogFile().orElse(version.file());
  }

  private boolean isIntact(KnownVersion version) {
    try {
      return Contents.digest(target, version.file(), Checksum.CRC32C)
          .hex()
          .equals(version.crc32c());
    } catch (IcetugException e) {
      if (e.code() != ErrorCode.MISSING_FILE && !LostBytes.areCauseOf(e)) {
        throw e;
      }
      return false;
    }
  }

  /** False if a Hadoop table lacks the hint that it had, or has one that names another version. */
  private boolean hasHint(KnownVersion version) {
    String name = Locations.name(pointerOf(version));
    boolean inHadoopCatalog =
        setup.catalogs().target().filter(TableCatalog::isFolderBased).isPresent();
    if (MetadataFiles.numbering(name) != MetadataFiles.Numbering.HADOOP
        || table.sideBySide()
        || !target.features(pointerOf(version)).lists()) {
      return true;
    }
    return MetadataFiles.readHint(target, Locations.parent(pointerOf(version)))
        .map(hint -> MetadataFiles.isNamedByHint(name, hint))
        .orElseGet(
            () ->
                !inHadoopCatalog
                    && MetadataFiles.readHint(source, Locations.parent(table.sourceMetadata()))
                        .isEmpty());
  }

  /**
   * False if the target may have gone on from this version, whose files may then rightly be gone.
   */
  private boolean isCurrent(KnownVersion version) {
    String file = pointerOf(version);
    if (isOtherVersion(version)) {
      return false;
    }
    // A server tries for more than a minute to load a damaged file, so it is not asked about one.
    boolean asks = !isServed() || target.file(file).isEmpty();
    Optional<String> pointer =
        (asks ? entry() : Optional.<CatalogEntry>empty())
            .map(CatalogEntry::pointer)
            .filter(setup::isAtTarget);
    if (pointer.isPresent() && isSameFile(pointer.get(), file)) {
      // Tables may share a folder, but not the names and the hint of a Hadoop table.
      return MetadataFiles.numbering(Locations.name(file)) == MetadataFiles.Numbering.CATALOG
          || !isFolderOfOtherTable(file);
    }
    boolean pointerIsKnown =
        pointer.isEmpty()
            || record.versions().stream()
                .anyMatch(known -> isSameFile(pointer.get(), pointerOf(known)));
    return pointerIsKnown && !hasLaterCommit(file) && !isFolderOfOtherTable(file);
  }

  /** Somebody may have removed the copy, and created another table in its place. */
  private boolean isFolderOfOtherTable(String file) {
    String folder = Locations.parent(file);
    if (!target.features(folder).lists()) {
      return false;
    }
    return !new TargetFolder(target, folder, table.uuid(), table.key().sourceLocation())
        .occupants()
        .otherTables()
        .isEmpty();
  }

  /** Somebody may have removed a Hadoop table's version, and committed another under its name. */
  private boolean isOtherVersion(KnownVersion version) {
    String file = pointerOf(version);
    return MetadataFiles.numbering(Locations.name(file)) != MetadataFiles.Numbering.CATALOG
        && TableIdentity.tryRead(target, file)
            .filter(found -> found.lastUpdatedMillis() != version.lastUpdatedMillis())
            .isPresent();
  }

  private boolean hasLaterCommit(String file) {
    String folder = Locations.parent(file);
    String name = Locations.name(file);
    if (!target.features(folder).lists()) {
      return true;
    }
    for (String other : TableLocator.metadataNames(target, folder)) {
      String location = Locations.join(folder, other);
      if (other.equals(name) || !mayFollow(other, name)) {
        continue;
      }
      boolean ofIcetug =
          MetadataFiles.numbering(other) == MetadataFiles.Numbering.CATALOG
              && (own.hasPublished(location) || source.file(originalOf(location)).isPresent());
      if (!ofIcetug
          && TableIdentity.tryRead(target, location)
              .map(found -> TableIdentity.isSameTable(found.uuid(), table.uuid()))
              .orElse(true)) {
        return true;
      }
    }
    return false;
  }

  /**
   * A catalog counts from zero after a Hadoop name, and some servers give every file that number.
   */
  private static boolean mayFollow(String later, String earlier) {
    return MetadataFiles.numbering(later) == MetadataFiles.numbering(earlier)
        ? MetadataFiles.version(later) >= MetadataFiles.version(earlier)
        : MetadataFiles.numbering(later) == MetadataFiles.Numbering.CATALOG;
  }

  private boolean isSameFile(String one, String other) {
    return target.canonical(one).equals(target.canonical(other));
  }

  private boolean mend(List<KnownVersion> broken) {
    try {
      broken.forEach(this::mend);
    } finally {
      mended.report(record, backups(), context.warnings());
    }
    return !mended.isEmpty();
  }

  private void mend(KnownVersion version) {
    if (!isIntact(version)) {
      byte[] content =
          Proof.of(record)
              .spare()
              .read(version.crc32c())
              .or(
                  () ->
                      new OriginalVersion(setup.request(), table, new StoragePair(source, target))
                          .rewrite(originalOf(version.file()), version, context))
              .orElse(null);
      if (content == null) {
        return;
      }
      write(version.file(), content);
    }
    CatalogFile inCatalog = catalogFileOf(version).orElse(null);
    if (inCatalog != null && !inCatalog.isIntact()) {
      write(inCatalog.file(), inCatalog.content());
      inCatalog.markAsServed(context.warnings());
    }
    if (!hasHint(version)) {
      String file = pointerOf(version);
      write(
          Locations.join(Locations.parent(file), MetadataFiles.VERSION_HINT),
          MetadataFiles.hintFor(Locations.name(file), "").getBytes(UTF_8));
    }
  }

  /** The revocation comes first, so that no kill can leave a copy that seems sound. */
  private void write(String file, byte[] content) {
    boolean replaces = target.file(file).isPresent();
    if (replaces && holds(file, content)) {
      return;
    }
    record.requireHeld();
    if (own.wasPublished()) {
      Findings findings = new Findings();
      findings.target(
          replaces ? FindingCode.FILE_CORRUPT : FindingCode.FILE_MISSING,
          file,
          replaces ? "it is not as it was written" : file + " does not exist");
      Proof.of(record).revoke(findings.groups());
    }
    if (replaces) {
      backups().saveDamaged(file, FileKind.METADATA, context);
    }
    Permissions.writingLike(
            new StoragePair(source, target), table.sourceMetadata(), context.warnings())
        .write(file, content, replaces ? WriteMode.REPLACE : WriteMode.CREATE);
    target.flush(Locations.parent(file));
    mended.add(file, replaces);
  }

  private boolean holds(String file, byte[] content) {
    try {
      return Arrays.equals(target.read(file), content);
    } catch (IcetugException e) {
      if (!LostBytes.areCauseOf(e)) {
        throw e;
      }
      return false;
    }
  }

  private Backups backups() {
    return Backups.ofDamage(record.work(), target);
  }
}
