package dev.icetug.migrator.claims;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Parallel;
import dev.icetug.core.RunContext;
import dev.icetug.core.Shell;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.FolderTables;
import dev.icetug.core.table.ServedMark;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.migrator.catalog.CatalogBranches;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.catalog.TemporaryName;
import dev.icetug.migrator.claims.Owner.Standing;
import dev.icetug.migrator.claims.TargetClaims.Taker;
import dev.icetug.migrator.claims.TargetClaims.Target;
import dev.icetug.migrator.state.CopyHistory.Saved;
import dev.icetug.migrator.state.KnownVersion;
import dev.icetug.migrator.state.Relocations;
import dev.icetug.migrator.state.TableKey;
import dev.icetug.migrator.state.TableState;
import dev.icetug.verifier.spill.KeyTable;
import dev.icetug.verifier.table.FileWalk;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * What every entry of the target catalog, and every table of the state, reached at one time. The
 * state is read before the catalog, in the order in which a move writes them.
 */
final class TargetReading {
  private static final Standing STAYS = Standing.inUse("");
  private static final long SEVERAL = -1;

  /** A table at the target. Two entries of one table are two readers. */
  private record Reader(String uuid, String folderKey, Optional<TableIdentifier> entry) {
    boolean isSameTable(Reader other) {
      return TableIdentity.isSameTable(uuid, other.uuid)
          && folderKey.equals(other.folderKey)
          && (entry.isEmpty() || other.entry.isEmpty() || entry.equals(other.entry));
    }
  }

  private final Area area;
  private final Claims claims;
  private final Set<String> assumedUnrelated;
  private final Set<String> walked = ConcurrentHashMap.newKeySet();
  private final Relocations relocations;
  private final Set<String> formerRecords = new HashSet<>();
  private final Set<String> settledNotes = new HashSet<>();
  private final Map<Long, Reader> readers = new ConcurrentHashMap<>();
  private final AtomicReference<IcetugException> failure = new AtomicReference<>();

  /** For each file, the number of the one table that cites it, or {@link #SEVERAL}. */
  private final KeyTable citing = new KeyTable(0);

  TargetReading(
      Target target,
      Map<String, Taker> takers,
      List<Saved> moreRecords,
      Set<String> assumedUnrelated,
      RunContext context) {
    this.area = Area.ofTarget(target.sides(), target.mappings());
    this.claims = new Claims(area);
    this.assumedUnrelated = assumedUnrelated;
    try (claims) {
      LiveClaims live =
          new LiveClaims(
              claims,
              (name, cause) -> {
                if (!assumedUnrelated.contains(name)) {
                  failure.compareAndSet(null, unreadable(name, cause));
                }
                return Optional.empty();
              },
              context);
      Set<Saved> records = new HashSet<>(readState(target, takers, context));
      records.addAll(moreRecords);
      this.relocations = new Relocations(records, target.sides(), target.mappings());
      Set<TableState> states = new HashSet<>();
      for (Saved saved : records) {
        if (relocations.isFormer(saved)) {
          formerRecords.add(saved.state().workFolder());
        }
        states.add(saved.state());
      }
      Map<List<String>, Long> registeredMillis = new HashMap<>();
      target.catalog().ifPresent(catalog -> addCatalog(catalog, target, live, registeredMillis));
      context.parallel().forEach(states, state -> addRecord(state, target, live, registeredMillis));
      if (target.catalog().isEmpty()) {
        addTablesInFolders(live);
      }
      claims.forEachFile(
          file ->
              citing.merge(
                  KeyTable.keyOf(file.key()), numberOf(file.citing()), (none, number) -> number));
    }
  }

  private static IcetugException unreadable(String name, IcetugException cause) {
    return new IcetugException(
            cause.code() == ErrorCode.NOT_A_TABLE ? ErrorCode.POINTER_MOVED : cause.code(),
            cause.location(),
            "%s cannot be read, so it may need the files that are due. %s"
                .formatted(name, cause.problem()),
            "Repair it or drop it. If it cites no file of another table, add --assume-unrelated %s."
                .formatted(Shell.quote(name)))
        .causedBy(cause);
  }

  private static IcetugException otherBranches(String catalog) {
    return new IcetugException(
        ErrorCode.UNSUPPORTED_FORMAT,
        catalog,
        "The catalog %s is Nessie, whose other branches and tags may need the files that are due."
            .formatted(catalog),
        "If it has no other branch or tag, add --assume-unrelated %s."
            .formatted(Shell.quote(catalog)));
  }

