package dev.icetug.upgrader;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.location.Locations;
import dev.icetug.core.location.Mapping;
import dev.icetug.core.location.PrefixMap;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.storage.access.Permissions;
import dev.icetug.core.storage.compare.MarkerProbe;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.upgrader.downgrade.Placement;
import dev.icetug.verifier.model.TableDocument;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Chooses and prepares the folders of a format 2 table, which share no storage with the original.
 */
record DowngradeFolders(
    StoredTable current, StoragePair own, MappingSpec requested, RunContext context) {
  /** A root that no mapping covers goes where a recovery copy has it. */
  Placement place() {
    TableDocument source = current.document();
    PrefixMap given = requested.forTable(source.location(), own.source(), own.target());
    String folder =
        given
            .map(source.location())
            .orElseThrow(
                () ->
                    new IcetugException(
                        ErrorCode.UNMAPPED_LOCATION,
                        source.location(),
                        "No prefix covers %s.".formatted(source.location()),
                        "Check --source-prefix, or leave it out."));
    List<String> roots = TableCopy.rootsOf(current, context);
    List<Mapping> mappings = new ArrayList<>();
    for (Mapping usual : TableCopy.mappings(roots, Locations.trim(folder))) {
      String to = given.map(usual.from()).orElse(usual.to());
      TableCopy.requireOutside(own, roots, to);
      if (roots.stream()
          .anyMatch(
              root ->
                  own.target()
                      .normalizer()
                      .contains(own.target().resolved(to), own.source().resolved(root)))) {
        throw shared(to);
      }
      mappings.add(new Mapping(usual.from(), to));
    }
    return Placement.of(source, new PrefixMap(mappings, own.source().normalizer()));
  }

  /** Refuses a target that is the original under another name. The test writes a marker file. */
  private void requireApart(Placement placement) {
    List<Mapping> mappings = placement.map().mappings();
    for (Mapping mapping : mappings) {
      if (MarkerProbe.container(own, mappings.stream().map(Mapping::from).toList(), mapping.to())
          .isPresent()) {
        throw shared(mapping.to());
      }
    }
  }

  private static IcetugException shared(String folder) {
    return new IcetugException(
        ErrorCode.UNSAFE_LOCATION,
        folder,
        "%s shares storage with the original, which must not change.".formatted(folder),
        "Choose a folder of its own.");
  }

  /** Makes the table's folder, protected like the original's. */
  void prepare(Placement placement) {
    // The marker would make a missing folder with the default mode. One that is there may be the
    // original's, and is changed only after the test.
    prepare(placement, Permissions.Existing.SHARED);
    requireApart(placement);
    prepare(placement, Permissions.Existing.OWN);
  }

  private void prepare(Placement placement, Permissions.Existing existing) {
    new Permissions(own, Set.of(), context.warnings())
        .prepareFolder(current.document().location(), placement.location(), existing);
  }
}
