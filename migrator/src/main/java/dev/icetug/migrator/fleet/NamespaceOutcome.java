package dev.icetug.migrator.fleet;

import dev.icetug.migrator.table.TableOutcome.Outcome;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.catalog.Namespace;

/**
 * What became of one namespace.
 *
 * @param kept the properties for which the target has a value of its own
 * @param reason why it failed or was skipped
 */
public record NamespaceOutcome(
    Namespace source,
    Namespace target,
    Outcome outcome,
    List<String> kept,
    Optional<String> reason) {}
