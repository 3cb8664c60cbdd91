package dev.icetug.migrator.state;

import dev.icetug.core.IcetugException;
import dev.icetug.core.Parallel;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.Attribute;
import dev.icetug.core.location.TableBuckets;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.storage.WorkFolder;
import dev.icetug.core.table.MappingSpec;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * The state of one run. By default a run for one table has its folder under the table's new
 * location, and a fleet under the first target prefix. A table that already has a record keeps it
 * where it is, as {@link RecordFinder} describes.
 */
public final class StateStore {
  private final StoragePair sides;
  private final MappingSpec mappings;
  private final Optional<String> chosenFolder;
  private final boolean single;
  private final RecordFinder finder;

  /** By location, the folders with the records that this run has opened. */
  private final Map<String, StateFolder> homes = new ConcurrentHashMap<>();

  private volatile Runnable requireHeld = () -> {};
  private volatile Set<String> ownClaims = Set.of();
  private volatile Set<Attribute> preserved = Set.of();

  private StateStore(
      StoragePair sides, MappingSpec mappings, Optional<String> chosenFolder, boolean single) {
    this.sides = sides;
    this.mappings = mappings;
    this.chosenFolder = chosenFolder;
    this.single = single;
    this.finder = new RecordFinder(sides, mappings, chosenFolder.stream().toList());
  }

  public static StateStore forOneTable(
      StoragePair sides, MappingSpec mappings, Optional<String> chosenFolder) {
    return new StateStore(sides, mappings, chosenFolder, true);
  }

  public static StateStore forFleet(
      StoragePair sides, MappingSpec mappings, Optional<String> chosenFolder) {
    return new StateStore(sides, mappings, chosenFolder, false);
  }

  /** The run's own folder, given the new location of any of its tables. */
  public StateFolder folderFor(String targetLocation) {
    return defaultOrChosen(single ? targetLocation : firstPrefix(), targetLocation);
  }

  public StateFolder fleetFolder() {
    return folderFor(firstPrefix());
  }

  /**
   * The folders that a note makes above a copy get these attributes, as the copy would give them.
   */
  public StateStore preserving(Set<Attribute> attributes) {
    preserved = attributes;
    return this;
  }

  /** From now on no record of this store is written unless {@code check} returns. */
  public StateStore guardedBy(Runnable check) {
    requireHeld = check;
    return this;
  }

  /**
   * Takes the tables for this run, and guards their records by that claim. It returns once any
   * replication has let them go, and refuses if another run of {@code migrate} has one of them.
   *
   * @param toCopy those of the tables that have not been refused
   * @param selected how many tables {@code status} is to show as selected
   * @param cutsOver whether the run may share {@code own} with a replication
   */
  public RunClaim claim(
      StateFolder own,
      List<TableKey> tables,
      List<TableKey> toCopy,
      long selected,
      boolean cutsOver,
      RunContext context) {
    Parallel parallel = context.parallel();
    RunClaim claim = new RunClaim(selected, parallel.cancellation());
    try {
      if (cutsOver && RunClaim.replicationIn(own).isPresent()) {
        claim.visit(own, tables);
      } else {
        claim.hold(own, tables);
      }
      requireOnlyFirstCopies(toCopy, context);
      claimElsewhere(claim, tables, parallel);
    } catch (RuntimeException e) {
      claim.close();
      throw e;
    }
    guardedBy(claim::requireHeld);
    ownClaims = claim.ids();
    return claim;
  }

  private static Map<StateFolder, List<TableKey>> byFolder(
      List<TableKey> tables, Function<TableKey, List<StateFolder>> foldersOf, Parallel parallel) {
    List<List<StateFolder>> others = parallel.map(tables, foldersOf);
    Map<StateFolder, List<TableKey>> byFolder = new LinkedHashMap<>();
    for (int index = 0; index < tables.size(); index++) {
      for (StateFolder folder : others.get(index)) {
        byFolder.computeIfAbsent(folder, first -> new ArrayList<>()).add(tables.get(index));
      }
    }
    return byFolder;
  }

  private void claimElsewhere(RunClaim claim, List<TableKey> tables, Parallel parallel) {
    byFolder(tables, this::otherFolders, parallel)
        .forEach(
            (folder, keys) -> {
              if (readIfInReach(folder.folder(), () -> RunLease.latest(folder)).isEmpty()) {
                return;
              }
              // A fleet may have thousands of these. A run from there finds this one by the record.
              if (folder.isAt(folder.ofCopy(keys.get(0)).location())
                  && RunClaim.replicationIn(folder).isEmpty()) {
                RunClaim.requireUnclaimed(folder, "", keys, parallel.cancellation());
              } else {
                claim.visit(folder, keys);
              }
            });
  }

