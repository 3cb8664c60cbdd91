package dev.icetug.core.table;

import dev.icetug.core.IcetugException;
import dev.icetug.core.location.Locations;
import dev.icetug.core.location.Mapping;
import dev.icetug.core.location.PrefixMap;
import dev.icetug.core.storage.Storage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The mappings as a user gave them, before the table is known.
 *
 * @param source the prefix that {@code target} replaces; the table's own location when absent
 */
public record MappingSpec(Optional<String> source, Optional<String> target, List<Mapping> more) {
  public MappingSpec {
    more = List.copyOf(more);
  }

  /** Leaves the mapping to be worked out from the two tables. */
  public static final MappingSpec NONE = of(List.of());

  public static MappingSpec of(List<Mapping> mappings) {
    return new MappingSpec(Optional.empty(), Optional.empty(), mappings);
  }

  public static MappingSpec to(String target) {
    return new MappingSpec(Optional.empty(), Optional.of(target), List.of());
  }

  public boolean isEmpty() {
    return target.isEmpty() && more.isEmpty();
  }

  /** The prefixes that are replaced, as far as they were given. */
  public List<String> sourcePrefixes() {
    return Stream.concat(source.stream(), more.stream().map(Mapping::from)).toList();
  }

  /** The first is where a fleet keeps its state. */
  public List<String> targetPrefixes() {
    return Stream.concat(target.stream(), more.stream().map(Mapping::to)).toList();
  }

  /** The map for a table that records the given location. */
  public PrefixMap forTable(String tableLocation, Storage sourceStorage, Storage targetStorage) {
    List<Mapping> given = new ArrayList<>();
    target.ifPresent(to -> given.add(new Mapping(source.orElse(tableLocation), to)));
    given.addAll(more);
    Map<String, Mapping> bySource = new LinkedHashMap<>();
    for (Mapping rule : given) {
      Mapping mapping =
          new Mapping(
              sourcePrefix(rule.from(), tableLocation, sourceStorage),
              targetStorage.absolute(rule.to()));
      Mapping other = bySource.putIfAbsent(mapping.from(), mapping);
      if (other != null && !other.equals(mapping)) {
        throw IcetugException.usage(
            "%s is mapped to both %s and %s.".formatted(mapping.from(), other.to(), mapping.to()),
            "Keep one of them.");
      }
    }
    return new PrefixMap(List.copyOf(bySource.values()), sourceStorage.normalizer());
  }

  /**
   * Whether a metadata file lies where the mappings send tables, rather than where they take them
   * from.
   */
  public boolean isTarget(String metadataFile, Storage storage) {
    List<Mapping> rules =
        new ArrayList<>(
            more.stream()
                .map(rule -> new Mapping(rule.from(), storage.absolute(rule.to())))
                .toList());
    if (target.isPresent() && source.isEmpty()) {
      return storage
          .normalizer()
          .contains(Locations.join(storage.absolute(target.get()), "metadata"), metadataFile);
    }
    target.ifPresent(to -> rules.add(new Mapping(source.orElseThrow(), storage.absolute(to))));
    PrefixMap map = new PrefixMap(rules, storage.normalizer());
    return map.isUnderTargetPrefix(map.reversed(storage.normalizer()), metadataFile);
  }

  /** Where a location at the target came from, unless that depends on the table. */
  public Optional<String> sourceOf(String targetLocation, Storage storage) {
    List<Mapping> rules = new ArrayList<>();
    more.forEach(rule -> rules.add(new Mapping(storage.absolute(rule.to()), rule.from())));
    if (source.isPresent() && target.isPresent()) {
      rules.add(new Mapping(storage.absolute(target.get()), source.get()));
    }
    return new PrefixMap(rules, storage.normalizer()).map(targetLocation);
  }

  /** A table may record relative text, which a relative prefix then matches as it stands. */
  private static String sourcePrefix(String prefix, String tableLocation, Storage storage) {
    if (prefix.isEmpty() || Locations.isRelative(tableLocation)) {
      return prefix;
    }
    String absolute = storage.absolute(prefix);
    return storage.normalizer().contains(absolute, tableLocation) ? absolute : prefix;
  }
}
