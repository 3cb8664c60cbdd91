package dev.icetug.migrator.source;

import dev.icetug.core.location.Locations;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.migrator.source.SourceHistory.Version;
import dev.icetug.rewriter.metadata.RecordedSize;
import dev.icetug.rewriter.metadata.TableOutline;
import dev.icetug.rewriter.metadata.TableOutline.LogEntry;
import dev.icetug.rewriter.metadata.TableOutline.Snapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;

/** A table's metadata folder in memory, whose writers commit at random and have wrong clocks. */
final class ModelTable {
  static final String CLEANUP = "write.metadata.delete-after-commit.enabled";

  /** What a commit does. */
  enum Kind {
    APPEND,
    STAGE,
    PROPERTY,
    COLUMN,
    TAG,
    ROLLBACK,
    EXPIRE,
    UPGRADE,
    CLEANUP_ON,
    CLEANUP_OFF
  }

  /** A version, and the truth about where it came from. */
  record Commit(Version version, Kind kind, Optional<Commit> parent) {
    /** This commit and those before it, newest first. */
    List<Commit> line() {
      List<Commit> line = new ArrayList<>();
      for (Optional<Commit> at = Optional.of(this); at.isPresent(); at = at.get().parent()) {
        line.add(at.get());
      }
      return line;
    }

    TableOutline outline() {
      return version.outline();
    }

    long number() {
      return MetadataFiles.version(version.name());
    }

    boolean cleansUp() {
      return Boolean.parseBoolean(outline().properties().get(CLEANUP));
    }
  }

  private final Random random;
  private final boolean hadoopNames;
  private final int logLength;
  private final Map<String, TableOutline> files = new HashMap<>();
  private long ticks = 1_000_000;
  private Commit current;

  ModelTable(Random random) {
    this.random = random;
    this.hadoopNames = random.nextInt(4) == 0;
    this.logLength = 1 + random.nextInt(4);
    Map<String, String> properties = Map.of(CLEANUP, Boolean.toString(random.nextBoolean()));
    TableOutline first =
        new TableOutline(
            1 + random.nextInt(3),
            "uuid",
            "/t",
            time(),
            0,
            1,
            TableOutline.NO_SNAPSHOT,
            List.of(),
            Map.of(),
            List.of(),
            List.of(),
            properties);
    this.current = new Commit(new Version(file(1), first), Kind.PROPERTY, Optional.empty());
    files.put(current.version().file(), first);
  }

  Commit current() {
    return current;
  }

  boolean has(Commit commit) {
    return commit.outline().equals(files.get(commit.version().file()));
  }

  SourceHistory history() {
    SourceFolder folder =
        new SourceFolder(
            "/t",
            file -> Optional.ofNullable(files.get(file)),
            () -> files.keySet().stream().map(Locations::name).sorted().toList(),
            version -> false);
    return new SourceHistory(current.version(), folder, Optional.empty());
  }

  /** Commits to the source, and cleans up as Iceberg does. */
  void commit(int count) {
    for (int i = 0; i < count; i++) {
      Commit next = onTopOf(current);
      files.put(next.version().file(), next.outline());
      for (LogEntry entry : current.outline().metadataLog()) {
        if (next.cleansUp() && !next.outline().metadataLog().contains(entry)) {
          files.remove(entry.file());
        }
      }
      current = next;
    }
  }

  /** A Hadoop table goes back only by losing its later files. */
  void restore(Commit earlier) {
    if (hadoopNames) {
      files
          .keySet()
          .removeIf(file -> MetadataFiles.version(Locations.name(file)) > earlier.number());
    }
    files.put(earlier.version().file(), earlier.outline());
    current = earlier;
  }

  /** A commit that is written to no folder, as one at a target is. */
  Commit onTopOf(Commit base) {
    TableOutline before = base.outline();
    Kind kind = random.nextInt(3) == 0 ? Kind.APPEND : any(List.of(Kind.values()));
    long time = time();
    int format = before.formatVersion();
    long sequence = before.lastSequenceNumber();
    long columns = before.lastColumnId();
    long head = before.currentSnapshotId();
    List<Snapshot> snapshots = new ArrayList<>(before.snapshots());
    Map<String, Long> refs = new HashMap<>(before.refs());
    Map<String, String> properties = new HashMap<>(before.properties());
    switch (kind) {
      case APPEND, STAGE -> {
        sequence += format > 1 ? 1 : 0;
        snapshots.add(
            new Snapshot(
                ticks,
                head,
                sequence,
                time,
                Optional.of("/t/snap-" + ticks),
                List.of(),
                0,
                RecordedSize.UNKNOWN));
        head = kind == Kind.APPEND ? ticks : head;
      }
      case PROPERTY -> properties.put("k", Long.toString(ticks));
      case COLUMN -> columns++;
      case TAG -> {
        if (!snapshots.isEmpty()) {
          refs.put("tag", any(snapshots).id());
        }
      }
      case ROLLBACK -> head = snapshots.isEmpty() ? head : any(snapshots).id();
      case EXPIRE ->
          snapshots.removeIf(one -> !refs.containsValue(one.id()) && random.nextInt(4) > 0);
      case UPGRADE -> format = Math.min(3, format + 1);
      case CLEANUP_ON, CLEANUP_OFF ->
          properties.put(CLEANUP, Boolean.toString(kind == Kind.CLEANUP_ON));
    }
    if (head != TableOutline.NO_SNAPSHOT) {
      refs.put("main", head);
    }
    List<LogEntry> log = new ArrayList<>(before.metadataLog());
    log.add(new LogEntry(base.version().file(), before.lastUpdatedMillis()));
    TableOutline next =
        new TableOutline(
            format,
            "uuid",
            "/t",
            time,
            sequence,
            columns,
            head,
            snapshots,
            refs,
            log.subList(Math.max(0, log.size() - logLength), log.size()),
            List.of(),
            properties);
    return new Commit(new Version(file(base.number() + 1), next), kind, Optional.of(base));
  }

  <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** No two commits get the same millisecond. */
  private long time() {
    return ++ticks + any(List.of(0L, 0L, 55_000L, -55_000L));
  }

  private String file(long number) {
    return "/t/"
        + (hadoopNames ? "v" + number : "%05d-%d".formatted(number, ticks))
        + ".metadata.json";
  }
}
