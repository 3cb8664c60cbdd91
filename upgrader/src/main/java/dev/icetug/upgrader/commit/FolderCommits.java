package dev.icetug.upgrader.commit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Warnings;
import dev.icetug.core.iceberg.StorageFileIO;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.access.Permissions;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.TableLocator;
import dev.icetug.migrator.catalog.LibraryMetadata;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;

/** Commits to a table that has no catalog, by creating the next metadata file in its folder. */
public final class FolderCommits extends PublishedTable {

  private final Storage storage;
  private final String folder;
  private TableMetadata current;

  public FolderCommits(String metadataFile, StorageFileIO io) {
    super(io);
    this.storage = io.storage();
    String recorded = storage.recordedName(metadataFile).orElse(metadataFile);
    this.folder = Locations.parent(recorded);
    this.current = read(recorded);
  }

  /** Whether readers find the table's newest version by its name, as in a Hadoop table. */
  public static boolean isFoundByName(String metadataFile) {
    return MetadataFiles.numbering(Locations.name(metadataFile)) == MetadataFiles.Numbering.HADOOP;
  }

  private TableMetadata read(String file) {
    return LibraryMetadata.read(file, storage.open(file));
  }

  @Override
  public TableMetadata current() {
    return current;
  }

  /** Lists the folder, because not every writer counts in steps of one or keeps to one codec. */
  @Override
  public TableMetadata refresh() {
    String newest = Locations.name(current.metadataFileLocation());
    for (String name : TableLocator.metadataNames(storage, folder)) {
      if (isFoundByName(newest)
          && isFoundByName(name)
          && MetadataFiles.version(name) > MetadataFiles.version(newest)) {
        newest = name;
      }
    }
    if (!newest.equals(Locations.name(current.metadataFileLocation()))) {
      current = read(Locations.join(folder, newest));
    }
    return current;
  }

  private long nextVersion() {
    return MetadataFiles.version(Locations.name(current.metadataFileLocation())) + 1;
  }

  @Override
  void swap(TableMetadata base, TableMetadata metadata) {
    if (!base.metadataFileLocation().equals(refresh().metadataFileLocation())) {
      throw new CommitFailedException("%s is no longer current", base.metadataFileLocation());
    }
    boolean gzip =
        metadata.property(TableProperties.METADATA_COMPRESSION, "none").equalsIgnoreCase("gzip");
    String name =
        (isFoundByName(base.metadataFileLocation())
                ? "v" + nextVersion()
                : String.format(Locale.ROOT, "%05d-%s", nextVersion(), UUID.randomUUID()))
            + (gzip ? ".gz.metadata.json" : ".metadata.json");
    String file = io().newOutputFile(Locations.join(folder, name)).location();
    create(file, bytes(metadata, gzip));
    current = read(file);
    updateHint(storage, file);
  }

  /** Points the version hint beside a new metadata file at it, if its readers go by one. */
  public static void updateHint(Storage storage, String file) {
    String folder = Locations.parent(file);
    String name = Locations.name(file);
    String hint = Locations.join(folder, MetadataFiles.VERSION_HINT);
    Optional<String> earlier = MetadataFiles.readHint(storage, folder);
    if (isFoundByName(file) || earlier.isPresent()) {
      storage.write(
          hint, MetadataFiles.hintFor(name, earlier.orElse("")).getBytes(UTF_8), WriteMode.REPLACE);
    }
  }

  /** Moves a hint that a killed run has left behind the folder's newest version. */
  public static void finishHint(Storage storage, String file, Warnings warnings) {
    boolean named =
        MetadataFiles.readHint(storage, Locations.parent(file))
            .map(hint -> MetadataFiles.isNamedByHint(Locations.name(file), hint))
            .orElse(!isFoundByName(file));
    if (!named && !TableLocator.hasLaterVersion(storage, file)) {
      updateHint(Permissions.writingLike(storage, file, warnings), file);
    }
  }

  private void create(String file, byte[] content) {
    try {
      storage.write(file, content, WriteMode.CREATE);
    } catch (IcetugException e) {
      if (e.code() != ErrorCode.CONFLICT) {
        throw e;
      }
      // The file may be from our own first attempt, whose reply was lost. Equal bytes mean success.
      if (!Arrays.equals(storage.read(file), content)) {
        throw new CommitFailedException(e, "Another writer made %s", file);
      }
    }
  }

  private static byte[] bytes(TableMetadata metadata, boolean gzip) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = gzip ? new GZIPOutputStream(bytes) : bytes) {
      out.write(TableMetadataParser.toJson(metadata).getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }
}
