package dev.icetug.verifier;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.location.Mapping;
import dev.icetug.core.location.PrefixMap;
import dev.icetug.core.storage.Attributes;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.core.table.TableLocator;
import dev.icetug.verifier.baseline.RecordedTable;
import dev.icetug.verifier.compare.AheadCheck;
import dev.icetug.verifier.compare.CopyLayout;
import dev.icetug.verifier.compare.SharedPathDetector;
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
import dev.icetug.verifier.mapreduce.VerifyJob;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.model.ValueFormatter;
import dev.icetug.verifier.options.StagedMetadata;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.rows.Decoded;
import dev.icetug.verifier.table.FileProofs;
import dev.icetug.verifier.table.LiveTable;
import dev.icetug.verifier.table.RememberedReads;
import dev.icetug.verifier.table.TableReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Compares a table with its copy. It is a second opinion: it walks both tables itself, with other
 * readers than the rewriter's, and takes nothing from the plan.
 */
public final class Verifier {
  private final StoragePair sides;
  private final RunContext context;
  private final VerifyOptions options;
  private final RememberedReads reads;
  private final FileProofs proofs;
  private final Findings findings = new Findings();

  public Verifier(
      StoragePair sides, RunContext context, VerifyOptions options, RememberedReads reads) {
    this(sides, context, options, reads, FileProofs.NONE);
  }

  /** A verifier that reads no file which its proof still covers, and adds to that proof. */
  public Verifier(
      StoragePair sides,
      RunContext context,
      VerifyOptions options,
      RememberedReads reads,
      FileProofs proofs) {
    this.proofs = proofs;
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
    return compare(source, target, staged, Optional.empty());
  }

  /** Takes what a shared job has read of the table, where {@link #addTo} had added it. */
  public Verification compare(
      String source, String target, StagedMetadata staged, Optional<VerifyJob> shared) {
    return withSource(source, target, staged, (checks, file) -> checks.run(file, shared));
  }

  /**
   * Adds the bytes and rows that {@link #compare} would read to a job that many tables share, in
   * place of comparing. Whatever is wrong with the table is left for the comparison to report.
   */
  public void addTo(VerifyJob job, String source, String target, StagedMetadata staged) {
    if (job.reaches(sides) && options.level().includes(VerifyOptions.Level.BYTES)) {
      withSource(
          source,
          target,
          staged,
          (checks, file) -> {
            checks.addTo(job);
            return stopped(source, "", file);
          });
    }
  }

  /** What to do with two tables that can be compared. */
  private interface Use {
    Verification of(CheckSequence checks, String targetFile);
  }

  private Verification withSource(String source, String target, StagedMetadata staged, Use use) {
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
    return run(
        document,
        map ->
            new LiveTable(
                sides.source(), document, location -> true, pathKey(map), context.parallel()),
        target,
        staged,
        use);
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
    if (options.equivalence().allowDormantDeletes()
        && options.level() == VerifyOptions.Level.ROWS) {
      throw IcetugException.usage(
          "A baseline holds the rows as they were before dormant deletes woke.",
          "Use --level bytes, or verify against the source.");
    }
    Verifier verifier = new Verifier(sides, context, options, RememberedReads.never());
    try (RecordedTable recorded = RecordedTable.load(sides.reaching(baseline, target), baseline)) {
      return verifier.run(
          recorded.document(),
          map -> recorded.withPathKey(verifier.pathKey(map)),
          target,
          staged,
          (checks, file) -> checks.run(file, Optional.empty()));
    }
  }

  /**
   * If dormant deletes are allowed, the source's deletes match data files by their mapped paths, as
   * at the target.
   */
  private UnaryOperator<String> pathKey(PrefixMap map) {
    return options.equivalence().allowDormantDeletes() ? map::mapOrKeep : UnaryOperator.identity();
  }

  private Verification run(
      TableDocument source,
      Function<PrefixMap, TableReader> reader,
      String typedTarget,
      StagedMetadata staged,
      Use use) {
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
    if (!options.equivalence().preserve().isEmpty()) {
      Attributes.requireKept(sides, source.location(), target.location());
    }
    CopyLayout layout = new CopyLayout(sides, source, target);
    TargetScope scope =
        new TargetScope(layout.map(options.equivalence().mappings()), sides.target().normalizer());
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
      try (CheckSequence checks = new CheckSequence(sides, comparison, staged, links, proofs)) {
        return use.of(checks, layout.targetFile());
      }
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
            && target.lastUpdatedMillis() != source.lastUpdatedMillis()
            && target.snapshots().keySet().containsAll(source.snapshots().keySet());
    if (upgraded
        && original.live().isEmpty()
        && options.mode() == VerifyOptions.ComparisonMode.SAME
        && options.sample() >= 1) {
      return options.logical(VerifyOptions.ComparisonMode.REWRITTEN);
    }
    if (options.mode() == VerifyOptions.ComparisonMode.AHEAD
        && !AheadCheck.hasMovedOn(source, target, sides.target())) {
      return options.toBuilder().mode(VerifyOptions.ComparisonMode.SAME).build();
    }
    return options;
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
        Decoded.NOTHING,
        List.of(),
        0,
        Verification.Scope.WHOLE,
        Verification.VersionStatus.CURRENT,
        Sharing.UNKNOWN,
        findings.groups());
  }
}
