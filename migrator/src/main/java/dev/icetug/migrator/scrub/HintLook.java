package dev.icetug.migrator.scrub;

import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.TableLocator;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Findings;
import java.util.Optional;

/**
 * Checks the version hint, which is the pointer of a Hadoop table. It is for one thread at a time.
 */
final class HintLook {

  /** Spares the source the same question at each look. */
  private String versionWithoutHint = "";

  void run(HeldCopy held, ScrubStores stores, Findings findings) {
    String name = Locations.name(held.fileInFolder());
    if (held.table().filter(table -> !table.sideBySide()).isEmpty()
        || held.file().equals(versionWithoutHint)
        || !stores.target().features(held.file()).lists()
        || MetadataFiles.numbering(name) != MetadataFiles.Numbering.HADOOP) {
      return;
    }
    String folder = Locations.parent(held.fileInFolder());
    Optional<String> hint = MetadataFiles.readHint(stores.target(), folder);
    String file = Locations.join(folder, MetadataFiles.VERSION_HINT);
    if (hint.isPresent()) {
      if (!namesThisOrLater(stores.target(), held.fileInFolder(), hint.get())) {
        findings.target(FindingCode.FILE_CORRUPT, file, "it does not name " + name);
      }
    } else if (held.hadoopCatalogFile().isPresent() || stores.isKnownToHaveOriginal(file)) {
      findings.target(FindingCode.FILE_MISSING, file, file + " does not exist");
    } else if (stores.isKnownToLackOriginal(file)) {
      versionWithoutHint = held.file();
    }
  }

  /** A catch-up may just have published a later version. */
  private static boolean namesThisOrLater(Storage target, String file, String hint) {
    String own = Locations.name(file);
    return MetadataFiles.isNamedByHint(own, hint)
        || TableLocator.metadataNames(target, Locations.parent(file)).stream()
            .anyMatch(
                name ->
                    MetadataFiles.version(name) > MetadataFiles.version(own)
                        && MetadataFiles.isNamedByHint(name, hint));
  }
}
