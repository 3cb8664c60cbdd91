package dev.icetug.migrator.prune;

import dev.icetug.copy.CopyRecorder;
import dev.icetug.copy.TargetFolder;
import dev.icetug.core.IcetugException;
import dev.icetug.core.JsonObject;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.migrator.prune.PruneOutcome.Amount;
import dev.icetug.migrator.prune.PruneRule.Verdict;
import dev.icetug.migrator.state.AuditEvent;
import dev.icetug.migrator.state.CopiedFiles;
import dev.icetug.migrator.state.CopiedFiles.Entry;
import dev.icetug.migrator.state.TableAudit;
import dev.icetug.migrator.table.OpenTable;
import dev.icetug.verifier.spill.TextSet;
import dev.icetug.verifier.table.ReachedFiles;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Goes through the record of a table's copied files part by part, and deletes the files that are
 * due.
 */
final class Sweep {
  /** Parts with fewer entries are merged. */
  private static final int SMALL_PART = CopyRecorder.BATCH / 4;

  /**
   * One file and its verdict.
   *
   * @param entry as it is to stay in the record
   * @param sharedAt when a move last took it up, or another table was found to use it
   * @param awaitsOthers whether the verdict holds only if no other table needs the file
   */
  private record Judged(
      Entry entry, Verdict verdict, long size, Optional<Instant> sharedAt, boolean awaitsOthers) {}

  private final OpenTable table;
  private final PruneSettings request;
  private final PruneRule rule;
  private final ReachedFiles reached;
  private final DueFiles dueFiles;
  private final Runnable requireSourceTable;
  private final TableAudit audit;
  private final Storage target;
  private final Storage source;
  private final TextSet seen = new TextSet();
  private final TextSet repeated = new TextSet();
  private final TextSet awaited = new TextSet();
  private final TextSet tidied = new TextSet();
  private final List<PruneOutcome.File> listed = new ArrayList<>();
  private Amount due = Amount.NONE;
  private Amount waiting = Amount.NONE;
  private long stillAtSource;
  private long usedByOthers;

  Sweep(
      OpenTable table,
      PruneSettings request,
      PruneRule rule,
      ReachedFiles reached,
      DueFiles dueFiles,
      Runnable requireSourceTable,
      TableAudit audit) {
    this.audit = audit;
    this.table = table;
    this.request = request;
    this.rule = rule;
    this.reached = reached;
    this.dueFiles = dueFiles;
    this.requireSourceTable = requireSourceTable;
    this.target = table.sides().target();
    this.source = table.sides().source().withoutKept();
  }

  PruneOutcome run(List<CopiedFiles> records) {
    Optional<IcetugException> error = Optional.empty();
    try {
      if (request.deletes()) {
        // How far a killed run came is not known, so its event keeps the figures that it planned.
        audit.settle(AuditEvent.Kind.PRUNED, intent -> true);
      }
      findRepeated(records);
      records.forEach(this::sweep);
    } catch (IcetugException e) {
      error = Optional.of(e);
    }
    return outcome(error);
  }

  private synchronized PruneOutcome outcome(Optional<IcetugException> error) {
    listed.sort(Comparator.comparing(PruneOutcome.File::location));
    return new PruneOutcome(
        table.table().name(),
        request.deletes(),
        due,
        waiting,
        stillAtSource,
        usedByOthers,
        List.copyOf(listed),
        error);
  }

  /** A file that was deleted and copied again has two entries, and the older must not decide. */
  private void findRepeated(List<CopiedFiles> records) {
    TextSet once = new TextSet();
    for (CopiedFiles record : records) {
      for (String part : record.parts()) {
        for (Entry entry : record.read(part, new Warnings()).orElse(List.of())) {
          if (!once.add(entry.target())) {
            repeated.add(entry.target());
          }
          if (entry.versionMillis() > rule.currentMillis()) {
            awaited.add(entry.target());
          }
        }
      }
    }
  }

  private void sweep(CopiedFiles record) {
    List<Entry> remaining = new ArrayList<>();
    List<String> replaced = new ArrayList<>();
    for (String part : record.parts()) {
      Optional<List<Entry>> entries = record.read(part, table.context().warnings());
      if (entries.isEmpty()) {
        continue;
      }
      List<Entry> kept = sweep(entries.get());
      if (request.deletes() && (kept.size() < SMALL_PART || !kept.equals(entries.get()))) {
        remaining.addAll(kept);
        replaced.add(part);
      }
      if (remaining.size() >= CopyRecorder.BATCH) {
        replace(record, replaced, remaining);
      }
    }
    replace(record, replaced, remaining);
  }

  /** Writes first and deletes second, so that a kill loses no entry. It empties both lists. */
  private void replace(CopiedFiles record, List<String> parts, List<Entry> entries) {
    table.context().cancellation().check();
    if (!entries.isEmpty()) {
      record.add(entries);
    }
    table.context().parallel().forEach(parts, record::delete);
    parts.clear();
    entries.clear();
  }

  /** Returns the entries that stay in the record. */
  private List<Entry> sweep(List<Entry> entries) {
    List<Entry> distinct =
        entries.stream()
            .filter(
                entry ->
                    entry.versionMillis() > rule.currentMillis()
                        || !awaited.contains(entry.target()))
            .filter(entry -> seen.add(entry.target()))
            .toList();
    List<Judged> all = table.context().parallel().map(distinct, this::judge);
    Set<String> needed = neededByOthers(all);
    Set<String> gone =
        delete(
            all.stream()
                .filter(file -> file.verdict() == Verdict.DUE)
                .filter(file -> !needed.contains(file.entry().target()))
                .toList());
    List<Entry> kept = new ArrayList<>();
    for (Judged file : all) {
      Entry entry = file.entry();
      if (file.verdict() == Verdict.ABSENT || gone.contains(entry.target())) {
        continue;
      }
      if (file.verdict() == Verdict.DUE || needed.contains(entry.target())) {
        kept.add(entry.withUnreachableSince(Optional.empty()));
        usedByOthers++;
        continue;
      }
      kept.add(entry);
      if (file.verdict() != Verdict.IN_USE) {
        count(file);
      }
    }
    if (request.mode() == PruneSettings.Mode.DELETE_AND_TIDY) {
      tidyFoldersOf(entries);
    }
    return kept;
  }

