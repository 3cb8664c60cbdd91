package dev.icetug.core.storage;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Limits;
import dev.icetug.core.Quantities;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.Checksum;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.FileVersion;
import dev.icetug.core.io.PendingFile;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.io.Store;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.location.LocationNormalizer;
import dev.icetug.core.location.Locations;
import dev.icetug.core.location.Mapping;
import dev.icetug.core.location.PrefixMap;
import dev.icetug.core.location.TableBuckets;
import dev.icetug.core.storage.hadoop.MissingChecksums;
import dev.icetug.core.storage.hadoop.StoreSettings;
import dev.icetug.core.storage.hadoop.TimeLimit;
import dev.icetug.core.storage.local.LocalStore;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * One side of a move: opens locations at their addresses, in whichever store holds them.
 *
 * <p>Every failure of a store, in the streams that it hands out too, becomes an {@link
 * IcetugException}. A caller that parses a file can so tell a broken store from a broken file.
 */
public final class Storage implements AutoCloseable {
  private static final Store LOCAL = new LocalStore();
  private static final Store UNCHOSEN = new UnchosenStore();

  /** The copies that stand in for files, and whether each file that is opened is added to them. */
  private record Keeping(Optional<KeptFiles> files, boolean addsOpened) {
    static final Keeping NOTHING = new Keeping(Optional.empty(), false);
  }

  private final StoreConnections connections;
  private final boolean ownsConnections;
  private final LocationNormalizer normalizer;
  private final PrefixMap mounts;
  private final Keeping keeping;
  private final Creator creator;
  private final Optional<Consumer<Warnings.Warning>> warnings;

  /** Decides who may read a new file, and starts it. */
  public interface Creator {
    PendingFile create(Storage storage, String location, WriteMode mode);
  }

  public Storage(StoreSettings settings, List<Mapping> mounts) {
    this(
        new StoreConnections(settings, new MissingChecksums()),
        true,
        settings.normalizer(),
        mounts,
        Keeping.NOTHING,
        Storage::createPrivate,
        Optional.empty());
  }

  private Storage(
      StoreConnections connections,
      boolean ownsConnections,
      LocationNormalizer normalizer,
      List<Mapping> mounts,
      Keeping keeping,
      Creator creator,
      Optional<Consumer<Warnings.Warning>> warnings) {
    this.warnings = warnings;
    this.keeping = keeping;
    this.creator = creator;
    this.ownsConnections = ownsConnections;
    this.connections = connections;
    this.normalizer = normalizer;
    this.mounts =
        new PrefixMap(
            mounts.stream()
                .map(
                    mount ->
                        new Mapping(
                            mount.from(),
                            mount.to().isEmpty() ? "" : normalizer.absolute(mount.to())))
                .toList(),
            normalizer);
  }

  public static Storage local() {
    return new Storage(StoreSettings.NONE, List.of());
  }

  /** A view with other mounts on the same connections. It needs no closing. */
  public Storage withMounts(List<Mapping> otherMounts) {
    return new Storage(connections, false, normalizer, otherMounts, keeping, creator, warnings);
  }

  /** A view in which the kept files exist whatever the store says. It needs no closing. */
  public Storage withKept(KeptFiles kept) {
    return new Storage(
        connections,
        false,
        normalizer,
        mounts(),
        new Keeping(Optional.of(kept), false),
        creator,
        warnings);
  }

  /**
   * A view that adds each file that it {@link #open opens} to the kept ones. It needs no closing.
   */
  public Storage keepingOpenedFiles() {
    return new Storage(
        connections,
        false,
        normalizer,
        mounts(),
        new Keeping(keeping.files(), true),
        creator,
        warnings);
  }

  /** A view of what the store itself holds. It needs no closing. */
  public Storage withoutKept() {
    return new Storage(
        connections, false, normalizer, mounts(), Keeping.NOTHING, creator, warnings);
  }

