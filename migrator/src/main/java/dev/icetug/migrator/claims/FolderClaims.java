package dev.icetug.migrator.claims;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.FolderTables;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.migrator.claims.Owner.Standing;
import dev.icetug.migrator.state.RepairState;
import dev.icetug.migrator.state.StateFolder;
import dev.icetug.verifier.spill.TextSet;
import dev.icetug.verifier.table.FileWalk;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.slf4j.LoggerFactory;

/**
 * Claims the files of the tables that only the storage shows: Iceberg tables and views in no
 * catalog, and tables of an {@link OtherFormat}. Safe for concurrent use.
 */
public final class FolderClaims {
  private final LiveClaims live;
  private final Claims claims;
  private final RunContext context;
  private final Map<String, Storage> metadataFolders = new ConcurrentHashMap<>();
  private final Set<String> marked = ConcurrentHashMap.newKeySet();
  private final Set<String> repairedTableFolders = ConcurrentHashMap.newKeySet();
  private final TextSet probed = new TextSet();

  public FolderClaims(LiveClaims live) {
    this.live = live;
    this.claims = live.claims();
    this.context = live.context();
  }

  /** Looks for tables in a folder, below it and above it, and tells of each file that it lists. */
  public void search(Storage storage, String folder, BiConsumer<String, FileInfo> action) {
    Area.list(
        storage,
        folder,
        context.parallel(),
        (location, file) -> {
          if (isMetadataOfTable(location)) {
            metadataFolders.putIfAbsent(Locations.parent(location), storage);
          }
          RepairState.tableFolderAbove(location).ifPresent(repairedTableFolders::add);
          reserveIfMark(storage, location);
          action.accept(location, file);
        });
    searchAbove(storage, Locations.trim(folder));
  }

  /** Reserves the folder of a table of another format, if this file shows that there is one. */
  public void reserveIfMark(Storage storage, String file) {
    for (OtherFormat format : OtherFormat.values()) {
      format.folderMarkedBy(file).ifPresent(home -> reserve(format, storage, home));
    }
  }

  /** Whether a subfolder of this name may show a table of another format. */
  public static boolean mayHoldMark(String subfolder) {
    return Arrays.stream(OtherFormat.values()).anyMatch(format -> format.hasMarkIn(subfolder));
  }

  /** The metadata files in a state folder are staged or kept aside, and are no table. */
  public static boolean isMetadataOfTable(String location) {
    return MetadataFiles.isMetadataName(location)
        && !location.contains("/" + StateFolder.DEFAULT_NAME + "/");
  }

  /** Looks for the mark of another format in each folder above a location. */
  public void searchAbove(Storage storage, String location) {
    List<String> upward = Locations.upward(location);
    for (String folder : upward.subList(1, upward.size())) {
      synchronized (probed) {
        if (!probed.add(folder)) {
          return;
        }
      }
      try {
        for (OtherFormat format : OtherFormat.values()) {
          if (format.marks(storage, folder)) {
            reserve(format, storage, folder);
          }
        }
      } catch (IcetugException e) {
        // Credentials are often limited to the table, and Ozone's upper levels are no folders.
        LoggerFactory.getLogger(FolderClaims.class)
            .debug("Cannot look into {}", folder, Claims.unlessFatal(e));
      }
    }
  }

  private void reserve(OtherFormat format, Storage storage, String folder) {
    if (marked.add(folder)) {
      String reason =
          "It reads files of its folder that an Iceberg table may cite too. Move it, or remove %s if nothing uses it."
              .formatted(Locations.join(folder, format.mark()));
      claims.reserve(
          claims.newOwner("%s (a %s)".formatted(folder, format.noun()), Standing.inUse(reason)),
          storage,
          folder.isEmpty() ? "/" : folder);
    }
  }

  /** Claims the Iceberg tables that the search has found. Call it after all known ones. */
  public void addStrays() {
    // These are noted first, because claiming a stray makes its folders known too.
    Map<RepairState, Map<String, Set<String>>> byTable = new HashMap<>();
    for (String folder : metadataFolders.keySet()) {
      byTable
          .computeIfAbsent(RepairState.around(folder), unused -> new HashMap<>())
          .put(folder, Set.copyOf(claims.uuidsIn(folder)));
    }
    context.step(
        "Looking for other tables",
        metadataFolders.entrySet(),
        folder ->
            addStrays(
                folder.getValue(),
                folder.getKey(),
                Objects.requireNonNull(byTable.get(RepairState.around(folder.getKey())))));
  }

  /** The folder of the table that a metadata folder belongs to, as far as its name tells. */
  public static String tableFolderOf(String metadataFolder) {
    return Locations.name(metadataFolder).equals("metadata")
        ? Locations.parent(metadataFolder)
        : metadataFolder;
  }

  /** {@code knownUuids} has this folder, and the other metadata folders of its table's folder. */
  private void addStrays(
      Storage storage, String metadataFolder, Map<String, Set<String>> knownUuids) {
    String home = tableFolderOf(metadataFolder);
    Owner owner =
        claims.newOwner(
            home,
            Standing.unmoved(
                "It holds a table or view that is in neither catalog, and of which the state knows"
                    + " no registered copy. Move it, or delete it yourself."));
    FolderTables tables = new FolderTables(storage, metadataFolder);
    RepairedFolders repairs = new RepairedFolders(storage, knownUuids, context.parallel());
    boolean holdsKnownTable = !knownUuids.getOrDefault(metadataFolder, Set.of()).isEmpty();
    for (FolderTables.Version version : tables.newest()) {
      String uuid = version.identity().uuid();
      if (repairs.isKnown(uuid, metadataFolder)) {
        continue;
      }
      try {
        Optional<FolderTables.Version> repaired = repairs.knownFormOf(uuid, metadataFolder);
        if (repaired.isPresent()) {
          holdsKnownTable = true;
          tables
              .laterThan(repaired.get(), context.parallel())
              .ifPresent(later -> reserveForLaterVersion(storage, metadataFolder, later));
        } else {
          FileWalk walk = new FileWalk(storage, context.parallel()).pastMissingFiles();
          claims.addVersion(
              owner, storage, version.file(), visitor -> walk.visit(version.file(), visitor));
        }
      } catch (IcetugException e) {
        // A purge may remove the metadata file while it is read.
        if (Claims.unlessFatal(e).code() != ErrorCode.MISSING_FILE) {
          live.addUnreadable(home, e);
        }
      }
    }
    if (!holdsKnownTable) {
      claims.addTableFolder(owner, storage, home);
    }
    if (repairedTableFolders.contains(RepairState.around(metadataFolder).tableFolder())) {
      try {
        repairs
            .commitLeftOut(metadataFolder)
            .ifPresent(later -> reserveForLaterVersion(storage, metadataFolder, later));
      } catch (IcetugException e) {
        live.addUnreadable(home, Claims.unlessFatal(e));
      }
    }
  }

  /** A version that was never repaired cites its files by their old names, so all of them stay. */
  private void reserveForLaterVersion(Storage storage, String metadataFolder, String later) {
    String home = RepairState.around(metadataFolder).tableFolder();
    String reason =
        "It holds a commit that the repaired table lacks: %s. Recover that commit, or remove the file to give it up."
            .formatted(later);
    claims.reserve(claims.newOwner(home, Standing.inUse(reason)), storage, home);
  }
}
