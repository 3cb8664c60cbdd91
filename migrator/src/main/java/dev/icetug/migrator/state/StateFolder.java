package dev.icetug.migrator.state;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.Parallel;
import dev.icetug.core.RunContext;
import dev.icetug.core.StoredFormat;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.storage.WorkFolder;
import java.io.IOException;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The saved state of a migration. For each table it has a record and a work folder, or a link to
 * the state folder that has them.
 *
 * @param sides reach the folders that links lead to
 */
public record StateFolder(WorkFolder folder, StoragePair sides) {
  public static final String DEFAULT_NAME = "_icetug";

  private static final String TABLES = "tables";
  private static final String LINKS = "links";
  private static final String SUFFIX = ".json";
  private static final String LINK_FORMAT = "icetug-record-link";
  private static final int LINK_VERSION = 1;

  public StateFolder(WorkFolder folder) {
    this(folder, new StoragePair(folder.storage(), folder.storage()));
  }

  /** {@code targetLocation} is that of any table which the folder serves. */
  static StateFolder at(StoragePair sides, String location, String targetLocation) {
    String folder = Locations.trim(sides.target().absolute(location));
    return new StateFolder(new WorkFolder(sides.reaching(folder, targetLocation), folder), sides);
  }

  static String defaultUnder(String folder) {
    return Locations.join(Locations.trim(folder), DEFAULT_NAME);
  }

  /** The default folders in a copy's own folder and in each one above it. */
  static List<String> defaultsAbove(TableKey key) {
    return Locations.upward(Locations.trim(key.targetLocation())).stream()
        .map(StateFolder::defaultUnder)
        .toList();
  }

  /** The same folder, reached through another connection. */
  public StateFolder through(StoragePair other, TableKey key) {
    return at(other, location(), key.targetLocation());
  }

  /** The state folder within a copy's own folder. */
  StateFolder ofCopy(TableKey key) {
    return at(sides, defaultUnder(key.targetLocation()), key.targetLocation());
  }

  public String location() {
    return folder.location();
  }

  boolean isAt(String other) {
    return sides.target().canonical(other).equals(sides.target().canonical(location()));
  }

  WorkFolder work(String name) {
    return folder.child("work").child(name);
  }

  public AuditLog audit() {
    return new AuditLog(folder.child("audit"));
  }

  CopiedFiles copiedFiles(TableKey key) {
    return copiedFiles(key.fileName());
  }

  CopiedFiles copiedFiles(String recordName) {
    return new CopiedFiles(folder.child("copied").child(recordName));
  }

  /** Nothing for a record that is absent or damaged. One from a later release is refused. */
  Optional<TableState> read(String recordName) {
    return readOrRebuild(recordName).filter(state -> !state.isRebuilt());
  }

  Optional<TableState> readOrRebuild(String recordName) {
    String file = recordFile(recordName);
    try {
      if (folder.storage().file(file).isEmpty()) {
        return Optional.empty();
      }
      return Optional.of(
          TableState.fromJson(file, recordName, Json.parse(folder.storage().read(file))));
    } catch (IOException | IllegalArgumentException | DateTimeException e) {
      return Optional.of(RebuiltRecord.ofDamaged(this, recordName));
    }
  }

  void write(String recordName, TableState state) {
    folder.storage().write(recordFile(recordName), Json.bytes(state.toJson()), WriteMode.REPLACE);
  }

  void delete(String recordName) {
    folder.storage().delete(recordFile(recordName));
  }

  String recordFile(String recordName) {
    return folder.child(TABLES).resolve(recordName + SUFFIX);
  }

  /** Notes that the table's record is in {@code home}. */
  void link(TableKey key, StateFolder home) {
    JsonObject json =
        StoredFormat.header(LINK_FORMAT, LINK_VERSION)
            .put("state", home.location())
            .put("target_location", key.targetLocation());
    folder.storage().write(linkFile(key.fileName()), Json.bytes(json), WriteMode.REPLACE);
  }

