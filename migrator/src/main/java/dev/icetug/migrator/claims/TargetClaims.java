package dev.icetug.migrator.claims;

import dev.icetug.core.Progress;
import dev.icetug.core.RunContext;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.migrator.catalog.TableCatalog;
import dev.icetug.migrator.state.CopyHistory;
import dev.icetug.migrator.state.FileNote;
import dev.icetug.migrator.state.RecordsByUuid;
import dev.icetug.migrator.state.Relocations;
import dev.icetug.migrator.state.SharedFiles;
import dev.icetug.migrator.state.StateStore;
import dev.icetug.migrator.state.TableKey;
import dev.icetug.migrator.state.TableRecord;
import dev.icetug.migrator.state.TableState;
import dev.icetug.verifier.spill.KeyTable;
import dev.icetug.verifier.spill.TextSet;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * Says who else needs a file that pruning would delete at the target. One instance serves all the
 * tables of a run, which keeps the cost of reading the others to a tenth of the time. Safe for
 * concurrent use.
 */
public final class TargetClaims {
  private static final int USES_PER_READING = 9;

  /** What the run reaches the target with. A replication connects anew from time to time. */
  public record Target(
      StoragePair sides, Optional<TableCatalog> catalog, MappingSpec mappings, StateStore states) {}

  /** The table that is pruned, and its name in the target catalog. */
  public record Table(TableKey key, Optional<TableIdentifier> entry) {}

  private final Set<String> assumedUnrelated;
  private final Notes notes = new Notes();
  private final RecordsByUuid recordsByUuid = new RecordsByUuid();

  /** The pruned tables with a record outside the fleet's state folder, by their records' names. */
  private final Map<String, TableKey> outsideFleet = new HashMap<>();

  private @Nullable TargetReading reading;
  private long validUntilNanos;
  private final AtomicLong readingNanos = new AtomicLong();

  /** Takes the names of tables that cannot be read, and that cite no file of another. */
  public TargetClaims(Set<String> assumedUnrelated) {
    this.assumedUnrelated = assumedUnrelated;
  }

  /** How long all readings of the other tables have taken so far. */
  public Duration readingTime() {
    return Duration.ofNanos(readingNanos.get());
  }

  /**
   * The records that a table had at its former locations. From now on their versions claim no file.
   */
  public List<CopyHistory.Saved> formerRecords(TableRecord own, Target target, RunContext context) {
    CopyHistory.Saved saved = own.saved().orElse(null);
    if (saved == null) {
      return List.of();
    }
    List<CopyHistory.Saved> others = recordsByUuid.besides(saved, own.key().fileName(), context);
    List<CopyHistory.Saved> former =
        new Relocations(others, target.sides(), target.mappings()).formerOf(saved);
    synchronized (this) {
      if (!saved.folder().location().equals(target.states().fleetFolder().location())) {
        outsideFleet.put(own.key().fileName(), own.key());
      }
      if (reading != null && !former.stream().allMatch(reading::knowsAsFormer)) {
        reading = null;
      }
    }
    return former;
  }

  /** Reads the notes that are new. It opens no table. */
  public void readNotes(SharedFiles shared, Storage target) {
    notes.read(shared, target);
  }

  /** When a move last took up the file, or another table was found to use it. */
  public Optional<Instant> lastShared(String file, Storage target) {
    return notes.lastTime(target.canonical(file));
  }

  /**
   * Those of a table's files that another table or view needs, or that a move has taken up and not
   * yet published. It throws if any of them cannot be read.
   */
  public Set<String> neededByOthers(
      List<String> files, Table own, Target target, RunContext context) {
    TargetReading current = current(target, context);
    current.requireWhole();
    Storage storage = target.sides().target();
    Set<String> inFlight = new HashSet<>();
    Set<String> places = files.stream().map(storage::canonical).collect(Collectors.toSet());
    for (SharedFiles.Stored note : target.states().sharedFiles(own.key()).notes()) {
      if (!current.accountsFor(note.location())) {
        note.read().filter(found -> found.table().isPresent()).stream()
            .flatMap(found -> found.files().stream())
            .map(storage::canonical)
            .filter(places::contains)
            .forEach(inFlight::add);
      }
    }
    return files.stream()
        .filter(
            file ->
                inFlight.contains(storage.canonical(file))
                    || current.isNeededBesides(own, storage, file))
        .collect(Collectors.toSet());
  }

