package dev.icetug.migrator.claims;

import dev.icetug.core.Parallel;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.FolderTables;
import dev.icetug.migrator.state.RepairState;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * The metadata folders of one table's folder: the usual one, and the side folders in it. A repair
 * reads one of them and writes another, so they may all hold versions of the same table. A move
 * side by side does that too, but its two tables may both be in use. So only the folders that a
 * repair has recorded belong together.
 */
record RepairedFolders(Storage storage, List<String> folders, Claims claims, Parallel parallel) {
  /**
   * The newest version of a known table, if the folder holds that table before or after a repair.
   */
  Optional<FolderTables.Version> knownFormOf(String uuid, String folder) {
    String wanted = uuid.toLowerCase(Locale.ROOT);
    List<String> known =
        folders.stream().filter(other -> claims.uuidsIn(other).contains(wanted)).toList();
    if (known.isEmpty()) {
      return Optional.empty();
    }
    Set<String> repaired = readOrWrittenByRepair(uuid);
    if (!repaired.contains(folder)) {
      return Optional.empty();
    }
    return known.stream()
        .filter(repaired::contains)
        .flatMap(other -> new FolderTables(storage, other).newest().stream())
        .filter(version -> version.identity().uuid().equalsIgnoreCase(uuid))
        .max(Comparator.comparingLong(version -> version.identity().lastUpdatedMillis()));
  }

  private Set<String> readOrWrittenByRepair(String uuid) {
    Set<String> written = RepairState.around(folders.get(0)).sideFolders(storage, uuid, parallel);
    Set<String> repaired = new HashSet<>();
    for (String folder : folders) {
      if (written.contains(Locations.name(folder))) {
        repaired.add(folder);
        repaired.add(Locations.parent(folder));
      }
    }
    return repaired;
  }
}
