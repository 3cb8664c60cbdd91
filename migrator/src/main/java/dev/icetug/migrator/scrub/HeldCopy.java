package dev.icetug.migrator.scrub;

import dev.icetug.core.location.Locations;
import dev.icetug.core.location.Mapping;
import dev.icetug.migrator.state.CopyHistory;
import dev.icetug.migrator.state.KnownVersion;
import dev.icetug.migrator.table.ResolvedTable;
import java.util.ArrayList;
import java.util.List;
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
