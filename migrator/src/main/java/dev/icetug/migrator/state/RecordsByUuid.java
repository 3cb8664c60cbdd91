package dev.icetug.migrator.state;

import dev.icetug.core.Moment;
import dev.icetug.core.RunContext;
import dev.icetug.migrator.state.CopyHistory.Saved;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds the records that share a UUID. It reads each state folder once for many tables. Safe for
 * concurrent use.
 */
public final class RecordsByUuid {
  private static final Duration VALID = Duration.ofHours(1);

  private final Map<String, Index> byFolder = new HashMap<>();

  /** The UUIDs of a folder's records, by their names. */
  private record Index(Map<String, String> uuids, Moment read) {}

  /**
   * The other records of the UUID, as they are now, in the record's folder and wherever its links
   * lead.
   */
  public List<Saved> besides(Saved own, String ownName, RunContext context) {
    List<Saved> found = new ArrayList<>(List.of(own));
    List<String> names = new ArrayList<>(List.of(ownName));
    Set<String> searched = new HashSet<>();
    for (int index = 0; index < found.size(); index++) {
      StateFolder folder = found.get(index).folder();
      if (!searched.add(folder.location())) {
        continue;
      }
      for (String name : namesOf(Relocations.uuidOf(own), folder, names.get(index), context)) {
        if (!names.contains(name)) {
          folder
              .follow(name)
              .ifPresent(
                  saved -> {
                    found.add(saved);
                    names.add(name);
                  });
        }
      }
    }
    return found.subList(1, found.size());
  }

  /** A record that the index lacks is new, and so may be the links that were written with it. */
  private synchronized List<String> namesOf(
      String uuid, StateFolder folder, String expected, RunContext context) {
    Moment now = context.clock().now();
    Index index = byFolder.get(folder.location());
    if (index == null
        || !index.uuids().containsKey(expected)
        || now.isAfter(index.read().plus(VALID))) {
      index = new Index(read(folder, index == null ? Map.of() : index.uuids(), context), now);
      byFolder.put(folder.location(), index);
    }
    return index.uuids().entrySet().stream()
        .filter(record -> !uuid.isEmpty() && record.getValue().equals(uuid))
        .map(Map.Entry::getKey)
        .toList();
  }

  /** A record's name is made from its UUID, so one that is known is not read again. */
  private static Map<String, String> read(
      StateFolder folder, Map<String, String> known, RunContext context) {
    List<String> names = List.copyOf(folder.recordNames());
    List<String> uuids =
        context
            .parallel()
            .map(
                names,
                name -> {
                  String uuid = known.getOrDefault(name, "");
                  return uuid.isEmpty()
                      ? folder.follow(name).map(Relocations::uuidOf).orElse("")
                      : uuid;
                });
    Map<String, String> byName = new HashMap<>();
    for (int index = 0; index < names.size(); index++) {
      byName.put(names.get(index), uuids.get(index));
    }
    return byName;
  }
}
