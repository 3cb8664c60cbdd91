package dev.icetug.migrator.target;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.icetug.core.io.WriteMode;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.access.Permissions;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.TableLocator;
import dev.icetug.core.table.TableVersion;
import dev.icetug.core.table.VersionOrder;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.source.SourceHistory.Version;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.OpenTable;
import dev.icetug.migrator.table.TableTask;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Takes the target's own commits out of a table's history, for {@code --discard-target-commits}. It
 * covers only the commits that the run found before it moved any table, and deletes no file's
 * content.
 */
public final class Discard {
  private final MigrationSetup setup;
  private final Set<String> files;
  private Optional<String> newestFile = Optional.empty();
  private List<Version> commits = List.of();

  public Discard(MigrationSetup setup, TableTask task) {
    this.setup = setup;
    this.files = new HashSet<>(task.discardable());
  }

  /** Whether there are commits to discard that have not been looked up yet. */
  public boolean needsLookup() {
    return !files.isEmpty() && newestFile.isEmpty();
  }

  /** Finds the commits again. If the target has had another since, none is discarded. */
  public void lookUp(TargetInspector inspector) {
    List<Version> found = inspector.ownCommits();
    if (found.isEmpty() || !found.stream().map(Version::file).allMatch(files::contains)) {
      files.clear();
      return;
    }
    newestFile = Optional.of(found.get(0).file());
    commits = found;
  }

  /** The metadata files that may be discarded. */
  public Set<String> files() {
    return Set.copyOf(files);
  }

  /** The metadata file that holds the discarded commits. */
  public Optional<String> keptIn() {
    return newestFile;
  }

  /**
   * The readers of a Hadoop table take its highest version, and the source's versions need the same
   * names. So its discarded files go to a subfolder before the move.
   */
  public boolean mustSetAside() {
    return newestFile.isPresent()
        && MetadataFiles.numbering(Locations.name(newestFile.get()))
            == MetadataFiles.Numbering.HADOOP
        && setup.catalogs().target().map(TableCatalog::isFolderBased).orElse(true);
  }

  public void setAside(OpenTable table, TargetInspector inspector) {
    Storage target = table.sides().target();
    String folder = Locations.parent(newestFile.orElseThrow());
    String aside = Locations.join(folder, "discarded-" + commits.get(0).written());
    newestFile = Optional.of(Locations.join(aside, Locations.name(newestFile.orElseThrow())));
    forEachInFolder(
        table,
        inspector,
        version -> {
          Storage alike =
              Permissions.writingLike(target, version.file(), table.context().warnings());
          alike.write(
              Locations.join(aside, version.name()),
              target.read(version.file()),
              WriteMode.REPLACE);
          pointHintBelow(alike, version);
          target.delete(version.file());
        });
    files.clear();
    commits = List.of();
  }

  private static void pointHintBelow(Storage target, Version version) {
    String folder = Locations.parent(version.file());
    List<String> others = new ArrayList<>(TableLocator.metadataNames(target, folder));
    others.remove(version.name());
    Optional<String> hint = MetadataFiles.readHint(target, folder);
    if (hint.isPresent() && !others.isEmpty()) {
      String below = MetadataFiles.hintFor(TableLocator.newestNames(others).get(0), hint.get());
      target.write(
          Locations.join(folder, MetadataFiles.VERSION_HINT),
          below.getBytes(UTF_8),
          WriteMode.REPLACE);
    }
  }

  /**
   * Marks the discarded files that would pass for the newest, once the source's version is
   * published.
   */
  public void mark(OpenTable table, TargetInspector inspector) {
    if (!files.isEmpty()) {
      forEachInFolder(
          table,
          inspector,
          version ->
              Permissions.writingLike(
                      table.sides().target(), version.file(), table.context().warnings())
                  .write(
                      Locations.join(
                          Locations.parent(version.file()),
                          MetadataFiles.discardMarker(version.name())),
                      new byte[0],
                      WriteMode.REPLACE));
    }
  }

  /**
   * Goes from the highest version down. The action must take the file out of the folder's versions.
   */
  private void forEachInFolder(
      OpenTable table, TargetInspector inspector, Consumer<Version> action) {
    VersionOrder order = new VersionOrder(table.sides().target());
    Set<String> done = new HashSet<>();
    List<Version> highest;
    do {
      highest =
          inspector.ownCommitsInFolder().stream()
              .filter(version -> !done.contains(version.file()) && wasThereBefore(version, order))
              .toList();
      for (Version version : highest) {
        action.accept(version);
        done.add(version.file());
      }
    } while (!highest.isEmpty());
  }

  /** False for a commit that has arrived since the commits were looked up. */
  private boolean wasThereBefore(Version version, VersionOrder order) {
    TableVersion place = version.place();
    return files.contains(version.file())
        || commits.stream().anyMatch(commit -> !order.mayGoBeyond(place, commit.place()));
  }
}
