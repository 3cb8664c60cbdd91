package dev.icetug.migrator.view;

import dev.icetug.copy.Backups;
import dev.icetug.copy.CopyResult;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Parallel;
import dev.icetug.core.Progress;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.Checksum;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.location.Locations;
import dev.icetug.core.plan.FileKind;
import dev.icetug.core.storage.LostBytes;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.compare.Contents;
import dev.icetug.core.storage.compare.SameFileDetector;
import dev.icetug.core.table.ViewFile;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.catalog.CatalogViews;
import dev.icetug.migrator.catalog.MetadataBytes;
import dev.icetug.migrator.proof.MendedFiles;
import dev.icetug.migrator.proof.OwnCopy;
import dev.icetug.migrator.proof.Proof;
import dev.icetug.migrator.state.KnownVersion;
import dev.icetug.migrator.state.TableRecord;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.ResolvedView;
import dev.icetug.verifier.read.StreamedFile;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.view.ViewMetadataParser;

/**
 * Writes again the files that a view's entry may point to, if they are lost or damaged. A catalog
 * cannot move an entry on from a file that it cannot load.
 */
record ViewMending(MigrationSetup setup, ResolvedView view, TableRecord record, Warnings warnings) {
  /** Returns whether it wrote a file. {@code copy} is that of the source's current version. */
  boolean run(ViewFile source, ViewFile copy) {
    List<KnownVersion> broken =
        record.versions().stream()
            .filter(
                version -> !isIntact(version) && !liesInSourceFolder(setup, source, version.file()))
            .toList();
    if (broken.isEmpty()
        || new OwnCopy(record, target(), copy.file()).isRetired()
        || !mayBeInUse(broken)) {
      return false;
    }
    MendedFiles mended = new MendedFiles();
    Backups backups = Backups.ofDamage(record.work(), target());
    try {
      for (KnownVersion version : broken) {
        contentOf(version, copy)
            .ifPresent(content -> write(source, content, version, backups, mended));
      }
    } finally {
      mended.report(record, backups, warnings);
    }
    return !mended.isEmpty();
  }

  /**
   * A link, a mount or a name service may have made the copy's folder another name of the source's.
   */
  static boolean liesInSourceFolder(MigrationSetup setup, ViewFile source, String file) {
    String twin = Locations.join(Locations.parent(file), Locations.name(source.file()));
    return new SameFileDetector(setup.sides().target(), !setup.request().dryRun())
        .isSameFile(setup.sides().source(), source.file(), twin);
  }

  private Storage target() {
    return setup.sides().target();
  }

  private Optional<CatalogViews> views() {
    return setup.catalogs().target().map(CatalogViews::new);
  }

  private boolean isIntact(KnownVersion version) {
    try {
      return Contents.digest(target(), version.file(), Checksum.CRC32C)
          .hex()
          .equals(version.crc32c());
    } catch (IcetugException e) {
      if (e.code() != ErrorCode.MISSING_FILE && !LostBytes.areCauseOf(e)) {
        throw e;
      }
      return false;
    }
  }

  /**
   * False if the entry has a commit of its own. A server cannot show one whose file it cannot load.
   */
  private boolean mayBeInUse(List<KnownVersion> broken) {
    CatalogViews views = views().orElse(null);
    KnownVersion last = record.versions().get(record.versions().size() - 1);
    Optional<CatalogEntry> entry;
    try {
      entry =
          views == null ? Optional.empty() : views.findOrWaiting(view.targetName().orElseThrow());
    } catch (IcetugException e) {
      if (views == null || !views.writesOwnFiles() || !broken.contains(last)) {
        throw e;
      }
      return true;
    }
    return entry
        .map(CatalogEntry::pointer)
        .filter(setup::isAtTarget)
        .map(pointer -> record.versions().stream().anyMatch(known -> known.file().equals(pointer)))
        .orElse(true);
  }

  /**
   * In the record, the file that a server wrote comes after the verified one that it stands for.
   */
  private Optional<ViewFile> contentOf(KnownVersion version, ViewFile copy) {
    Optional<ViewFile> same = verified(version, copy);
    int index = record.versions().indexOf(version);
    if (same.isPresent()
        || index < 1
        || version.evidence().isPresent()
        || views().filter(CatalogViews::writesOwnFiles).isEmpty()) {
      return same;
    }
    return verified(record.versions().get(index - 1), copy)
        .map(file -> ViewFile.parse(version.file(), compressedLike(version.file(), file)));
  }

  private Optional<ViewFile> verified(KnownVersion version, ViewFile copy) {
    Optional<byte[]> bytes =
        version.crc32c().equals(copy.crc32c())
            ? Optional.of(copy.bytes())
            : Proof.of(record).spare().read(version.crc32c());
    return bytes.map(content -> ViewFile.parse(version.file(), content));
  }

  private static byte[] compressedLike(String name, ViewFile file) {
    return MetadataBytes.forName(
        name,
        ViewMetadataParser.toJson(
            ViewMetadataParser.read(
                new StreamedFile(file.file(), SeekableInput.of(file.bytes())))));
  }

  private void write(
      ViewFile source,
      ViewFile content,
      KnownVersion version,
      Backups backups,
      MendedFiles mended) {
    record.requireHeld();
    boolean replaces = target().file(content.file()).isPresent();
    if (replaces) {
      try (Parallel oneThread = new Parallel(1)) {
        backups.saveDamaged(
            content.file(),
            FileKind.METADATA,
            new RunContext(oneThread, Progress.SILENT, warnings));
      }
    }
    new ViewWriter(setup.sides(), setup.request().equivalence().preserve(), warnings)
        .write(source, content, view.map(), replaces ? WriteMode.REPLACE : WriteMode.CREATE);
    mended.add(content.file(), replaces);
    record.addCopied(new CopyResult(1, content.bytes().length, 0, 0, replaces ? 1 : 0));
    if (!content.crc32c().equals(version.crc32c())) {
      record.remember(
          new KnownVersion(content.file(), content.crc32c(), 0, Optional.empty(), true));
    }
  }
}