  /** A view whose new files are started by another creator. It needs no closing. */
  public Storage withCreator(Creator other) {
    return new Storage(connections, false, normalizer, mounts(), keeping, other, warnings);
  }

  /**
   * A view whose new files get the user's default mode. It is for files that hold nothing of a
   * table's content and that other users must read. It needs no closing.
   */
  public Storage withDefaultModes() {
    return withCreator(Storage::createWithDefaultMode);
  }

  /** A view that says what a user should know about its stores. It needs no closing. */
  public Storage withWarnings(Consumer<Warnings.Warning> receiver) {
    return new Storage(
        connections, false, normalizer, mounts(), keeping, creator, Optional.of(receiver));
  }

  /** Whether one of the settings of {@link Protection} is on. */
  public boolean isOn(String setting) {
    return Boolean.parseBoolean(settings().values().get(setting));
  }

  /** The same storage on new connections. The caller closes it. */
  public Storage reconnected() {
    return new Storage(
        connections.anew(settings()),
        true,
        normalizer,
        mounts(),
        Keeping.NOTHING,
        Storage::createPrivate,
        warnings);
  }

  /** This storage with further settings, such as one table's credentials. The caller closes it. */
  public Storage withSettings(Map<String, String> more) {
    return more.isEmpty()
        ? withMounts(mounts())
        : new Storage(
            connections.anew(settings().with(more)),
            true,
            normalizer,
            mounts(),
            keeping,
            creator,
            warnings);
  }

  public StoreSettings settings() {
    return connections.settings();
  }

  public LocationNormalizer normalizer() {
    return normalizer;
  }

  public List<Mapping> mounts() {
    return mounts.mappings();
  }

  /** Where a location is opened. */
  public String address(String location) {
    return normalizer.absolute(mounts.mapOrKeep(location));
  }

  /** The name that a table would record for an address under a mount. */
  public Optional<String> recordedName(String address) {
    return mounts.reversed(normalizer).map(address);
  }

  /** Makes typed text absolute, unless a mount matches it as it stands. */
  public String absolute(String location) {
    return location.isEmpty() || mounts.match(location).isPresent()
        ? location
        : normalizer.absolute(location);
  }

  /** Equal for any two locations that differ only by spelling or mount. */
  public String canonical(String location) {
    return normalizer.canonical(address(location));
  }

  /** Like {@link #canonical}, with symbolic links followed. */
  public String resolved(String location) {
    boolean onDisk = isLocal(location) && Locations.authority(address(location)).isEmpty();
    return onDisk
        ? call("resolve", location, (store, address) -> LocalStore.resolve(address))
        : canonical(location);
  }

  /**
   * The places that opening a location depends on, through any links and mounts, as {@link
   * #canonical} names them.
   */
  public List<String> route(String location) {
    return call("resolve", location, Store::route).stream().map(normalizer::canonical).toList();
  }

  /** Whether a file is a symbolic link. Only local ones can be. */
  public boolean isLink(String location) {
    return isLocal(location)
        && Locations.authority(address(location)).isEmpty()
        && call("look at", location, (store, address) -> LocalStore.isLink(address));
  }

  public boolean isLocal(String location) {
    return isLocalAddress(qualifiedAddress(location));
  }

  public StoreFeatures features(String location) {
    return StoreFeatures.of(qualifiedAddress(location));
  }

  public Optional<FileInfo> stat(String location) {
    Optional<FileInfo> found = call("look at", location, Store::stat);
    return found.or(() -> keeping.files().flatMap(kept -> kept.stat(location)));
  }

  /** Like {@link #stat}, but a folder counts as absent. */
  public Optional<FileInfo> file(String location) {
    return stat(location).filter(info -> !info.folder());
  }

  /** The direct children of a folder, by name; none when it does not exist. */
  public List<FileInfo> list(String folder) {
    List<FileInfo> children = new ArrayList<>();
    forEachChild(folder, children::add);
    return children.stream().sorted(Comparator.comparing(FileInfo::name)).toList();
  }

