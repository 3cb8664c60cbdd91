package dev.icetug.upgrader.downgrade;

import dev.icetug.core.Progress;
import dev.icetug.core.Quantities;
import dev.icetug.core.RunContext;
import dev.icetug.core.location.Mapping;
import dev.icetug.core.plan.FileCounts;
import dev.icetug.core.plan.FileKind;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.storage.compare.MarkerProbe;
import dev.icetug.core.table.MappingSpec;
import dev.icetug.core.table.WriterState;
import dev.icetug.verifier.findings.Finding;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Findings;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.model.RecordedBytes;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.rows.RowDigest;
import dev.icetug.verifier.rules.TableRules;
import dev.icetug.verifier.table.LiveTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Compares the rows of each branch, tag and staged write in the two formats, with the verifier's
 * readers.
 */
public record HeadComparison(StoragePair sides, Placement placement, RunContext context) {
  private static final class Side {
    private final LiveTable table;
    private final Finding.Side which;
    private final FileCounts read = new FileCounts();
    private OptionalLong currentRows = OptionalLong.of(0);

    Side(LiveTable table, Finding.Side which) {
      this.table = table;
      this.which = which;
    }

    Verification.Totals totals() {
      return new Verification.Totals(
          table.document().file(),
          table.document().snapshots().size(),
          read.files(),
          read.bytes(),
          currentRows);
    }
  }

  /** The target's metadata file need not be published yet. */
  public Verification of(KeptSnapshots kept, TableDocument target) {
    TableDocument source = kept.table();
    Findings findings = new Findings();
    Predicate<String> inTarget =
        file ->
            Stream.concat(
                    Stream.of(placement.metadataFolder(), placement.dataFolder()),
                    placement.map().mappings().stream().map(Mapping::to))
                .anyMatch(folder -> sides.target().normalizer().contains(folder, file));
    Side before =
        new Side(
            LiveTable.anywhere(sides.source(), source, context.parallel()), Finding.Side.SOURCE);
    Side after =
        new Side(
            new LiveTable(
                sides.target(), target, inTarget, UnaryOperator.identity(), context.parallel()),
            Finding.Side.TARGET);
    findings.compare(
        FindingCode.REF_DIFFERS,
        target.file(),
        "the list of branches and tags",
        refs(source),
        refs(target));
    for (WriterState.Part part : kept.missingIn(target)) {
      findings.target(FindingCode.METADATA_DIFFERS, target.file(), "it lacks " + part.describe());
    }

    List<Verification.RowCheck> checks = new ArrayList<>();
    long bytes = RecordedBytes.of(kept.heads().stream().map(Head::snapshot).toList());
    // Each head is read in both formats.
    context
        .progress()
        .begin("Comparing rows", Progress.UNKNOWN, bytes < 0 ? Progress.UNKNOWN : 2 * bytes);
    for (Head head : findings.groups().isEmpty() ? kept.heads() : List.<Head>of()) {
      Optional<RowDigest> expected = digest(before, head, findings);
      Optional<RowDigest> found = digest(after, head, findings);
      if (expected.isPresent() && found.isPresent()) {
        checks.add(new Verification.RowCheck(head.snapshot().id(), expected.get(), found.get()));
        if (!expected.get().hasSameValues(found.get())) {
          findings.target(
              FindingCode.ROWS_DIFFER,
              target.file(),
              "%s has %s in format 3, and %s in format 2 that are not the same"
                  .formatted(
                      head.ref(),
                      Quantities.count(expected.get().rows(), "row"),
                      Quantities.number(found.get().rows())));
        }
      }
    }
    if (findings.groups().isEmpty()) {
      TableRules.check(after.table, context, List.of()).groups().forEach(findings::addAll);
    }
    Verification.Coverage rows =
        new Verification.Coverage(
            after.read.files(), after.read.files(), after.read.bytes(), after.read.bytes(), 0);
    List<Mapping> mappings = placement.map().mappings();
    VerifyOptions options =
        VerifyOptions.builder(MappingSpec.of(mappings))
            .build()
            .logical(VerifyOptions.ComparisonMode.REWRITTEN);
    return new Verification(
        options,
        source.uuid(),
        mappings,
        before.totals(),
        after.totals(),
        checks.size(),
        Verification.Coverage.NONE,
        rows,
        before.table.decoded().plus(after.table.decoded()),
        checks,
        0,
        Verification.Scope.WHOLE,
        Verification.VersionStatus.CURRENT,
        sharing(),
        findings.groups());
  }

  private static List<String> refs(TableDocument table) {
    return Head.allOf(table).stream()
        .map(head -> "%s at snapshot %d".formatted(head.ref(), head.snapshot().id()))
        .sorted()
        .toList();
  }

  private Optional<RowDigest> digest(Side side, Head head, Findings findings) {
    AtomicReference<RowDigest> sum = new AtomicReference<>(RowDigest.EMPTY);
    boolean isMain = head.ref().equals("main");
    Supplier<RowDigest> reading =
        () -> {
          head.scan(
              side.table,
              context.parallel(),
              task -> {
                sum.accumulateAndGet(side.table.rows(task), RowDigest::plus);
                if (isMain) {
                  side.read.add(FileKind.DATA, task.data().size());
                }
                context.progress().advance(1, task.data().size());
              });
          return Objects.requireNonNull(sum.get());
        };
    // A source file that is gone is thrown, so that the caller can take a later version.
    Optional<RowDigest> digest =
        side.which == Finding.Side.SOURCE
            ? Optional.of(head.reading(reading))
            : findings.read(side.which, side.table.document().file(), reading);
    if (isMain) {
      side.currentRows = digest.stream().mapToLong(RowDigest::rows).findFirst();
    }
    return digest;
  }

  private Verification.Sharing sharing() {
    List<Mapping> mappings = placement.map().mappings();
    if (mappings.stream().anyMatch(mapping -> mapping.from().equals(mapping.to()))) {
      return Verification.Sharing.YES;
    }
    List<String> sources = mappings.stream().map(Mapping::from).toList();
    return MarkerProbe.container(sides, sources, placement.location()).isPresent()
        ? Verification.Sharing.YES
        : Verification.Sharing.NO;
  }
}
