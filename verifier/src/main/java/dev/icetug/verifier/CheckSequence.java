package dev.icetug.verifier;

import dev.icetug.core.RunContext;
import dev.icetug.core.plan.FileCounts;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.verifier.baseline.RecordedTable;
import dev.icetug.verifier.check.TableCheck;
import dev.icetug.verifier.compare.AheadCheck;
import dev.icetug.verifier.compare.AttributeCheck;
import dev.icetug.verifier.compare.BytesCheck;
import dev.icetug.verifier.compare.DeleteCheck;
import dev.icetug.verifier.compare.FileCheck;
import dev.icetug.verifier.compare.JobResults;
import dev.icetug.verifier.compare.ManifestCheck;
import dev.icetug.verifier.compare.ManifestListCheck;
import dev.icetug.verifier.compare.ManifestListCheck.Pair;
import dev.icetug.verifier.compare.MetadataCheck;
import dev.icetug.verifier.compare.ProvenFiles;
import dev.icetug.verifier.compare.RowCheck;
import dev.icetug.verifier.compare.RowResults;
import dev.icetug.verifier.compare.RulesCheck;
import dev.icetug.verifier.compare.SharedPathDetector;
import dev.icetug.verifier.compare.SharingCheck;
import dev.icetug.verifier.compare.SideFilesCheck;
import dev.icetug.verifier.compare.VerifyContext;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Findings;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.findings.Verification.Sharing;
import dev.icetug.verifier.findings.Verification.Totals;
import dev.icetug.verifier.logical.LogicalMetadataCheck;
import dev.icetug.verifier.logical.LogicalRowsCheck;
import dev.icetug.verifier.mapreduce.VerifyJob;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.model.TableDocument.Snapshot;
import dev.icetug.verifier.options.StagedMetadata;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.rules.TableRules;
import dev.icetug.verifier.table.FileProofs;
import dev.icetug.verifier.work.WorkList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;

/** Runs the checks of one comparison in their order, once. */
final class CheckSequence implements AutoCloseable {
  private static final Set<FindingCode> UNREADABLE =
      Set.of(
          FindingCode.FILE_MISSING,
          FindingCode.FILE_CORRUPT,
          FindingCode.INACCESSIBLE,
          FindingCode.UNSUPPORTED);

  private final StoragePair sides;
  private final VerifyContext comparison;
  private final StagedMetadata staged;
  private final VerifyOptions options;
  private final RunContext context;
  private final Findings findings;
  private final SharingCheck sharing;
  private final AttributeCheck attributes;
  private final ProvenFiles proven;
  private final BytesCheck bytes;
  private final FileCheck files;
  private final RowCheck rows;

  CheckSequence(
      StoragePair sides,
      VerifyContext tables,
      StagedMetadata staged,
      SharedPathDetector links,
      FileProofs proofs) {
    this.sides = sides;
    this.comparison = tables.provingDeletes(proofs);
    this.staged = staged;
    this.options = comparison.options();
    this.context = comparison.run();
    this.findings = comparison.findings();
    this.sharing = new SharingCheck(comparison, links);
    this.attributes = new AttributeCheck(comparison);
    this.proven = new ProvenFiles(comparison, proofs);
    this.bytes = new BytesCheck(comparison, proven);
    this.files = new FileCheck(comparison, sharing, attributes, proven, bytes);
    this.rows = new RowCheck(comparison, proven);
  }

  /** {@code shared} is a job that has run, and may have read this table's files. */
  Verification run(String targetFile, Optional<VerifyJob> shared) {
    TableDocument source = comparison.source().document();
    TableDocument target = comparison.target().document();
    AheadCheck later = new AheadCheck(comparison, files);
    long snapshots = compareStructure(later);
    if (options.mode() == VerifyOptions.ComparisonMode.AHEAD
        && Findings.firstProblem(findings.groups()).isEmpty()) {
      checkByItself(target.file(), later);
    }
    attributes.checkMetadataAndFolders(staged);
    boolean logical = options.mode().isLogical();
    long readInJob = logical ? 0 : readContents(shared);
    RowResults read = logical ? compareLogically() : rows.results();
    // A catch-up skips the rules of a sound table: they could find only faults that the source has
    // too.
    if (!logical && comparison.verified().isEmpty()) {
      boolean readsAll =
          readsRows()
              && options.sample() >= 1
              && options.job().isEmpty()
              && proven.reusedRows().files() == 0;
      RulesCheck.run(comparison, readsAll ? options.snapshots().of(target) : List.of());
    }
    Sharing sharesFiles =
        logical && comparison.scope().isInPlace() ? Sharing.YES : sharing.run(targetFile);
    return new Verification(
        options,
        source.uuid(),
        comparison.scope().map().mappings(),
        totals(source, files.sourceFiles(), read.source()),
        totals(target, files.targetFiles(), read.target()),
        snapshots,
        files.coverage(),
        read.coverage(),
        read.decoded(),
        read.checks(),
        readInJob,
        comparison.verified().isEmpty() ? Verification.Scope.WHOLE : Verification.Scope.NEW,
        staged.newest().isPresent()
            ? Verification.VersionStatus.UNPUBLISHED
            : Verification.VersionStatus.CURRENT,
        sharesFiles,
        findings.groups());
  }

  /** Goes only as far as it takes to know what to read, and leaves that to a job. */
  void addTo(VerifyJob job) {
    compareStructure(new AheadCheck(comparison, files));
    addReadsTo(job);
  }

