package dev.icetug.verifier;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.job.JobOptions;
import dev.icetug.core.location.Mapping;
import dev.icetug.core.location.PrefixMap;
import dev.icetug.core.plan.FileCounts;
import dev.icetug.core.storage.Attributes;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.core.table.TableLocator;
import dev.icetug.verifier.baseline.RecordedTable;
import dev.icetug.verifier.check.TableCheck;
import dev.icetug.verifier.compare.AheadCheck;
import dev.icetug.verifier.compare.AttributeCheck;
import dev.icetug.verifier.compare.CopyLayout;
import dev.icetug.verifier.compare.DeleteCheck;
import dev.icetug.verifier.compare.FileCheck;
import dev.icetug.verifier.compare.JobResults;
import dev.icetug.verifier.compare.ManifestCheck;
import dev.icetug.verifier.compare.ManifestListCheck;
import dev.icetug.verifier.compare.ManifestListCheck.Pair;
import dev.icetug.verifier.compare.MetadataCheck;
import dev.icetug.verifier.compare.RowCheck;
import dev.icetug.verifier.compare.RowResults;
import dev.icetug.verifier.compare.RulesCheck;
import dev.icetug.verifier.compare.SharedPathDetector;
import dev.icetug.verifier.compare.SharingCheck;
import dev.icetug.verifier.compare.SideFilesCheck;
import dev.icetug.verifier.compare.TargetScope;
import dev.icetug.verifier.compare.VerifiedCopy;
import dev.icetug.verifier.compare.VerifyContext;
import dev.icetug.verifier.findings.Finding.Side;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Findings;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.findings.Verification.Coverage;
import dev.icetug.verifier.findings.Verification.Sharing;
import dev.icetug.verifier.findings.Verification.Totals;
import dev.icetug.verifier.logical.LogicalMetadataCheck;
import dev.icetug.verifier.logical.LogicalRowsCheck;
import dev.icetug.verifier.mapreduce.VerifyJob;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.model.TableDocument.Snapshot;
import dev.icetug.verifier.model.ValueFormatter;
import dev.icetug.verifier.options.StagedMetadata;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.rules.TableRules;
import dev.icetug.verifier.table.LiveTable;
import dev.icetug.verifier.table.RememberedReads;
import dev.icetug.verifier.table.TableReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * Compares a table with its copy. It is a second opinion: it walks both tables itself, with other
 * readers than the rewriter's, and takes nothing from the plan.
 */
public final class Verifier {
  private static final Set<FindingCode> UNREADABLE =
      Set.of(
          FindingCode.FILE_MISSING,
          FindingCode.FILE_CORRUPT,
          FindingCode.INACCESSIBLE,
          FindingCode.UNSUPPORTED);

  private final StoragePair sides;
  private final RunContext context;
  private final VerifyOptions options;
  private final RememberedReads reads;
  private final Findings findings = new Findings();

  public Verifier(
      StoragePair sides, RunContext context, VerifyOptions options, RememberedReads reads) {
    this.reads = reads;
    this.sides = sides;
    this.context = context;
    this.options = options;
  }

  /**
   * Compares two tables, each given as a metadata file or a folder.
   *
   * @throws IcetugException when the source is not a table at all
   */
  public static Verification verify(
      StoragePair sides,
      RunContext context,
      String source,
      String target,
      StagedMetadata staged,
      VerifyOptions options) {
    return new Verifier(sides, context, options, RememberedReads.never())
        .compare(source, target, staged);
  }

