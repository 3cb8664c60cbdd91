package dev.icetug.migrator.table;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Warnings;
import dev.icetug.migrator.catalog.CatalogEntry;
import java.util.Locale;
import java.util.Optional;
import org.apache.iceberg.catalog.TableIdentifier;

/** What happens when a table's name in the target catalog is another table's. */
public record TargetEntries(MigrationSetup setup) {
  private static final String KEPT_SUFFIX = "__before_";

  /** Frees the name, if the task allows that for this very table. No entry and no file is lost. */
  public void keepUnderAnotherName(CatalogEntry holder, TableTask task, Warnings warnings) {
    String uuid = setup.identify(holder, task.table().map()).uuid();
    if (!task.replaces().equals(Optional.of(uuid))) {
      throw nameTaken(task.table(), uuid);
    }
    TableIdentifier kept = keptName(holder.name(), uuid);
    setup.catalogs().target().orElseThrow().rename(holder.name(), kept);
    warnings.add(
        Warnings.Code.TABLE_REPLACED,
        kept.toString(),
        "The table that was %s in the target catalog is kept as %s. If the two share a folder, removing orphan files of one deletes the other's."
            .formatted(holder.name(), kept));
  }

  public static boolean isKeptName(TableIdentifier name) {
    return name.name().matches(".+" + KEPT_SUFFIX + "[a-z0-9]{0,8}");
  }

  public static TableIdentifier keptName(TableIdentifier name, String uuid) {
    String id = uuid.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
    return TableIdentifier.of(
        name.namespace(), name.name() + KEPT_SUFFIX + id.substring(0, Math.min(8, id.length())));
  }

  public IcetugException nameTaken(ResolvedTable table, String holderUuid) {
    TableIdentifier name = table.targetName().orElseThrow();
    return new IcetugException(
        ErrorCode.DIFFERENT_TABLE,
        name.toString(),
        "%s in the catalog %s is a different table: it has the UUID %s, and this one has %s."
            .formatted(
                name, setup.catalogs().target().orElseThrow().name(), holderUuid, table.uuid()),
        "If the table was dropped and created again, --replace-recreated keeps that entry under"
            + " another name. Otherwise choose another name or namespace.");
  }
}
