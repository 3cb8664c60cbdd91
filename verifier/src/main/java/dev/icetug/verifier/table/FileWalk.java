package dev.icetug.verifier.table;

import dev.icetug.core.IcetugException;
import dev.icetug.core.Parallel;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.ViewFile;
import dev.icetug.verifier.model.FileEntry;
import dev.icetug.verifier.model.ManifestRef;
import dev.icetug.verifier.model.TableDocument;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Finds the files that one version of a table or a view reaches: all that a reader of any of its
 * snapshots opens.
 */
public record FileWalk(Storage storage, Parallel parallel) {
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
    LiveTable table = LiveTable.anywhere(storage, document, parallel);
    Map<String, ManifestRef> manifests = new ConcurrentHashMap<>();
    Set<String> current = ConcurrentHashMap.newKeySet();
    parallel.forEach(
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
    parallel.forEach(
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

  /** A file that is cut at the end of a block is valid Avro, so its length is checked too. */
  private void requireWhole(ManifestRef manifest) {
    long length = storage.file(manifest.path()).map(FileInfo::length).orElse(Long.MAX_VALUE);
    if (length < manifest.length()) {
      throw IcetugException.damaged(
          manifest.path(), "it has %d of its %d bytes".formatted(length, manifest.length()));
    }
  }
}