  /** As {@link #verify} does. A verifier compares once. */
  public Verification compare(String source, String target, StagedMetadata staged) {
    TableDocument document;
    try {
      String file = TableLocator.locate(sides.source(), source, context.warnings()).file();
      document = TableDocument.read(file, sides.source().open(file));
    } catch (IcetugException e) {
      if (e.code() != ErrorCode.STORAGE_FAILURE) {
        throw e;
      }
      findings.unreadable(Side.SOURCE, source, e);
      return stopped(source, "", target);
    }
    Verification result =
        run(
            document,
            map ->
                new LiveTable(
                    sides.source(), document, location -> true, pathKey(map), context.parallel()),
            target,
            staged);
    if (result.isSafeToDeleteSource()
        && TableLocator.hasLaterVersion(sides.source(), document.file())) {
      return result.withStatus(Verification.VersionStatus.OUTDATED);
    }
    return result;
  }

  /**
   * Compares a table with a baseline, and so without the source. A table that was upgraded since is
   * compared logically.
   */
  public static Verification verifyBaseline(
      StoragePair sides,
      RunContext context,
      String baseline,
      String target,
      StagedMetadata staged,
      VerifyOptions options) {
    if (options.allowDormantDeletes() && options.level() == VerifyOptions.Level.ROWS) {
      throw IcetugException.usage(
          "A baseline holds the rows as they were before dormant deletes woke.",
          "Use --level bytes, or verify against the source.");
    }
    Verifier verifier = new Verifier(sides, context, options, RememberedReads.never());
    try (RecordedTable recorded = RecordedTable.load(sides.reaching(baseline, target), baseline)) {
      return verifier.run(
          recorded.document(), map -> recorded.withPathKey(verifier.pathKey(map)), target, staged);
    }
  }

  /**
   * If dormant deletes are allowed, the source's deletes match data files by their mapped paths, as
   * at the target.
   */
  private UnaryOperator<String> pathKey(PrefixMap map) {
    return options.allowDormantDeletes() ? map::mapOrKeep : UnaryOperator.identity();
  }

  private Verification run(
      TableDocument source,
      Function<PrefixMap, TableReader> reader,
      String typedTarget,
      StagedMetadata staged) {
    source
        .unsupported()
        .ifPresent(reason -> findings.unreadable(Side.SOURCE, source.file(), reason));
    TableDocument target =
        findings.read(Side.TARGET, typedTarget, () -> readTarget(typedTarget, staged)).orElse(null);
    if (target == null) {
      return stopped(source.file(), source.uuid(), typedTarget);
    }
    checkComparable(source, target);
    if (!findings.groups().isEmpty()) {
      return stopped(source.file(), source.uuid(), target.file());
    }
    if (!options.preserve().isEmpty()) {
      Attributes.requireKept(sides, source.location(), target.location());
    }
    CopyLayout layout = new CopyLayout(sides, source, target);
    TargetScope scope =
        new TargetScope(layout.map(options.prefixes()), sides.target().normalizer());
    checkMetadataPlace(layout, scope, typedTarget, staged);
    TableReader original = reader.apply(scope.map());
    if (original.live().isPresent() && layout.isSourceOverwritten()) {
      findings.add(
          FindingCode.SOURCE_UNREADABLE,
          Side.SOURCE,
          source.file(),
          "it describes the target, at %s, so it is no longer the original. Was it replaced in place?"
              .formatted(source.location()));
      return stopped(source.file(), source.uuid(), target.file());
    }
    List<String> sourceFolders = new ArrayList<>(List.of(source.location()));
    scope.map().mappings().forEach(mapping -> sourceFolders.add(mapping.from()));
    SharedPathDetector links = new SharedPathDetector(sides, sourceFolders);
    LiveTable copy =
        new LiveTable(
            sides.target(),
            target,
            links.withRouteCheck(scope::isTarget),
            UnaryOperator.identity(),
            context.parallel());
    if (staged.newest().isEmpty()) {
      findings.attempt(Side.TARGET, target.file(), () -> links.check(target.file()));
    }
    try {
      VerifyContext comparison =
          new VerifyContext(
              original,
              copy,
              scope,
              optionsFor(original, target),
              options
                  .verifiedCopy()
                  .map(file -> VerifiedCopy.read(file, source, copy))
                  .orElseGet(VerifiedCopy::none),
              reads,
              context,
              findings);
      return runChecks(comparison, layout.targetFile(), staged, links);
    } catch (IcetugException e) {
      boolean atSource = e.location().equals(source.file());
      if (e.code() != ErrorCode.DAMAGED_FILE || !(atSource || e.location().equals(target.file()))) {
        throw e;
      }
      // A value of the wrong type, in a field that is read only now.
      findings.unreadable(atSource ? Side.SOURCE : Side.TARGET, e.location(), e);
      return stopped(source.file(), source.uuid(), target.file());
    }
  }

