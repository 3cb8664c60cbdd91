package dev.icetug.migrator.table;

import dev.icetug.copy.CopyRecorder;
import dev.icetug.copy.TargetFolder;
import dev.icetug.core.IcetugException;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.migrator.state.CopiedFiles;
import dev.icetug.migrator.state.CopiedFiles.Entry;
import dev.icetug.migrator.table.PruneOutcome.Amount;
import dev.icetug.migrator.table.PruneRule.Verdict;
import dev.icetug.verifier.spill.TextSet;
import dev.icetug.verifier.table.ReachedFiles;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Goes through the record of a table's copied files part by part, and deletes the files that are
 * due.
 */
final class Sweep {
  /** Parts with fewer entries are merged. */
  private static final int SMALL_PART = CopyRecorder.BATCH / 4;

  private record Judged(Entry entry, Verdict verdict, long size) {}

  private final OpenTable table;
  private final PruneRequest request;
  private final PruneRule rule;
  private final ReachedFiles reached;
  private final Runnable requireSourceTable;
  private final Storage target;
  private final Storage source;
  private final TextSet seen = new TextSet();
  private final TextSet tidied = new TextSet();
  private final List<PruneOutcome.File> listed = new ArrayList<>();
  private Amount due = Amount.NONE;
  private Amount waiting = Amount.NONE;
  private long stillAtSource;

  Sweep(
      OpenTable table,
      PruneRequest request,
      PruneRule rule,
      ReachedFiles reached,
      Runnable requireSourceTable) {
    this.table = table;
    this.request = request;
    this.rule = rule;
    this.reached = reached;
    this.requireSourceTable = requireSourceTable;
    this.target = table.sides().target();
    this.source = table.sides().source().withoutKept();
  }

  PruneOutcome run(List<CopiedFiles> records) {
    Optional<IcetugException> error = Optional.empty();
    try {
      records.forEach(this::sweep);
    } catch (IcetugException e) {
      error = Optional.of(e);
    }
    return outcome(error);
  }

  private synchronized PruneOutcome outcome(Optional<IcetugException> error) {
    listed.sort(Comparator.comparing(PruneOutcome.File::location));
    return new PruneOutcome(
        table.table().name(), due, waiting, stillAtSource, List.copyOf(listed), error);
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
    if (!entries.isEmpty()) {
      record.add(entries);
    }
    table.context().parallel().forEach(parts, record::delete);
    parts.clear();
    entries.clear();
  }

  /** Returns the entries that stay in the record. */
  private List<Entry> sweep(List<Entry> entries) {
    List<Judged> all =
        table
            .context()
            .parallel()
            .map(entries.stream().filter(entry -> seen.add(entry.target())).toList(), this::judge);
    List<Judged> toDelete = all.stream().filter(file -> file.verdict() == Verdict.DUE).toList();
    if (!toDelete.isEmpty()) {
      requireSourceTable.run();
    }
    table
        .context()
        .parallel()
        .forEach(
            toDelete,
            file -> {
              if (request.deletes()) {
                target.delete(file.entry().target());
              }
              count(file);
            });
    List<Entry> kept = new ArrayList<>();
    for (Judged file : all) {
      Entry entry = file.entry();
      switch (file.verdict()) {
        case IN_USE -> kept.add(entry.withUnreachableSince(Optional.empty()));
        case WAITING, STILL_AT_SOURCE -> {
          kept.add(entry.withUnreachableSince(Optional.of(rule.unreachableSince(entry))));
          count(file);
        }
        case ABSENT, DUE -> {}
      }
    }
    if (request.mode() == PruneRequest.Mode.DELETE_AND_TIDY) {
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

  private Judged judge(Entry entry) {
    Stores stores = new Stores();
    Verdict verdict = rule.judge(entry, reached.contains(entry.target()), stores);
    return new Judged(entry, verdict, stores.targetLength);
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
              file.entry().target(), file.size(), rule.unreachableSince(file.entry()), isDue));
    }
  }
}
