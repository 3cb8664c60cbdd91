package dev.icetug.copy;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.io.Checksum;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.ProvenFile;
import dev.icetug.core.plan.FileKind;
import dev.icetug.core.storage.LostBytes;
import dev.icetug.core.storage.compare.Contents.Known;
import dev.icetug.core.storage.compare.ProvenContent;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Keeps damage at the source away from the target. A file that was copied before is written again
 * only from a source that still matches its proof. Safe for concurrent use.
 */
final class SourceGuard {
  private final Optional<CopyProof> proof;

  /** The earliest phase in which this copy has given a rewritten file another length. */
  private final AtomicInteger firstResizedPhase = new AtomicInteger(Integer.MAX_VALUE);

  SourceGuard(Optional<CopyProof> proof) {
    this.proof = proof;
  }

  private Optional<ProvenContent> provenContent(Transfer file) {
    return proof.flatMap(all -> all.provenContent(file.target()));
  }

  private Optional<ProvenContent> lostContent(Transfer file) {
    return file.kind().isRewritten()
        ? Optional.empty()
        : proof.flatMap(all -> all.lostContent(file.target()));
  }

  /** Whether a copy still holds what was proven or written. */
  boolean isIntact(Transfer file, Known copy) {
    try {
      return provenContent(file).filter(content -> content.isInCopy(copy)).isPresent();
    } catch (IcetugException e) {
      if (!LostBytes.areCauseOf(e)) {
        throw e;
      }
      return false;
    }
  }

  /**
   * For a file that is not rewritten, and differs from its copy. Returns true if only the source
   * has changed, and throws if both have.
   */
  boolean mustKeep(Transfer file, Known source, Known copy) {
    if (provenContent(file).filter(content -> !content.isInSource(source)).isEmpty()) {
      return false;
    }
    if (!isIntact(file, copy)) {
      throw damagedOnBothSides(file.source(), file.target());
    }
    return true;
  }

  /**
   * Refuses to replace an intact rewritten file, unless it must record another length of a file
   * that it cites. Any other difference comes from its original.
   */
  void requireReplaceable(Transfer file, Known copy, String original) {
    if (file.kind().isRewritten()
        && !file.kind().publishes()
        && firstResizedPhase.get() >= file.kind().phase()
        && isIntact(file, copy)) {
      throw new IcetugException(
          ErrorCode.DAMAGED_FILE,
          original,
          "%s is damaged at the source: it no longer rewrites to %s, which is unchanged since it was written and is kept."
              .formatted(original, file.target()),
          "Restore the source's file. If you changed it or the mappings on purpose, delete the"
              + " copy of it and add --overwrite.");
    }
  }

  /**
   * Refuses to write a position delete or a vector again with other bytes than it had, since it
   * might then delete other rows.
   */
  void requireSameDeletes(Transfer file, Known staged, boolean replaces, String original) {
    if (file.kind().phase() != FileKind.POSITION_DELETES.phase()) {
      return;
    }
    Optional<ProvenContent> written =
        proof.flatMap(
            all -> replaces ? all.provenContent(file.target()) : all.lostContent(file.target()));
    if (written
        .filter(content -> content.proof().checksum().isPresent() && !content.isInSource(staged))
        .isPresent()) {
      throw new IcetugException(
          ErrorCode.DAMAGED_FILE,
          original,
          "%s may be damaged at the source: it no longer rewrites to the bytes that %s had, so that file is not mended from it."
              .formatted(original, file.target()),
          "Restore the source's file. If it is sound, and the mappings or icetug's release have"
              + " changed, add --overwrite.");
    }
  }

  /** For a rewritten file that has just been written, before its checksum is recorded. */
  void noteRewritten(Transfer file, long length) {
    if (file.kind().phase() < FileKind.MANIFEST_LIST.phase()
        && proof
            .flatMap(all -> all.lostContent(file.target()))
            .filter(content -> content.proof().length() != length)
            .isPresent()) {
      firstResizedPhase.accumulateAndGet(file.kind().phase(), Math::min);
    }
  }

  /** Whether a job may copy a file that the target lacks. A job holds no file to its proof. */
  boolean suitsJob(Transfer file, FileInfo source) {
    return lostContent(file)
        .map(content -> content.hasVersionOf(new Known(file.from(), file.source(), source)))
        .orElse(true);
  }

  /**
   * For a file that the target lacks. Returns the checksum that the source must turn out to have
   * while it is copied. A proof without a CRC32C is checked at once.
   */
  Optional<Checksum> expectedChecksum(Transfer file) {
    ProvenContent content = lostContent(file).orElse(null);
    if (content == null) {
      return Optional.empty();
    }
    ProvenFile proven = content.proof();
    Optional<Checksum> crc =
        proven.checksum().filter(sum -> sum.algorithm().equals(Checksum.CRC32C));
    if (crc.isEmpty()) {
      FileInfo source =
          file.from().file(file.source()).orElseThrow(() -> TargetFileClassifier.missing(file));
      if (!content.isInSource(new Known(file.from(), file.source(), source))) {
        throw damagedOnBothSides(file.source(), file.target());
      }
    }
    return crc;
  }

  static IcetugException damagedOnBothSides(String source, String target) {
    return new IcetugException(
        ErrorCode.DAMAGED_FILE,
        source,
        "%s is damaged at the source: it no longer matches its proof, so its lost or damaged copy %s cannot be mended from it."
            .formatted(source, target),
        "Restore the source's file and run the command again. If you changed it on purpose, copy"
            + " it to the target yourself.");
  }
}
