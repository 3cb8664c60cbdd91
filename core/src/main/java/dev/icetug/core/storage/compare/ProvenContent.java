package dev.icetug.core.storage.compare;

import dev.icetug.core.io.Checksum;
import dev.icetug.core.io.FileVersion;
import dev.icetug.core.io.ProvenFile;
import dev.icetug.core.storage.compare.Contents.Known;
import java.util.Optional;

/**
 * Tells which side still holds what a proof describes. It reads the file against the proof's
 * checksum. For a proof without one, the file must still have its proven version.
 */
public record ProvenContent(ProvenFile proof) {
  /** Nothing for a proof that has neither a checksum nor versions to go by. */
  public static Optional<ProvenContent> of(ProvenFile proof) {
    return proof.checksum().isPresent() || proof.hasVersions()
        ? Optional.of(new ProvenContent(proof))
        : Optional.empty();
  }

  public boolean isInSource(Known source) {
    return isIn(source, proof.sourceVersion());
  }

  public boolean isInCopy(Known copy) {
    return isIn(copy, proof.copyVersion());
  }

  /** Whether the source has not been written since the proof. It may still have decayed. */
  public boolean hasVersionOf(Known source) {
    return source.info().length() == proof.length()
        && proof.sourceVersion().isPresent()
        && proof.sourceVersion().equals(source.version());
  }

  private boolean isIn(Known file, Optional<FileVersion> provenVersion) {
    if (file.info().length() != proof.length()) {
      return false;
    }
    Checksum sum = proof.checksum().orElse(null);
    return sum == null
        ? provenVersion.equals(file.version())
        : Contents.digest(file.storage(), file.location(), sum.algorithm()).equals(sum);
  }
}
