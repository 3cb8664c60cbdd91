package dev.icetug.copy;

import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Sides;
import dev.icetug.core.storage.Storage;

/** A staging or state folder, and the storage that reaches it. */
public record WorkFolder(Storage storage, String location) {
  /** Finds which side reaches a staging folder, given the folder or a file in it. */
  public static WorkFolder find(Sides sides, String typed) {
    Storage storage = CopyList.holder(sides, typed);
    String location = Locations.trim(storage.absolute(typed));
    return new WorkFolder(
        storage, storage.file(location).isPresent() ? Locations.parent(location) : location);
  }

  public String resolve(String name) {
    return Locations.join(location, name);
  }

  public WorkFolder child(String name) {
    return new WorkFolder(storage, resolve(name));
  }
}
