package dev.icetug.core.table;

import com.google.common.base.Suppliers;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Parallel;
import dev.icetug.core.Warnings;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Tells which tables have metadata files in one folder. A table that is dropped without purge, or
 * renamed, leaves its files there, and the next table of that name counts its versions from zero.
 */
public final class FolderTables {
  /** One metadata file, and the table that it belongs to. */
  public record Version(String file, TableIdentity identity) {}

  private final Storage storage;
  private final String folder;
  private final List<String> names;

  public FolderTables(Storage storage, String folder) {
    this(storage, folder, TableLocator.metadataNames(storage, folder));
  }

  FolderTables(Storage storage, String folder, List<String> names) {
    this.storage = storage;
    this.folder = folder;
    this.names = names;
  }

  /** The UUIDs of the tables, in lower case. */
  public Set<String> uuids() {
    Set<String> uuids = new TreeSet<>();
    for (String name : edges()) {
      read(name)
          .ifPresent(version -> uuids.add(version.identity().uuid().toLowerCase(Locale.ROOT)));
    }
    uuids.remove("");
    return uuids;
  }

  /** The newest version of each table or view. All that have no UUID count as one table. */
  public List<Version> newest() {
    List<Version> newest = new ArrayList<>(newestOfEach(edges()).values());
    edges().stream()
        .flatMap(name -> read(name).stream())
        .filter(version -> version.identity().uuid().isEmpty())
        .reduce(this::newer)
        .ifPresent(newest::add);
    return newest;
  }

  /**
   * A metadata file of the same table that may hold a commit which the known version lacks. It
   * opens every file.
   */
  public Optional<String> laterThan(Version known, Parallel parallel) {
    String knownName = Locations.name(known.file());
    Optional<FolderOrder> order = FolderOrder.of(storage, folder, known.identity().uuid());
    if (order.isPresent() && storage.file(known.file()).isPresent()) {
      return order.get().isNewest(known.file())
          ? Optional.empty()
          : order.get().newestOfAll().stream().findFirst();
    }
    Supplier<TableVersion> knownVersion = Suppliers.memoize(() -> whole(known));
    for (Optional<Version> found : parallel.map(names, this::read)) {
      if (found.isEmpty()
          || !TableIdentity.isSameTable(found.get().identity().uuid(), known.identity().uuid())) {
        continue;
      }
      String name = Locations.name(found.get().file());
      boolean higher =
          MetadataFiles.numbering(name) == MetadataFiles.numbering(knownName)
              && MetadataFiles.version(name) > MetadataFiles.version(knownName);
      if (higher || mayGoBeyond(found.get(), known, knownVersion)) {
        return Optional.of(found.get().file());
      }
    }
    return Optional.empty();
  }

  /** See {@link VersionOrder#mayGoBeyond}. */
  public boolean mayGoBeyond(Version one, Version known) {
    return mayGoBeyond(one, known, () -> whole(known));
  }

  /** Reads the two files whole only if the number and the time do not both say no. */
  private boolean mayGoBeyond(Version one, Version known, Supplier<TableVersion> knownVersion) {
    String name = Locations.name(one.file());
    String knownName = Locations.name(known.file());
    if (one.identity().lastUpdatedMillis() <= known.identity().lastUpdatedMillis()
        && (name.equals(knownName) || VersionOrder.hasNumberUpTo(name, knownName))) {
      return false;
    }
    return new VersionOrder(storage).mayGoBeyond(whole(one), knownVersion.get());
  }

  private TableVersion whole(Version version) {
    TableIdentity table = version.identity();
    return TableVersion.readOrNamed(
        storage, version.file(), table.uuid(), table.lastUpdatedMillis());
  }

  /** Of two versions of one table, the last to be written, unless it is the other's ancestor. */
  private Version newer(Version one, Version other) {
    Comparator<Version> byTime =
        Comparator.<Version>comparingLong(version -> version.identity().lastUpdatedMillis())
            .thenComparingLong(version -> MetadataFiles.version(Locations.name(version.file())));
    boolean oneIsLast = byTime.compare(one, other) >= 0;
    Version last = oneIsLast ? one : other;
    Version first = oneIsLast ? other : one;
    boolean isSettled =
        VersionOrder.hasNumberUpTo(Locations.name(first.file()), Locations.name(last.file()))
            || first.identity().lastUpdatedMillis() == last.identity().lastUpdatedMillis();
    return isSettled || mayGoBeyond(last, first) ? last : first;
  }

  private Optional<Version> read(String name) {
    String file = Locations.join(folder, name);
    return TableIdentity.tryRead(storage, file).map(identity -> new Version(file, identity));
  }

  /** Refuses the highest version unless it is also the newest, and warns of the other tables. */
  void requireCurrent(String highestName, Warnings warnings) {
    if (names.size() < 2 || uuids().size() < 2) {
      return;
    }
    String highest = Locations.join(folder, highestName);
    TableIdentity chosen = TableIdentity.read(storage, highest);
    for (Version other : newestOfEach(names).values()) {
      String uuid = other.identity().uuid();
      if (uuid.equalsIgnoreCase(chosen.uuid())) {
        continue;
      }
      if (other.identity().lastUpdatedMillis() >= chosen.lastUpdatedMillis()) {
        throw new IcetugException(
            ErrorCode.AMBIGUOUS_TABLE,
            folder,
            "%s holds two tables: %s (UUID %s) has the highest version, but %s (UUID %s) is newer."
                .formatted(folder, highestName, chosen.uuid(), Locations.name(other.file()), uuid),
            "Give the metadata file that the table's catalog points to.");
      }
      warnings.add(
          Warnings.Code.OTHER_TABLE_IN_FOLDER,
          other.file(),
          "%s also holds an older table with the UUID %s, which is left out. If that table is still in use, give its metadata file too: %s"
              .formatted(folder, uuid, other.file()));
    }
  }

  /**
   * The names that begin or end a run of version numbers, or share their number. A second table
   * shows in one of these, so a long history costs two reads.
   */
  private List<String> edges() {
    Map<Long, Long> counts =
        names.stream()
            .collect(Collectors.groupingBy(MetadataFiles::version, Collectors.counting()));
    List<String> edges = new ArrayList<>();
    for (String name : names) {
      long version = MetadataFiles.version(name);
      boolean insideRun =
          version > 0
              && counts.getOrDefault(version, 0L) == 1
              && counts.containsKey(version - 1)
              && counts.containsKey(version + 1);
      if (!insideRun) {
        edges.add(name);
      }
    }
    return edges;
  }

  private Map<String, Version> newestOfEach(List<String> chosenNames) {
    Map<String, Version> newest = new TreeMap<>();
    for (String name : chosenNames) {
      String file = Locations.join(folder, name);
      Optional<TableIdentity> identity = TableIdentity.tryRead(storage, file);
      if (identity.isPresent() && !identity.get().uuid().isEmpty()) {
        newest.merge(
            identity.get().uuid().toLowerCase(Locale.ROOT),
            new Version(file, identity.get()),
            this::newer);
      }
    }
    return newest;
  }
}