  private TableDocument readTarget(String typed, StagedMetadata staged) {
    String file =
        staged
            .newest()
            .orElseGet(() -> TableLocator.locate(sides.target(), typed, context.warnings()).file());
    return TableDocument.read(file, staged.open(file, sides.target()));
  }

  private void checkComparable(TableDocument source, TableDocument target) {
    if (!TableIdentity.isSameTable(source.uuid(), target.uuid())) {
      findings.compare(
          FindingCode.DIFFERENT_TABLE, target.file(), "table-uuid", source.uuid(), target.uuid());
    } else if (source.unsupported().isEmpty() && target.unsupported().isPresent()) {
      // A true copy of a supported table is supported too, so this is a difference.
      findings.target(
          FindingCode.METADATA_DIFFERS,
          target.file(),
          ValueFormatter.reason(target.unsupported().get()));
    }
  }

  private void checkMetadataPlace(
      CopyLayout layout, TargetScope scope, String typedTarget, StagedMetadata staged) {
    if (scope.isInPlace()
        || layout.liesIn(scope.map().mappings().stream().map(Mapping::to).toList())) {
      return;
    }
    // A folder was given, and it is a plain copy: its metadata points to another folder's files.
    boolean namedFolder =
        staged.newest().isEmpty()
            && !layout.targetFile().equals(sides.target().absolute(typedTarget));
    findings.target(
        namedFolder ? FindingCode.OUTSIDE_TARGET : FindingCode.METADATA_ELSEWHERE,
        layout.targetFile(),
        "it describes the table at " + layout.target().location());
  }

  /**
   * A table that was upgraded since its baseline is compared logically, and one that has not moved
   * on as usual.
   */
  private VerifyOptions optionsFor(TableReader original, TableDocument target) {
    TableDocument source = original.document();
    boolean upgraded =
        target.formatVersion() > source.formatVersion()
            && target.lastUpdatedMillis() > source.lastUpdatedMillis()
            && target.snapshots().keySet().containsAll(source.snapshots().keySet());
    if (upgraded
        && original.live().isEmpty()
        && options.mode() == VerifyOptions.ComparisonMode.SAME
        && options.sample() >= 1) {
      return options.logical(VerifyOptions.ComparisonMode.REWRITTEN);
    }
    if (options.mode() == VerifyOptions.ComparisonMode.AHEAD
        && !AheadCheck.hasMovedOn(source, target)) {
      return options.toBuilder().mode(VerifyOptions.ComparisonMode.SAME).build();
    }
    return options;
  }

