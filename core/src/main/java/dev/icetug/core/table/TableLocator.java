package dev.icetug.core.table;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Turns what a user typed, a metadata file or a table's folder, into one metadata file. */
public final class TableLocator {
  /**
   * A pinned metadata file.
   *
   * @param chosen whether it was picked from a folder, which the user should be told
   */
  public record Located(String file, boolean chosen) {}

  private TableLocator() {}

  /** For a folder that is known to hold one table, or whose others were reported before. */
  public static Located locate(Storage storage, String typed) {
    return locate(storage, typed, new Warnings());
  }

  /** Warns of any other table that has files in the same folder. */
  public static Located locate(Storage storage, String typed, Warnings warnings) {
    String location = storage.absolute(typed);
    if (MetadataFiles.isMetadataName(location)
        || (!location.endsWith("/") && storage.file(location).isPresent())) {
      return new Located(location, false);
    }
    return newestIn(storage, Locations.join(location, "metadata"), warnings)
        .or(() -> newestIn(storage, location, warnings))
        .map(file -> new Located(file, true))
        .orElseThrow(
            () ->
                new IcetugException(
                    ErrorCode.NO_TABLE,
                    typed,
                    "No Iceberg table at %s: there is no *.metadata.json file in it or in its metadata folder."
                        .formatted(Locations.isRelative(typed) ? typed : storage.describe(typed)),
                    "Give a table's folder or its metadata file."));
  }

  /** The newest metadata file of a table folder, or of a metadata folder itself. */
  public static Optional<String> newestOfTable(Storage storage, String folder) {
    return newestIn(storage, Locations.join(folder, "metadata"))
        .or(() -> newestIn(storage, folder));
  }

  /**
   * The file with the highest version in its name, unless {@link FolderOrder} knows better. The
   * version hint is not consulted: readers walk forward from it, so a higher version is a commit
   * whatever the hint says.
   */
  public static Optional<String> newestIn(Storage storage, String folder) {
    return newestIn(storage, folder, new Warnings());
  }

  private static Optional<String> newestIn(Storage storage, String folder, Warnings warnings) {
    Set<String> files = fileNames(storage, folder);
    List<String> names = metadataNames(files);
    List<String> newest = newestNames(names);
    if (!newest.isEmpty() && files.stream().anyMatch(ServedMark::isMarkName)) {
      newest =
          TableIdentity.tryRead(storage, Locations.join(folder, newest.get(0)))
              .flatMap(table -> FolderOrder.of(storage, folder, table.uuid()))
              .map(order -> order.newestOfAll().stream().map(Locations::name).toList())
              .orElse(newest);
    }
    if (newest.size() > 1) {
      throw new IcetugException(
          ErrorCode.AMBIGUOUS_TABLE,
          folder,
          "Cannot tell which metadata file in %s is current: %s."
              .formatted(folder, String.join(", ", newest.subList(0, Math.min(newest.size(), 10)))),
          "Give the one that the table's catalog points to.");
    }
    if (newest.isEmpty()) {
      return Optional.empty();
    }
    new FolderTables(storage, folder, names).requireCurrent(newest.get(0), warnings);
    return Optional.of(Locations.join(folder, newest.get(0)));
  }

  /** Whether the file's folder holds a higher version of the same table. */
  public static boolean hasLaterVersion(Storage storage, String file) {
    String name = Locations.name(file);
    String folder = Locations.parent(file);
    Set<String> files = fileNames(storage, folder);
    if (files.stream().anyMatch(ServedMark::isMarkName)) {
      Optional<FolderOrder> order =
          TableIdentity.tryRead(storage, file)
              .flatMap(table -> FolderOrder.of(storage, folder, table.uuid()));
      if (order.isPresent()) {
        return !order.get().isNewest(file);
      }
    }
    List<String> higher =
        metadataNames(files).stream()
            .filter(
                other ->
                    MetadataFiles.numbering(other) == MetadataFiles.numbering(name)
                        && MetadataFiles.version(other) > MetadataFiles.version(name))
            .toList();
    if (higher.isEmpty()) {
      return false;
    }
    String uuid = TableIdentity.read(storage, file).uuid();
    return uuid.isEmpty()
        || new FolderTables(storage, folder, higher)
            .uuids()
            .contains(uuid.toLowerCase(Locale.ROOT));
  }

  /** The names of the folder's metadata files, except those that are marked as discarded. */
  public static List<String> metadataNames(Storage storage, String folder) {
    return metadataNames(fileNames(storage, folder));
  }

  private static Set<String> fileNames(Storage storage, String folder) {
    Set<String> names = new LinkedHashSet<>();
    for (FileInfo file : storage.list(folder)) {
      if (!file.folder()) {
        names.add(file.name());
      }
    }
    return names;
  }

  /** Those of a folder's names that are metadata files, and not marked as discarded. */
  public static List<String> metadataNames(Set<String> names) {
    return names.stream()
        .filter(
            name ->
                MetadataFiles.isMetadataName(name)
                    && !names.contains(MetadataFiles.discardMarker(name)))
        .toList();
  }

  /** The names that could each be the newest: the highest of each numbering, and the unnumbered. */
  public static List<String> newestNames(List<String> names) {
    Map<MetadataFiles.Numbering, Long> highest = new HashMap<>();
    names.forEach(
        name ->
            highest.merge(MetadataFiles.numbering(name), MetadataFiles.version(name), Math::max));
    return names.stream()
        .filter(
            name ->
                Long.valueOf(MetadataFiles.version(name))
                    .equals(highest.get(MetadataFiles.numbering(name))))
        .toList();
  }
}