  /** Refuses a table that another run has claimed in any state folder. It writes nothing. */
  public void requireUnclaimed(TableKey key) {
    List<StateFolder> folders = new ArrayList<>(otherFolders(key));
    folders.add(folderFor(key.targetLocation()));
    for (StateFolder folder : folders) {
      List<TableClaims.Claim> claims =
          readIfInReach(folder.folder(), () -> Optional.of(new TableClaims(folder).going()))
              .orElse(List.of());
      for (TableClaims.Claim claim : claims) {
        if (claim.records().contains(key.fileName()) && !ownClaims.contains(claim.id())) {
          throw RunClaim.inUse(folder, key.name());
        }
      }
    }
  }

  /** Refuses a table on which a run with another state folder is working, for a replication. */
  public void requireFreeElsewhere(TableKey key, RunContext context) {
    requireOnlyFirstCopies(List.of(key), context);
    for (StateFolder folder : otherFolders(key)) {
      requireNotWorkedOn(folder, List.of(key), ReplicaStatus::isFollowed);
    }
  }

  /**
   * A table that has never been published has no link to its record. So each run leaves a note and
   * then looks for the others, and of two runs at least one sees the other.
   */
  private void requireOnlyFirstCopies(List<TableKey> tables, RunContext context) {
    try {
      byFolder(tables, key -> foldersOfFirstCopies(key, context.warnings()), context.parallel())
          .forEach(
              (folder, keys) ->
                  requireNotWorkedOn(
                      folder, keys, replica -> replica.phase() == ReplicaStatus.Phase.STARTING));
    } catch (IcetugException e) {
      tables.stream()
          .map(key -> new FirstCopyNotes(folderFor(key.targetLocation()), key))
          .filter(FirstCopyNotes::isNeeded)
          .forEach(FirstCopyNotes::remove);
      throw e;
    }
  }

  /** Leaves out the folders that the table's record names, since the run looks there anyway. */
  private List<StateFolder> foldersOfFirstCopies(TableKey key, Warnings warnings) {
    FoundRecords found = find(key);
    if (found.hasPublished()) {
      return List.of();
    }
    StateFolder own = folderFor(key.targetLocation());
    FirstCopyNotes notes = new FirstCopyNotes(own, key);
    List<String> locations = new ArrayList<>(StateFolder.defaultsAbove(key));
    try {
      if (notes.isNeeded()) {
        new FoldersAboveState(sides, mappings, preserved)
            .prepare(own.ofCopy(key), key.sourceLocation(), warnings);
        notes.write();
      }
      locations.addAll(notes.stateFolders());
    } catch (IcetugException e) {
      // A target that is out of reach fails its own table, and must not stop the others.
      warnings.add(
          Warnings.Code.JOURNAL_NOT_SAVED,
          e.location(),
          "A run with another state folder may not see that %s is being copied. %s"
              .formatted(key.name(), e.problem()));
    }
    locations.removeAll(found.runFolders());
    return besidesOwn(locations, key);
  }

  private static void requireNotWorkedOn(
      StateFolder folder, List<TableKey> tables, Predicate<ReplicaStatus> isActive) {
    Optional<RunRecord> run = readIfInReach(folder.folder(), () -> RunLease.latest(folder));
    if (run.isEmpty()) {
      return;
    }
    Set<String> claimed = new HashSet<>();
    new TableClaims(folder).going().forEach(claim -> claimed.addAll(claim.records()));
    Set<String> replicated =
        run.filter(RunRecord::isGoing).flatMap(new ReplicationFile(folder)::read).stream()
            .flatMap(List::stream)
            .filter(isActive)
            .map(ReplicaStatus::name)
            .collect(Collectors.toSet());
    for (TableKey key : tables) {
      if (claimed.contains(key.fileName()) || replicated.contains(key.name())) {
        throw RunClaim.inUse(folder, key.name());
      }
    }
  }

  /** This run's folder, and those in reach from which other runs have worked on the table. */
  public List<StateFolder> foldersOf(TableKey key) {
    FoundRecords found = find(key);
    List<String> locations = new ArrayList<>(found.runFolders());
    locations.addAll(found.links().values());
    return Stream.concat(
            Stream.of(folderFor(key.targetLocation())),
            besidesOwn(locations, key).stream().filter(finder::holdsState))
        .toList();
  }

  /** Whether the table's record, or a folder that it names, is gone or out of reach. */
  public boolean missesStateOf(TableKey key) {
    return find(key).home().isEmpty() || !otherFolders(key).stream().allMatch(finder::holdsState);
  }

  /** The folders, besides this run's, from which runs have worked on the table. */
  private List<StateFolder> otherFolders(TableKey key) {
    return besidesOwn(find(key).runFolders(), key);
  }

  private List<StateFolder> besidesOwn(List<String> locations, TableKey key) {
    StateFolder own = folderFor(key.targetLocation());
    return locations.stream()
        .distinct()
        .filter(location -> !own.isAt(location))
        .map(location -> StateFolder.at(sides, location, key.targetLocation()))
        .toList();
  }

