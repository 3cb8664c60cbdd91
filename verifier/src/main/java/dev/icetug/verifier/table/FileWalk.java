package dev.icetug.verifier.table;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Parallel;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.ViewFile;
import dev.icetug.verifier.model.FileEntry;
import dev.icetug.verifier.model.ManifestRef;
import dev.icetug.verifier.model.TableDocument;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * Finds the files that one version of a table or a view reaches: all that a reader of any of its
 * snapshots opens.
 */
public record FileWalk(Storage storage, Parallel parallel, Set<ErrorCode> passedOver) {
  public FileWalk(Storage storage, Parallel parallel) {
    this(storage, parallel, Set.of());
  }

  /**
   * A walk that goes on past a manifest or list that is gone, through which no reader gets either.
   */
  public FileWalk pastMissingFiles() {
    return new FileWalk(storage, parallel, Set.of(ErrorCode.MISSING_FILE));
  }

  /** Is told of each file from any thread, and of most files more than once. */
  public interface Visitor {
    /** Any file, unless {@link #entry} takes it. */
    void file(String location);

    /**
     * A live data or delete file. {@code current} says that it is in a manifest of the current
     * snapshot.
     */
    default void entry(FileEntry entry, boolean current) {
      file(entry.path());
    }

    /** A folder that a property of the table sends new files to. */
    default void writePath(String folder) {}
  }

  /** It throws if any manifest is unreadable, since what that cites is then unknown. */
  public void visit(String metadataFile, Visitor visitor) {
    if (ViewFile.isView(storage, metadataFile)) {
      visitor.file(metadataFile);
    } else {
      visit(TableDocument.read(metadataFile, storage.open(metadataFile)), visitor);
    }
  }

  public void visit(TableDocument document, Visitor visitor) {
    Optional<IcetugException> unsupported = document.unsupported();
    if (unsupported.isPresent()) {
      throw unsupported.get();
    }
    visitor.file(document.file());
    document.metadataLog().keySet().forEach(visitor::file);
    document.statisticsFiles().forEach(visitor::file);
    document
        .properties()
        .forEach(
            (key, value) -> {
              if (MetadataFiles.PATH_PROPERTIES.contains(key)) {
                visitor.writePath(value);
              }
            });
    LiveTable table = LiveTable.anywhere(storage, document, parallel);
    Map<String, ManifestRef> manifests = new ConcurrentHashMap<>();
    Set<String> current = ConcurrentHashMap.newKeySet();
    forEach(
        document.snapshots().values(),
        snapshot -> {
          snapshot.manifestList().ifPresent(visitor::file);
          for (ManifestRef manifest : table.manifests(snapshot)) {
            manifests.putIfAbsent(manifest.path(), manifest);
            if (snapshot.id() == document.currentSnapshotId()) {
              current.add(manifest.path());
            }
          }
        });
    forEach(
        manifests.values(),
        manifest -> {
          visitor.file(manifest.path());
          requireWhole(manifest);
          boolean isCurrent = current.contains(manifest.path());
          table.forEachEntry(
              manifest,
              entry -> {
                if (entry.isLive()) {
                  visitor.entry(entry, isCurrent);
                }
              });
        });
  }

  private <T> void forEach(Collection<T> items, Consumer<T> action) {
    parallel.forEach(
        items,
        item -> {
          try {
            action.accept(item);
          } catch (IcetugException e) {
            if (!passedOver.contains(e.code())) {
              throw e;
            }
          }
        });
  }

  /** A file that is cut at the end of a block is valid Avro, so its length is checked too. */
  private void requireWhole(ManifestRef manifest) {
    long length = storage.file(manifest.path()).map(FileInfo::length).orElse(Long.MAX_VALUE);
    if (length < manifest.length()) {
      throw IcetugException.damaged(
          manifest.path(), "it has %d of its %d bytes".formatted(length, manifest.length()));
    }
  }
}
