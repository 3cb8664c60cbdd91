package dev.icetug.upgrader;

import dev.icetug.core.BoundedGroups;
import dev.icetug.core.RunContext;
import dev.icetug.core.plan.FileCounts;
import dev.icetug.core.plan.FileKind;
import dev.icetug.core.table.WriterState;
import dev.icetug.upgrader.engines.AccessPath;
import dev.icetug.upgrader.engines.Feature;
import dev.icetug.upgrader.engines.Matrix;
import dev.icetug.upgrader.engines.Support;
import dev.icetug.verifier.findings.Finding;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.inspect.Inspector;
import dev.icetug.verifier.model.ManifestRef;
import dev.icetug.verifier.model.SchemaField;
import dev.icetug.verifier.model.TableDocument;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Holds a table against the engines that use it, and tries its upgrade. It writes only in the
 * temporary folder.
 */
final class UpgradeCheck {

  private static final Set<String> LINEAGE_COLUMNS =
      Set.of("_row_id", "_last_updated_sequence_number");

  private final StoredTable table;
  private final TableDocument document;
  private final UpgradeSettings options;
  private final Map<String, FileCounts> deletes = new HashMap<>();
  private final List<Concern> concerns = new ArrayList<>();

  /** The snapshots that lack a file, and that are therefore not read. */
  private final Set<Long> unreadable;

  private UpgradeCheck(StoredTable table, UpgradeSettings options, Set<Long> unreadable) {
    this.unreadable = unreadable;
    this.table = table;
    this.document = table.document();
    this.options = options;
  }

  static Assessment of(StoredTable table, UpgradeSettings options, RunContext context) {
    LostFiles lost = LostFiles.of(table, context);
    Set<ManifestRef> manifests = table.manifestsOfRefsBut(lost.otherThanMain());
    Assessment found =
        new UpgradeCheck(table, options, lost.otherThanMain())
            .run(
                manifests,
                Inspector.flaws(table.storage(), context, table.document().file()),
                context);
    if (found.hasWork() || !found.flaws().isEmpty()) {
      found = found.with(lost.concerns());
    }
    if (found.hasWork() && found.isPossible()) {
      return found.with(new Trial(table, options, context).inTemporaryFolder(found.brokenRules()));
    }
    return found;
  }

  /**
   * Checks a version that others committed during the upgrade. It has to be done before they commit
   * again, so it opens only the files of new manifests, and leaves the trial to the caller.
   *
   * @param checked the manifests of earlier versions, to which it adds
   */
  static Assessment again(
      StoredTable table,
      Assessment earlier,
      Set<ManifestRef> checked,
      UpgradeSettings options,
      RunContext context) {
    Set<ManifestRef> manifests = table.manifestsOfRefs();
    manifests.removeAll(checked);
    checked.addAll(manifests);
    return new UpgradeCheck(table, options, Set.of()).run(manifests, earlier.flaws(), context);
  }

  private Assessment run(
      Set<ManifestRef> manifests,
      List<BoundedGroups.Group<FindingCode, Finding>> flaws,
      RunContext context) {
    List<String> branches = options.branchesOf(document);
    boolean hasCommits = checkBranches(branches, context);
    boolean hasWork = document.formatVersion() < 3 || hasCommits;
    checkManifests();
    if (hasWork && concerns.stream().noneMatch(Concern::isFatal)) {
      concerns.addAll(FileChecks.of(table, manifests, context));
    }
    if (hasWork) {
      checkColumnNames();
    }
    Matrix matrix = checkEngines();
    for (String ref : document.refs().keySet()) {
      if (UpgradeSettings.isBranch(document, ref) && !branches.contains(ref) && needsCommit(ref)) {
        concerns.add(
            new Concern(
                Concern.Code.BRANCH_LEFT, ref, "The branch %s is left as it is".formatted(ref)));
      }
    }
    return new Assessment(
        document.file(),
        document.formatVersion(),
        deletesOf("main"),
        hasWork,
        matrix,
        List.copyOf(concerns),
        flaws);
  }

  /** Returns whether any of the wanted branches gets a commit. */
  private boolean checkBranches(List<String> wanted, RunContext context) {
    BranchCommits commits = new BranchCommits(document, options);
    boolean any = false;
    for (String branch : wanted.stream().filter(this::needsCommit).toList()) {
      List<WriterState.Part> holding = commits.holding(branch);
      if (holding.isEmpty() || hasDeletesToConvert(branch)) {
        commits.requireOpen(branch, context.warnings());
        any = true;
      } else {
        concerns.add(
            new Concern(
                Concern.Code.ROW_IDS_DEFERRED,
                branch,
                "%s gets its row ids from its next commit, because one now would drop %s"
                    .formatted(branch, holding.get(0).describe())));
      }
    }
    return any;
  }

  private Matrix checkEngines() {
    Matrix matrix = Matrix.of(options.inventory(), features(), options.facts(), options.probes());
    matrix.rows().forEach(this::addConcerns);
    if (options.inventory().isEmpty()) {
      concerns.add(
          new Concern(
              Concern.Code.NO_INVENTORY,
              document.file(),
              "No engine was checked. One that knows only format 2 will refuse the table"));
    }
    return matrix;
  }

  private void checkColumnNames() {
    for (SchemaField field : SchemaField.allOf(document.currentSchema()).values()) {
      if (LINEAGE_COLUMNS.contains(field.name())) {
        concerns.add(
            new Concern(
                Concern.Code.RESERVED_COLUMN,
                document.file(),
                "The table has a column %s, and format 3 uses that name for row lineage"
                    .formatted(field.name())));
      }
    }
  }

