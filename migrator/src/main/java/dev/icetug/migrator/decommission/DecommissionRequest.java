package dev.icetug.migrator.decommission;

import dev.icetug.core.table.MappingSpec;
import dev.icetug.verifier.options.VerifyOptions;
import java.util.Optional;
import java.util.Set;

/**
 * What {@code decommission} is to look at.
 *
 * @param recheck the mappings, and how each copy is compared with its source once more
 * @param output the folder for the lists
 * @param writersStopped the user's word that tables which no catalog retired are out of use
 * @param assumedUnrelated names of tables that cannot be read, and that cite no file of the source
 */
public record DecommissionRequest(
    VerifyOptions recheck,
    String output,
    Optional<String> stateDir,
    boolean writersStopped,
    Set<String> assumedUnrelated) {
  public MappingSpec mappings() {
    return recheck.prefixes();
  }
}
