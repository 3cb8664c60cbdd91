package dev.icetug.migrator.scrub;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Progress;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.Checksum;
import dev.icetug.core.io.FileVersion;
import dev.icetug.core.io.ProvenFile;
import dev.icetug.core.spill.Packer;
import dev.icetug.core.spill.SpillSorter;
import dev.icetug.core.spill.Unpacker;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.migrator.proof.Proof;
import dev.icetug.migrator.proof.ScrubLedger;
import dev.icetug.verifier.Verifier;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.Equivalence;
import dev.icetug.verifier.options.StagedMetadata;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.table.RememberedReads;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Proves the rewritten files that have no checksum on record. Their bytes differ from their
 * originals', so only the verifier can compare them. Their checksums are taken before it runs, and
 * count if it passes. Files may be added from many threads.
 */
final class RewrittenFiles implements AutoCloseable {
  private final SpillSorter files = new SpillSorter();
  private final AtomicLong count = new AtomicLong();

  void add(String location) {
    files.add(new Packer().text(location).pack());
    count.incrementAndGet();
  }

  long count() {
    return count.get();
  }

  /**
   * Returns whether the files are proven now. If the source's maintenance has removed a part of the
   * held version, they wait for a slice of a later one.
   *
   * @throws IcetugException if the comparison fails for another reason
   */
  boolean prove(HeldCopy held, FileScrub scrub, ScrubLedger ledger) {
    try {
      return compareAndRenew(held, scrub, ledger);
    } catch (IcetugException e) {
      if (e.code() == ErrorCode.MISSING_FILE && scrub.stores().hasSourceMovedOn()) {
        return false;
      }
      throw e;
    }
  }

  private boolean compareAndRenew(HeldCopy held, FileScrub scrub, ScrubLedger ledger) {
    RunContext context = scrub.context();
    try (SpillSorter described = new SpillSorter()) {
      context
          .parallel()
          .forEach(
              files,
              file ->
                  scrub
                      .describe(new Unpacker(file).text())
                      .ifPresent(found -> described.add(pack(found))));
      Verification check = compare(held, scrub.stores(), context);
      check.findings().forEach(scrub.findings()::addAll);
      if (Proof.isDamage(check.findings())) {
        return false;
      }
      if (check.outcome() != Verification.Outcome.PASS) {
        throw new IcetugException(
            check.codes().contains(FindingCode.SOURCE_UNREADABLE)
                ? ErrorCode.MISSING_FILE
                : ErrorCode.STORAGE_FAILURE,
            held.file(),
            "Cannot compare %s with its source. %s."
                .formatted(held.file(), check.firstProblem().orElse("The check was incomplete")),
            "");
      }
      described.forEach(file -> ledger.renew(unpack(file), context.clock().wallTime()));
      return true;
    }
  }

  /** The source's owners and modes may have changed since the copy, which is no damage. */
  private static Verification compare(HeldCopy held, ScrubStores stores, RunContext context) {
    Equivalence moved =
        stores
            .setup()
            .request()
            .verifyOptions(held.table().orElseThrow().map())
            .build()
            .equivalence();
    VerifyOptions options =
        VerifyOptions.builder(moved.toBuilder().preserve(Set.of()).build())
            .level(VerifyOptions.Level.STRUCTURE)
            .build();
    return new Verifier(
            new StoragePair(stores.source(), stores.target()),
            new RunContext(context.parallel(), Progress.SILENT, new Warnings(), context.clock()),
            options,
            RememberedReads.never())
        .compare(held.sourceFile(), held.file(), StagedMetadata.NONE);
  }

  private static byte[] pack(ProvenFile file) {
    Packer record =
        new Packer()
            .text(file.target())
            .number(file.length())
            .text(file.checksum().orElseThrow().hex());
    file.copyVersion().ifPresent(version -> record.number(version.hash()));
    return record.pack();
  }

  private static ProvenFile unpack(byte[] record) {
    Unpacker in = new Unpacker(record);
    return new ProvenFile(
        in.text(),
        in.number(),
        Optional.of(new Checksum(Checksum.CRC32C, in.text())),
        Optional.empty(),
        in.hasMore() ? Optional.of(new FileVersion(in.number())) : Optional.empty());
  }

  @Override
  public void close() {
    files.close();
  }
}
