package dev.icetug.migrator.view;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.icetug.core.Parallel;
import dev.icetug.core.location.LocationNormalizer;
import dev.icetug.core.location.Locations;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.migrator.catalog.CatalogEntry;
import dev.icetug.migrator.catalog.CatalogViews;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.ResolvedView;
import dev.icetug.migrator.target.TargetEntries;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.catalog.Namespace;

/**
 * Finds a view's entry in the target catalog, also after the source's was renamed. Two entries on
 * one file must not arise, since dropping either would delete it.
 */
final class TargetViewSearch {
  private final MigrationSetup setup;
  private final Parallel parallel;
  private final Map<String, Optional<String>> uuidsByFile = new ConcurrentHashMap<>();
  private final ListMultimap<String, CatalogEntry> byFolder = ArrayListMultimap.create();
  private final ListMultimap<String, CatalogEntry> byUuid = ArrayListMultimap.create();
  private boolean listed;

  TargetViewSearch(MigrationSetup setup, Parallel parallel) {
    this.setup = setup;
    this.parallel = parallel;
  }

  /** Whatever has the view's name at the target, or else its own entry under another name. */
  Optional<CatalogEntry> entryOf(ResolvedView view) {
    CatalogViews views = new CatalogViews(setup.catalogs().target().orElseThrow());
    Optional<CatalogEntry> named = views.findOrWaiting(view.targetName().orElseThrow());
    if (named.isPresent()) {
      return named;
    }
    LocationNormalizer normalizer = setup.sides().target().normalizer();
    String folder = view.key().targetLocation();
    for (CatalogEntry other : candidatesFor(view, views)) {
      if (hasUuidOf(view, other)
          && (normalizer.contains(folder, other.pointer()) || isLeftByRename(other))) {
        return views.find(other.name());
      }
    }
    return Optional.empty();
  }

  /** The entries in the view's folder, and those elsewhere at the target that have its UUID. */
  private synchronized List<CatalogEntry> candidatesFor(ResolvedView view, CatalogViews views) {
    LocationNormalizer normalizer = setup.sides().target().normalizer();
    if (!listed) {
      for (CatalogEntry entry : views.under(Namespace.empty(), parallel)) {
        Locations.upward(normalizer.canonical(entry.pointer()))
            .forEach(folder -> byFolder.put(folder, entry));
        if (setup.isAtTarget(entry.pointer())) {
          uuidOf(entry).ifPresent(uuid -> byUuid.put(uuid.toLowerCase(Locale.ROOT), entry));
        }
      }
      listed = true;
    }
    List<CatalogEntry> candidates =
        new ArrayList<>(
            byFolder.get(Locations.trim(normalizer.canonical(view.key().targetLocation()))));
    candidates.addAll(byUuid.get(view.key().uuid().toLowerCase(Locale.ROOT)));
    return candidates;
  }

  private boolean hasUuidOf(ResolvedView view, CatalogEntry entry) {
    return uuidOf(entry).filter(view.key().uuid()::equalsIgnoreCase).isPresent();
  }

  private Optional<String> uuidOf(CatalogEntry entry) {
    return uuidsByFile.computeIfAbsent(
        entry.pointer(),
        file -> TableIdentity.tryRead(setup.sides().target(), file).map(TableIdentity::uuid));
  }

  /** Two views of the source may share a UUID, and then each has an entry of its own. */
  private boolean isLeftByRename(CatalogEntry entry) {
    return !TargetEntries.isKeptName(entry.name())
        && setup.catalogs().source().map(CatalogViews::new).stream()
            .anyMatch(
                source ->
                    setup.catalogs().sourceNames(entry.name()).stream()
                        .noneMatch(name -> source.findOrWaiting(name).isPresent()));
  }
}