  private FoundRecords find(TableKey key) {
    FoundRecords found = finder.find(key, Optional.of(folderFor(key.targetLocation())));
    found
        .home()
        .filter(home -> !home.isAt(home.ofCopy(key).location()))
        .ifPresent(home -> homes.putIfAbsent(home.location(), home));
    return found;
  }

  /** Reads what is remembered of a table. Nothing is written until the record is told to. */
  public TableRecord open(TableKey key, Warnings warnings) {
    FoundRecords found = find(key);
    return new TableRecord(
        folderFor(key.targetLocation()),
        key,
        found,
        sharedFiles(key, found),
        () -> requireHeld.run(),
        warnings);
  }

  /** For a table that has nothing to remember but its outcome. */
  public TableRecord blank(StateFolder folder, String name, Warnings warnings) {
    return new TableRecord(
        folder,
        TableKey.unresolved(name),
        FoundRecords.NONE,
        new SharedFiles(List.of(folder), folder),
        () -> requireHeld.run(),
        warnings);
  }

  /** Where a table's moves and its pruning meet those of the others, alone or in a fleet. */
  public SharedFiles sharedFiles(TableKey key) {
    return sharedFiles(key, find(key));
  }

  private SharedFiles sharedFiles(TableKey key, FoundRecords found) {
    List<StateFolder> usual =
        Stream.of(firstPrefix(), key.targetLocation())
            .map(base -> defaultOrChosen(base, key.targetLocation()))
            .toList();
    Set<StateFolder> folders = new LinkedHashSet<>();
    // Every run for this table finds the folder of its record, so notes are best kept there.
    found.home().filter(home -> !usual.contains(home)).ifPresent(folders::add);
    folders.addAll(usual);
    for (String location : found.merged().map(TableState::runFolders).orElse(List.of())) {
      folders.add(StateFolder.at(sides, location, key.targetLocation()));
    }
    return new SharedFiles(List.copyOf(folders), folderFor(key.targetLocation()));
  }

  /** The records of a table's copied files. Two that an earlier release left stay apart. */
  public List<CopiedFiles> copiedFiles(TableKey key) {
    Set<StateFolder> folders = new LinkedHashSet<>(find(key).folders());
    folders.add(folderFor(key.targetLocation()));
    return folders.stream().map(folder -> folder.copiedFiles(key)).toList();
  }

  /**
   * Every record in the fleet's folder, and in the folders that hold the records of its tables. It
   * refuses a damaged one, for a caller that must miss none.
   */
  public List<CopyHistory.Saved> everyTable(Parallel parallel) {
    StateFolder fleet = fleetFolder();
    List<CopyHistory.Saved> records = new ArrayList<>(fleet.everyRecord(parallel));
    Set<StateFolder> others = new LinkedHashSet<>(homes.values());
    records.stream()
        .filter(saved -> !saved.state().isRebuilt())
        .forEach(saved -> others.add(saved.folder()));
    others.remove(fleet);
    others.forEach(folder -> records.addAll(folder.everyRecord(parallel)));
    return records.stream().distinct().toList();
  }

  /**
   * The versions that a move in the other direction put at this move's source. That move's state
   * lies in the chosen folder, or by default under one of {@code sourceFolders}.
   */
  public static List<KnownVersion> versionsMovedToSource(
      StoragePair sides, TableKey key, List<String> sourceFolders, Optional<String> chosenFolder) {
    List<WorkFolder> folders = new ArrayList<>();
    sourceFolders.forEach(
        folder -> folders.add(new WorkFolder(sides.source(), StateFolder.defaultUnder(folder))));
    chosenFolder
        .map(sides.target()::absolute)
        .ifPresent(
            folder ->
                folders.add(new WorkFolder(sides.reaching(folder, key.targetLocation()), folder)));
    TableKey forward = key.reversed();
    List<KnownVersion> versions = new ArrayList<>();
    for (WorkFolder folder : folders) {
      readIfInReach(folder, () -> new StateFolder(folder).follow(forward.fileName()))
          .ifPresent(saved -> versions.addAll(saved.state().versions()));
    }
    return versions;
  }

  private static <T> Optional<T> readIfInReach(WorkFolder folder, Supplier<Optional<T>> reader) {
    try {
      return reader.get();
    } catch (IcetugException e) {
      // The credentials of this run need not reach it.
      LoggerFactory.getLogger(StateStore.class).debug("Cannot read {}", folder.location(), e);
      return Optional.empty();
    }
  }

  private StateFolder defaultOrChosen(String base, String targetLocation) {
    return StateFolder.at(
        sides, chosenFolder.orElseGet(() -> StateFolder.defaultUnder(base)), targetLocation);
  }

  private String firstPrefix() {
    if (mappings.isChosenByCatalog()) {
      return TableBuckets.unchosen("fleet");
    }
    return sides.target().absolute(mappings.targetPrefixes().get(0));
  }
}
