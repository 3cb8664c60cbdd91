package dev.icetug.migrator.fleet;

import dev.icetug.migrator.survey.Survey;
import dev.icetug.migrator.table.TableOutcome;
import java.util.List;
import java.util.Optional;

/**
 * What a migration did.
 *
 * @param tables and views, in the order of the selection
 * @param survey present after a dry run
 * @param single whether the user named exactly one table
 */
public record MigrationReport(
    List<TableOutcome> tables,
    List<NamespaceOutcome> namespaces,
    Optional<Survey> survey,
    boolean single) {
  public boolean succeeded() {
    return tables.stream().noneMatch(table -> table.outcome() == TableOutcome.Outcome.FAILED)
        && namespaces.stream()
            .noneMatch(namespace -> namespace.outcome() == TableOutcome.Outcome.FAILED);
  }
}
