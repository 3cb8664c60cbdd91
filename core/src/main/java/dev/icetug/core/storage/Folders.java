package dev.icetug.core.storage;

import dev.icetug.core.Parallel;
import dev.icetug.core.location.Locations;

/** Whole-folder operations, for folders that icetug itself made. */
public final class Folders {
  private Folders() {}

  /** Removes a folder and all that it holds. Links to other folders are not followed. */
  public static void remove(Storage storage, String folder, Parallel parallel) {
    if (storage.stat(folder).filter(FileInfo::folder).isPresent() && isLink(storage, folder)) {
      return;
    }
    parallel.forEach(
        storage.list(folder),
        child -> {
          String location = Locations.join(folder, child.name());
          if (child.folder()) {
            remove(storage, location, parallel);
          } else {
            storage.delete(location);
          }
        });
    storage.delete(folder);
  }

  private static boolean isLink(Storage storage, String folder) {
    String trimmed = Locations.trim(folder);
    return storage.isLocal(folder)
        && !storage
            .realPlace(trimmed)
            .equals(
                Locations.join(
                    storage.realPlace(Locations.parent(trimmed)), Locations.name(trimmed)));
  }
}
