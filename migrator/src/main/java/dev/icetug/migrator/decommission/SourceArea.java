package dev.icetug.migrator.decommission;

import dev.icetug.core.Parallel;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.location.LocationNormalizer;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.MappingSpec;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;

/**
 * The folders that are to be freed. A file's <i>key</i> is one text for all the ways to reach it:
 * by any spelling, mount or linked folder.
 */
final class SourceArea {
  private static final int CACHED_FOLDERS = 10_000;

  private final Storage source;
  private final List<String> prefixes = new ArrayList<>();
  private final List<String> prefixKeys = new ArrayList<>();
  private final List<String> targetKeys = new ArrayList<>();
  private final Map<String, String> folderKeys = new ConcurrentHashMap<>();

  SourceArea(StoragePair sides, MappingSpec mappings) {
    this.source = sides.source();
    Map<String, String> byKey = new TreeMap<>();
    for (String typed : mappings.sourcePrefixes()) {
      String prefix = Locations.trim(source.absolute(typed));
      byKey.putIfAbsent(folderKey(source, prefix), prefix);
    }
    // A prefix sorts before those inside it, which need no listing of their own.
    byKey.forEach(
        (key, prefix) -> {
          if (!holds(key)) {
            prefixKeys.add(key);
            prefixes.add(prefix);
          }
        });
    mappings
        .targetPrefixes()
        .forEach(
            prefix -> targetKeys.add(folderKey(sides.target(), sides.target().absolute(prefix))));
  }

  List<String> prefixes() {
    return List.copyOf(prefixes);
  }

  Storage storage() {
    return source;
  }

  boolean holds(String key) {
    return isUnderAny(prefixKeys, key);
  }

  private static boolean isUnderAny(List<String> folders, String key) {
    return folders.stream().anyMatch(folder -> Locations.covers(folder, key));
  }

  /** The key of the name itself, which for a link is not that of the file behind it. */
  String key(Storage storage, String file) {
    String place = storage.canonical(file);
    if (!hasLinks(place)) {
      return place;
    }
    if (folderKeys.size() > CACHED_FOLDERS) {
      folderKeys.clear();
    }
    return Locations.join(
        folderKeys.computeIfAbsent(
            Locations.parent(place), unused -> folderKey(storage, Locations.parent(file))),
        Locations.name(place));
  }

  String folderKey(Storage storage, String folder) {
    String place = storage.canonical(folder);
    if (place.startsWith("viewfs:")) {
      List<String> route = storage.route(folder);
      place = route.get(route.size() - 1);
    } else if (hasLinks(place)) {
      place = storage.resolved(folder);
    }
    return place.replaceAll("/+$", "");
  }

  private static boolean hasLinks(String place) {
    return place.startsWith("file:") || place.startsWith("viewfs:");
  }

  /** Every key in the area that a reader of this location may depend on. */
  Set<String> keysBehind(Storage storage, String file) {
    String key = key(storage, file);
    Set<String> keys = new HashSet<>(List.of(key));
    if (storage.isLink(file)) {
      keys.addAll(storage.route(file));
    }
    keys.addAll(aliases(key));
    keys.removeIf(each -> !holds(each));
    return keys;
  }

  /**
   * A cluster has many names, so a path that the area has is taken for its file whichever host it
   * names. Two buckets are two stores.
   */
  List<String> aliases(String key) {
    List<String> aliases = new ArrayList<>();
    if (holds(key) || isUnderAny(targetKeys, key)) {
      return aliases;
    }
    for (String prefix : prefixKeys) {
      if (!LocationNormalizer.isS3(prefix) || !LocationNormalizer.isS3(key)) {
        aliases.add(prefix.substring(0, Locations.pathStart(prefix)) + Locations.path(key));
      }
    }
    aliases.removeIf(alias -> !holds(alias));
    return aliases;
  }

  /**
   * Tells of every file, from any thread. A link to a folder counts as a file, and is not entered.
   */
  void list(Parallel parallel, BiConsumer<String, FileInfo> action) {
    parallel.forEach(prefixes, prefix -> list(prefix, parallel, action));
  }

  private void list(String folder, Parallel parallel, BiConsumer<String, FileInfo> action) {
    List<String> folders = new ArrayList<>();
    source.forEachChild(
        folder,
        child -> {
          String location = Locations.join(folder, child.name());
          if (child.folder() && !source.isLink(location)) {
            folders.add(location);
          } else {
            action.accept(location, child);
          }
        });
    parallel.forEach(folders, inner -> list(inner, parallel, action));
  }
}
