package dev.icetug.verifier.table;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.plan.FileKind;
import dev.icetug.core.storage.ShortFiles;
import dev.icetug.core.storage.Storage;
import dev.icetug.verifier.model.FileEntry;
import dev.icetug.verifier.model.ManifestCursor;
import dev.icetug.verifier.model.ManifestRef;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.model.TableDocument.Snapshot;
import dev.icetug.verifier.spill.TextSet;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Finds the snapshots that need a file which is missing, cut short or unreadable. It reads manifest
 * lists, manifests and position deletes, and looks up the other files. It remembers its answers, so
 * a further version of the same table costs only what that version adds.
 */
public final class SnapshotFaults {
  private final Storage storage;
  private final Predicate<String> mayOpen;
  private final RunContext context;
  private final Map<Long, Optional<IcetugException>> bySnapshot = new ConcurrentHashMap<>();
  private final Map<String, Optional<IcetugException>> byManifest = new ConcurrentHashMap<>();

  /** The files that have been opened. Absent where a look-up is enough. */
  private final Optional<TextSet> opened;

  /** A location that {@code mayOpen} rejects is a fault. */
  public SnapshotFaults(Storage storage, Predicate<String> mayOpen, RunContext context) {
    this(storage, mayOpen, Optional.empty(), context);
  }

  private SnapshotFaults(
      Storage storage, Predicate<String> mayOpen, Optional<TextSet> opened, RunContext context) {
    this.opened = opened;
    this.storage = storage;
    this.mayOpen = mayOpen;
    this.context = context;
  }

  public SnapshotFaults(Storage storage, RunContext context) {
    this(storage, location -> true, context);
  }

  /**
   * For a caller that will read every file. It also finds those that a store lists and withholds.
   */
  public static SnapshotFaults opening(Storage storage, RunContext context) {
    return new SnapshotFaults(storage, location -> true, Optional.of(new TextSet()), context);
  }

  /** Reads a file's first byte, which fails if the file is archived or access to it is denied. */
  public static void requireOpens(Storage storage, String file) {
    try (SeekableInput in = storage.openUnbuffered(file)) {
      in.readRange(0, Math.min(1, in.length()));
    } catch (IOException e) {
      throw storage.failure("read", file, e);
    }
  }

  /**
   * The first fault of each given snapshot that has one, by its id. A store's failure is thrown.
   */
  public Map<Long, IcetugException> of(TableDocument document, Collection<Snapshot> snapshots) {
    LiveTable table =
        new LiveTable(storage, document, mayOpen, UnaryOperator.identity(), context.parallel());
    List<Snapshot> unseen =
        snapshots.stream().filter(snapshot -> !bySnapshot.containsKey(snapshot.id())).toList();
    Map<String, ManifestRef> manifests = new ConcurrentHashMap<>();
    context.step(
        "Reading manifest lists",
        unseen,
        snapshot ->
            bySnapshot.put(
                snapshot.id(),
                faultOf(
                    () ->
                        table
                            .manifests(snapshot)
                            .forEach(listed -> manifests.putIfAbsent(listed.path(), listed)))));
    manifests.keySet().removeAll(byManifest.keySet());
    context.step(
        "Looking for lost files",
        manifests.values(),
        manifest -> byManifest.put(manifest.path(), faultOf(() -> requireWhole(table, manifest))));
    // The lists are read again, because keeping them would take memory for every snapshot.
    if (byManifest.values().stream().anyMatch(Optional::isPresent)) {
      context
          .parallel()
          .forEach(
              unseen,
              snapshot ->
                  bySnapshot.put(
                      snapshot.id(),
                      knownFault(snapshot).or(() -> faultOfManifests(table, snapshot))));
    }
    Map<Long, IcetugException> faults = new LinkedHashMap<>();
    for (Snapshot snapshot : snapshots) {
      knownFault(snapshot).ifPresent(fault -> faults.put(snapshot.id(), fault));
    }
    return faults;
  }

  private Optional<IcetugException> knownFault(Snapshot snapshot) {
    return bySnapshot.getOrDefault(snapshot.id(), Optional.empty());
  }

  private Optional<IcetugException> faultOfManifests(LiveTable table, Snapshot snapshot) {
    return table.manifests(snapshot).stream()
        .flatMap(manifest -> byManifest.getOrDefault(manifest.path(), Optional.empty()).stream())
        .findFirst();
  }

  private void requireWhole(LiveTable table, ManifestRef manifest) {
    Set<String> puffinFiles = new HashSet<>();
    long entries = 0;
    try (ManifestCursor cursor = table.entries(manifest)) {
      for (FileEntry entry = cursor.next(); entry != null; entry = cursor.next()) {
        entries++;
        if (entry.isLive()) {
          requireWhole(table, entry);
          if (entry.kind() == FileKind.DELETION_VECTORS && puffinFiles.add(entry.path())) {
            table.puffinFooter(entry.path(), blob -> {});
          }
        }
      }
      // A file that is cut at the end of a block is valid Avro.
      long listed = manifest.liveFiles() + Objects.requireNonNullElse(manifest.counts().get(2), 0L);
      if (cursor.length() < manifest.length() && entries < listed) {
        throw IcetugException.damaged(
            manifest.path(), "it holds fewer entries than its manifest list records");
      }
    }
  }

  private void requireWhole(LiveTable table, FileEntry entry) {
    String path = entry.path();
    FileInfo file =
        table
            .file(path)
            .orElseThrow(() -> storage.failure("read", path, new NoSuchFileException(path)));
    ShortFiles.requireWhole(storage, path, file.length(), entry.size());
    if (entry.kind().isRewritten()) {
      table.deletes(entry);
    } else {
      opened.ifPresent(done -> openOnce(path, done));
    }
  }

  /** A file that fails is tried for each manifest, so that all of its snapshots are found. */
  private void openOnce(String file, TextSet done) {
    synchronized (done) {
      if (done.contains(file)) {
        return;
      }
    }
    requireOpens(storage, file);
    synchronized (done) {
      done.add(file);
    }
  }

  private static Optional<IcetugException> faultOf(Runnable reading) {
    try {
      reading.run();
      return Optional.empty();
    } catch (IcetugException e) {
      if (e.code().category() != ErrorCode.Category.REFUSED) {
        throw e;
      }
      return Optional.of(e);
    }
  }
}
