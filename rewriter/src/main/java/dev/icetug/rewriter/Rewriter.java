package dev.icetug.rewriter;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Progress;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.PendingFile;
import dev.icetug.core.location.Locations;
import dev.icetug.core.location.Mapping;
import dev.icetug.core.location.PrefixMap;
import dev.icetug.core.plan.FileCounts;
import dev.icetug.core.plan.Plan;
import dev.icetug.core.plan.PlanHeader;
import dev.icetug.core.plan.PlanWriter;
import dev.icetug.core.plan.PlannedFile;
import dev.icetug.core.storage.StoragePair;
import dev.icetug.core.storage.access.EncryptionGuard;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.rewriter.metadata.TableOutline;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;

/** Stages the rewritten files of one table, with the plan that moves it. Writes nowhere else. */
public final class Rewriter {
  /** Begins the name of a staging folder that the user did not choose. */
  public static final String DEFAULT_STAGING_PREFIX = "copy-table-staging-";

  private final PinnedTable table;
  private final RewriteContext rewrite;
  private final StagingArea area;
  private final FileCounts tally = new FileCounts();
  private final Map<Mapping, Long> roots = new TreeMap<>(Comparator.comparing(Mapping::toString));

  private Rewriter(
      StoragePair sides,
      RunContext context,
      PinnedTable table,
      Relocation relocation,
      RewriteOptions options) {
    this.table = table;
    RewriteErrors problems = new RewriteErrors(relocation, sides.source().normalizer());
    this.area =
        options
            .staging()
            .map(
                folder ->
                    new StagingArea(
                        sides.reaching(folder, relocation.targetLocation().orElse(folder)), folder))
            .orElseGet(
                () ->
                    new StagingArea(
                        sides.source(),
                        Locations.join(
                            Locations.parent(table.file()),
                            DEFAULT_STAGING_PREFIX + UUID.randomUUID())));
    this.rewrite =
        new RewriteContext(
            sides,
            context,
            options,
            relocation,
            problems,
            new Stager(sides, options, relocation, problems, area));
  }

  /**
   * Rewrites a table. A run that fails removes what it staged.
   *
   * @throws IcetugException with every reason to refuse the table, unless this is a dry run
   */
  public static RewriteResult rewrite(
      StoragePair sides,
      RunContext context,
      PinnedTable table,
      Relocation relocation,
      RewriteOptions options) {
    Rewriter rewriter = new Rewriter(sides, context, table, relocation, options);
    try {
      return rewriter.run();
    } catch (RuntimeException | Error e) {
      try {
        rewriter.area.discard(context.parallel());
      } catch (IcetugException cleanup) {
        e.addSuppressed(cleanup);
      }
      if (e instanceof IcetugException failure) {
        throw rewriter.explain(failure);
      }
      throw e;
    }
  }

