package dev.icetug.migrator.scrub;

import dev.icetug.core.IcetugException;
import dev.icetug.core.Warnings;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.TableVersion;
import dev.icetug.migrator.source.TablePointer;
import dev.icetug.migrator.table.MigrationSetup;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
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
      source = setup.sides().source().withSettings(sourcePointer().settings());
    }
    return source;
  }

  /** Whether the source has a later version, after which its maintenance may remove files. */
  boolean hasSourceMovedOn() {
    return !sourcePointer().file().equals(held.sourceFile());
  }

  private TablePointer sourcePointer() {
    return setup.sources().read(held.table().orElseThrow().ref(), new Warnings());
  }

  /** Those of a copy's possible originals that exist. */
  List<String> originalsOf(String copy) {
    return held.originalsOf(copy).stream()
        .filter(original -> source().file(original).isPresent())
        .toList();
  }

  boolean isKnownToHaveOriginal(String copy) {
    return isKnown(() -> !originalsOf(copy).isEmpty());
  }

  boolean isKnownToLackOriginal(String copy) {
    return isKnown(() -> originalsOf(copy).isEmpty());
  }

  /** Whether the original of a metadata file is whole enough to be rewritten. */
  boolean isKnownToHaveReadableOriginal(String copy) {
    return isKnown(
        () ->
            originalsOf(copy).stream()
                .anyMatch(original -> TableVersion.tryRead(source(), original).isPresent()));
  }

  /** False while the source is down, since what is found at the target must not wait for it. */
  private static boolean isKnown(BooleanSupplier ofSource) {
    try {
      return ofSource.getAsBoolean();
    } catch (IcetugException sourceIsDown) {
      return false;
    }
  }

  @Override
  public synchronized void close() {
    target.close();
    if (source != null) {
      source.close();
    }
  }
}
