package dev.icetug.migrator.table;

import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.core.table.VersionOrder;
import dev.icetug.core.table.ViewFile;
import dev.icetug.migrator.catalog.Catalogs;
import dev.icetug.migrator.proof.FileLedger;
import dev.icetug.migrator.proof.Proof;
import dev.icetug.migrator.proof.Revocation;
import dev.icetug.migrator.served.ServedFiles;
import dev.icetug.migrator.state.AuditEvent;
import dev.icetug.migrator.state.CopyHistory;
import dev.icetug.migrator.state.StateSearch;
import dev.icetug.migrator.state.TableState;
import dev.icetug.rewriter.metadata.OutlineReader;
import dev.icetug.rewriter.metadata.RecordedSize;
import dev.icetug.rewriter.metadata.TableOutline;
import dev.icetug.verifier.Verifier;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.mapreduce.VerifyJob;
import dev.icetug.verifier.options.StagedMetadata;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.table.RememberedReads;
import java.util.List;
import java.util.Optional;

/**
 * Verifies a table or a view against its copy outside a migration. It takes what the state has on
 * record, and adds the result to it before anybody can report that result.
 *
 * @param catalogs says how namespaces were renamed
 * @param use how it treats the proof of single files
 * @param sharedJob has read the files of some tables already
 */
