package dev.icetug.copy;

import static java.util.Objects.requireNonNull;

import dev.icetug.copy.TargetFileClassifier.TargetFileState;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.Checksum;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.WorkFolder;
import dev.icetug.core.storage.compare.Contents;
import dev.icetug.core.storage.compare.MarkerProbe;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;

/** Copies or adopts single files of a list, and counts what it did. Safe for concurrent use. */
final class FileCopier {
  private final Storage target;
  private final RunContext context;
  private final CopyOptions options;
  private final Journal journal;
  private final GoodCopies goodCopies;
  private final Backups backups;
  private final Backups damaged;
  private final SourceGuard guard;
  private final TargetFileClassifier classifier;
  private final Preserver preserver;
  private final FolderFlusher folders;
  private final Map<TargetFileState, LongAdder> outcomes = new EnumMap<>(TargetFileState.class);
  private final LongAdder bytes = new LongAdder();

  FileCopier(CopyList list, WorkFolder work, RunContext context, CopyOptions options) {
    this.target = list.sides().target();
    this.context = context;
    this.options = options;
    this.journal = new Journal(work, context.warnings());
    this.backups = new Backups(work, target);
    this.goodCopies = new GoodCopies(target, journal, options);
    this.damaged = Backups.ofDamage(work, target);
    this.guard = new SourceGuard(options.proof());
    this.classifier = new TargetFileClassifier(list, options, goodCopies, guard);
    this.preserver = new Preserver(list, options.preserve(), context.warnings());
    this.folders = new FolderFlusher(target);
    Arrays.stream(TargetFileState.values()).forEach(state -> outcomes.put(state, new LongAdder()));
  }

  Journal journal() {
    return journal;
  }

  GoodCopies goodCopies() {
    return goodCopies;
  }

  TargetFileClassifier classifier() {
    return classifier;
  }

  SourceGuard guard() {
    return guard;
  }

  Preserver preserver() {
    return preserver;
  }

  /** Makes the names of the files so far outlast a power cut, as their bytes do already. */
  void flushFolders() {
    folders.flush();
  }

  String backupFolder() {
    return backups.location();
  }

  void carryOut(Transfer file, TargetFileState state) {
    if (state != TargetFileState.ABSENT && !state.replaces()) {
      adopt(file, state);
      return;
    }
    try {
      long length = options.dryRun() ? classifier.sourceInfo(file).length() : write(file, state);
      countCopy(file, state, length);
      context.progress().advance(1, 0);
    } catch (IcetugException e) {
      // Another table that shares the file may have just copied it.
      if (e.code() != ErrorCode.CONFLICT
          || classifier.classifyAgain(file) != TargetFileState.GOOD_COPY) {
        throw e;
      }
      adopt(file, TargetFileState.GOOD_COPY);
    }
  }

  private void adopt(Transfer file, TargetFileState state) {
    if (state == TargetFileState.SOURCE_ITSELF) {
      context.warnings().add(Warnings.Code.SHARED_STORAGE, "", MarkerProbe.SHARED_FILES_WARNING);
    } else if (state == TargetFileState.GOOD_COPY && !options.dryRun()) {
      finishCopyOfOthers(file);
      goodCopies.adopted(file);
    }
    requireNonNull(outcomes.get(state)).increment();
    context.progress().advance(1, Math.max(0, file.size()));
  }

  void arrivedByDistCp(Transfer file, FileInfo copied, Optional<TaskCopy> report) {
    finishCopyOfOthers(file);
    goodCopies.writtenByJob(file, copied, report);
    countCopy(file, TargetFileState.ABSENT, copied.length());
  }

  /** A file that DistCp, another tool or a killed run wrote may lack its attributes, or a flush. */
  private void finishCopyOfOthers(Transfer file) {
    preserver.applyTo(file);
    target.flush(file.target());
    folders.add(file.target());
  }

  private void countCopy(Transfer file, TargetFileState state, long length) {
    requireNonNull(outcomes.get(state)).increment();
    bytes.add(length);
    if (file.size() >= 0 && file.size() != length) {
      context
          .warnings()
          .add(
              Warnings.Code.WRONG_RECORDED_SIZE,
              file.source(),
              "The source records %d bytes for %s, which has %d. It is copied whole, and the target records the same size."
                  .formatted(file.size(), file.source(), length));
    }
  }

  private long write(Transfer file, TargetFileState state) {
    boolean replace = state.replaces();
    if (file.kind().isRewritten()) {
      Contents.Known staged =
          new Contents.Known(file.from(), file.source(), classifier.sourceInfo(file));
      if (options.overwrite() == CopyOptions.Overwrite.NEVER) {
        guard.requireSameDeletes(file, staged, replace, preserver.originalOf(file));
      }
    }
    if (replace) {
      saveBeforeReplacing(file, state);
    }
    Optional<Checksum> expected = replace ? Optional.empty() : guard.expectedChecksum(file);
    StreamCopy.Copied copied;
    try {
      StreamCopy copy =
          new StreamCopy(
              file.from(),
              file.source(),
              preserver.targetFor(file),
              file.target(),
              replace ? WriteMode.REPLACE : WriteMode.CREATE,
              file.size(),
              context);

      // Some stores replace an object on a server-side copy whatever its condition, which could
      // lose a commit.
      copied =
          file.kind().publishes() || expected.isPresent()
              ? copy.runThroughThisProcess(options.bandwidth(), expected)
              : copy.run(options.bandwidth());
    } catch (IcetugException e) {
      throw e.code() == ErrorCode.MISSING_FILE ? TargetFileClassifier.missing(file) : e;
    }
    folders.add(file.target());
    if (file.kind().isRewritten()) {
      guard.noteRewritten(file, copied.info().length());
      copied.sent().ifPresent(goodCopies::rewritten);
    } else {
      goodCopies.written(file, copied, !replace);
    }
    options.ownFiles().written(file.planned(), replace);
    return copied.info().length();
  }

  private void saveBeforeReplacing(Transfer file, TargetFileState state) {
    FileInfo found = target.file(file.target()).orElse(null);
    if (found == null) {
      return;
    }
    guard.requireReplaceable(
        file, new Contents.Known(target, file.target(), found), preserver.originalOf(file));
    if (state == TargetFileState.TO_MEND) {
      damaged.saveDamaged(file.target(), file.kind(), context);
    } else {
      backups.save(file, context);
    }
  }

  /** On a store shared with the source, the hint is the source's and stays as it is. */
  void writeHint(Transfer hint, byte[] content) {
    boolean exists = target.file(hint.target()).isPresent();
    boolean upToDate = exists && Arrays.equals(target.read(hint.target()), content);
    if ((upToDate && options.preserve().isEmpty())
        || (exists && classifier.isSourceOriginal(hint.target()))) {
      return;
    }
    preserver.targetFor(hint).write(hint.target(), content, WriteMode.REPLACE);
    folders.add(hint.target());
  }

  CopyResult result() {
    long replaced = outcome(TargetFileState.TO_REPLACE) + outcome(TargetFileState.TO_MEND);
    return new CopyResult(
        outcome(TargetFileState.ABSENT) + replaced,
        bytes.sum(),
        outcome(TargetFileState.GOOD_COPY) + outcome(TargetFileState.BETTER_THAN_SOURCE),
        outcome(TargetFileState.SOURCE_ITSELF),
        replaced);
  }

  private long outcome(TargetFileState state) {
    return requireNonNull(outcomes.get(state)).sum();
  }
}
