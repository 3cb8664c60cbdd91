package dev.icetug.migrator.view;

import dev.icetug.copy.CopyResult;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.core.table.ViewFile;
import dev.icetug.migrator.proof.Proof;
import dev.icetug.migrator.state.AuditEvent;
import dev.icetug.migrator.state.Evidence;
import dev.icetug.migrator.state.KnownVersion;
import dev.icetug.migrator.state.TableRecord;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.migrator.table.ResolvedView;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.migrator.table.ViewVerifier;
import dev.icetug.rewriter.Relocation;
import dev.icetug.rewriter.metadata.RecordedSize;
import dev.icetug.rewriter.metadata.ViewEditor;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.Equivalence;
import dev.icetug.verifier.options.VerifyOptions;
import java.util.Arrays;
import java.util.Optional;

/** Makes the copy of a view's metadata file, verifies it, and keeps its proof. */
final class ViewCopy {
  private final MigrationSetup setup;
  private final ResolvedView view;
  private final TableRecord record;
  private final TableOutcome.Builder report;
  private final Warnings warnings;
  private final Storage target;
  private String audited = "";

  /** Whether files were mended that the outcome does not show yet. */
  private boolean mended;

  ViewCopy(
      MigrationSetup setup,
      ResolvedView view,
      TableRecord record,
      TableOutcome.Builder report,
      Warnings warnings) {
    this.setup = setup;
    this.view = view;
    this.record = record;
    this.report = report;
    this.warnings = warnings;
    this.target = setup.sides().target();
  }

  /**
   * The copy of one version, which is not written yet. Where its usual name holds something else,
   * such as the source's own file, it gets a folder beside that. Files that earlier runs wrote are
   * mended on the way.
   */
  ViewFile of(ViewFile source) {
    ViewEditor editor = new ViewEditor(view.map(), ViewReferences.namesOf(setup, view));
    byte[] bytes = editor.rewrite(source);
    String usual = editor.mapped(source.file(), source);
    ViewFile copy = ViewFile.parse(usual, bytes);
    if (setup.request().sideBySide()
        || (isOtherThanStored(copy)
            && (!wasPublished(copy) || ViewMending.liesInSourceFolder(setup, source, usual)))) {
      String folder = Locations.join(Locations.parent(usual), Relocation.sideFolder(bytes));
      copy = ViewFile.parse(Locations.join(folder, Locations.name(usual)), bytes);
    }
    if (!setup.request().dryRun()) {
      mended |= new ViewMending(setup, view, record, warnings).run(source, copy);
    }
    report
        .sourceMetadata(source.file())
        .targetMetadata(copy.file())
        .size(new RecordedSize(Optional.of(0L), Optional.of((long) bytes.length)));
    return copy;
  }

  private boolean isOtherThanStored(ViewFile copy) {
    return target.file(copy.file()).isPresent()
        && !Arrays.equals(target.read(copy.file()), copy.bytes());
  }

  private boolean wasPublished(ViewFile copy) {
    return record.versions().stream()
        .anyMatch(
            known -> known.file().equals(copy.file()) && known.crc32c().equals(copy.crc32c()));
  }

  /** Whether this run changes the copy: it was mended, is missing, or is to be overwritten. */
  boolean needsWriting(ViewFile copy) {
    return mended
        || target.file(copy.file()).isEmpty()
        || (setup.request().overwrite() && isOtherThanStored(copy));
  }

  /** The bytes of a damaged file are saved first. */
  void write(ViewFile source, ViewFile copy) {
    record.requireHeld();
    boolean replaces = target.file(copy.file()).isPresent();
    mended = false;
    report.copy(record.copied());
    if (replaces && !(setup.request().overwrite() && isOtherThanStored(copy))) {
      return;
    }
    if (replaces) {
      String backup = "%d-%s".formatted(System.currentTimeMillis(), Locations.name(copy.file()));
      record
          .work()
          .storage()
          .write(record.work().resolve(backup), target.read(copy.file()), WriteMode.CREATE);
    }
    new ViewWriter(setup.sides(), setup.request().equivalence().preserve(), warnings)
        .write(source, copy, view.map(), replaces ? WriteMode.REPLACE : WriteMode.CREATE);
    record.addCopied(new CopyResult(1, copy.bytes().length, 0, 0, 0));
    report.copy(record.copied());
    Proof proof = Proof.of(record);
    try {
      proof.spare().save(target, copy.file());
    } catch (IcetugException e) {
      proof.warnNotSaved(e, warnings);
    }
  }

  /**
   * Returns whether the copy passed, as read back from the target.
   *
   * @param changed whether this run has changed something, which makes the check worth auditing
   */
  boolean verify(ViewFile source, ViewFile copy, boolean changed) {
    Proof proof = Proof.of(record);
    proof.beginMove();
    Verification check =
        verifier(setup, view)
            .check(view.ref().name())
            .compare(source, copy.file(), Optional.of(copy.crc32c()));
    report.verification(check);
    boolean passed = check.outcome() == Verification.Outcome.PASS;
    if (!passed || (!copy.file().equals(audited) && (changed || setup.request().recheck()))) {
      audited = copy.file();
      record.note(AuditEvent.verified(view.ref().name(), check, 0, RecordedSize.UNKNOWN));
    }
    if (!passed) {
      proof.revoke(check.findings());
      record.dropEvidence();
      return false;
    }
    Evidence evidence =
        new Evidence(
            check.options().level(),
            setup.request().comparisonOptions(view.map()),
            check.sharing(),
            /* sealed= */ true);
    KnownVersion version =
        new KnownVersion(copy.file(), copy.crc32c(), 0, Optional.of(evidence), true);
    record.requireHeld();
    proof.passed(version, check);
    record.beforePublishing(version);
    return true;
  }

  /** All of a view is compared, which is at least the level bytes. */
  static ViewVerifier verifier(MigrationSetup setup, ResolvedView view) {
    VerifyOptions.Level level =
        setup.request().level() == VerifyOptions.Level.ROWS
            ? VerifyOptions.Level.ROWS
            : VerifyOptions.Level.BYTES;
    VerifyOptions options =
        VerifyOptions.builder(
                Equivalence.builder(MappingSpec.of(view.map().mappings()))
                    .views(setup.request().equivalence().views())
                    .build())
            .level(level)
            .build();
    return new ViewVerifier(setup.sides(), setup.catalogs(), options);
  }
}