  /** Also compares bytes, unless a job is to. Returns how many snapshots it compared. */
  private long compareStructure(AheadCheck later) {
    MetadataCheck metadata = new MetadataCheck(comparison);
    boolean sameVersion = metadata.run();
    List<Snapshot> fresh =
        metadata.common().stream()
            .filter(snapshot -> !comparison.verified().hasSnapshot(snapshot.id()))
            .toList();
    SideFilesCheck sideFiles = new SideFilesCheck(comparison);
    sideFiles.checkStatistics(sameVersion, files);
    sideFiles.checkMetadataLog(staged);
    if (staged.newest().isEmpty()) {
      sideFiles.checkVersionHint();
    }
    Set<Pair> manifests = new ManifestListCheck(comparison).pairs(fresh);
    compareManifests(manifests);
    attributes.checkManifests(fresh, manifests);
    keepChecksumsOfMetadata(manifests);
    if (options.mode() == VerifyOptions.ComparisonMode.AHEAD) {
      later.run(manifests);
    }
    files.run();
    return fresh.size();
  }

  private void keepChecksumsOfMetadata(Set<Pair> manifests) {
    TableDocument target = comparison.target().document();
    proven.keep(target.file());
    target.metadataLog().keySet().forEach(proven::keep);
    target
        .snapshots()
        .values()
        .forEach(snapshot -> snapshot.manifestList().ifPresent(proven::keep));
    manifests.forEach(pair -> proven.keep(pair.target().path()));
  }

  private void compareManifests(Set<Pair> pairs) {
    Set<Pair> verified =
        pairs.stream()
            .filter(pair -> comparison.verified().hasManifest(pair))
            .collect(Collectors.toSet());
    try (DeleteCheck deletes = new DeleteCheck(comparison)) {
      ManifestCheck manifests = new ManifestCheck(comparison, files, deletes);
      context.step(
          "Comparing delete manifests",
          pairs.stream()
              .filter(pair -> pair.source().deletes() && !verified.contains(pair))
              .toList(),
          pair -> manifests.compare(pair, false));
      List<Pair> data =
          pairs.stream()
              .filter(
                  pair ->
                      !pair.source().deletes() && !(verified.contains(pair) && deletes.isEmpty()))
              .toList();
      context.step(
          "Comparing manifests", data, pair -> manifests.compare(pair, verified.contains(pair)));
      deletes.run();
    }
  }

  /**
   * What a target has gained has no source, so it is read as {@code check} would. The flaws of
   * copied files are the comparison's to judge.
   */
  private void checkByItself(String targetFile, AheadCheck later) {
    VerifyOptions.Level level =
        options.sample() < 1 ? VerifyOptions.Level.STRUCTURE : options.level();
    new TableCheck(sides.target(), context, level, options.snapshots())
        .without(later::isCompared).check(targetFile).findings().stream()
            .filter(group -> UNREADABLE.contains(group.key()))
            .forEach(findings::addAll);
  }

  private RowResults compareLogically() {
    LogicalMetadataCheck metadata = new LogicalMetadataCheck(comparison);
    metadata.run();
    RowResults rows = new LogicalRowsCheck(comparison, (RecordedTable) comparison.source()).run();
    Set<Long> heads =
        options.snapshots().of(comparison.target().document()).stream()
            .map(Snapshot::id)
            .collect(Collectors.toSet());
    List<Snapshot> read =
        metadata.newSnapshots().stream()
            .filter(snapshot -> heads.contains(snapshot.id()) || snapshot.isRewrite())
            .toList();
    TableRules.check(comparison.target(), context, read).groups().forEach(findings::addAll);
    return rows;
  }

  /** The rows of a damaged source would differ, and the sound copy would be blamed for that. */
  private boolean readsRows() {
    return options.level().includes(VerifyOptions.Level.ROWS) && !proven.foundSourceDamaged();
  }

  /** Runs the levels that read data, and returns how many of those reads a job did. */
  private long readContents(Optional<VerifyJob> shared) {
    if (options.job().isEmpty() || !options.level().includes(VerifyOptions.Level.BYTES)) {
      bytes.finishDeferred(JobResults.none());
      if (readsRows()) {
        rows.readAhead(bytes).run();
        rows.run(JobResults.none());
      }
      return 0;
    }
    Optional<JobResults> ready =
        shared
            .filter(job -> job.reaches(sides))
            .flatMap(job -> job.resultsOf(comparison, files.versions()));
    if (ready.isPresent()) {
      return finishWith(ready.get());
    }
    try (VerifyJob own = new VerifyJob(sides, options.job().get())) {
      addReadsTo(own);
      own.run(comparison.target().document().location(), context);
      return finishWith(own.resultsOf(comparison, files.versions()).orElseGet(JobResults::none));
    }
  }

  private void addReadsTo(VerifyJob job) {
    try (WorkList work = new WorkList()) {
      if (readsRows()) {
        rows.readAhead(bytes).addTo(work);
      }
      bytes.addDeferredTo(work);
      job.add(comparison, work, files.versions());
    }
  }

  private long finishWith(JobResults results) {
    bytes.finishDeferred(results);
    if (readsRows()) {
      rows.run(results);
    }
    return results.used();
  }

  private static Totals totals(TableDocument table, FileCounts files, OptionalLong rows) {
    return new Totals(table.file(), table.snapshots().size(), files.files(), files.bytes(), rows);
  }

  @Override
  public void close() {
    bytes.close();
    files.close();
    rows.close();
  }
}
