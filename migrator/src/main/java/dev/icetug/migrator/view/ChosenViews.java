package dev.icetug.migrator.view;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Parallel;
import dev.icetug.core.sql.ViewChoices;
import dev.icetug.core.storage.Storage;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.catalog.CatalogViews;
import dev.icetug.migrator.catalog.Catalogs;
import dev.icetug.migrator.catalog.TableNames;
import dev.icetug.migrator.source.SourceViews;
import dev.icetug.migrator.source.TableRef;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Refuses a name in {@code --view-sql} or {@code --accept-view} that is no view's. The view need
 * not be selected and may be retired, so that one job file serves every run of a migration.
 */
public record ChosenViews(Storage source, Catalogs catalogs, Parallel parallel) {
  public void require(ViewChoices choices) {
    choices.sql().keySet().forEach(given -> require("--view-sql", given.view()));
    choices.accepted().forEach(view -> require("--accept-view", view));
  }

  private void require(String option, String view) {
    if (!isInCatalog(view) && !isAtLocation(view)) {
      throw new IcetugException(
          ErrorCode.NO_TABLE,
          view,
          "%s names %s, which is not a view of the source.".formatted(option, view),
          "Write the view's name at the source as icetug prints it, without a catalog, or leave it"
              + " out.");
    }
  }

  private boolean isInCatalog(String view) {
    CatalogViews views = catalogs.source().map(CatalogViews::new).orElse(null);
    if (views == null) {
      return false;
    }
    TableIdentifier name = view.contains("/") ? null : TableNames.tryParse(view).orElse(null);
    if (name != null) {
      boolean found = views.findOrWaiting(name).isPresent();
      if (found ? view.equals(view.toLowerCase(Locale.ROOT)) : isAtTarget(name)) {
        return true;
      }
    }
    // Only a listing shows the letter case that a catalog keeps.
    return namesIn(views).stream().map(TableNames::printed).anyMatch(view::equals)
        || catalogs.target().map(CatalogViews::new).map(this::namesIn).orElse(List.of()).stream()
            .flatMap(copy -> catalogs.sourceNames(copy).stream())
            .map(TableNames::printed)
            .anyMatch(view::equals);
  }

  private boolean isAtTarget(TableIdentifier name) {
    return catalogs
        .target()
        .map(CatalogViews::new)
        .filter(views -> views.whyUnsupported().isEmpty())
        .flatMap(views -> views.findOrWaiting(catalogs.targetName(name)))
        .isPresent();
  }

  private List<TableIdentifier> namesIn(CatalogViews views) {
    return views.under(Namespace.empty(), parallel).stream().map(CatalogEntry::name).toList();
  }

  private boolean isAtLocation(String view) {
    try {
      return view.contains("/")
          && new SourceViews(source, Optional.empty())
              .find(new TableRef.AtLocation(view, Optional.empty()))
              .isPresent();
    } catch (IcetugException e) {
      if (!SourceViews.mayBeView(e)) {
        throw e;
      }
      return false;
    }
  }
}
