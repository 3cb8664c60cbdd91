package dev.icetug.migrator.source;

import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.ServedMark;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.migrator.served.ServedFiles;
import dev.icetug.migrator.source.SourceHistory.Version;
import dev.icetug.rewriter.metadata.OutlineReader;
import dev.icetug.rewriter.metadata.TableOutline;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * For a source that icetug once moved into a server by commit, as on the way back. Its metadata log
 * then has the server's files in place of those that icetug published.
 */
record ServedAncestors(Storage storage, Version source) {
  /** The server's file at the source that stands for a version which the target holds. */
  Optional<Version> servedFormOf(Version copy) {
    Optional<ServedMark.Served> recorded = recorded().filter(served -> standsFor(served, copy));
    if (recorded.isPresent()) {
      return Optional.of(
          new Version(
              recorded.get().file(), withTime(copy.outline(), recorded.get().lastUpdatedMillis())));
    }
    String original = Locations.join(Locations.parent(source.file()), copy.name());
    if (!isWrittenWith(original, copy)) {
      return Optional.empty();
    }
    List<String> files = new ArrayList<>(List.of(source.file()));
    source.outline().metadataLog().forEach(entry -> files.add(1, entry.file()));
    ServedFiles served = new ServedFiles(storage);
    boolean hasMark = hasMark();
    return files.stream()
        .filter(file -> !Locations.name(file).equals(copy.name()))
        // In a chain the copy may be of a server's file, whose entry was later replaced.
        .filter(
            file ->
                served.isServedFormOf(file, original)
                    || (hasMark && served.isServedFormOf(original, file)))
        .findFirst()
        .map(file -> new Version(file, OutlineReader.read(file, storage.open(file))));
  }

  /** Whether the source's folder holds both a server's files and icetug's. */
  boolean hasMark() {
    return ServedMark.read(storage, Locations.parent(source.file()), source.outline().uuid())
        .isPresent();
  }

  /** Whether icetug is known to have left the source's entry at another version than this one. */
  boolean beganAtOtherThan(Version copy) {
    return recorded().filter(served -> !standsFor(served, copy)).isPresent();
  }

  private Optional<ServedMark.Served> recorded() {
    return ServedMark.read(storage, Locations.parent(source.file()), source.outline().uuid())
        .filter(mark -> mark.move().isEmpty())
        .flatMap(ServedMark::served);
  }

  private boolean standsFor(ServedMark.Served served, Version copy) {
    return served.whole()
        && Locations.name(served.registered()).equals(copy.name())
        && isWrittenWith(served.registered(), copy);
  }

  private boolean isWrittenWith(String file, Version copy) {
    return TableIdentity.tryRead(storage, file)
        .filter(table -> table.lastUpdatedMillis() == copy.written())
        .isPresent();
  }

  /** The server may have deleted its file, which differed from the version only by its time. */
  private static TableOutline withTime(TableOutline version, long millis) {
    return new TableOutline(
        version.formatVersion(),
        version.uuid(),
        version.location(),
        millis,
        version.lastSequenceNumber(),
        version.lastColumnId(),
        version.currentSnapshotId(),
        version.snapshots(),
        version.refs(),
        List.of(),
        version.statistics(),
        version.properties());
  }
}