  private FileCounts deletesOf(String ref) {
    return isReadable(ref) ? deletes.computeIfAbsent(ref, table::deletes) : new FileCounts();
  }

  private boolean isReadable(String ref) {
    return !unreadable.contains(document.headOf(ref));
  }

  private boolean needsCommit(String branch) {
    return table.head(branch).filter(head -> !head.hasLineage()).isPresent()
        || hasDeletesToConvert(branch);
  }

  private boolean hasDeletesToConvert(String branch) {
    return options.convertDeletes() && deletesOf(branch).files(FileKind.POSITION_DELETES) > 0;
  }

  /**
   * Format 1 allows both of these. Later formats do not, and row ids are assigned from the counts.
   */
  private void checkManifests() {
    document.snapshots().values().stream()
        .filter(snapshot -> snapshot.manifestList().isEmpty())
        .findFirst()
        .ifPresent(
            snapshot ->
                concerns.add(
                    new Concern(
                        Concern.Code.OLD_MANIFESTS,
                        document.file(),
                        "Snapshot %d has no manifest list, which format 3 requires"
                            .formatted(snapshot.id()))));
    document.refs().keySet().stream()
        .filter(ref -> UpgradeSettings.isBranch(document, ref) && isReadable(ref))
        .flatMap(ref -> table.manifestsOf(ref).stream())
        .filter(
            manifest ->
                !manifest.isInline() && manifest.counts().stream().anyMatch(Objects::isNull))
        .findFirst()
        .ifPresent(
            manifest ->
                concerns.add(
                    new Concern(
                        Concern.Code.OLD_MANIFESTS,
                        manifest.path(),
                        "%s is listed without its counts, which format 3 requires"
                            .formatted(manifest.path()))));
  }

  private Set<Feature> features() {
    Set<Feature> features = EnumSet.noneOf(Feature.class);
    for (SchemaField field : SchemaField.allOf(document.currentSchema()).values()) {
      Feature.ofType(field.type()).ifPresent(features::add);
      if (field.hasDefault()) {
        features.add(Feature.COLUMN_DEFAULTS);
      }
    }
    Map<String, String> properties = document.properties();
    boolean mergesOnRead =
        Stream.of("delete", "update", "merge")
            .anyMatch(
                change ->
                    "merge-on-read".equalsIgnoreCase(properties.get("write." + change + ".mode")));
    if (mergesOnRead
        || anyRefHas(FileKind.DELETION_VECTORS)
        || (options.convertDeletes() && anyRefHas(FileKind.POSITION_DELETES))) {
      features.add(Feature.DELETION_VECTORS);
    }
    if (anyRefHas(FileKind.EQUALITY_DELETES)) {
      features.add(Feature.EQUALITY_DELETES);
    }
    if (features.contains(Feature.VARIANT)
        && Boolean.parseBoolean(properties.get("write.parquet.shred-variants"))) {
      features.add(Feature.SHREDDED_VARIANTS);
    }
    if (!Collections.disjoint(features, Feature.NEW_TYPES) && !isAllParquet()) {
      features.add(Feature.NEW_TYPES_OUTSIDE_PARQUET);
    }
    return features;
  }

  private boolean anyRefHas(FileKind kind) {
    return document.refs().keySet().stream().anyMatch(ref -> deletesOf(ref).files(kind) > 0);
  }

  private boolean isAllParquet() {
    Set<String> formats =
        new HashSet<>(
            List.of(
                document
                    .properties()
                    .getOrDefault("write.format.default", "parquet")
                    .toUpperCase(Locale.ROOT)));
    table.manifestsOf("main").stream()
        .filter(manifest -> !manifest.deletes())
        .forEach(
            manifest ->
                table.forEachEntry(
                    manifest,
                    entry -> {
                      if (entry.isLive()) {
                        formats.add(entry.format());
                      }
                    }));
    return formats.equals(Set.of("PARQUET"));
  }

  private void addConcerns(Matrix.Row row) {
    AccessPath path = row.path();
    if (!options.probes().paths().isEmpty() && row.probe().isEmpty()) {
      concerns.add(
          new Concern(
              Concern.Code.NOT_PROBED,
              path.name(),
              "%s: no probe reached it as %s, so only the documents count"
                  .formatted(path.name(), path.release())));
    }
    row.cells()
        .forEach(
            (feature, support) -> {
              if (!support.tested()
                  && row.probe().filter(probe -> !probe.cellsOf(feature).isEmpty()).isPresent()) {
                concerns.add(
                    new Concern(
                        Concern.Code.NOT_PROBED,
                        path.name(),
                        "%s: the probe did not settle %s, so only the documents count"
                            .formatted(path.name(), feature.label())));
              }
            });
    for (Support support : new LinkedHashSet<>(row.cells().values())) {
      if (!support.reason().isEmpty()) {
        Concern.Code code =
            switch (support.status()) {
              case BLOCKED ->
                  path.waived() ? Concern.Code.ENGINE_WAIVED : Concern.Code.ENGINE_BLOCKED;
              case UNKNOWN ->
                  path.waived() ? Concern.Code.ENGINE_WAIVED : Concern.Code.ENGINE_UNKNOWN;
              case READY -> Concern.Code.ENGINE_CAUTION;
            };
        concerns.add(new Concern(code, path.name(), path.name() + ": " + support.reason()));
      }
    }
  }
}
