package dev.icetug.cli.output;

import dev.icetug.copy.CopyResult;
import dev.icetug.core.BoundedGroups;
import dev.icetug.core.IcetugException;
import dev.icetug.core.JsonObject;
import dev.icetug.core.Warnings;
import dev.icetug.core.location.Mapping;
import dev.icetug.core.plan.FileCounts;
import dev.icetug.core.plan.FileKind;
import dev.icetug.migrator.catalog.TableNames;
import dev.icetug.migrator.fleet.NamespaceOutcome;
import dev.icetug.migrator.result.TableResult;
import dev.icetug.migrator.result.TableRow;
import dev.icetug.migrator.source.Lag;
import dev.icetug.migrator.table.TableOutcome;
import dev.icetug.rewriter.RewriteResult;
import dev.icetug.verifier.findings.Deletion;
import dev.icetug.verifier.findings.Finding;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.VerifyOptions;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Results as JSON. The keys are a contract. */
public final class Documents {
  private Documents() {}

  /** An enum constant as JSON spells it, such as {@code not-verified}. */
  public static String label(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public static JsonObject error(IcetugException failure) {
    return new JsonObject()
        .put("code", failure.code().name())
        .put("message", failure.getMessage())
        .put("location", failure.location())
        .put("next_step", failure.nextStep());
  }

  public static List<JsonObject> warnings(Warnings warnings) {
    return warnings.groups().stream()
        .flatMap(
            group ->
                group.samples().stream()
                    .map(
                        warning ->
                            new JsonObject()
                                .put("code", warning.code().name())
                                .put("location", warning.location())
                                .put("message", warning.message())
                                .put("count", group.count())))
        .toList();
  }

  public static JsonObject plan(RewriteResult plan) {
    return tally(plan.tally())
        .put(
            "roots",
            plan.roots().entrySet().stream()
                .map(root -> mapping(root.getKey()).put("files", root.getValue()))
                .toList())
        .put("side_by_side", plan.header().sideBySide())
        .put("delete_bytes_drift", plan.deleteBytesDrift())
        .put("problems", plan.problems().stream().map(Documents::error).toList());
  }

  public static JsonObject tally(FileCounts tally) {
    JsonObject kinds = new JsonObject();
    Arrays.stream(FileKind.values())
        .filter(kind -> tally.files(kind) > 0)
        .forEach(
            kind ->
                kinds.put(
                    kind.label(),
                    new JsonObject()
                        .put("files", tally.files(kind))
                        .put("bytes", tally.bytes(kind))));
    return new JsonObject()
        .put("files", tally.files())
        .put("bytes", tally.bytes())
        .put("kinds", kinds);
  }

  static JsonObject mapping(Mapping mapping) {
    return new JsonObject().put("source", mapping.from()).put("target", mapping.to());
  }

  public static JsonObject copy(CopyResult copy) {
    return new JsonObject()
        .put("copied", copy.copied())
        .put("bytes_copied", copy.bytes())
        .put("already_there", copy.alreadyThere())
        .put("shared", copy.shared())
        .put("replaced", copy.replaced());
  }

  public static List<JsonObject> reasons(Deletion answer) {
    return answer.reasons().stream()
        .map(
            reason ->
                new JsonObject()
                    .put("code", reason.code().name())
                    .put("message", reason.message())
                    .put("next_step", reason.nextStep()))
        .toList();
  }

  public static JsonObject verification(Verification result) {
    VerifyOptions options = result.options();
    JsonObject counts = new JsonObject();
    result.findings().forEach(group -> counts.put(group.key().name(), group.count()));
    return new JsonObject()
        .put("outcome", label(result.outcome()))
        .put("level", label(options.level()))
        .put("scope", label(result.scope()))
        .put("safe_to_delete_source", result.isSafeToDeleteSource())
        .put("keep_source_because", reasons(result.deletion()))
        .put("source_writable", result.deletion().writable())
        .put("rows", orNull(result.target().rows()))
        .put("shares_storage", label(result.sharing()))
        .put("snapshots", result.snapshotsCompared())
        .put("table_uuid", result.tableUuid())
        .put("source", totals(result.source()))
        .put("target", totals(result.target()))
        .put("mappings", result.mappings().stream().map(Documents::mapping).toList())
        .put(
            "sample",
            options.sample() < 1
                ? new JsonObject().put("share", options.sample()).put("seed", options.seed())
                : null)
        .put(
            "bytes_coverage",
            coverage(result.bytes())
                .put("by_store_checksum", result.bytes().byChecksum())
                .put("streamed", result.bytes().filesRead() - result.bytes().byChecksum()))
        .put("proof", ProofOutput.json(result))
        .put("rows_coverage", coverage(result.rows()))
        .put("rows_decoded", result.decoded().toJson())
        .put(
            "row_digests",
            result.rowChecks().stream()
                .map(
                    check ->
                        new JsonObject()
                            .put("snapshot_id", check.snapshotId())
                            .put("source", check.source().addTo(new JsonObject()))
                            .put("target", check.target().addTo(new JsonObject())))
                .toList())
        .put("read_in_job", result.readInJob())
        .put("finding_counts", counts)
        .put("mode", options.mode().isLogical() ? "logical" : "physical")
        .put("findings", findings(result.findings()));
  }

  static List<JsonObject> findings(List<BoundedGroups.Group<FindingCode, Finding>> groups) {
    return findings(groups, Wording.OF_A_COPY);
  }

  static List<JsonObject> findings(
      List<BoundedGroups.Group<FindingCode, Finding>> groups, Wording wording) {
    return groups.stream()
        .flatMap(group -> group.samples().stream())
        .map(finding -> finding(finding, wording))
        .toList();
  }

  private static JsonObject finding(Finding finding, Wording wording) {
    return new JsonObject()
        .put("code", finding.code().name())
        .put("severity", label(finding.code().severity()))
        .put("side", wording.side(finding))
        .put("location", finding.location())
        .put("message", finding.message())
        .put("next_step", wording.nextStep(finding.code()));
  }

  static JsonObject totals(Verification.Totals side) {
    return new JsonObject()
        .put("metadata", side.metadataFile())
        .put("snapshots", side.snapshots())
        .put("files", side.files())
        .put("bytes", side.bytes())
        .put("rows", orNull(side.rows()));
  }

  private static JsonObject coverage(Verification.Coverage coverage) {
    return new JsonObject()
        .put("files", coverage.files())
        .put("total_files", coverage.totalFiles())
        .put("bytes", coverage.bytes())
        .put("total_bytes", coverage.totalBytes());
  }

  static @Nullable Long orNull(OptionalLong value) {
    return value.isPresent() ? value.getAsLong() : null;
  }

  /** Adds the keys that every table of a verification or a check has, also one that was stopped. */
  public static JsonObject withResult(JsonObject json, TableResult table) {
    TableRow row = table.row();
    return json.put("name", row.name())
        .put("kind", row.view() ? "view" : "table")
        .put("outcome", row.outcome())
        .put("error", table.error().map(Documents::error).orElse(null));
  }

  public static JsonObject move(TableOutcome move) {
    return new JsonObject()
        .put("name", move.name())
        .put("kind", move.view() ? "view" : "table")
        .put("outcome", move.outcome().label())
        .put("change", move.change().label())
        .put("source_metadata", move.sourceMetadata().orElse(null))
        .put("target_metadata", move.targetMetadata().orElse(null))
        .put("registered_as", move.registeredAs().map(TableNames::printed).orElse(null))
        .put("source_retired", move.retired())
        .put("window_seconds", move.window().map(time -> time.toNanos() / 1e9).orElse(null))
        .put("commits_behind", move.lag().map(Lag::commits).orElse(null))
        .put("lag_seconds", move.lag().map(lag -> lag.secondsAt(Instant.now())).orElse(null))
        .put("discarded_metadata", move.discarded().orElse(null))
        .put("reason", move.reason().orElse(null))
        .put("error", move.error().map(Documents::error).orElse(null))
        .put("plan", planOf(move).orElse(null))
        .put("copy", copy(move.copy()))
        .put("verification", move.verification().map(Documents::verification).orElse(null))
        .put("warnings", warnings(move.warnings()));
  }

  private static Optional<JsonObject> planOf(TableOutcome move) {
    if (move.view() && move.error().isEmpty() && move.verification().isEmpty()) {
      return Optional.of(tally(move.toMove()).put("roots", List.of()).put("problems", List.of()));
    }
    return move.plan().map(Documents::plan);
  }

  public static JsonObject namespace(NamespaceOutcome namespace) {
    return new JsonObject()
        .put("name", namespace.source().toString())
        .put("target_name", namespace.target().toString())
        .put("outcome", namespace.outcome().label())
        .put("kept_properties", namespace.kept())
        .put("reason", namespace.reason().orElse(null));
  }
}
