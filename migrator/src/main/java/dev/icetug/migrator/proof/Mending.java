package dev.icetug.migrator.proof;

import dev.icetug.core.IcetugException;
import dev.icetug.core.Progress;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.Checksum;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.FileVersion;
import dev.icetug.core.io.ProvenFile;
import dev.icetug.core.spill.Packer;
import dev.icetug.core.spill.SpillSorter;
import dev.icetug.core.spill.Unpacker;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.compare.Contents;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.core.table.VersionOrder;
import dev.icetug.migrator.state.CopyHistory;
import dev.icetug.migrator.state.KnownVersion;
import dev.icetug.migrator.state.StateSearch;
import dev.icetug.verifier.check.Checked;
import dev.icetug.verifier.findings.Finding.Side;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Findings;
import dev.icetug.verifier.findings.Verification.Outcome;
import dev.icetug.verifier.model.FileEntry;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.options.VerifyOptions.Level;
import dev.icetug.verifier.table.FileWalk;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Lifts a revocation without the source. A revocation voids the versions in a proof, but its
 * checksums still say what the source held. It is for one table.
 */
public final class Mending {
  private final Storage storage;
  private final RunContext context;
  private final Findings findings = new Findings();
  private final AtomicBoolean lacksChecksum = new AtomicBoolean();

  public Mending(Storage storage, RunContext context) {
    this.storage = storage;
    this.context = context;
  }

  /** Whether a check has read all of a table, and found it sound by itself. */
  public static boolean mayFollow(Checked check) {
    return check.outcome() == Outcome.PASS && check.level().includes(Level.BYTES) && !check.view();
  }

  /**
   * If the checked table is a revoked copy, this reads its copied files against their checksums.
   * Returns the check with what that has found.
   */
  public Checked after(Checked check, StateSearch states) {
    String file = check.totals().metadataFile();
    TableIdentity copy = Revocation.identityOf(storage, file).orElse(null);
    if (copy == null) {
      return check;
    }
    CopyHistory history = states.historyOf(copy);
    Proof proof = Proof.of(history).orElse(null);
    if (proof == null || proof.damage().isEmpty()) {
      return check;
    }
    check.findings().forEach(findings::addAll);
    Optional<KnownVersion> moved =
        history.newest().orElseThrow().versions().stream()
            .filter(KnownVersion::complete)
            .reduce((older, newer) -> newer)
            // An older version of the copy may not cite the file that was damaged.
            .filter(
                newest ->
                    !new VersionOrder(storage)
                        .isLater(
                            copy.uuid(),
                            newest.file(),
                            newest.lastUpdatedMillis(),
                            file,
                            copy.lastUpdatedMillis()));
    if (moved.isPresent() && proof.damage().get().isOfFileContents()) {
      compareFiles(file, moved.get(), proof);
      if (Outcome.of(findings.groups()) == Outcome.PASS && !lacksChecksum.get()) {
        lift(proof, moved.get());
      }
    }
    proof.warnOfDamage(context.warnings());
    return check.withFindings(findings.groups());
  }

  private void lift(Proof proof, KnownVersion moved) {
    try {
      proof.begin();
      proof.mendedByChecksums(moved);
    } catch (IcetugException e) {
      proof.warnNotSaved(e, context.warnings());
    }
  }

  private void compareFiles(String metadataFile, KnownVersion moved, Proof proof) {
    try (SpillSorter files = new SpillSorter();
        RecordTable records = proof.segments().everRecorded(context.warnings())) {
      findings.attempt(Side.TARGET, metadataFile, () -> list(metadataFile, moved, files));
      context.progress().begin("Comparing with the proof", Progress.UNKNOWN, Progress.UNKNOWN);
      context
          .parallel()
          .forEach(
              files.groups(),
              group -> {
                String file = new Unpacker(group.get(0)).text();
                findings.attempt(Side.TARGET, file, () -> compare(file, records));
                context.progress().advance(1, 0);
              });
    }
  }

  /** Lists the files that were copied, and all that cannot be shown to be later than the move. */
  private void list(String metadataFile, KnownVersion moved, SpillSorter files) {
    TableDocument now = read(metadataFile);
    Optional<TableDocument> then =
        TableIdentity.tryRead(storage, moved.file()).map(readable -> read(moved.file()));
    for (String file : now.statisticsFiles()) {
      if (then.isEmpty() || then.get().statisticsFiles().contains(file)) {
        files.add(new Packer().text(file).pack());
      }
    }
    new FileWalk(storage, context.parallel())
        .visit(
            now,
            new FileWalk.Visitor() {
              @Override
              public void file(String location) {}

              @Override
              public void entry(FileEntry entry, boolean current) {
                if (!entry.kind().isRewritten()
                    && (then.isEmpty() || !isLater(entry, then.get(), now))) {
                  files.add(new Packer().text(entry.path()).pack());
                }
              }
            });
  }

  private TableDocument read(String metadataFile) {
    return TableDocument.read(metadataFile, storage.open(metadataFile));
  }

  private static boolean isLater(FileEntry entry, TableDocument moved, TableDocument now) {
    Long sequence = entry.fileSequenceNumber();
    Long snapshot = entry.snapshotId();
    return (sequence != null
            && sequence > moved.root().findNumber("last-sequence-number").orElse(0L))
        || (snapshot != null
            && now.snapshots().containsKey(snapshot)
            && !moved.snapshots().containsKey(snapshot));
  }

  private void compare(String file, RecordTable records) {
    Optional<byte[]> record;
    synchronized (records) {
      record = records.get(FileRecords.bytesIdentity(storage.canonical(file)));
    }
    ProvenFile proven = record.map(found -> FileRecords.fileIn(found, file)).orElse(null);
    Checksum sum = proven == null ? null : proven.checksum().orElse(null);
    if (proven == null || sum == null) {
      if (proven == null || !hasProvenEtag(proven)) {
        noteNoChecksum(file);
      }
    } else if (!storage.file(file).map(FileInfo::length).equals(Optional.of(proven.length()))
        || !Contents.digest(storage, file, sum.algorithm()).equals(sum)) {
      findings.target(FindingCode.BYTES_DIFFER, file, "its bytes differ from those of its proof");
    }
  }

  /** The proof of a server-side copy has only its ETag, which for one part is usually an MD5. */
  private boolean hasProvenEtag(ProvenFile proven) {
    String md5 = Contents.digest(storage, proven.target(), "MD5").hex();
    return proven.copyVersion().equals(Optional.of(FileVersion.of(md5)));
  }

  private void noteNoChecksum(String file) {
    lacksChecksum.set(true);
    context
        .warnings()
        .add(
            Warnings.Code.PROOF_REVOKED,
            file,
            "The proof has no checksum of %s, so only verify against the source can lift its revocation."
                .formatted(file));
  }
}
