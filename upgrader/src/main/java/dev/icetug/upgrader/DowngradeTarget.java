package dev.icetug.upgrader;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.FolderTables;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.core.table.TableLocator;
import dev.icetug.migrator.served.ServedFiles;
import dev.icetug.migrator.state.StateSearch;
import dev.icetug.upgrader.commit.FolderCommits;
import dev.icetug.upgrader.downgrade.Format2Metadata;
import dev.icetug.verifier.model.TableDocument;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;

/**
 * The metadata folder that a downgrade writes to. It may hold the recovery copy or an earlier
 * downgrade, as long as nobody has committed to those.
 */
record DowngradeTarget(StoragePair sides, TableDocument source, String folder) {
  /** The newest version there, unless the folder is empty. */
  Optional<TableDocument> requireUntouched() {
    Optional<TableDocument> newest = Optional.empty();
    for (FolderTables.Version version : new FolderTables(sides.target(), folder).newest()) {
      if (!TableIdentity.isSameTable(version.identity().uuid(), source.uuid())) {
        throw new IcetugException(
            ErrorCode.DIFFERENT_TABLE,
            version.file(),
            "%s belongs to another table.".formatted(version.file()),
            "Choose another target.");
      }
      newest = Optional.of(requireUntouched(version.file()));
    }
    return newest;
  }

  /** A file that a server wrote for icetug is read as the one that was registered. */
  TableDocument requireUntouched(String file) {
    return untouched(file)
        .orElseThrow(
            () ->
                new IcetugException(
                    ErrorCode.DIVERGED_TARGET,
                    file,
                    "%s is not known to be an earlier version of the table, so it may have commits that the downgrade would hide."
                        .formatted(file),
                    "Choose an empty target."));
  }

  /** The table's newest version in the folder. */
  Optional<String> newest() {
    return new FolderTables(sides.target(), folder)
        .newest().stream()
            .filter(version -> version.identity().uuid().equalsIgnoreCase(source.uuid()))
            .map(FolderTables.Version::file)
            .findFirst();
  }

  /** Nothing if somebody may have committed the file. */
  Optional<TableDocument> untouched(String file) {
    String registered =
        new ServedFiles(sides.target())
            .originOf(file)
            .map(ServedFiles.Origin::registered)
            .orElse(file);
    TableDocument held = StoredTable.read(sides.target(), registered).document();
    long written = held.lastUpdatedMillis();
    boolean ofTheSource =
        written == source.lastUpdatedMillis() || source.metadataLog().containsValue(written);
    boolean downgraded = Format2Metadata.isUntouchedDowngrade(held);
    return ofTheSource || (!isLaterThanSource(held) && (downgraded || wasCopiedByIcetug(held)))
        ? Optional.of(held)
        : Optional.empty();
  }

  /** Writers' clocks differ, so the times decide only between equal sequence numbers. */
  private boolean isLaterThanSource(TableDocument held) {
    long heldSequence = DowngradeRecord.lastSequenceNumberOf(held);
    long sequence = DowngradeRecord.lastSequenceNumberOf(source);
    return heldSequence == sequence
        ? held.lastUpdatedMillis() > source.lastUpdatedMillis()
        : heldSequence > sequence;
  }

  /** The source's log may no longer reach back to the recovery copy. */
  private boolean wasCopiedByIcetug(TableDocument held) {
    return new StateSearch(sides, MappingSpec.NONE, Optional.empty())
        .historyOf(TableIdentity.read(sides.target(), held.file())).newest().stream()
            .flatMap(state -> state.versions().stream())
            .anyMatch(
                known ->
                    known.lastUpdatedMillis() == held.lastUpdatedMillis()
                        && Locations.name(known.file()).equals(Locations.name(held.file())));
  }

  /** A name that follows the source's and all in the folder. */
  String nextFile() {
    List<String> names = new ArrayList<>(TableLocator.metadataNames(sides.target(), folder));
    names.add(Locations.name(source.file()));
    long version = names.stream().mapToLong(MetadataFiles::version).max().orElse(0) + 1;
    String name =
        FolderCommits.isFoundByName(names.get(0))
            ? "v" + version
            : String.format(Locale.ROOT, "%05d-%s", version, UUID.randomUUID());
    return Locations.join(folder, name + ".metadata.json");
  }
}