  private Verification runChecks(
      VerifyContext comparison,
      String targetFile,
      StagedMetadata staged,
      SharedPathDetector links) {
    TableDocument source = comparison.source().document();
    TableDocument target = comparison.target().document();
    List<Mapping> mappings = comparison.scope().map().mappings();

    MetadataCheck metadata = new MetadataCheck(comparison);
    boolean sameVersion = metadata.run();
    SharingCheck sharing = new SharingCheck(comparison, links);
    RowCheck rows = new RowCheck(comparison);
    List<Snapshot> fresh =
        metadata.common().stream()
            .filter(snapshot -> !comparison.verified().hasSnapshot(snapshot.id()))
            .toList();
    AttributeCheck attributes = new AttributeCheck(comparison);
    try (FileCheck files = new FileCheck(comparison, sharing, attributes)) {
      SideFilesCheck sideFiles = new SideFilesCheck(comparison);
      sideFiles.checkStatistics(sameVersion, files);
      sideFiles.checkMetadataLog(staged);
      if (staged.newest().isEmpty()) {
        sideFiles.checkVersionHint();
      }
      Set<Pair> manifests = new ManifestListCheck(comparison).pairs(fresh);
      compareManifests(comparison, manifests, files);
      attributes.checkManifests(fresh, manifests);
      boolean ahead = comparison.options().mode() == VerifyOptions.ComparisonMode.AHEAD;
      AheadCheck later = new AheadCheck(comparison, files);
      if (ahead) {
        later.run(manifests);
      }
      files.run();
      if (ahead && Findings.firstProblem(findings.groups()).isEmpty()) {
        checkByItself(target.file(), later);
      }
      attributes.checkMetadataAndFolders(staged);
      boolean logical = comparison.options().mode().isLogical();
      long readInJob = logical ? 0 : readContents(comparison, staged, files, rows);
      RowResults read = logical ? compareLogically(comparison) : rows.results();
      // A catch-up skips the rules of a sound table: they could find only faults that the
      // source has too.
      if (!logical && comparison.verified().isEmpty()) {
        boolean readsAll =
            options.level().includes(VerifyOptions.Level.ROWS)
                && options.sample() >= 1
                && options.job().isEmpty();
        RulesCheck.run(comparison, readsAll ? options.snapshots().of(target) : List.of());
      }
      Sharing shared =
          logical && comparison.scope().isInPlace() ? Sharing.YES : sharing.run(targetFile);
      return new Verification(
          comparison.options(),
          source.uuid(),
          mappings,
          totals(source, files.sourceFiles(), read.source()),
          totals(target, files.targetFiles(), read.target()),
          fresh.size(),
          files.coverage(),
          read.coverage(),
          read.checks(),
          readInJob,
          comparison.verified().isEmpty() ? Verification.Scope.WHOLE : Verification.Scope.NEW,
          staged.newest().isPresent()
              ? Verification.VersionStatus.UNPUBLISHED
              : Verification.VersionStatus.CURRENT,
          shared,
          findings.groups());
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

  private RowResults compareLogically(VerifyContext comparison) {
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

  /** Runs the levels that read data, and returns how many of those reads a job did. */
  private long readContents(
      VerifyContext comparison, StagedMetadata staged, FileCheck files, RowCheck rows) {
    boolean readsRows = options.level().includes(VerifyOptions.Level.ROWS);
    Optional<JobOptions> job =
        options.level().includes(VerifyOptions.Level.BYTES) ? options.job() : Optional.empty();
    try (JobResults results =
        job.isEmpty()
            ? JobResults.NONE
            : new VerifyJob(sides, comparison, staged)
                .run(
                    job.get(), files.deferredPairs(), readsRows ? rows.snapshotIds() : List.of())) {
      files.finishDeferred(results);
      if (readsRows) {
        rows.run(results);
      }
      return results.size();
    }
  }

  private void compareManifests(VerifyContext comparison, Set<Pair> pairs, FileCheck files) {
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

  private static Totals totals(TableDocument table, FileCounts files, OptionalLong rows) {
    return new Totals(table.file(), table.snapshots().size(), files.files(), files.bytes(), rows);
  }

  /** The result when there are not two tables to compare. */
  private Verification stopped(String source, String uuid, String target) {
    return new Verification(
        options,
        uuid,
        List.of(),
        new Totals(source, 0, 0, 0, OptionalLong.empty()),
        new Totals(target, 0, 0, 0, OptionalLong.empty()),
        0,
        Coverage.NONE,
        Coverage.NONE,
        List.of(),
        0,
        Verification.Scope.WHOLE,
        Verification.VersionStatus.CURRENT,
        Sharing.UNKNOWN,
        findings.groups());
  }
}
