package dev.icetug.verifier.compare;

import dev.icetug.core.IcetugException;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.ProvenFile;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.compare.Contents.Known;
import dev.icetug.core.storage.compare.ProvenContent;
import dev.icetug.core.storage.compare.Prover;
import dev.icetug.verifier.findings.Finding.Side;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Reuse;
import dev.icetug.verifier.model.FileEntry;
import dev.icetug.verifier.options.VerifyOptions.Level;
import dev.icetug.verifier.rows.RowDigest;
import dev.icetug.verifier.rows.ScanTask;
import dev.icetug.verifier.spill.KeyTable;
import dev.icetug.verifier.table.FileProofs;
import dev.icetug.verifier.table.FileProofs.Dated;
import dev.icetug.verifier.table.FileProofs.Trust;
import dev.icetug.verifier.table.LiveTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.slf4j.LoggerFactory;

/** Decides which files of one comparison their proof still covers. Safe for concurrent use. */
public final class ProvenFiles {
  /** The stamp of a file that was looked at and has no proof. Those of proofs are odd. */
  private static final long UNPROVEN = 2;

  private final VerifyContext comparison;
  private final FileProofs proofs;

  /** For each copy, a hash of the proof that holds for it now. Kept at the level rows. */
  private final KeyTable stamps = new KeyTable(0);

  private Reuse bytes = Reuse.NONE;
  private Reuse rows = Reuse.NONE;
  private volatile boolean sourceIsDamaged;

  public ProvenFiles(VerifyContext comparison, FileProofs proofs) {
    this.comparison = comparison;
    this.proofs = comparison.source().live().isPresent() ? proofs : FileProofs.NONE;
  }

  /** The trust for one copy, which is none if a check has found it damaged. */
  Trust trustFor(String target) {
    return proofs.isDoubted(target) ? Trust.NOTHING : proofs.trust();
  }

  /** Keeps the checksum of a rewritten file that the table still has. */
  public void keep(String target) {
    proofs.keep(target);
  }

  /**
   * For a file that differs from its copy: whether the copy still matches their proof and the
   * source does not. If so, that is reported as damage at the source.
   */
  boolean reportIfSourceIsDamaged(String source, String target) {
    ProvenContent content = proofs.provenContent(target).orElse(null);
    if (content == null || !comparison.scope().map().mapOrKeep(source).equals(target)) {
      return false;
    }
    boolean damaged =
        holdsNow(Side.TARGET, target, content::isInCopy).orElse(false)
            && !holdsNow(Side.SOURCE, source, content::isInSource).orElse(false);
    if (damaged) {
      sourceIsDamaged = true;
      comparison
          .findings()
          .add(
              FindingCode.SOURCE_UNREADABLE,
              Side.SOURCE,
              source,
              "it is damaged at the source: it no longer matches its proof, and its copy %s still does"
                  .formatted(target));
    }
    return damaged;
  }

  /** Whether a source file has been reported as damaged. */
  public boolean foundSourceDamaged() {
    return sourceIsDamaged;
  }

  /** Whether a copy whose source is gone is known to hold other bytes than were proven. */
  boolean contradicts(String target) {
    return proofs
        .provenContent(target)
        .filter(content -> content.proof().checksum().isPresent())
        .flatMap(content -> holdsNow(Side.TARGET, target, content::isInCopy))
        .equals(Optional.of(false));
  }

  /** Nothing for a file that is gone or cannot be read. */
  private Optional<Boolean> holdsNow(Side side, String location, Predicate<Known> test) {
    return comparison
        .findings()
        .read(
            side,
            location,
            () ->
                comparison
                    .side(side)
                    .file(location)
                    .map(info -> test.test(known(side, location, info))))
        .flatMap(answer -> answer);
  }

  /** The proof that makes reading a file and its copy needless. */
  Optional<Dated<ProvenFile>> covering(
      String source, FileInfo sourceInfo, String target, FileInfo copy) {
    return covering(source, sourceInfo, target, copy, comparison.verified().isEmpty());
  }

  private Optional<Dated<ProvenFile>> covering(
      String source, FileInfo sourceInfo, String target, FileInfo copy, boolean searchAll) {
    if (proofs.trust() == Trust.SOURCE_VERSION) {
      return Optional.empty();
    }
    return proofs
        .file(target, searchAll)
        .filter(
            found ->
                holds(
                    found,
                    known(Side.SOURCE, source, sourceInfo),
                    known(Side.TARGET, target, copy)));
  }

  /** On a store without versions, a proof is good only right after the copy that made it. */
  private static boolean holds(Dated<ProvenFile> found, Known source, Known copy) {
    ProvenFile proof = found.proof();
    if (!found.justCopied()) {
      return Prover.holds(proof, source, copy);
    }
    return proof.length() == source.info().length()
        && proof.length() == copy.info().length()
        && (proof.sourceVersion().isEmpty() || proof.sourceVersion().equals(source.version()))
        && (proof.copyVersion().isEmpty() || proof.copyVersion().equals(copy.version()));
  }

  /** The proof whose checksum stands in for an unchanged source, where only copies are read. */
  Optional<ProvenFile> standingInFor(Known source, String target) {
    if (proofs.trust() != Trust.SOURCE_VERSION) {
      return Optional.empty();
    }
    return proofs
        .file(target, true)
        .map(Dated::proof)
        .filter(
            proof ->
                proof.checksum().isPresent()
                    && proof.length() == source.info().length()
                    && proof.sourceVersion().isPresent()
                    && proof.sourceVersion().equals(source.version()));
  }

