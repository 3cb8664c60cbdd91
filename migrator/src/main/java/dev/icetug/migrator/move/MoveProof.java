package dev.icetug.migrator.move;

import dev.icetug.copy.CopyProof;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.ProvenFile;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.compare.ProvenContent;
import dev.icetug.migrator.proof.CopiedProof;
import dev.icetug.migrator.proof.FileLedger;
import dev.icetug.migrator.proof.Proof;
import dev.icetug.migrator.state.TableRecord;
import dev.icetug.migrator.table.MoveSettings;
import dev.icetug.migrator.table.OpenTable;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.table.FileProofs;
import java.util.Optional;

/** The proof of single files during one step of a move. Closing it saves what the step proved. */
final class MoveProof implements AutoCloseable {
  private final Proof proof;
  private final OpenTable table;
  private final TableRecord record;
  private final FileLedger files;
  private Optional<Verification> check = Optional.empty();

  MoveProof(Proof proof, MoveSettings request, OpenTable table, TableRecord record) {
    this.record = record;
    this.proof = proof;
    this.table = table;
    proof.beginMove();
    this.files = proof.files(table.sides().target(), useFor(request), table.context().warnings());
  }

  /** {@code --overwrite} is given to find what is wrong, so it doubts what earlier runs proved. */
  static FileLedger.Use useFor(MoveSettings request) {
    if (request.reread()) {
      return FileLedger.Use.AFRESH;
    }
    return request.overwrite() ? FileLedger.Use.OWN_COPY : FileLedger.Use.RELY;
  }

  FileProofs forVerifier() {
    return files;
  }

  /** {@code wholeTable} is false for the copy of a catch-up. */
  CopyProof forCopy(boolean wholeTable) {
    return new CopyProof() {
      @Override
      public Optional<ProvenFile> earlier(String target) {
        return files.file(target, wholeTable).map(FileProofs.Dated::proof);
      }

      @Override
      public void add(ProvenFile file) {
        files.addCopied(file);
      }

      @Override
      public boolean isDoubted(String target) {
        return files.isDoubted(target);
      }

      @Override
      public Optional<ProvenContent> provenContent(String target) {
        return files.provenContent(target);
      }

      @Override
      public Optional<ProvenContent> lostContent(String target) {
        return wholeTable ? files.provenContent(target) : Optional.empty();
      }

      @Override
      public void addChecksum(ProvenFile written) {
        files.add(written);
      }
    };
  }

  /** For a job that copies the absent files of many tables, and outlives this table's step. */
  static CopyProof forSharedJob(Proof proof, Storage target, Warnings warnings) {
    proof.beginMove();
    CopiedProof copied = proof.copiedFiles(target, warnings);
    return new CopyProof() {
      @Override
      public Optional<ProvenFile> earlier(String file) {
        return Optional.empty();
      }

      @Override
      public void add(ProvenFile file) {
        copied.add(file);
      }

      @Override
      public void flush() {
        copied.flush();
      }
    };
  }

  /** Takes the result of the step's comparison, and revokes the proof if that found damage. */
  Verification judged(Verification result) {
    proof.revoke(result.findings());
    check = Optional.of(result);
    return result;
  }

  @Override
  public void close() {
    try (files) {
      record.requireHeld();
      proof.save(files, check, table.context().warnings());
    }
  }
}
