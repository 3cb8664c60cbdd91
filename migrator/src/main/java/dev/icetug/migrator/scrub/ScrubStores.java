package dev.icetug.migrator.scrub;

import dev.icetug.core.Warnings;
import dev.icetug.core.storage.Storage;
import dev.icetug.migrator.source.TablePointer;
import dev.icetug.migrator.table.MigrationSetup;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The two sides of one replica, with any credentials that their catalogs vend for it. */
final class ScrubStores implements AutoCloseable {
  private final MigrationSetup setup;
  private final HeldCopy held;
  private final Storage target;
  private @Nullable Storage source;

  ScrubStores(MigrationSetup setup, HeldCopy held, Map<String, String> targetSettings) {
    this.setup = setup;
    this.held = held;
    this.target = setup.sides().target().withSettings(targetSettings);
  }

  MigrationSetup setup() {
    return setup;
  }

  Storage target() {
    return target;
  }

  /** Opened on first use, since a proven replica is scrubbed without its source. */
  synchronized Storage source() {
    if (source == null) {
      TablePointer pointer = setup.sources().read(held.table().orElseThrow().ref(), new Warnings());
      source = setup.sides().source().withSettings(pointer.settings());
    }
    return source;
  }

  /** Those of a copy's possible originals that exist. */
  List<String> originalsOf(String copy) {
    return held.originalsOf(copy).stream()
        .filter(original -> source().file(original).isPresent())
        .toList();
  }

  @Override
  public synchronized void close() {
    target.close();
    if (source != null) {
      source.close();
    }
  }
}
