package dev.icetug.core.storage;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.io.Attribute;
import dev.icetug.core.io.AttributeStore;
import dev.icetug.core.io.FileAttributes;
import dev.icetug.core.io.PendingFile;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.location.Locations;
import java.util.Optional;
import java.util.Set;

/** Reads and sets the attributes of one side's files and folders. */
public record Attributes(Storage storage) {
  /** HDFS and local disks have attributes. S3 and Ozone have none that icetug can read or set. */
  public boolean areKeptAt(String location) {
    return storage.call("look at", location, (store, address) -> store.attributes().isPresent());
  }

  /** Refuses a move with a side that has no attributes. */
  public static void requireKept(StoragePair sides, String source, String target) {
    new Attributes(sides.source()).requireKeptAt(source);
    new Attributes(sides.target()).requireKeptAt(target);
  }

  private void requireKeptAt(String location) {
    if (!areKeptAt(location)) {
      throw new IcetugException(
          ErrorCode.NO_ATTRIBUTES,
          location,
          "--preserve works between HDFS and local disks, and %s is on neither."
              .formatted(location),
          "Leave it out, and give access there with the store's own policies.");
    }
  }

  /** Nothing for a file or folder that does not exist. */
  public Optional<FileAttributes> read(String location, Set<Attribute> wanted) {
    requireKeptAt(location);
    return storage.call(
        "read the attributes of",
        location,
        (store, address) -> store.attributes().orElseThrow().read(address, wanted));
  }

  /** Sets those that differ. */
  public void set(String location, FileAttributes wanted) {
    FileAttributes lacking =
        wanted.lackingIn(read(location, wanted.values().keySet()).orElse(FileAttributes.NONE));
    if (!lacking.isEmpty()) {
      storage.call(
          "set the attributes of",
          location,
          (store, address) -> {
            store.attributes().orElseThrow().set(address, lacking);
            return true;
          });
    }
  }

  /**
   * Makes a folder, and any above it. If it is to get a mode, only its maker can enter it until
   * then.
   */
  public void createFolder(String location, FileAttributes toCome) {
    requireKeptAt(location);
    storage.call(
        "write",
        location,
        (store, address) -> {
          AttributeStore attributes = store.attributes().orElseThrow();
          if (toCome.mode().isPresent()) {
            attributes.createFolder(Locations.parent(address));
            attributes.createPrivateFolder(address);
          } else {
            attributes.createFolder(address);
          }
          return true;
        });
  }

  /** Like {@link Storage#create}, for a file that appears with these attributes. */
  public PendingFile create(String location, WriteMode mode, FileAttributes attributes) {
    if (attributes.isEmpty()) {
      return storage.create(location, mode);
    }
    requireKeptAt(location);
    PendingFile file =
        storage.call(
            "write",
            location,
            (store, address) -> store.attributes().orElseThrow().create(address, mode, attributes));
    return GuardedStreams.output(file, cause -> storage.failure("write", location, cause));
  }
}