  private Known known(Side side, String location, FileInfo info) {
    return new Known(comparison.side(side).live().orElseThrow().storage(), location, info);
  }

  /** Counts a file that was not read. */
  synchronized void use(String source, Dated<ProvenFile> found) {
    bytes = bytes.plus(reuseOf(found, found.proof().length()));
    stamp(source, found.proof());
  }

  /**
   * Keeps the proof of a file that was compared now. A local copy is flushed first, since its proof
   * must not outlive a power cut that it does not.
   */
  void add(String source, ProvenFile proof) {
    Storage target = comparison.target().storage();
    if (!proofs.equals(FileProofs.NONE) && target.isLocal(proof.target())) {
      target.flush(proof.target());
    }
    proofs.add(proof);
    stamp(source, proof);
  }

  private static Reuse reuseOf(Dated<?> found, long length) {
    return found.justCopied()
        ? new Reuse(0, 0, Optional.empty(), 1, length)
        : new Reuse(1, length, Optional.of(found.time()), 0, 0);
  }

  private void stamp(String source, ProvenFile proof) {
    if (comparison.options().level().includes(Level.ROWS)
        && proof.hasVersions()
        && comparison.scope().map().mapOrKeep(source).equals(proof.target())) {
      String facts =
          proof.length()
              + " "
              + proof.sourceVersion().orElseThrow().hash()
              + " "
              + proof.copyVersion().orElseThrow().hash();
      setStamp(proof.target(), KeyTable.keyOf(facts).getAsLong() | 1);
    }
  }

  private synchronized void setStamp(String target, long stamp) {
    stamps.merge(KeyTable.keyOf(target), stamp, (old, now) -> now);
  }

  private synchronized long stampOf(String target) {
    return stamps.get(KeyTable.keyOf(target));
  }

  /**
   * The digest of a task whose data file is unchanged on both sides since its rows passed. Equal
   * bytes under equal deletes are equal rows, and the deletes are always compared. A snapshot's
   * source must be asked about before its target.
   */
  Optional<Dated<RowDigest>> rows(Side side, ScanTask task) {
    String path = task.data().path();
    String target = side == Side.SOURCE ? comparison.scope().map().mapOrKeep(path) : path;
    if (side == Side.SOURCE && !comparison.verified().isEmpty() && stampOf(target) == 0) {
      lookAtOlderFile(path, target);
    }
    return taskKey(side, target, task).flatMap(key -> proofs.rows(target, key));
  }

  /** A catch-up compares the bytes of new files only, but the rows of the whole snapshot. */
  private void lookAtOlderFile(String source, String target) {
    setStamp(target, UNPROVEN);
    LiveTable original = comparison.source().live().orElse(null);
    if (original == null || proofs.file(target, true).isEmpty()) {
      return;
    }
    try {
      Optional<FileInfo> before = original.file(source);
      Optional<FileInfo> after = comparison.target().file(target);
      if (before.isPresent() && after.isPresent()) {
        covering(source, before.get(), target, after.get(), true)
            .ifPresent(found -> stamp(source, found.proof()));
      }
    } catch (IcetugException e) {
      // The file is then read, which reports the failure.
      LoggerFactory.getLogger(ProvenFiles.class).debug("Cannot look at {}", target, e);
    }
  }

  /** Counts a task of the target that was not read. */
  synchronized void useRows(ScanTask task, Dated<RowDigest> found) {
    rows = rows.plus(reuseOf(found, task.data().size()));
  }

  /** Keeps the digest of a task of the target that was read now. */
  void addRows(ScanTask task, RowDigest digest) {
    String target = task.data().path();
    taskKey(Side.TARGET, target, task).ifPresent(key -> proofs.addRows(target, key, digest));
  }

  /** Holds the file's proof and all that shapes its rows, in terms that a move does not change. */
  private Optional<Long> taskKey(Side side, String target, ScanTask task) {
    long stamp = stampOf(target);
    if (stamp % 2 == 0) {
      return Optional.empty();
    }
    FileEntry data = task.data();
    List<String> deletes = new ArrayList<>();
    for (FileEntry delete : task.positionDeletes()) {
      deletes.add(
          "%s %d %d %d"
              .formatted(
                  delete.snapshotId(),
                  delete.dataSequence(),
                  delete.records(),
                  delete.blobOffset()));
    }
    for (ScanTask.EqualityGroup group : task.equalityDeletes()) {
      deletes.add(group.fieldIds() + " " + group.files().size() + " " + group.newestSequence());
    }
    deletes.sort(null);
    Object nameMapping =
        comparison
            .side(side)
            .document()
            .root()
            .object("properties")
            .values()
            .get("schema.name-mapping.default");
    String facts =
        String.join(
            "\n",
            stamp + " " + task.schemaId() + " " + data.firstRowId() + " " + data.dataSequence(),
            data.partitionName(comparison.side(side).document()),
            String.valueOf(nameMapping),
            deletes.toString());
    return Optional.of(KeyTable.keyOf(facts).getAsLong());
  }

  synchronized Reuse reusedBytes() {
    return bytes;
  }

  public synchronized Reuse reusedRows() {
    return rows;
  }
}
