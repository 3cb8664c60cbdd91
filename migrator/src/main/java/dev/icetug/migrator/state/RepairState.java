package dev.icetug.migrator.state;

import dev.icetug.core.Parallel;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.rewriter.Relocation;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * The state that {@code repair} keeps in a table's folder. A synced copy may bring a move's state
 * with it, so this one has a folder of its own.
 *
 * @param metadataFolder the table's metadata folder, which is no side folder
 */
public record RepairState(String metadataFolder) {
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
    return Locations.join(tableFolder(), StateFolder.DEFAULT_NAME + "/repair");
  }

  /**
   * The names of the side folders that repairs have written for a table, here or wherever the
   * folder lay before.
   */
  public Set<String> sideFolders(Storage storage, String uuid, Parallel parallel) {
    Set<String> names = new HashSet<>();
    StateSearch states =
        new StateSearch(
            new StoragePair(storage, storage), MappingSpec.NONE, Optional.of(location()));
    for (TableState record : states.fleetRecords(parallel)) {
      if (TableIdentity.isSameTable(record.source().uuid(), uuid)) {
        record
            .versions()
            .forEach(version -> names.add(Locations.name(Locations.parent(version.file()))));
      }
    }
    return names;
  }
}
