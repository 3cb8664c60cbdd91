package dev.icetug.migrator.decommission;

import dev.icetug.core.location.Locations;
import dev.icetug.core.spill.Packer;
import dev.icetug.core.spill.SpillSorter;
import dev.icetug.core.spill.Unpacker;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.migrator.decommission.Owner.Standing;
import dev.icetug.verifier.table.FileWalk;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Gathers the listed files and everything that cites or holds them, and gives each file its class.
 * It spills to disk.
 */
final class Claims implements AutoCloseable {
  private static final int LISTED = 0;
  private static final int CITED = 1;

  /** A file, its class, and the owner that decided it. */
  record Classified(String location, long size, FileClass fileClass, Owner owner) {}

  private final SourceArea area;
  private final SpillSorter records = new SpillSorter();
  private final List<Owner> owners = new ArrayList<>();
  private final Map<String, List<Owner>> tableFolders = new ConcurrentHashMap<>();
  private final Map<String, Owner> reservedFolders = new ConcurrentHashMap<>();
  private final Map<String, Set<String>> uuidsByMetadataFolder = new ConcurrentHashMap<>();
  private final Queue<Owner> unreadable = new ConcurrentLinkedQueue<>();
  private final Set<Owner> blocking = ConcurrentHashMap.newKeySet();
  private final Owner nobody =
      newOwner(
          "Files of no Iceberg table",
          Standing.unmoved("Copy them with another tool, or delete them yourself."));
  private final Owner oddNames =
      newOwner(
          "Names with control characters",
          Standing.unmoved(
              "A list with one name a line cannot hold them safely. Delete them yourself."));

  Claims(SourceArea area) {
    this.area = area;
  }

  synchronized Owner newOwner(String name, Standing standing) {
    Owner owner = new Owner(owners.size(), name, standing);
    owners.add(owner);
    return owner;
  }

  synchronized Owner owner(long id) {
    return owners.get(Math.toIntExact(id));
  }

  void addListed(String location, long size) {
    records.add(
        new Packer()
            .text(area.key(area.storage(), location))
            .tag(LISTED)
            .text(location)
            .number(size)
            .pack());
  }

  /**
   * Claims what a version of a table reaches. An owner that has moved claims only the very names
   * that it cites.
   */
  void addVersion(Owner owner, Storage storage, String file, Consumer<FileWalk.Visitor> walk) {
    TableIdentity table = TableIdentity.read(storage, file);
    addTableFolder(owner, storage, table.location());
    boolean moved = owner.isMoved();
    Consumer<String> cite =
        location -> {
          for (String key :
              moved ? Set.of(area.key(storage, location)) : area.keysBehind(storage, location)) {
            if (area.holds(key)) {
              records.add(new Packer().text(key).tag(CITED).number(owner.id()).pack());
            }
          }
          if (MetadataFiles.isMetadataName(location)) {
            addMetadataOf(table.uuid(), storage, location);
          }
        };
    cite.accept(file);
    cite.accept(Locations.join(Locations.parent(file), MetadataFiles.VERSION_HINT));
    walk.accept(
        new FileWalk.Visitor() {
          @Override
          public void file(String location) {
            cite.accept(location);
          }

          @Override
          public void writePath(String folder) {
            if (!moved && area.holds(area.folderKey(storage, folder))) {
              addTableFolder(owner, storage, folder);
              blocking.add(owner);
            }
          }
        });
  }

  /** Notes that the folder of this metadata file is a known table's. */
  void addMetadataOf(String uuid, Storage storage, String file) {
    uuidsByMetadataFolder
        .computeIfAbsent(
            area.folderKey(storage, Locations.parent(file)),
            unused -> ConcurrentHashMap.newKeySet())
        .add(uuid.toLowerCase(Locale.ROOT));
  }

  /** The tables and views that are known to keep metadata in a folder. */
  Set<String> uuidsIn(String metadataFolder) {
    return uuidsByMetadataFolder.getOrDefault(
        area.folderKey(area.storage(), metadataFolder), Set.of());
  }

  /** The owner accounts for the files in it that nothing cites. */
  void addTableFolder(Owner owner, Storage storage, String folder) {
    tableFolders
        .computeIfAbsent(area.folderKey(storage, folder), unused -> new CopyOnWriteArrayList<>())
        .add(owner);
  }

  /** The owner needs every file in it, whatever cites that. */
  void reserve(Owner owner, Storage storage, String folder) {
    String key = area.folderKey(storage, folder);
    reservedFolders.putIfAbsent(key, owner);
    area.aliases(key).forEach(alias -> reservedFolders.putIfAbsent(alias, owner));
  }

  /** The owner may cite any file, so none is deletable. */
  void addUnreadable(Owner owner) {
    unreadable.add(owner);
    blocking.add(owner);
  }

  /** Whether a folder is or holds that of a table which stays, even one without a file there. */
  Predicate<String> holdsKeptTable() {
    Set<String> kept = new HashSet<>();
    reservedFolders.keySet().forEach(folder -> kept.addAll(Locations.upward(folder)));
    tableFolders.forEach(
        (folder, tables) -> {
          if (!tables.stream().allMatch(Owner::isMoved)) {
            kept.addAll(Locations.upward(folder));
          }
        });
    return folder -> kept.contains(area.folderKey(area.storage(), folder));
  }

  /** Call it once all is added. */
  void forEachFile(Consumer<Classified> action) {
    for (List<byte[]> ofOneKey : records.groups()) {
      List<Unpacker> listed = new ArrayList<>();
      Set<Owner> citing = new LinkedHashSet<>();
      for (byte[] record : ofOneKey) {
        Unpacker fields = new Unpacker(record).skipText();
        if (fields.tag() == LISTED) {
          listed.add(fields);
        } else {
          citing.add(owner(fields.number()));
        }
      }
      String key = new Unpacker(ofOneKey.get(0)).text();
      for (Unpacker file : listed) {
        action.accept(classify(file.text(), file.number(), key, citing));
      }
    }
  }

  private Classified classify(String location, long size, String key, Set<Owner> citing) {
    List<Owner> ofInnermostFolder = List.of();
    for (String folder : Locations.upward(key)) {
      Owner reserving = reservedFolders.get(folder);
      if (reserving != null) {
        return new Classified(location, size, FileClass.IN_USE, reserving);
      }
      if (ofInnermostFolder.isEmpty()) {
        ofInnermostFolder = tableFolders.getOrDefault(folder, List.of());
      }
    }
    Collection<Owner> accounting = citing.isEmpty() ? ofInnermostFolder : citing;
    Owner gravest = accounting.stream().max(Comparator.comparing(Owner::fileClass)).orElse(nobody);
    if (!gravest.isMoved()) {
      // A file that a moved table shares with one that stays is still needed.
      boolean shared = citing.stream().anyMatch(Owner::isMoved);
      return new Classified(
          location, size, shared ? FileClass.IN_USE : gravest.fileClass(), gravest);
    }
    if (!unreadable.isEmpty()) {
      return new Classified(location, size, FileClass.IN_USE, unreadable.element());
    }
    if (citing.isEmpty()) {
      return new Classified(location, size, FileClass.ORPHAN, gravest);
    }
    return FileLists.isPrintable(location)
        ? new Classified(location, size, FileClass.MOVED, gravest)
        : new Classified(location, size, FileClass.UNMOVED, oddNames);
  }

  /** Those that block even without a file here: what cannot be read, and what would write here. */
  Set<Owner> blocking() {
    return Set.copyOf(blocking);
  }

  @Override
  public void close() {
    records.close();
  }
}