  /** A note is settled once its move has ended, because the record then names what it published. */
  private List<Saved> readState(Target target, Map<String, Taker> takers, RunContext context) {
    List<Saved> states = new ArrayList<>();
    Map<TableKey, Optional<Saved>> records = new HashMap<>();
    takers.forEach(
        (note, taker) -> {
          Optional<Saved> record =
              records.computeIfAbsent(
                  taker.table(), key -> target.states().open(key, context.warnings()).saved());
          if (record
              .filter(saved -> hasEndedSince(saved.state().lastRun(), taker.time()))
              .isPresent()) {
            settledNotes.add(note);
          }
        });
    records.values().forEach(record -> record.ifPresent(states::add));
    states.addAll(target.states().everyTable(context.parallel()));
    return states;
  }

  static boolean hasEndedSince(TableState.LastRun run, Instant time) {
    return !run.status().equals(TableState.LastRun.RUNNING) && !run.updated().isBefore(time);
  }

  private void addCatalog(
      TableCatalog catalog, Target target, LiveClaims live, Map<List<String>, Long> millis) {
    if (new CatalogBranches(catalog).mayHaveOthers()
        && !assumedUnrelated.contains(catalog.name())) {
      failure.compareAndSet(null, otherBranches(catalog.name()));
      return;
    }
    StoragePair sides = target.sides();
    Area source = Area.ofSource(sides, target.mappings());
    CatalogContents contents =
        CatalogContents.read(
            catalog,
            file ->
                !target.mappings().isTarget(file, sides.target())
                        && source.holds(source.key(sides.source(), file))
                    ? sides.source()
                    : sides.target(),
            live.context().parallel());
    for (CatalogContents.Entry entry : contents.entries()) {
      millis.merge(placeOf(entry.identity(), entry.side()), registeredMillis(entry), Math::max);
    }
    live.addCatalog(
        contents,
        entry -> {
          Optional<TableIdentifier> name =
              Optional.of(TemporaryName.original(entry.entry().name()));
          return Optional.of(newReader(entry.name(), entry.identity(), entry.side(), name));
        },
        sides.target());
  }

  private List<String> placeOf(TableIdentity table, Storage storage) {
    return List.of(
        table.uuid().toLowerCase(Locale.ROOT), area.folderKey(storage, table.location()));
  }

  /**
   * A server's file has a later time than the version that it stands for, and maybe than the next.
   */
  private static long registeredMillis(CatalogContents.Entry entry) {
    TableIdentity table = entry.identity();
    String pointer = entry.entry().pointer();
    try (Storage storage = entry.openStorage()) {
      ServedMark mark =
          ServedMark.read(storage, Locations.parent(pointer), table.uuid()).orElse(null);
      if (mark == null) {
        return table.lastUpdatedMillis();
      }
      if (mark.move().isPresent()) {
        return Long.MIN_VALUE;
      }
      return mark.served()
          .filter(served -> served.file().equals(pointer))
          .flatMap(served -> TableIdentity.tryRead(storage, served.registered()))
          .orElse(table)
          .lastUpdatedMillis();
    }
  }

  private Owner newReader(
      String name, TableIdentity table, Storage storage, Optional<TableIdentifier> entry) {
    Owner owner = claims.newOwner(name, STAYS);
    readers.put(
        number(owner), new Reader(table.uuid(), area.folderKey(storage, table.location()), entry));
    return owner;
  }