  private void tidyFoldersOf(List<Entry> entries) {
    List<String> folders = new ArrayList<>();
    for (Entry entry : entries) {
      String folder = Locations.parent(entry.target());
      if (tidied.add(folder)) {
        folders.add(folder);
      }
    }
    table
        .context()
        .parallel()
        .forEach(folders, folder -> TargetFolder.removeTemporaryFiles(target, folder));
  }

  /** The other tables are read only if their answer decides something. */
  private Set<String> neededByOthers(List<Judged> all) {
    List<String> files =
        all.stream().filter(Judged::awaitsOthers).map(file -> file.entry().target()).toList();
    if (files.isEmpty()) {
      return Set.of();
    }
    Set<String> needed = dueFiles.neededByOthers(files);
    requireSourceTable.run();
    if (request.deletes()) {
      dueFiles.noteNeeded(needed);
    }
    return needed;
  }

  /** Returns the files that are gone, or that would be. */
  private Set<String> delete(List<Judged> files) {
    Map<String, Judged> byTarget = new LinkedHashMap<>();
    Map<String, Optional<Instant>> sharedAt = new LinkedHashMap<>();
    for (Judged file : files) {
      byTarget.put(file.entry().target(), file);
      sharedAt.put(file.entry().target(), file.sharedAt());
    }
    if (files.isEmpty() || !request.deletes()) {
      files.forEach(this::count);
      return byTarget.keySet();
    }
    TableAudit.Intent intent = audit.intend(pruned(files));
    Queue<Judged> deleted = new ConcurrentLinkedQueue<>();
    Set<String> gone = ConcurrentHashMap.newKeySet();
    dueFiles.whileReserved(
        sharedAt,
        location -> {
          // Reading the other tables may have taken long, so the stores are asked once more.
          Judged file = Objects.requireNonNull(byTarget.get(location));
          Verdict verdict = rule.forSharedFile().judge(file.entry(), false, new Stores());
          if (verdict == Verdict.DUE) {
            target.delete(location);
            deleted.add(file);
            count(file);
          }
          if (verdict == Verdict.DUE || verdict == Verdict.ABSENT) {
            gone.add(location);
          }
        });
    if (deleted.isEmpty()) {
      intent.abandoned();
    } else {
      intent.done(pruned(deleted));
    }
    return gone;
  }

  private AuditEvent pruned(Collection<Judged> files) {
    AuditEvent event =
        AuditEvent.of(
            AuditEvent.Kind.PRUNED,
            table.table().name(),
            new JsonObject()
                .put("files", (long) files.size())
                .put("bytes", files.stream().mapToLong(Judged::size).sum())
                .put("target_location", table.table().key().targetLocation()));
    return table.isReplica() ? event.asRoutine() : event;
  }

  private Judged judge(Entry recorded) {
    String location = recorded.target();
    Optional<Instant> sharedAt = dueFiles.lastShared(location);
    Optional<Instant> noted =
        recorded
            .unreachableSince()
            .filter(time -> !repeated.contains(location))
            .filter(time -> sharedAt.isEmpty() || time.isAfter(sharedAt.get()));
    Entry entry = recorded.withUnreachableSince(noted);
    PruneRule applied = sharedAt.isPresent() ? rule.forSharedFile() : rule;
    Stores stores = new Stores();
    Verdict verdict = applied.judge(entry, reached.contains(location), stores);
    // The grace period of a shared file starts when no other table is found to need it.
    boolean unstarted = sharedAt.isPresent() && noted.isEmpty();
    boolean hasNoTime =
        verdict == Verdict.IN_USE || (unstarted && verdict == Verdict.STILL_AT_SOURCE);
    return new Judged(
        entry.withUnreachableSince(
            hasNoTime ? Optional.empty() : Optional.of(applied.unreachableSince(entry))),
        verdict,
        stores.targetLength,
        sharedAt,
        verdict == Verdict.DUE || (unstarted && verdict == Verdict.WAITING));
  }

  /** Answers for one file, and keeps its length. */
  private final class Stores implements PruneRule.Lookups {
    private long targetLength;

    @Override
    public boolean isAtTarget(String location) {
      Optional<FileInfo> found = target.file(location);
      targetLength = found.map(FileInfo::length).orElse(0L);
      return found.isPresent();
    }

    @Override
    public boolean isAtSource(String location) {
      return source.stat(location).isPresent();
    }
  }

  private synchronized void count(Judged file) {
    if (file.verdict() == Verdict.STILL_AT_SOURCE) {
      stillAtSource++;
      return;
    }
    boolean isDue = file.verdict() == Verdict.DUE;
    if (isDue) {
      due = due.plus(new Amount(1, file.size()));
    } else {
      waiting = waiting.plus(new Amount(1, file.size()));
    }
    if (listed.size() < request.listed()) {
      listed.add(
          new PruneOutcome.File(
              file.entry().target(),
              file.size(),
              file.entry().unreachableSince().orElseThrow(),
              isDue));
    }
  }
}
