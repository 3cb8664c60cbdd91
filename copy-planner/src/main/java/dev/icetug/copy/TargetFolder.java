package dev.icetug.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.TemporaryFile;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.core.table.TableLocator;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** The metadata folder that a table is copied into, which other tables may hold or want too. */
public final class TargetFolder {
  private static final String CLAIM_PREFIX = ".icetug-claim-";

  /** A metadata file of another table. */
  public record OtherTable(String file, TableIdentity identity) {}

  /**
   * What the folder holds.
   *
   * @param newestVersions this table's; more than one when their names cannot be ordered
   * @param otherTables those with a version at least as high, one file for each
   */
  public record Occupants(List<String> newestVersions, List<OtherTable> otherTables) {}

  private final Storage storage;
  private final String folder;
  private final String tableUuid;
  private final String claimName;
  private final Optional<String> knownNewest;

  /** Copies of a table share its UUID, so the source's location tells their claims apart. */
  public TargetFolder(Storage storage, String folder, String tableUuid, String sourceLocation) {
    this(
        storage,
        folder,
        tableUuid,
        claimPrefix(tableUuid) + UUID.nameUUIDFromBytes(sourceLocation.getBytes(UTF_8)),
        Optional.empty());
  }

  private TargetFolder(
      Storage storage,
      String folder,
      String tableUuid,
      String claimName,
      Optional<String> knownNewest) {
    this.storage = storage;
    this.folder = folder;
    this.tableUuid = tableUuid;
    this.claimName = claimName;
    this.knownNewest = knownNewest;
  }

  /**
   * This folder, for a caller that has just listed it and published {@code newest}. If that file
   * lies here, {@link #occupants} gives it without another listing.
   */
  public TargetFolder endingWith(String newest) {
    return new TargetFolder(
        storage,
        folder,
        tableUuid,
        claimName,
        Optional.of(newest).filter(file -> Locations.parent(file).equals(folder)));
  }

  private static String claimPrefix(String uuid) {
    return CLAIM_PREFIX
        + UUID.nameUUIDFromBytes(uuid.toLowerCase(Locale.ROOT).getBytes(UTF_8))
        + "-";
  }

  /** Reads from the highest version down, until it finds this table. */
  public Occupants occupants() {
    return occupants(List.of());
  }

  /** In a store that cannot list, only the {@code expected} metadata files are looked for. */
  public Occupants occupants(Collection<String> expected) {
    if (knownNewest.isPresent()) {
      return new Occupants(List.of(knownNewest.get()), List.of());
    }
    boolean lists = storage.features(folder).lists();
    return occupantsAmong(
        lists ? TableLocator.metadataNames(storage, folder) : namesInFolder(expected));
  }

  /** For a caller that has the names of the folder's metadata files. */
  public Occupants occupantsAmong(List<String> metadataNames) {
    boolean lists = storage.features(folder).lists();
    List<String> names = new ArrayList<>(metadataNames);
    List<String> own = new ArrayList<>();
    Map<String, OtherTable> others = new LinkedHashMap<>();
    while (own.isEmpty() && !names.isEmpty()) {
      for (String name : TableLocator.newestNames(names)) {
        names.remove(name);
        String file = Locations.join(folder, name);
        if (!lists && storage.file(file).isEmpty()) {
          continue;
        }
        // A damaged file is left to the comparison with the file that would replace it.
        Optional<TableIdentity> identity = TableIdentity.tryRead(storage, file);
        if (identity.isEmpty() || TableIdentity.isSameTable(identity.get().uuid(), tableUuid)) {
          own.add(file);
        } else {
          others.putIfAbsent(identity.get().uuid(), new OtherTable(file, identity.get()));
        }
      }
    }
    return new Occupants(own, List.copyOf(others.values()));
  }

  private List<String> namesInFolder(Collection<String> files) {
    return files.stream()
        .filter(file -> storage.normalizer().isSameFolder(Locations.parent(file), folder))
        .map(Locations::name)
        .distinct()
        .toList();
  }

  /**
   * Says that this table is about to be published here for the first time. Each run writes its
   * claim before it looks for others, so of two that race, at least one sees the other and stops.
   *
   * @param neighbours the UUIDs of the tables that may share the folder
   */
  void claim(Set<String> neighbours) {
    // Such a store gives each entry a location of its own, and the catalog settles a race for it.
    if (!storage.features(folder).deletes()) {
      return;
    }
    storage.write(Locations.join(folder, claimName), tableUuid.getBytes(UTF_8), WriteMode.REPLACE);
    for (FileInfo file : storage.list(folder)) {
      String name = file.name();
      if (name.startsWith(CLAIM_PREFIX)
          && !name.equals(claimName)
          && neighbours.stream().noneMatch(uuid -> name.startsWith(claimPrefix(uuid)))) {
        String claim = Locations.join(folder, name);
        throw new IcetugException(
            ErrorCode.DIFFERENT_TABLE,
            claim,
            "A different table is being published in %s.".formatted(folder),
            "Choose another target. If that run was killed and will not be resumed, delete %s."
                .formatted(claim));
      }
    }
  }

  void releaseClaim() {
    if (storage.features(folder).deletes()) {
      storage.delete(Locations.join(folder, claimName));
    }
  }

  /** Removes what a run of this table left when it was killed while publishing. */
  public void removeLeftovers() {
    releaseClaim();
    removeTemporaryFiles(storage, folder);
  }

  /** Removes the temporary files that a kill or an outage left in a folder. */
  public static void removeTemporaryFiles(Storage target, String folder) {
    if (!target.features(folder).deletes()) {
      return;
    }
    for (FileInfo file : target.list(folder)) {
      if (TemporaryFile.isLeftover(file.name()) || file.name().startsWith(".distcp.tmp.")) {
        target.delete(Locations.join(folder, file.name()));
      }
    }
  }
}