  private synchronized TargetReading current(Target target, RunContext context) {
    if (reading == null || System.nanoTime() - validUntilNanos > 0) {
      long began = System.nanoTime();
      reading =
          new TargetReading(
              target,
              notes.takers(),
              recordsOfPruned(target, context),
              assumedUnrelated,
              context.withProgress(Progress.SILENT));
      long ended = System.nanoTime();
      readingNanos.addAndGet(ended - began);
      // A failure may pass, and an outage makes a reading slow, so it is soon tried again.
      validUntilNanos = ended + (reading.isWhole() ? USES_PER_READING : 1) * (ended - began);
    }
    return reading;
  }

  /**
   * A table that was moved by itself has its records where the fleet's state does not show them.
   */
  private List<CopyHistory.Saved> recordsOfPruned(Target target, RunContext context) {
    List<CopyHistory.Saved> records = new ArrayList<>();
    for (TableKey key : outsideFleet.values()) {
      target
          .states()
          .open(key, context.warnings())
          .saved()
          .ifPresent(
              saved -> {
                records.add(saved);
                records.addAll(recordsByUuid.besides(saved, key.fileName(), context));
              });
    }
    return records;
  }

  /**
   * Removes the notes of a table's ended moves that say nothing any more, because each of their
   * files is gone or is in a later note.
   */
  public void removeSpentNotes(TableRecord own, Storage target, Predicate<String> isAtTarget) {
    TableState.LastRun run = own.remembered().map(TableState::lastRun).orElse(null);
    if (run == null) {
      return;
    }
    TextSet inLaterNote = new TextSet();
    Map<String, SharedFiles.Stored> listed = new HashMap<>();
    List<String> locations = notes.of(own.key());
    if (!locations.isEmpty()) {
      own.sharedFiles().notes().forEach(stored -> listed.put(stored.location(), stored));
    }
    for (String location : locations) {
      SharedFiles.Stored stored = listed.get(location);
      if (stored == null) {
        notes.forget(location);
        continue;
      }
      FileNote note = stored.read().orElse(null);
      if (note == null || !TargetReading.hasEndedSince(run, note.time())) {
        continue;
      }
      if (note.files().stream()
          .allMatch(
              file -> inLaterNote.contains(target.canonical(file)) || !isAtTarget.test(file))) {
        stored.delete();
        notes.forget(location);
      } else {
        note.files().forEach(file -> inLaterNote.add(target.canonical(file)));
      }
    }
  }

  /** The table whose move wrote a note, and when. */
  record Taker(TableKey table, Instant time) {}

  /** The notes that have been read. Of their files only hashes are held. */
  private static final class Notes {
    private final Set<String> known = new HashSet<>();
    private final Map<String, Taker> takers = new HashMap<>();
    private final KeyTable lastMillis = new KeyTable(0);

    synchronized void read(SharedFiles shared, Storage target) {
      for (SharedFiles.Stored stored : shared.notes()) {
        if (!known.contains(stored.location())) {
          stored.read().ifPresent(note -> add(stored.location(), note, target));
          known.add(stored.location());
        }
      }
    }

    private void add(String location, FileNote note, Storage target) {
      note.table().ifPresent(table -> takers.put(location, new Taker(table, note.time())));
      for (String file : note.files()) {
        lastMillis.merge(
            KeyTable.keyOf(target.canonical(file)), note.time().toEpochMilli(), Math::max);
      }
    }

    synchronized Optional<Instant> lastTime(String place) {
      long millis = lastMillis.get(KeyTable.keyOf(place));
      return millis == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(millis));
    }

    /** The locations of the notes that a table's moves wrote, the newest first. */
    synchronized List<String> of(TableKey table) {
      return takers.entrySet().stream()
          .filter(
              note ->
                  note.getValue().table().targetLocation().equals(table.targetLocation())
                      && note.getValue().table().uuid().equals(table.uuid()))
          .sorted(Map.Entry.comparingByValue(Comparator.comparing(Taker::time).reversed()))
          .map(Map.Entry::getKey)
          .toList();
    }

    synchronized void forget(String location) {
      known.remove(location);
      takers.remove(location);
    }

    /** By the locations of their notes. */
    synchronized Map<String, Taker> takers() {
      return Map.copyOf(takers);
    }
  }
}