  /**
   * Claims the versions that were published and that the catalog has not gone past. Without an
   * entry, the newest version in the table's folder counts too, since it may have commits of its
   * own.
   */
  private void addRecord(
      TableState state, Target target, LiveClaims live, Map<List<String>, Long> registeredMillis) {
    List<KnownVersion> versions = state.versions();
    if (versions.isEmpty()) {
      return;
    }
    Storage storage = target.sides().target();
    FileWalk walk = new FileWalk(storage, live.context().parallel());
    String name = state.source().name();
    boolean isFormer = formerRecords.contains(state.workFolder());
    String last = versions.get(versions.size() - 1).file();
    try {
      Optional<TableIdentity> published = identity(storage, last);
      Long registered =
          published.map(table -> registeredMillis.get(placeOf(table, storage))).orElse(null);
      if (registered != null) {
        if (published.orElseThrow().lastUpdatedMillis() > registered) {
          addVersion(name, storage, last, walk);
        } else if (versions.size() > 1) {
          // The registered version comes first, so this one was published after it, whatever its
          // time.
          addVersion(name, storage, last, walk.pastMissingFiles());
        }
        return;
      }
      for (FolderTables.Version newest :
          new FolderTables(storage, Locations.parent(last)).newest()) {
        if (TableIdentity.isSameTable(newest.identity().uuid(), state.source().uuid())
            && !registeredMillis.containsKey(placeOf(newest.identity(), storage))
            && !(isFormer && isLeftBehind(newest))) {
          addVersion(name, storage, newest.file(), walk);
        }
      }
      if (isFormer) {
        return;
      }
      // The table's own maintenance may have expired parts of these.
      addVersion(name, storage, last, walk.pastMissingFiles());
      if (!state.targetEntry().isEmpty()) {
        addVersion(name, storage, versions.get(0).file(), walk.pastMissingFiles());
      }
    } catch (IcetugException e) {
      live.addUnreadable(name, Claims.unlessFatal(e));
    }
  }

  /** A table that was moved by itself has its state in its own folder, and state may be lost. */
  private void addTablesInFolders(LiveClaims live) {
    Storage storage = area.storage();
    Parallel parallel = live.context().parallel();
    Set<String> folders = ConcurrentHashMap.newKeySet();
    for (String prefix : area.prefixes()) {
      Area.list(
          storage,
          prefix,
          parallel,
          (location, file) -> {
            if (FolderClaims.isMetadataOfTable(location)) {
              folders.add(Locations.parent(location));
            }
          });
    }
    FileWalk walk = new FileWalk(storage, parallel).pastMissingFiles();
    parallel.forEach(
        folders,
        folder -> {
          try {
            for (FolderTables.Version newest : new FolderTables(storage, folder).newest()) {
              // What a sync has left of the source reads the source's files.
              if (area.isUnderPrefix(area.folderKey(storage, newest.identity().location()))
                  && !isLeftBehind(newest)) {
                addVersion(folder, storage, newest.file(), walk);
              }
            }
          } catch (IcetugException e) {
            live.addUnreadable(folder, Claims.unlessFatal(e));
          }
        });
  }

  private boolean isLeftBehind(FolderTables.Version version) {
    return relocations.isLeftBehind(version.file(), version.identity().uuid());
  }

  boolean knowsAsFormer(Saved record) {
    return formerRecords.contains(record.state().workFolder());
  }

  private static Optional<TableIdentity> identity(Storage storage, String file) {
    return storage.file(file).map(found -> TableIdentity.read(storage, file));
  }

  private void addVersion(String name, Storage storage, String file, FileWalk walk) {
    TableIdentity table = identity(storage, file).orElse(null);
    if (table != null && walked.add(file)) {
      Owner owner = newReader(name, table, storage, Optional.empty());
      claims.addVersion(owner, storage, file, visitor -> walk.visit(file, visitor));
    }
  }

  /** Never zero, which stands for a file that nobody cites. */
  private static long number(Owner owner) {
    return owner.id() + 1L;
  }

  /** A table's entry and its published versions are several owners, and count as one table. */
  private long numberOf(Set<Owner> owners) {
    Owner chosen = owners.iterator().next();
    for (Owner owner : owners) {
      Reader one = readers.get(number(chosen));
      Reader other = readers.get(number(owner));
      if (one == null || other == null || !one.isSameTable(other)) {
        return SEVERAL;
      }
      if (other.entry().isPresent()) {
        chosen = owner;
      }
    }
    return number(chosen);
  }

  boolean isWhole() {
    return failure.get() == null;
  }

  /** Throws if a table could not be read. */
  void requireWhole() {
    IcetugException found = failure.get();
    if (found != null) {
      throw found;
    }
  }

  /** Whether the versions that were read include whatever the note's move has published. */
  boolean accountsFor(String note) {
    return settledNotes.contains(note);
  }

  /** The table's own version is left out, because the caller has read a newer one. */
  boolean isNeededBesides(TargetClaims.Table own, Storage storage, String file) {
    String key = area.key(storage, file);
    long number = citing.get(KeyTable.keyOf(key));
    if (claims.reserving(key).isPresent() || number == SEVERAL) {
      return true;
    }
    Reader reader = readers.get(number);
    String folder = area.folderKey(storage, own.key().targetLocation());
    return reader != null && !reader.isSameTable(new Reader(own.key().uuid(), folder, own.entry()));
  }
}