  /** The folder that a link leads to. A damaged link counts as lost, and is written again. */
  Optional<StateFolder> linked(String recordName) {
    String file = linkFile(recordName);
    try {
      if (folder.storage().file(file).isEmpty()) {
        return Optional.empty();
      }
      JsonObject json = Json.parse(folder.storage().read(file));
      StoredFormat.checkOwn(file, json, LINK_FORMAT, LINK_VERSION);
      return Optional.of(at(sides, json.text("state"), json.text("target_location")));
    } catch (IOException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private String linkFile(String recordName) {
    return folder.child(LINKS).resolve(recordName + SUFFIX);
  }

  /** The records of all tables but the given ones. A damaged one is rebuilt. */
  public List<TableState> tablesBesides(Collection<TableKey> known, Parallel parallel) {
    Set<String> passedOver =
        known.stream()
            .flatMap(key -> Stream.of(key.fileName(), key.firstVersionFileName()))
            .collect(Collectors.toSet());
    return recordsBesides(passedOver, parallel).stream().map(CopyHistory.Saved::state).toList();
  }

  /** Every table's record, with the folder that holds it. */
  private List<CopyHistory.Saved> records(Parallel parallel) {
    return recordsBesides(Set.of(), parallel);
  }

  /** The names of the records that are here, or to which a link leads. */
  Set<String> recordNames() {
    Set<String> names = new LinkedHashSet<>(namesIn(TABLES));
    names.addAll(namesIn(LINKS));
    return names;
  }

  private List<CopyHistory.Saved> recordsBesides(Set<String> passedOver, Parallel parallel) {
    Set<String> names = recordNames();
    names.addAll(audit().recordNames());
    names.removeAll(passedOver);
    return parallel.map(List.copyOf(names), this::follow).stream()
        .flatMap(Optional::stream)
        .toList();
  }

  /** A table's record, here or where its link leads. */
  Optional<CopyHistory.Saved> follow(String recordName) {
    Set<String> visited = new HashSet<>();
    StateFolder place = this;
    try {
      while (visited.add(place.location())) {
        Optional<TableState> state = place.readOrRebuild(recordName);
        Optional<StateFolder> next = state.isEmpty() ? place.linked(recordName) : Optional.empty();
        if (next.isEmpty()) {
          StateFolder home = place;
          return state
              .or(() -> RebuiltRecord.ofLost(home, recordName))
              .or(() -> visited.size() == 1 ? Optional.empty() : unreadable(home, recordName))
              .map(found -> new CopyHistory.Saved(home, found));
        }
        place = next.get();
      }
      return Optional.empty();
    } catch (IcetugException e) {
      if (visited.size() == 1) {
        throw e;
      }
      return unreadable(place, recordName).map(found -> new CopyHistory.Saved(this, found));
    }
  }

  private static Optional<TableState> unreadable(StateFolder home, String recordName) {
    return Optional.of(RebuiltRecord.ofUnreachable(home, recordName));
  }

  /** The records of all tables. It refuses a damaged one, for a caller that must miss none. */
  List<CopyHistory.Saved> everyRecord(Parallel parallel) {
    List<CopyHistory.Saved> records = records(parallel);
    for (CopyHistory.Saved saved : records) {
      TableState state = saved.state();
      String file = saved.folder().recordFile(state.workFolder());
      if (state.isRebuilt() && saved.folder().folder().storage().file(file).isPresent()) {
        throw new IcetugException(
            ErrorCode.BAD_INPUT_FILE,
            file,
            "%s is damaged, so it is not known which files its table needs.".formatted(file),
            "Run migrate for that table, which writes the record anew. If the table is gone, delete"
                + " the record.");
      }
    }
    return records;
  }

  /** The events of this folder, and those of the tables whose records are in another. */
  public List<AuditEvent> events(RunContext context) {
    List<AuditEvent> events = new ArrayList<>(audit().all(context));
    context
        .parallel()
        .map(namesIn(LINKS), name -> linkedEvents(name, context.warnings()))
        .forEach(events::addAll);
    return AuditEvent.distinct(events);
  }

  private List<AuditEvent> linkedEvents(String recordName, Warnings warnings) {
    return follow(recordName)
        .map(saved -> saved.folder().audit().withIntents(recordName, warnings))
        .orElse(List.of());
  }

  private List<String> namesIn(String child) {
    return folder.storage().list(folder.resolve(child)).stream()
        .map(FileInfo::name)
        .filter(name -> name.endsWith(SUFFIX))
        .map(name -> name.substring(0, name.length() - SUFFIX.length()))
        .toList();
  }

  /** The latest record for each name. A name that failed early, or was used again, has several. */
  public List<CopyHistory.Saved> latestRecords(Parallel parallel) {
    Map<String, CopyHistory.Saved> byName = new TreeMap<>();
    for (CopyHistory.Saved saved : records(parallel)) {
      byName.merge(
          saved.state().source().name(),
          saved,
          BinaryOperator.maxBy(Comparator.comparing(one -> one.state().lastRun().updated())));
    }
    return List.copyOf(byName.values());
  }
}
