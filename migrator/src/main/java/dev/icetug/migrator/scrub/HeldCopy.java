package dev.icetug.migrator.scrub;

import dev.icetug.core.location.Locations;
import dev.icetug.core.location.Mapping;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.ServedMark;
import dev.icetug.migrator.state.CopyHistory;
import dev.icetug.migrator.state.KnownVersion;
import dev.icetug.migrator.table.ResolvedTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The version that a replica holds, as its last move left it.
 *
 * @param table absent for a view
 * @param sourceFile the metadata file of which this version is the copy
 * @param pointers what the target may point to while nobody else has written there
 */
public record HeldCopy(
    Optional<ResolvedTable> table,
    CopyHistory.Saved record,
    String sourceFile,
    Set<String> pointers) {

  /** The newest metadata file on record. */
  KnownVersion version() {
    List<KnownVersion> versions = record.state().versions();
    return versions.get(versions.size() - 1);
  }

  String file() {
    return version().file();
  }

  /** The file that a Hadoop catalog wrote for the published one. No checksum of it is kept. */
  Optional<String> hadoopCatalogFile() {
    return version()
        .catalogFile()
        .filter(
            file ->
                MetadataFiles.numbering(Locations.name(file)) == MetadataFiles.Numbering.HADOOP);
  }

  /** The file at which the readers of the folder arrive. */
  String fileInFolder() {
    return hadoopCatalogFile().orElse(file());
  }

  /** The published metadata file, and any that a catalog wrote for it. */
  Set<String> currentFiles(Storage target) {
    Set<String> files = new HashSet<>(metadataFiles(target).keySet());
    hadoopCatalogFile().ifPresent(files::add);
    return files;
  }

  /** The CRC-32C of the published metadata file, and of the one that a server wrote for it. */
  Map<String, String> metadataFiles(Storage target) {
    Map<String, String> files = new HashMap<>(Map.of(file(), version().crc32c()));
    if (table.isEmpty()) {
      // The record of a view has the server's file too, after the published one.
      record.state().versions().stream()
          .filter(known -> Locations.name(known.file()).equals(Locations.name(sourceFile)))
          .reduce((older, newer) -> newer)
          .ifPresent(published -> files.put(published.file(), published.crc32c()));
    } else if (table.get().targetName().isPresent()) {
      ServedMark.read(target, Locations.parent(file()), table.get().uuid())
          .filter(mark -> mark.move().isEmpty())
          .flatMap(ServedMark::served)
          .filter(served -> served.whole() && served.registered().equals(file()))
          .ifPresent(served -> files.put(served.file(), served.crc32c()));
    }
    return files;
  }

  /** Where the original of a copied file may lie. Several prefixes can have one target. */
  List<String> originalsOf(String copy) {
    List<String> originals = new ArrayList<>();
    for (Mapping mapping : table.map(moved -> moved.map().mappings()).orElse(List.of())) {
      if (Locations.covers(mapping.to(), copy) && !mapping.to().equals(mapping.from())) {
        originals.add(mapping.from() + copy.substring(mapping.to().length()));
      }
    }
    return originals;
  }
}
