package dev.icetug.verifier.compare;

import com.dynatrace.hash4j.hashing.HashValue128;
import dev.icetug.core.IcetugException;
import dev.icetug.core.io.Checksum;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.ProvenFile;
import dev.icetug.core.location.Locations;
import dev.icetug.core.plan.FileCounts;
import dev.icetug.core.plan.FileKind;
import dev.icetug.core.spill.Packer;
import dev.icetug.core.spill.SpillSorter;
import dev.icetug.core.spill.Unpacker;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.compare.Contents;
import dev.icetug.core.storage.compare.Contents.Comparison;
import dev.icetug.core.storage.compare.Contents.Known;
import dev.icetug.core.storage.compare.Prover;
import dev.icetug.verifier.findings.Finding.Side;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.VerifyOptions.Level;
import dev.icetug.verifier.spill.KeyTable;
import dev.icetug.verifier.table.FileProofs.Trust;
import dev.icetug.verifier.table.LiveTable;
import dev.icetug.verifier.work.FileWork;
import dev.icetug.verifier.work.WorkList;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;

/**
 * Compares the bytes of files that have the length of their copies, in this process or through a
 * job. Safe for concurrent use.
 */
public final class BytesCheck implements AutoCloseable {
  /** A source file and its copy, which both have this length. */
  record Pair(String source, String target, FileKind kind, long length) {
    static Pair of(byte[] record) {
      Unpacker in = new Unpacker(record);
      String target = in.text();
      return new Pair(in.text(), target, FileKind.valueOf(in.text()), in.number());
    }

    byte[] pack() {
      return new Packer().text(target).text(source).text(kind.name()).number(length).pack();
    }
  }

  private final VerifyContext comparison;
  private final ProvenFiles proven;
  private final SpillSorter deferred = new SpillSorter();
  private final KeyTable equalPairs = new KeyTable(0);
  private final FileCounts compared = new FileCounts();
  private final LongAdder byChecksum = new LongAdder();

  public BytesCheck(VerifyContext comparison, ProvenFiles proven) {
    this.comparison = comparison;
    this.proven = proven;
  }

  /** Returns whether the bytes were compared now, and are equal. */
  boolean compareOrDefer(Pair file, FileInfo source, FileInfo target) {
    if (comparison.options().job().isPresent()) {
      deferred.add(file.pack());
      return false;
    }
    return compareNow(file, source, target);
  }

  /** Counts a file that is known to be equal without a comparison. */
  void countEqual(Pair file) {
    count(file, new Comparison(true, false));
  }

  /** Adds each comparison that was left for a job. */
  public void addDeferredTo(WorkList work) {
    for (byte[] record : deferred) {
      work.addComparison(forJob(Pair.of(record)));
    }
  }

  private FileWork.Pair forJob(Pair file) {
    return new FileWork.Pair(
        file.source(),
        file.target(),
        file.length(),
        proven.trustFor(file.target()) == Trust.VERSIONS);
  }

  /** Whatever the job did not find equal is compared again here, which gives the usual findings. */
  public void finishDeferred(JobResults job) {
    comparison.run().parallel().forEach(deferred, record -> finish(Pair.of(record), job));
  }

  private void finish(Pair file, JobResults job) {
    Optional<Prover.Outcome> found = job.equalBytes(forJob(file));
    if (found.isPresent()) {
      count(file, keepProof(file, found.get()));
    } else {
      FileInfo lengthAlone =
          new FileInfo(Locations.name(file.target()), false, file.length(), "", "");
      compareNow(file, lengthAlone, lengthAlone);
    }
  }

  private boolean compareNow(Pair file, FileInfo source, FileInfo target) {
    Optional<LiveTable> live = comparison.source().live();
    Optional<Comparison> result =
        live.isPresent()
            ? compareLive(
                file,
                new Known(live.get().storage(), file.source(), source),
                new Known(comparison.target().storage(), file.target(), target))
            : compareWithBaseline(file);
    result.ifPresent(found -> count(file, found));
    return result.map(Comparison::equal).orElse(false);
  }

  private Optional<Comparison> compareWithBaseline(Pair file) {
    return comparison
        .fromSource(file.source(), () -> comparison.source().sha256(file.source()))
        .flatMap(
            saved ->
                comparison.fromTarget(
                    file.target(),
                    () ->
                        new Comparison(
                            saved.equals(comparison.target().sha256(file.target())), false)));
  }

  private Optional<Comparison> compareLive(Pair file, Known source, Known copy) {
    try {
      return Optional.of(keepProof(file, compare(source, copy)));
    } catch (IcetugException e) {
      if (isAbout(e, source) && !isAbout(e, copy)) {
        comparison.findings().unreadable(Side.SOURCE, file.source(), e);
      } else {
        comparison.findings().unreadable(Side.TARGET, file.target(), e);
      }
      return Optional.empty();
    }
  }

  /** A store names a file by its address, which a mount makes differ from its location. */
  private static boolean isAbout(IcetugException failure, Known file) {
    return failure.location().equals(file.location())
        || failure.location().equals(file.storage().address(file.location()));
  }

  /** The one choice between asking the stores, reading the copy, and reading both files. */
  private Prover.Outcome compare(Known source, Known copy) {
    return switch (proven.trustFor(copy.location())) {
      case VERSIONS -> Prover.compare(source, copy);
      case SOURCE_VERSION -> scrub(source, copy);
      case THIS_RUN, NOTHING -> Prover.byReading(source, copy);
    };
  }

  private Prover.Outcome scrub(Known source, Known copy) {
    Storage target = copy.storage();
    Optional<Checksum> proof =
        proven.standingInFor(source, copy.location()).flatMap(ProvenFile::checksum);
    if (proof.isEmpty()) {
      return Prover.byScrubbing(source.storage(), source.location(), target, copy.location());
    }
    Checksum now = Contents.digest(target, copy.location(), proof.get().algorithm());
    return new Prover.Outcome(new Comparison(now.equals(proof.get()), false), Optional.empty());
  }

  private Comparison keepProof(Pair file, Prover.Outcome found) {
    found.proof().ifPresent(proof -> proven.add(file.source(), proof));
    return found.comparison();
  }

  private void count(Pair file, Comparison found) {
    compared.add(file.kind(), file.length());
    byChecksum.add(found.byChecksum() ? 1 : 0);
    comparison.run().progress().advance(0, file.length());
    if (!found.equal()) {
      if (!proven.reportIfSourceIsDamaged(file.source(), file.target())) {
        comparison
            .findings()
            .target(
                FindingCode.BYTES_DIFFER,
                file.target(),
                "its bytes differ from those of " + file.source());
      }
    } else if (comparison.options().level().includes(Level.ROWS)) {
      synchronized (equalPairs) {
        equalPairs.merge(pairKey(file.source(), file.target()), 1, Math::max);
      }
    }
  }

  /** Whether the two files have been proven to hold the same bytes. Known at the level rows. */
  boolean foundEqual(String source, String target) {
    synchronized (equalPairs) {
      return equalPairs.get(pairKey(source, target)) != 0;
    }
  }

  private static HashValue128 pairKey(String source, String target) {
    return KeyTable.keyOf(source + "\n" + target);
  }

  /** {@code all} are the files that could have been compared. */
  Verification.Coverage coverageOf(FileCounts all) {
    return new Verification.Coverage(
        compared.files(),
        all.files(),
        compared.bytes(),
        all.bytes(),
        byChecksum.sum(),
        proven.reusedBytes());
  }

  @Override
  public void close() {
    deferred.close();
  }
}
