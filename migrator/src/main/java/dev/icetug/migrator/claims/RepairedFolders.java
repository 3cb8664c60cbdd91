package dev.icetug.migrator.claims;

import dev.icetug.core.Parallel;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.FolderTables;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.core.table.TableLocator;
import dev.icetug.migrator.state.RepairState;
import dev.icetug.verifier.table.PlainCopy;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The metadata folders of one table's folder: the usual one, and the side folders in it. A repair
 * reads one of them and writes another, so they may all hold versions of the same table. A move
 * side by side does that too, but its two tables may both be in use. So only the folders that a
 * repair has recorded belong together.
 *
 * @param knownUuids the tables of a catalog or a move that keep metadata in each folder
 */
record RepairedFolders(Storage storage, Map<String, Set<String>> knownUuids, Parallel parallel) {
  boolean isKnown(String uuid, String folder) {
    return knownUuids.getOrDefault(folder, Set.of()).contains(uuid.toLowerCase(Locale.ROOT));
  }

  /**
   * The newest version of a known table, if the folder holds that table before or after a repair.
   */
  Optional<FolderTables.Version> knownFormOf(String uuid, String folder) {
    List<String> known = foldersKnowing(uuid);
    if (known.isEmpty()) {
      return Optional.empty();
    }
    Set<String> repaired = readOrWrittenByRepair(uuid, RepairState.around(folder));
    if (!repaired.contains(folder)) {
      return Optional.empty();
    }
    return known.stream()
        .filter(repaired::contains)
        .flatMap(other -> new FolderTables(storage, other).newest().stream())
        .filter(version -> version.identity().uuid().equalsIgnoreCase(uuid))
        .max(Comparator.comparingLong(version -> version.identity().lastUpdatedMillis()));
  }

  /**
   * A file with a commit that was made at the old place, after the version that was repaired. The
   * repaired table lacks that commit, however many of its own it has had since.
   */
  Optional<String> commitLeftOut(String folder) {
    Set<String> taken = RepairState.around(folder).repairedNames(storage, parallel);
    List<FolderTables.Version> versions = versionsOfKnownTables(folder);
    List<FolderTables.Version> repaired =
        versions.stream()
            .filter(version -> taken.contains(Locations.name(version.file())))
            .toList();
    FolderTables tables = new FolderTables(storage, folder);
    for (FolderTables.Version version : versions) {
      List<FolderTables.Version> fromItsPlace =
          repaired.stream().filter(other -> isSameTableAndPlace(version, other)).toList();
      if (!fromItsPlace.isEmpty()
          && fromItsPlace.stream().allMatch(other -> tables.mayGoBeyond(version, other))
          && PlainCopy.findByPlace(storage, version.file()).isPresent()) {
        return Optional.of(version.file());
      }
    }
    return Optional.empty();
  }

  private List<FolderTables.Version> versionsOfKnownTables(String folder) {
    List<String> files =
        TableLocator.metadataNames(storage, folder).stream()
            .map(name -> Locations.join(folder, name))
            .toList();
    return parallel.map(files, this::read).stream()
        .flatMap(Optional::stream)
        .filter(version -> !foldersKnowing(version.identity().uuid()).isEmpty())
        .toList();
  }

  private Optional<FolderTables.Version> read(String file) {
    return TableIdentity.tryRead(storage, file).map(table -> new FolderTables.Version(file, table));
  }

  private static boolean isSameTableAndPlace(FolderTables.Version one, FolderTables.Version other) {
    return TableIdentity.isSameTable(one.identity().uuid(), other.identity().uuid())
        && one.identity().location().equals(other.identity().location());
  }

  private List<String> foldersKnowing(String uuid) {
    return knownUuids.keySet().stream().filter(folder -> isKnown(uuid, folder)).toList();
  }

  private Set<String> readOrWrittenByRepair(String uuid, RepairState state) {
    Set<String> written = state.sideFolders(storage, uuid, parallel);
    Set<String> repaired = new HashSet<>();
    for (String folder : knownUuids.keySet()) {
      if (written.contains(Locations.name(folder))) {
        repaired.add(folder);
        repaired.add(Locations.parent(folder));
      }
    }
    return repaired;
  }
}