  /** The rewritten form of the pinned metadata file alone. It reads no file that this one cites. */
  public static byte[] metadataAlone(
      StoragePair sides,
      RunContext context,
      PinnedTable table,
      Relocation relocation,
      RewriteOptions options) {
    RewriteContext rewrite = new Rewriter(sides, context, table, relocation, options).rewrite;
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      new VersionRewriter(rewrite, new EarlierRun(rewrite, table), table, table.outline())
          .writeNewest(bytes);
    } catch (IOException e) {
      throw IcetugException.whileParsing(table.file(), e);
    }
    return bytes.toByteArray();
  }

  private RewriteResult run() {
    if (!rewrite.options().dryRun() && !rewrite.options().scratch()) {
      EncryptionGuard.require(rewrite.source(), table.file(), area.storage(), area.folder());
    }
    TableOutline outline =
        rewrite.options().currentSnapshotOnly() ? dropHistory(table.outline()) : table.outline();
    EarlierRun earlier = new EarlierRun(rewrite, table);
    VersionRewriter versions = new VersionRewriter(rewrite, earlier, table, outline);
    versions.checkProperties();
    try (CopySet copies = new CopySet(rewrite);
        SnapshotRewriter snapshots = new SnapshotRewriter(rewrite, earlier, copies)) {
      snapshots.rewrite(outline);
      versions.planStatistics(copies);
      versions.stage();
      PlanHeader header = header();
      rewrite.context().progress().begin("Writing the plan", Progress.UNKNOWN, Progress.UNKNOWN);
      if (rewrite.options().dryRun() || !rewrite.problems().isEmpty()) {
        list(copies, file -> {});
      } else {
        writePlan(header, copies, ledger(earlier, snapshots));
      }
      List<IcetugException> problems = rewrite.problems().all();
      if (!problems.isEmpty() && !rewrite.options().dryRun()) {
        throw IcetugException.combining(problems);
      }
      return new RewriteResult(
          header, area.folder(), tally, roots, snapshots.deleteBytesDrift(), problems);
    } catch (IOException e) {
      throw area.storage().failure("write", area.folder(), e);
    }
  }

  private TableOutline dropHistory(TableOutline whole) {
    TableOutline current = whole.currentOnly();
    rewrite.problems().refusals().attempt(this::requireWriterStateKept);
    List<String> refs =
        whole.refs().keySet().stream().filter(name -> !name.equals("main")).toList();
    if (!refs.isEmpty()) {
      rewrite.warn(
          Warnings.Code.HISTORY_DROPPED,
          table.file(),
          "These branches and tags are left behind: " + String.join(", ", refs) + ".");
    }
    if (current.statistics().isEmpty() && !whole.statistics().isEmpty()) {
      rewrite.warn(
          Warnings.Code.STATISTICS_DROPPED,
          table.file(),
          "All statistics belong to other snapshots and are left behind. Compute them again at the"
              + " target.");
    }
    return current;
  }

  private void requireWriterStateKept() {
    rewrite
        .options()
        .givenUp()
        .require(
            table.writerState().lostWithoutHistory(),
            table.outline().location(),
            "Taking only the current snapshot",
            "Take the history along, or publish the staged writes and branches first.",
            rewrite.context().warnings());
  }

  private PlanHeader header() {
    Relocation relocation = rewrite.relocation();
    String location = table.outline().location();

    // Side by side, the hint in the table's folder is the source's.
    Optional<String> hint =
        relocation.isSideBySide()
            ? Optional.empty()
            : MetadataFiles.readHint(rewrite.source(), Locations.parent(table.file()));
    return new PlanHeader(
        table.outline().uuid(),
        location,
        relocation.targetLocation().orElse(location),
        table.file(),
        relocation.targetMetadata().orElse(table.file()),
        relocation.map().mappings(),
        rewrite.source().mounts(),
        relocation.isSideBySide(),
        hint.map(text -> MetadataFiles.hintFor(Locations.name(table.file()), text)));
  }

  private Ledger ledger(EarlierRun earlier, SnapshotRewriter snapshots) {
    Ledger ledger = new Ledger();
    ledger.addAll(earlier.ledger());
    snapshots.measured().forEach(ledger::add);
    rewrite.stager().files().stream()
        .filter(file -> file.kind().publishes())
        .forEach(file -> ledger.add(new StagedFile(file.target(), file.size())));
    return ledger;
  }

  private void writePlan(PlanHeader header, CopySet copies, Ledger ledger) throws IOException {
    try (PendingFile planFile = area.create(Plan.FILE_NAME);
        PendingFile listFile = area.create(Plan.FILE_LIST)) {
      PlanWriter plan =
          new PlanWriter(
              header, rewrite.sides(), area.storage().address(area.folder()), planFile, listFile);
      list(copies, plan::add);
      if (rewrite.problems().isEmpty()) {
        try (PendingFile file = area.create(Ledger.FILE_NAME)) {
          ledger.write(file);
        }
        plan.finish();
      }
    }
  }

  private void list(CopySet copies, CopySet.Sink sink) throws IOException {
    PrefixMap map = rewrite.relocation().map();
    Map<Mapping, Long> counts = new HashMap<>(rewrite.stager().roots());
    ArchiveCheck archives =
        new ArchiveCheck(
            rewrite.sides(), rewrite.context().parallel(), rewrite.problems().refusals());
    copies.drainTo(
        file -> {
          map.match(file.source()).ifPresent(match -> counts.merge(match.mapping(), 1L, Long::sum));
          tally.add(file.kind(), file.size());
          if (rewrite.options().refuseArchived()) {
            archives.add(file);
          }
          sink.accept(file);
        });
    archives.flush();
    roots.putAll(counts);
    for (PlannedFile file : rewrite.stager().files()) {
      tally.add(file.kind(), file.size());
      sink.accept(file);
    }
  }

  /**
   * After a storage failure, earlier refusals are reported instead: one, such as a missing mapping,
   * is the likely cause.
   */
  private IcetugException explain(IcetugException failure) {
    List<IcetugException> found = rewrite.problems().all();
    IcetugException cause =
        failure.code() == ErrorCode.STORAGE_FAILURE && !found.isEmpty()
            ? IcetugException.combining(found)
            : failure;
    if (cause.code() != ErrorCode.MISSING_FILE && cause.code() != ErrorCode.STORAGE_FAILURE) {
      return cause;
    }
    return table.mountAdvice().map(cause::withFurtherStep).orElse(cause);
  }
}