  /** False if a folder is known to be empty or absent. */
  public boolean mayHoldFiles(String folder) {
    return features(folder).lists() ? !list(folder).isEmpty() : !TableBuckets.isUnchosen(folder);
  }

  /** Like {@link #list}, in no order and without holding them, for a folder of any size. */
  public void forEachChild(String folder, Consumer<FileInfo> action) {
    if (!features(folder).lists()) {
      throw lacks("list", folder, "Name the table through its catalog, or give its metadata file.");
    }
    call(
        "list",
        folder,
        (store, address) -> {
          store.list(address, action);
          return true;
        });
  }

  public List<Checksum> checksums(String location) {
    return call("get the checksum of", location, Store::checksums);
  }

  /**
   * The version of a file that was just found, to compare with that of a proof. Empty if its store
   * gives none that can be trusted. New proof takes its versions from a {@code VersionWatch}.
   */
  public Optional<FileVersion> version(String location, FileInfo known) {
    return call("look at", location, (store, address) -> store.version(address, known));
  }

  /** See {@link Store#versionAroundReading}. */
  public Optional<FileVersion> versionAroundReading(String location) {
    return call("read", location, Store::versionAroundReading);
  }

  /** The checksum that came with a file's facts, if any did. */
  public Optional<Checksum> checksumIn(String location, FileInfo known) {
    return call("get the checksum of", location, (store, address) -> store.checksumIn(known));
  }

  /** Whether the store keeps what an existing file held each time that it is replaced. */
  public boolean keepsVersions(String location) {
    return call("look at", location, Store::keepsVersions);
  }

  /** Whether the store is known to encrypt a file that is written at this location. */
  public boolean encryptsNewFile(String location) {
    return call("look at", location, Store::encryptsNewFile);
  }

  /** Puts a local file, or a local folder's list of names, beyond the reach of a power cut. */
  public void flush(String location) {
    call(
        "flush",
        location,
        (store, address) -> {
          store.flush(address);
          return true;
        });
  }

  Optional<List<FileInfo>> listCheaply(String folder, int limit) {
    if (!features(folder).lists()) {
      return Optional.empty();
    }
    return call("list", folder, (store, address) -> store.listCheaply(address, limit));
  }

  /** Opens a file for small or scattered reads. */
  public SeekableInput open(String location) {
    if (keeping.addsOpened() && openKept(location).isEmpty()) {
      keeping.files().ifPresent(kept -> kept.keep(location, openUnbuffered(location)));
    }
    return openUnbuffered(location).buffered();
  }

  private Optional<SeekableInput> openKept(String location) {
    return keeping.files().flatMap(kept -> kept.open(location));
  }

  /** Opens a file for a caller that reads in large pieces. */
  public SeekableInput openUnbuffered(String location) {
    Optional<SeekableInput> kept = openKept(location);
    if (kept.isPresent()) {
      return kept.get();
    }
    return GuardedStreams.input(
        call("read", location, Store::open), cause -> failure("read", location, cause));
  }

  public byte[] read(String location) {
    try (SeekableInput in = openUnbuffered(location)) {
      if (in.length() > Limits.BLOCK_BYTES) {
        throw Limits.exceeded(location, "it has " + Quantities.bytes(in.length()));
      }
      return in.readRange(0, in.length());
    } catch (IOException e) {
      throw failure("read", location, e);
    }
  }

  /**
   * Starts a file that only its maker may read, unless this is a view that says otherwise. A file
   * of a table is written through a view from {@code Permissions.writingLike}.
   */
  public PendingFile create(String location, WriteMode mode) {
    return creator.create(this, location, mode);
  }

  private PendingFile createPrivate(String location, WriteMode mode) {
    Attributes attributes = new Attributes(this);
    return attributes.areSetAt(location)
        ? attributes.createPrivate(location, mode, Optional.empty(), temporary -> {})
        : createWithDefaultMode(location, mode);
  }

