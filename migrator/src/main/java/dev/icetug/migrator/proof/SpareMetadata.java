package dev.icetug.migrator.proof;

import dev.icetug.core.io.Checksum;
import dev.icetug.core.io.PendingFile;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.WorkFolder;
import dev.icetug.core.storage.compare.Contents;
import java.io.IOException;
import java.util.Optional;

/**
 * A private copy of the newest metadata file that a move has published. The source may have deleted
 * that version by the time that the target loses it.
 */
public record SpareMetadata(WorkFolder folder) {
  private static final String FILE = "metadata.spare";

  /** Takes the place of the earlier spare. */
  public void save(Storage from, String file) {
    String spare = folder.resolve(FILE);
    try (SeekableInput in = from.openUnbuffered(file);
        PendingFile out = folder.storage().create(spare, WriteMode.REPLACE)) {
      in.copyRange(0, in.length(), out);
      out.commit();
    } catch (IOException e) {
      throw folder.storage().failure("write", spare, e);
    }
  }

  /** For a version that is gone for good, and must not be written again. */
  public void discard() {
    folder.storage().delete(folder.resolve(FILE));
  }

  /** Nothing unless the spare has this checksum. */
  public Optional<byte[]> read(String crc32c) {
    String spare = folder.resolve(FILE);
    Storage storage = folder.storage();
    return storage.file(spare).isPresent()
            && Contents.digest(storage, spare, Checksum.CRC32C).hex().equals(crc32c)
        ? Optional.of(storage.read(spare))
        : Optional.empty();
  }
}
