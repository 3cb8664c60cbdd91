package dev.icetug.migrator.repair;

import dev.icetug.core.JsonObject;
import dev.icetug.core.location.Locations;
import dev.icetug.core.location.Mapping;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.core.table.ViewFile;
import dev.icetug.migrator.state.RepairState;
import dev.icetug.verifier.model.TableDocument;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Where a plain copy lies, and how it is read under the names that it records.
 *
 * @param workedOut from the prefix that the table records to the one where it lies
 * @param mappings that one and the user's
 */
record CopyPlace(Mapping workedOut, List<Mapping> mappings) {
  static CopyPlace of(Storage storage, String file, MappingSpec given) {
    JsonObject metadata =
        ViewFile.isView(storage, file)
            ? ViewFile.read(storage, file).json()
            : TableDocument.read(file, storage.open(file)).root();
    RepairState home = RepairState.around(Locations.parent(file));
    Mapping workedOut =
        metadata
            .object("properties")
            .findText("write.metadata.path")
            .map(path -> OldPrefix.of(path, home.metadataFolder(), storage.normalizer()))
            .orElseGet(
                () ->
                    OldPrefix.of(
                        metadata.text("location"), home.tableFolder(), storage.normalizer()));
    Map<String, Mapping> byOldPrefix = new LinkedHashMap<>(Map.of(workedOut.from(), workedOut));
    for (Mapping mapping : given.more()) {
      byOldPrefix.put(mapping.from(), new Mapping(mapping.from(), storage.absolute(mapping.to())));
    }
    return new CopyPlace(workedOut, List.copyOf(byOldPrefix.values()));
  }

  /** The storage that finds the copy's files under their old names. */
  Storage mountedIn(Storage storage) {
    List<Mapping> mounts = new ArrayList<>(storage.mounts());
    mappings.forEach(
        mapping -> mounts.add(new Mapping(mapping.from(), storage.address(mapping.to()))));
    // The copy may lie inside the old prefix, and its own files are where they are.
    if (storage.normalizer().contains(workedOut.from(), workedOut.to())) {
      mounts.add(new Mapping(workedOut.to(), storage.address(workedOut.to())));
    }
    return storage.withMounts(mounts);
  }

  /** The old name of a file in the copy's folder. */
  String recordedName(String file) {
    return workedOut.from() + file.substring(workedOut.to().length());
  }
}