  private PendingFile createWithDefaultMode(String location, WriteMode mode) {
    PendingFile file = call("write", location, (store, address) -> store.create(address, mode));
    return GuardedStreams.output(file, cause -> failure("write", location, cause));
  }

  public FileInfo write(String location, byte[] content, WriteMode mode) {
    try (PendingFile file = create(location, mode)) {
      file.write(content);
      return file.commit();
    } catch (IOException e) {
      throw failure("write", location, e);
    }
  }

  /** Copies without the bytes passing through this process, where one store holds both ends. */
  public Optional<FileInfo> copyWithinStore(
      Storage from, String source, String location, WriteMode mode, RunContext context) {
    if (isLocal(location)
        || from.isLocal(source)
        || !features(location).copies()
        || !from.features(source).copies()) {
      return Optional.empty();
    }
    Store origin = from.call("read", source, (store, address) -> store);
    return call(
        "write",
        location,
        (store, address) ->
            store.copyFrom(origin, from.qualifiedAddress(source), address, mode, context));
  }

  /** The address, with the default filesystem in front of a bare path. */
  public String qualifiedAddress(String location) {
    return normalizer.qualified(address(location));
  }

  /** Removes a file or an empty folder. Only for what icetug itself made. */
  public void delete(String location) {
    if (!features(location).deletes()) {
      throw lacks("delete", location, "Only the service's own maintenance removes files there.");
    }
    call(
        "delete",
        location,
        (store, address) -> {
          store.delete(address);
          return true;
        });
  }

  @Override
  public void close() {
    if (ownsConnections) {
      connections.close();
    }
  }

  /**
   * A location for a message, with its address where a mount or the default filesystem makes that
   * another.
   */
  public String describe(String location) {
    String address = qualifiedAddress(location);
    return address.equals(location) ? location : location + " (at " + address + ")";
  }

  private IcetugException lacks(String verb, String location, String nextStep) {
    return new IcetugException(
        ErrorCode.STORE_LACKS_FEATURE,
        location,
        "Cannot %s %s: S3 Tables does not allow that.".formatted(verb, describe(location)),
        nextStep);
  }

  /** Explains a failure to {@code verb} a location. */
  public IcetugException failure(String verb, String location, Exception cause) {
    if (cause instanceof IcetugException known) {
      return known;
    }
    String name = describe(location);
    if (cause instanceof NoSuchFileException && !verb.equals("write")) {
      return new IcetugException(
              ErrorCode.MISSING_FILE,
              location,
              name + " does not exist.",
              "Restore it, or add --mount RECORDED=ADDRESS if it lies elsewhere.")
          .causedBy(cause);
    }
    if (cause instanceof FileAlreadyExistsException) {
      return new IcetugException(
              ErrorCode.CONFLICT,
              location,
              name + " already exists and was left as it is.",
              "Move it away, or choose another place.")
          .causedBy(cause);
    }
    return new IcetugException(
            ErrorCode.STORAGE_FAILURE,
            location,
            "Cannot %s %s: %s.".formatted(verb, name, IcetugException.reason(cause)),
            TimeLimit.nextStep(cause, "Check access to the store and run the command again."))
        .causedBy(cause);
  }

  interface Operation<T> {
    T on(Store store, String address) throws IOException;
  }

  <T> T call(String verb, String location, Operation<T> operation) {
    try {
      String address = qualifiedAddress(location);
      if (TableBuckets.isUnchosen(address)) {
        return operation.on(UNCHOSEN, address);
      }
      Store store =
          isLocalAddress(address) ? LOCAL : connections.remote().storeFor(address, location);
      T result = operation.on(store, address);
      warnings.ifPresent(connections.missingChecksums()::tell);
      return result;
    } catch (IOException | RuntimeException e) {
      throw failure(verb, location, e);
    }
  }

  private static boolean isLocalAddress(String address) {
    return address.startsWith("/") || address.startsWith("file:");
  }
}
