package dev.icetug.upgrader;

import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.plan.FileCounts;
import dev.icetug.core.plan.FileKind;
import dev.icetug.core.storage.Storage;
import dev.icetug.verifier.model.ManifestRef;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.model.TableFiles;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** One version of a table, read with the verifier's readers. */
record StoredTable(Storage storage, TableDocument document) implements TableFiles {
  static StoredTable read(Storage storage, String metadataFile) {
    TableDocument document = TableDocument.read(metadataFile, storage.open(metadataFile));
    document
        .unsupported()
        .ifPresent(
            reason -> {
              throw reason;
            });
    return new StoredTable(storage, document);
  }

  @Override
  public SeekableInput openManifest(String location) {
    return storage.open(location);
  }

  Optional<TableDocument.Snapshot> head(String ref) {
    return Optional.ofNullable(document.snapshots().get(document.headOf(ref)));
  }

  List<ManifestRef> manifestsOf(String ref) {
    return head(ref).map(this::manifests).orElse(List.of());
  }

  /**
   * The manifests of every branch, tag and staged write. Any of them gets row ids once a commit
   * follows it.
   */
  Set<ManifestRef> manifestsOfRefs() {
    return manifestsOfRefsBut(Set.of());
  }

  Set<ManifestRef> manifestsOfRefsBut(Set<Long> leftOut) {
    Set<Long> heads = new LinkedHashSet<>();
    document.refs().keySet().forEach(ref -> heads.add(document.headOf(ref)));
    document.writerState().stagedWrites().forEach(write -> heads.add(write.snapshotId()));
    heads.removeAll(leftOut);
    Set<ManifestRef> manifests = new LinkedHashSet<>();
    for (long id : heads) {
      Optional.ofNullable(document.snapshots().get(id))
          .ifPresent(head -> manifests.addAll(manifests(head)));
    }
    return manifests;
  }

  /** The live delete files of a ref. A vector counts as one file, of its own length. */
  FileCounts deletes(String ref) {
    return files(ref, ManifestRef::deletes);
  }

  FileCounts files(String ref, Predicate<ManifestRef> chosen) {
    FileCounts tally = new FileCounts();
    manifestsOf(ref).stream()
        .filter(chosen)
        .forEach(
            manifest ->
                forEachEntry(
                    manifest,
                    entry -> {
                      if (entry.isLive()) {
                        tally.add(
                            entry.kind(),
                            entry.kind() == FileKind.DELETION_VECTORS
                                ? entry.blobLength()
                                : entry.size());
                      }
                    }));
    return tally;
  }
}
