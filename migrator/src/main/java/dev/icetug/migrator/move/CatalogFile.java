package dev.icetug.migrator.move;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.Checksum;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.LostBytes;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.access.Permissions;
import dev.icetug.core.storage.compare.Contents;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.ServedMark;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.migrator.catalog.LibraryMetadata;
import dev.icetug.migrator.catalog.MetadataBytes;
import dev.icetug.migrator.served.ServedFiles;
import java.util.Optional;
import org.apache.iceberg.TableMetadataParser;

/**
 * The metadata file that a REST server or a Hadoop catalog wrote for a published one. Any file that
 * means the same as the published one can take its place.
 */
record CatalogFile(Storage target, String file, String published, String tableUuid) {
  /** A server's file is known by the checksum in the served mark, and any other by its meaning. */
  boolean isIntact() {
    try {
      Optional<ServedMark.Served> served = mark().flatMap(ServedMark::served);
      if (served.isPresent()) {
        return crc32c().equals(served.get().crc32c());
      }
      if (MetadataFiles.numbering(Locations.name(file)) == MetadataFiles.Numbering.HADOOP) {
        return new ServedFiles(target).isServedFormOf(file, published);
      }
      LibraryMetadata.read(file, target.open(file));
      return true;
    } catch (IcetugException e) {
      if (e.code().category() != ErrorCode.Category.REFUSED && !LostBytes.areCauseOf(e)) {
        throw e;
      }
      return false;
    }
  }

  /** The published version, compressed as a catalog expects of a file with this name. */
  byte[] content() {
    String json =
        TableMetadataParser.toJson(LibraryMetadata.read(published, target.open(published)));
    return MetadataBytes.forName(file, json);
  }

  /** Gives the served mark the checksum of the file as it is now. */
  void markAsServed(Warnings warnings) {
    ServedMark old = mark().orElse(null);
    if (old == null) {
      return;
    }
    long written = TableIdentity.read(target, file).lastUpdatedMillis();
    ServedMark.Served served = new ServedMark.Served(file, crc32c(), written, published, true);
    new ServedMark(Optional.of(served), old.move(), old.passed(), old.withHistory())
        .write(Permissions.writingLike(target, file, warnings), Locations.parent(file), tableUuid);
  }

  /** Nothing unless the mark is about this file. */
  private Optional<ServedMark> mark() {
    return ServedMark.read(target, Locations.parent(file), tableUuid)
        .filter(mark -> mark.served().filter(served -> served.file().equals(file)).isPresent());
  }

  private String crc32c() {
    return Contents.digest(target, file, Checksum.CRC32C).hex();
  }
}
