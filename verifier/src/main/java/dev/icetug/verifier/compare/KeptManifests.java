package dev.icetug.verifier.compare;

import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.spill.SpillBuffer;
import dev.icetug.core.storage.KeptFiles;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.model.TableFiles;

/** A table whose manifests are fetched once, however often its snapshots are planned. */
final class KeptManifests implements TableFiles, AutoCloseable {
  private final TableFiles table;
  private final KeptFiles kept = new KeptFiles(SpillBuffer.defaultBudget() / 8);

  KeptManifests(TableFiles table) {
    this.table = table;
  }

  @Override
  public TableDocument document() {
    return table.document();
  }

  @Override
  public SeekableInput openManifest(String location) {
    return kept.open(location).orElseGet(() -> fetch(location));
  }

  private SeekableInput fetch(String location) {
    kept.keep(location, table.openManifest(location));
    return kept.open(location).orElseThrow();
  }

  @Override
  public void close() {
    kept.close();
  }
}
