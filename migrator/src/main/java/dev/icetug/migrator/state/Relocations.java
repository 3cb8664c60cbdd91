package dev.icetug.migrator.state;

import dev.icetug.core.Warnings;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.core.table.MetadataHome;
import dev.icetug.core.table.VersionOrder;
import dev.icetug.migrator.state.CopyHistory.Saved;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * Tells which records are those of one table at different locations. A record is known by a UUID
 * and a location, so a table that changes its location gets another, and leaves a <i>former</i>
 * one. A clone and a second replica have the same UUID too, but another name or other mappings.
 */
public final class Relocations {
  private final StoragePair sides;
  private final MappingSpec mappings;
  private final Map<String, List<Saved>> byUuid = new HashMap<>();

  public Relocations(Collection<Saved> records, StoragePair sides, MappingSpec mappings) {
    this.sides = sides;
    this.mappings = mappings;
    for (Saved saved : records) {
      if (!uuidOf(saved).isEmpty() && !saved.state().versions().isEmpty()) {
        byUuid.computeIfAbsent(uuidOf(saved), first -> new ArrayList<>()).add(saved);
      }
    }
  }

  static String uuidOf(Saved saved) {
    return saved.state().source().uuid().toLowerCase(Locale.ROOT);
  }

  /** The records that the table had before this one. */
  public List<Saved> formerOf(Saved record) {
    if (record.state().versions().isEmpty()) {
      return List.of();
    }
    List<Saved> line = new ArrayList<>(List.of(record));
    for (int index = 0; index < line.size(); index++) {
      for (Saved other : byUuid.getOrDefault(uuidOf(record), List.of())) {
        if (!line.contains(other) && leadsTo(other.state(), line.get(index))) {
          line.add(other);
        }
      }
    }
    return line.subList(1, line.size());
  }

  public boolean isFormer(Saved record) {
    return byUuid.getOrDefault(uuidOf(record), List.of()).stream()
        .anyMatch(other -> !other.equals(record) && formerOf(other).contains(record));
  }

  /**
   * Whether icetug copied this metadata file for a table that has gone on in another folder. It is
   * then the highest in its folder, and yet no table's current version.
   */
  public boolean isLeftBehind(String file, String uuid) {
    List<Saved> records = byUuid.getOrDefault(uuid.toLowerCase(Locale.ROOT), List.of());
    for (Saved record : records) {
      String folder = Locations.parent(newest(record.state()).file());
      if (sides.target().normalizer().isSameFolder(folder, Locations.parent(file))
          && !isFormer(record)) {
        return false;
      }
    }
    return records.stream().anyMatch(record -> hasCopied(record, file));
  }

  private boolean hasCopied(Saved record, String file) {
    String place = sides.target().canonical(file);
    CopiedFiles copied = copiedFilesOf(record);
    return copied.parts().stream()
        .flatMap(part -> copied.read(part, new Warnings()).orElse(List.of()).stream())
        .anyMatch(
            entry ->
                Locations.name(entry.target()).equals(Locations.name(file))
                    && sides.target().canonical(entry.target()).equals(place));
  }

  public static CopiedFiles copiedFilesOf(Saved record) {
    return record.folder().copiedFiles(record.state().workFolder());
  }

  private boolean leadsTo(TableState earlier, Saved record) {
    TableState later = record.state();
    return !earlier.source().retired()
        && !earlier.workFolder().equals(later.workFolder())
        && earlier.lastRun().updated().isBefore(later.lastRun().updated())
        && hadName(record, earlier.source().name(), earlier.lastRun().updated())
        && followsMappings(earlier)
        && followsMappings(later)
        && !isLater(newest(earlier), newest(later), later.source().uuid());
  }

  private boolean isLater(KnownVersion one, KnownVersion other, String uuid) {
    return new VersionOrder(sides.target())
        .isLater(
            uuid, one.file(), one.lastUpdatedMillis(), other.file(), other.lastUpdatedMillis());
  }

  private static KnownVersion newest(TableState state) {
    return state.versions().get(state.versions().size() - 1);
  }

  /** The table may have been renamed since, and its events have the names of their time. */
  private static boolean hadName(Saved record, String name, Instant after) {
    return record.state().source().name().equals(name)
        || record.folder().audit().of(record.state().workFolder(), new Warnings()).stream()
            .anyMatch(event -> event.text("table").equals(name) && event.time().isAfter(after));
  }

  /** Whether this run's mappings lead from the record's source to its copy. */
  private boolean followsMappings(TableState state) {
    String source = state.lastRun().sourceMetadata();
    if (source.isEmpty() || mappings.sourcePrefixes().isEmpty()) {
      return false;
    }
    Optional<String> copy =
        mappings
            .forTable(MetadataHome.tableFolderOf(source), sides.source(), sides.target())
            .map(Locations.parent(source));
    // Side by side, the copy's metadata lies in a folder beneath the mapped one.
    return copy.filter(folder -> sides.target().normalizer().contains(folder, newest(state).file()))
        .isPresent();
  }
}