public record CopyVerifier(
    StateSearch states,
    Catalogs catalogs,
    VerifyOptions options,
    FileLedger.Use use,
    Optional<VerifyJob> sharedJob) {
  /** A verifier that reads everything afresh. */
  public CopyVerifier(StateSearch states, Catalogs catalogs, VerifyOptions options) {
    this(states, catalogs, options, FileLedger.Use.AFRESH, Optional.empty());
  }

  /** This verifier with a job that has run. */
  public CopyVerifier using(VerifyJob job) {
    return new CopyVerifier(states, catalogs, options, use, Optional.of(job));
  }

  /** This verifier with another use of the proof. */
  public CopyVerifier using(FileLedger.Use other) {
    return new CopyVerifier(states, catalogs, options, other, sharedJob);
  }

  /** {@code given} is the copy's metadata file or folder. */
  public Verification compare(
      StoragePair sides,
      String sourceFile,
      String given,
      RememberedReads reads,
      RunContext context) {
    if (ViewFile.isView(sides.source(), sourceFile)) {
      return compareView(sides, Optional.empty(), sourceFile, given, context.warnings());
    }
    String target = publishedFormOf(sides, sourceFile, given);
    Optional<TableIdentity> copy = Revocation.identityOf(sides.target(), target);
    CopyHistory history =
        copy.map(states::historyOf).filter(found -> found.newest().isPresent()).orElse(null);
    Verification check;
    if (history == null || isOwnSource(sides, sourceFile, history)) {
      check =
          new Verifier(sides, context, withServedCopy(options, sides, sourceFile, target), reads)
              .compare(sourceFile, target, StagedMetadata.NONE, sharedJob);
      Revocation.onDamage(states, sides.target(), target, check.findings());
    } else {
      Proof proof = Proof.of(history).orElseThrow();
      long written = TableIdentity.read(sides.source(), sourceFile).lastUpdatedMillis();
      Warnings warnings = context.warnings();
      boolean writable = begin(proof, warnings);
      try (FileLedger files = proof.files(sides.target(), use, warnings)) {
        VerifyOptions proven = optionsFor(history, proof, sourceFile, written);
        check =
            new Verifier(
                    sides, context, withServedCopy(proven, sides, sourceFile, target), reads, files)
                .compare(sourceFile, target, StagedMetadata.NONE, sharedJob);
        Proof.revoke(history, check.findings());
        proof.save(files, Optional.of(check), warnings);
      }
      if (check.outcome() == Verification.Outcome.PASS) {
        if (writable
            && (proof.damage().isEmpty()
                || isNewest(sides.target(), target, copy.orElseThrow(), history))) {
          savePass(proof, check, written, warnings);
        }
        proof.warnOfDamage(warnings);
      }
    }
    if (history != null
        && !check.codes().contains(FindingCode.DIFFERENT_TABLE)
        && !isOwnSource(sides, sourceFile, history)) {
      audit(history, sides.source(), check, context.warnings());
    }
    return check;
  }

  /**
   * A server's file has times and a log of its own. If it is icetug's, and means what the published
   * file does when both are read now, that file is compared in its place.
   */
  private static String publishedFormOf(StoragePair sides, String sourceFile, String given) {
    String name = Locations.name(sourceFile);
    if (!MetadataFiles.isMetadataName(given) || Locations.name(given).equals(name)) {
      return given;
    }
    String file = sides.target().absolute(given);
    ServedFiles served = new ServedFiles(sides.target());
    String published =
        served.standsFor(file, () -> List.of(Locations.join(Locations.parent(file), name)));
    return !published.equals(file) && served.isServedFormOf(file, published) ? published : given;
  }

  /** For a copy that was written to since a server took it, and whose served mark is lost. */
  private static VerifyOptions withServedCopy(
      VerifyOptions options, StoragePair sides, String sourceFile, String target) {
    if (options.mode() != VerifyOptions.ComparisonMode.AHEAD
        || !MetadataFiles.isMetadataName(target)) {
      return options;
    }
    String file = sides.target().absolute(target);
    String published = Locations.join(Locations.parent(file), Locations.name(sourceFile));
    return new ServedFiles(sides.target()).descendsUnrecordedFrom(file, published)
        ? options.toBuilder().servedCopy(published).build()
        : options;
  }

  /** {@code name} is the view's at the source. Without it, the state's counts. */
  public Verification compareView(
      StoragePair sides,
      Optional<String> name,
      String sourceFile,
      String target,
      Warnings warnings) {
    ViewFile source = ViewFile.read(sides.source(), sourceFile);
    ViewVerifier views = new ViewVerifier(sides, catalogs, options);
    String file = views.fileOf(target);
    CopyHistory history = views.historyOf(states, source, file);
    TableState state = history.newest().orElse(null);
    if (state == null) {
      return views.compare(name.orElse(sourceFile), source, file, List.of());
    }
    Proof proof = Proof.of(history).orElseThrow();
    boolean writable = begin(proof, warnings);
    Verification check =
        new ViewVerifier(sides, catalogs, optionsFor(history, proof, sourceFile, 0))
            .compare(name.orElse(state.source().name()), source, file, state.versions());
    Proof.revoke(history, check.findings());
    if (check.codes().contains(FindingCode.DIFFERENT_TABLE)
        || isOwnSource(sides, sourceFile, history)) {
      return check;
    }
    if (check.outcome() == Verification.Outcome.PASS) {
      // The pass of an older file says nothing of the one that was damaged.
      if (writable && (proof.damage().isEmpty() || views.mayBeCurrent(file, state.versions()))) {
        savePass(proof, check, 0, warnings);
      }
      proof.warnOfDamage(warnings);
    }
    audit(history, sides.source(), check, warnings);
    return check;
  }

  /** A check needs no write access to the state, as long as it finds no damage. */
  private static boolean begin(Proof proof, Warnings warnings) {
    try {
      proof.begin();
      return true;
    } catch (IcetugException e) {
      proof.warnNotSaved(e, warnings);
      return false;
    }
  }

  private static void savePass(Proof proof, Verification check, long written, Warnings warnings) {
    try {
      proof.passed(check, written);
    } catch (IcetugException e) {
      proof.warnNotSaved(e, warnings);
    }
  }

  /** An older version of the copy may not cite the file that was damaged. */
  private static boolean isNewest(
      Storage storage, String file, TableIdentity copy, CopyHistory history) {
    VersionOrder order = new VersionOrder(storage);
    return history.newest().orElseThrow().versions().stream()
        .noneMatch(
            known ->
                known.complete()
                    && order.isLater(
                        copy.uuid(),
                        known.file(),
                        known.lastUpdatedMillis(),
                        file,
                        copy.lastUpdatedMillis()));
  }

  /** Adds what {@link #compare} would read of a table to a job. */
  public void addTo(
      VerifyJob job, StoragePair sides, String sourceFile, String given, RunContext context) {
    String target = publishedFormOf(sides, sourceFile, given);
    VerifyOptions proven = optionsFor(sides, sourceFile, target);
    new Verifier(
            sides,
            context,
            withServedCopy(proven, sides, sourceFile, target),
            RememberedReads.never())
        .addTo(job, sourceFile, target, StagedMetadata.NONE);
  }

  private VerifyOptions optionsFor(StoragePair sides, String sourceFile, String target) {
    if (options.mode() != VerifyOptions.ComparisonMode.AHEAD) {
      return options;
    }
    long written = TableIdentity.read(sides.source(), sourceFile).lastUpdatedMillis();
    return Revocation.identityOf(sides.target(), target)
        .map(states::historyOf)
        .flatMap(
            history ->
                Proof.of(history).map(proof -> optionsFor(history, proof, sourceFile, written)))
        .orElse(options);
  }

  private VerifyOptions optionsFor(
      CopyHistory history, Proof proof, String sourceFile, long written) {
    if (options.mode() != VerifyOptions.ComparisonMode.AHEAD
        || history.isRegisteredAtOtherThan(sourceFile)) {
      return options;
    }
    return options.toBuilder()
        .provenEarlier(
            proof.provenLevel(sourceFile, written, options.equivalence().currentSnapshotOnly()))
        .build();
  }

  private static void audit(
      CopyHistory history, Storage source, Verification check, Warnings warnings) {
    String file = check.source().metadataFile();
    String known = history.newest().orElseThrow().source().name();
    if (ViewFile.isView(source, file)) {
      history.add(AuditEvent.verified(known, check, 0, RecordedSize.UNKNOWN), warnings);
    } else {
      TableOutline outline = OutlineReader.read(file, source.open(file));
      history.add(
          AuditEvent.verified(known, check, outline.lastUpdatedMillis(), outline.currentSize()),
          warnings);
    }
  }

  /** A copy that was compared with itself is proven by nothing. */
  private static boolean isOwnSource(StoragePair sides, String sourceFile, CopyHistory history) {
    return TableIdentity.tryRead(sides.source(), sourceFile)
        .filter(source -> source.location().equals(history.key().targetLocation()))
        .isPresent();
  }
}
