package dev.icetug.copy;

import dev.icetug.core.ErrorCollector;
import dev.icetug.core.Parallel;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.ProvenFile;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.compare.Contents.Known;
import dev.icetug.core.storage.compare.Prover;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Remembers which files that are not rewritten are good copies. A file goes into the caller's proof
 * where it can be proven, and otherwise into the journal. Safe for concurrent use.
 */
final class GoodCopies {
  private record Compared(FileInfo copy, ProvenFile proven, boolean remembered) {}

  private final Storage target;
  private final Journal journal;
  private final Optional<CopyProof> proof;
  private final boolean readsBack;
  private final ReadBacks readBacks;

  /** By target: the files that were found equal, and may still lack their attributes. */
  private final Map<String, Compared> compared = new ConcurrentHashMap<>();

  GoodCopies(Storage target, Journal journal, CopyOptions options) {
    this.target = target;
    this.journal = journal;
    this.proof = options.proof();
    this.readsBack = options.readBack() && proof.isPresent();
    this.readBacks = new ReadBacks(target, this::remember);
  }

  /** Whether the copy is known to be good although its source is gone. */
  boolean knowsCopyAlone(Transfer file, Known copy) {
    return earlier(file)
        .map(known -> Prover.holdsForCopy(known, copy))
        .orElseGet(() -> journal.knows(file, copy.info()));
  }

  /** Whether the journal has the file, and no proof says better. */
  boolean journalKnows(Transfer file, FileInfo copy) {
    return journal.knows(file, copy) && earlier(file).isEmpty();
  }

  /** Whether an earlier proof holds. If so, {@link #adopted} must follow. */
  boolean isProven(Transfer file, Known source, Known copy) {
    Optional<ProvenFile> holding = earlier(file).filter(known -> Prover.holds(known, source, copy));
    holding.ifPresent(known -> compared.put(file.target(), new Compared(copy.info(), known, true)));
    return holding.isPresent();
  }

  private Optional<ProvenFile> earlier(Transfer file) {
    return proof.flatMap(all -> all.earlier(file.target())).filter(ProvenFile::hasVersions);
  }

  /** For a file that was at the target already. {@link #adopted} must follow. */
  void foundEqual(Transfer file, FileInfo copy, Optional<ProvenFile> proven) {
    if (proof.isPresent() && proven.isPresent()) {
      compared.put(file.target(), new Compared(copy, proven.get(), false));
    } else {
      journal.add(file, copy);
    }
  }

  /** For a file that was found equal and has now been given its attributes. */
  void adopted(Transfer file) {
    Compared found = compared.remove(file.target());
    if (found == null) {
      return;
    }
    FileInfo copy = found.copy();
    ProvenFile proven = found.proven();
    // On a local disk a new mode or owner changes the version, just as a write does.
    if (target.isLocal(file.target())
        && !Prover.holdsForCopy(proven, new Known(target, file.target(), copy))) {
      proveByReading(file, copy, proven, false);
    } else if (!found.remembered()) {
      remember(file, copy, proven);
    }
  }

  /** For a file that this run has written, and that has its attributes. */
  void written(Transfer file, StreamCopy.Copied copied, boolean isNew) {
    ProvenFile sent = copied.sent().orElse(null);
    if (sent == null) {
      Optional<ProvenFile> byStores =
          readsBack
              ? Prover.withoutReading(
                  file.from(), file.source(), target, file.target(), copied.info().length())
              : Optional.empty();
      byStores.ifPresentOrElse(
          proven -> remember(file, copied.info(), proven), () -> journal.add(file, copied.info()));
    } else if (sent.copyVersion().isPresent()) {
      remember(file, copied.info(), sent);
    } else {
      proveByReading(file, copied.info(), sent, isNew);
    }
  }

  /** Keeps the checksum of a rewritten file. Its staged form is no source, and gives no version. */
  void rewritten(ProvenFile sent) {
    if (sent.checksum().isPresent() && proof.isPresent()) {
      proof
          .get()
          .addChecksum(
              new ProvenFile(
                  sent.target(),
                  sent.length(),
                  sent.checksum(),
                  Optional.empty(),
                  sent.copyVersion()));
    }
  }

  /** For a file that a DistCp job has written. Its task reports on it unless the job failed. */
  void writtenByJob(Transfer file, FileInfo copy, Optional<TaskCopy> report) {
    if (report.isEmpty()) {
      journal.add(file, copy);
    } else if (report.get().proven()) {
      remember(file, copy, report.get().sentTo(file.target()));
    } else {
      proveByReading(file, copy, report.get().sentTo(file.target()), true);
    }
  }

  private void proveByReading(Transfer file, FileInfo copy, ProvenFile expected, boolean isNew) {
    if (readsBack && expected.checksum().isPresent()) {
      readBacks.add(file, copy, expected, isNew);
    } else {
      // The checksum proves nothing yet, but will tell which side has changed if the two differ.
      proof.ifPresent(
          all ->
              all.addChecksum(
                  new ProvenFile(
                      expected.target(),
                      expected.length(),
                      expected.checksum(),
                      expected.sourceVersion(),
                      Optional.empty())));
      journal.add(file, copy);
    }
  }

  /** Ends the reading back of the files so far. */
  void finish(Parallel parallel, ErrorCollector refusals) {
    readBacks.finish(parallel, refusals);
  }

  /** Saves what is known so far. */
  void flush() {
    journal.flush();
    proof.ifPresent(CopyProof::flush);
  }

  private void remember(Transfer file, FileInfo copy, ProvenFile proven) {
    proof.ifPresent(all -> all.add(proven));
    if (proof.isEmpty() || !proven.hasVersions()) {
      journal.add(file, copy);
    }
  }
}
