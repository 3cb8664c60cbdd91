package dev.icetug.migrator.scrub;

import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.io.Checksum;
import dev.icetug.core.io.FileVersion;
import dev.icetug.core.io.ProvenFile;
import dev.icetug.verifier.findings.Finding.Side;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Findings;
import java.util.List;
import java.util.Optional;

/** Reads single files of a replica, and says whether they hold what was copied. */
record FileScrub(
    ScrubStores stores, ThrottledReader reader, Findings findings, RunContext context) {

  /**
   * Returns the renewed proof. Nothing if the file is damaged, which is then a finding, or if there
   * is nothing to compare it with.
   */
  Optional<ProvenFile> run(String location, Optional<ProvenFile> proof) {
    Checksum proven = proof.flatMap(ProvenFile::checksum).orElse(null);
    if (proven == null) {
      return againstSource(location, proof);
    }
    ThrottledReader.Reading copy = readCopy(location, proven.algorithm()).orElse(null);
    if (copy == null) {
      return Optional.empty();
    }
    if (copy.length() != proof.orElseThrow().length() || !copy.checksum().equals(proven)) {
      findings.target(
          FindingCode.BYTES_DIFFER, location, "its bytes differ from those of its proof");
      return Optional.empty();
    }
    return Optional.of(proofOf(location, copy, proof.orElseThrow().sourceVersion()));
  }

  /** What a file holds now, which proves nothing yet. */
  Optional<ProvenFile> describe(String location) {
    return readCopy(location, Checksum.CRC32C)
        .map(copy -> proofOf(location, copy, Optional.empty()));
  }

  /** An original that is gone has been expired, and the next catch-up lets its copy go too. */
  private Optional<ProvenFile> againstSource(String location, Optional<ProvenFile> proof) {
    List<String> originals = stores.originalsOf(location);
    ThrottledReader.Reading copy =
        originals.isEmpty() ? null : readCopy(location, Checksum.CRC32C).orElse(null);
    if (copy == null) {
      return Optional.empty();
    }
    for (String file : originals) {
      ThrottledReader.Reading original =
          reader.read(stores.source(), file, Checksum.CRC32C, context.cancellation());
      if (original.ending().changed()) {
        return Optional.empty();
      }
      if (original.hasBytesOf(copy)) {
        return Optional.of(proofOf(location, copy, original.ending().version()));
      }
      if (proof.isPresent() && hasOnlySourceChanged(proof.get(), original, copy)) {
        throw IcetugException.damaged(
            file, "it has changed at the source since its copy was proven, and the copy has not");
      }
    }
    findings.target(
        FindingCode.BYTES_DIFFER, location, "its bytes differ from those of " + originals.get(0));
    return Optional.empty();
  }

  private static boolean hasOnlySourceChanged(
      ProvenFile proof, ThrottledReader.Reading original, ThrottledReader.Reading copy) {
    return proof.hasVersions()
        && proof.copyVersion().equals(copy.ending().version())
        && !proof.sourceVersion().equals(original.ending().version());
  }

  /** Nothing for a file that is lost, which is a finding, or that was written meanwhile. */
  private Optional<ThrottledReader.Reading> readCopy(String location, String algorithm) {
    try {
      return Optional.of(reader.read(stores.target(), location, algorithm, context.cancellation()))
          .filter(copy -> !copy.ending().changed());
    } catch (IcetugException e) {
      if (!Suspects.isSignOfDamage(e)) {
        throw e;
      }
      findings.unreadable(Side.TARGET, location, e);
      return Optional.empty();
    }
  }

  /**
   * A local copy is flushed first, since its proof must not outlive a power cut that it does not.
   */
  private ProvenFile proofOf(
      String location, ThrottledReader.Reading copy, Optional<FileVersion> sourceVersion) {
    if (stores.target().isLocal(location)) {
      stores.target().flush(location);
    }
    return new ProvenFile(
        location,
        copy.length(),
        Optional.of(copy.checksum()),
        sourceVersion,
        copy.ending().version());
  }
}
