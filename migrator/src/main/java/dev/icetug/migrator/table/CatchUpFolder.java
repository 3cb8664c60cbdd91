package dev.icetug.migrator.table;

import dev.icetug.copy.TargetFolder;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.FolderSearch;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.TableLocator;
import dev.icetug.migrator.served.ServedFiles;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Finds the newest version in a copy's metadata folder before a catch-up. Such a folder may gain
 * files with every commit, so a large one is not listed. It is searched for the names that a commit
 * on top of the last published version would have.
 *
 * @param published the metadata file that icetug last published there
 * @param hasEntry whether the target catalog has the table, and so shows its commits
 * @param pointer of the table's entry, in a target catalog that keeps pointers
 */
record CatchUpFolder(
    Storage storage, String published, boolean hasEntry, Optional<String> pointer) {
  /** One request lists so many files on S3 and on HDFS. */
  private static final int LARGE = 1000;

  /** Nothing if only a listing of the whole folder can tell. */
  Optional<TargetFolder.Occupants> occupants(TargetFolder folder) {
    FolderSearch search = new FolderSearch(storage, Locations.parent(published));
    Optional<List<String>> all = search.namesIfFewerThan(LARGE);
    if (all.isPresent()) {
      return Optional.of(
          folder.occupantsAmong(TableLocator.metadataNames(new LinkedHashSet<>(all.get()))));
    }
    // A writer that cleans up deletes the oldest file first, so while this one is there, the
    // commit that followed it is there too.
    if (storage.file(published).isEmpty() || mayHaveCommitOnTop(search)) {
      return Optional.empty();
    }
    return Optional.of(new TargetFolder.Occupants(List.of(published), List.of()));
  }

  private boolean mayHaveCommitOnTop(FolderSearch search) {
    if (pointer.isPresent() && !pointer.get().equals(published)) {
      // A server numbers its files in its own way, so only its entry tells.
      return new ServedFiles(storage)
          .originOf(pointer.get())
          .filter(origin -> origin.registered().equals(published))
          .isEmpty();
    }
    String name = Locations.name(published);
    long next = MetadataFiles.version(name) + 1;
    if (pointer.isPresent() && !search.findsByPrefix()) {
      // The entry shows the catalog's commits. A writer that goes by the path takes the next name.
      return MetadataFiles.numbering(name) == MetadataFiles.Numbering.HADOOP
          && (exists("v" + next + ".metadata.json") || exists("v" + next + ".gz.metadata.json"));
    }
    if (MetadataFiles.numbering(name) == MetadataFiles.Numbering.NONE) {
      return true;
    }
    // A search that misses even the published file would miss a commit with a name like it.
    List<String> found = search.namesStartingWith(prefixesOfCommits(name));
    return !found.stream().filter(MetadataFiles::isMetadataName).toList().equals(List.of(name));
  }

  private boolean exists(String name) {
    return storage.file(Locations.join(Locations.parent(published), name)).isPresent();
  }

  /** How the names begin of a commit on top of this version, and of one beside it. */
  private List<String> prefixesOfCommits(String name) {
    long version = MetadataFiles.version(name);
    List<String> prefixes = new ArrayList<>();
    if (name.startsWith("v")) {
      String end = MetadataFiles.numbering(name) == MetadataFiles.Numbering.HADOOP ? "." : "-";
      prefixes.add("v" + version + end);
      prefixes.add("v" + (version + 1) + end);
      // A catalog in which such a file is registered counts from zero.
      prefixes.add(catalogPrefix(0));
    } else {
      prefixes.add(catalogPrefix(version));
      prefixes.add(catalogPrefix(version + 1));
      if (!hasEntry) {
        // A writer that goes by the folder counts on, and a Hadoop catalog counts from one.
        prefixes.addAll(List.of("v" + (version + 1) + ".", "v" + (version + 1) + "-", "v2."));
      }
    }
    return prefixes;
  }

  private static String catalogPrefix(long version) {
    return String.format(Locale.ROOT, "%05d-", version);
  }
}
