package dev.icetug.verifier.table;

import dev.icetug.core.Parallel;
import dev.icetug.core.storage.Storage;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.spill.TextSet;

/**
 * The files that some versions of a table reach: all that a reader of any of their snapshots opens.
 */
public final class ReachedFiles {
  private final Storage storage;
  private final TextSet files = new TextSet();

  public ReachedFiles(Storage storage) {
    this.storage = storage;
  }

  /**
   * Adds a version. It throws if any manifest is unreadable, since what that cites is then unknown.
   */
  public void addVersion(String metadataFile, Parallel parallel) {
    new FileWalk(storage, parallel)
        .visit(TableDocument.read(metadataFile, storage.open(metadataFile)), this::add);
  }

  private void add(String location) {
    String place = storage.canonical(location);
    synchronized (files) {
      files.add(place);
    }
  }

  public boolean contains(String location) {
    return files.contains(storage.canonical(location));
  }
}
