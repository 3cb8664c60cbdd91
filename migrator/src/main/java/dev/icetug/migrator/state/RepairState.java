package dev.icetug.migrator.state;

import dev.icetug.core.Parallel;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.rewriter.Relocation;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The state that {@code repair} keeps in a table's folder. A synced copy may bring a move's state
 * with it, so this one has a folder of its own.
 *
 * @param metadataFolder the table's metadata folder, which is no side folder
 */
public record RepairState(String metadataFolder) {
  private static final String NAME = StateFolder.DEFAULT_NAME + "/repair";

  /** For a folder that holds metadata files. Side folders may lie inside each other. */
  public static RepairState around(String folder) {
    String outer = folder;
    while (Relocation.isSideFolder(Locations.name(outer))) {
      outer = Locations.parent(outer);
    }
    return new RepairState(outer);
  }

  /** The table's folder, as far as the name of its metadata folder tells. */
  public String tableFolder() {
    return Locations.name(metadataFolder).equals("metadata")
        ? Locations.parent(metadataFolder)
        : metadataFolder;
  }

  public String location() {
    return Locations.join(tableFolder(), NAME);
  }

  /** The table's folder, if this is a file of a repair's state. */
  public static Optional<String> tableFolderAbove(String file) {
    int end = file.lastIndexOf("/" + NAME + "/");
    return end < 0 ? Optional.empty() : Optional.of(file.substring(0, end));
  }

  /**
   * The names of the side folders that repairs have written for a table, here or wherever the
   * folder lay before.
   */
  public Set<String> sideFolders(Storage storage, String uuid, Parallel parallel) {
    Set<String> names = new HashSet<>();
    for (TableState record : records(storage, parallel)) {
      if (TableIdentity.isSameTable(record.source().uuid(), uuid)) {
        record
            .versions()
            .forEach(version -> names.add(Locations.name(Locations.parent(version.file()))));
      }
    }
    return names;
  }

  /** The names of the metadata files that repairs took last, one for each place of the folder. */
  public Set<String> repairedNames(Storage storage, Parallel parallel) {
    Set<String> names = new HashSet<>();
    for (TableState record : records(storage, parallel)) {
      names.add(Locations.name(record.lastRun().sourceMetadata()));
    }
    return names;
  }

  private List<TableState> records(Storage storage, Parallel parallel) {
    return new StateSearch(
            new StoragePair(storage, storage), MappingSpec.NONE, Optional.of(location()))
        .fleetRecords(parallel);
  }
}
