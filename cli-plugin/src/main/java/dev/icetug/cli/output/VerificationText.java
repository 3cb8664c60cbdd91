package dev.icetug.cli.output;

import dev.icetug.core.BoundedGroups;
import dev.icetug.core.Lines;
import dev.icetug.core.Quantities;
import dev.icetug.verifier.findings.Deletion;
import dev.icetug.verifier.findings.Finding;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Reuse;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.findings.Verification.Coverage;
import dev.icetug.verifier.findings.Verification.Totals;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.options.VerifyOptions.Level;
import dev.icetug.verifier.rows.Decoded;
import dev.icetug.verifier.rows.SlowReads;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/** A verification in words, for the terminal and for the report. */
public final class VerificationText {
  private static final int SHOWN_FINDINGS = 5;

  private VerificationText() {}

  public static List<String> lines(Verification result) {
    List<String> lines =
        new ArrayList<>(
            List.of(
                "Source: " + result.source().metadataFile(),
                "Target: " + result.target().metadataFile(),
                ""));
    if (!result.mappings().isEmpty()) {
      TextTable table = new TextTable("lrr").row("", "source", "target");
      sideBySide(result).forEach(row -> table.row(row.toArray(String[]::new)));
      lines.addAll(table.lines());
      lines.add("");
      lines.addAll(methods(result));
      lines.add("");
    }
    lines.addAll(findings(result.findings()));
    lines.add(verdict(result));
    sharing(result).ifPresent(lines::add);
    if (result.outcome() == Verification.Outcome.PASS && !result.options().mode().isLogical()) {
      lines.addAll(
          deletion(
              "Scope: %s. Safe to delete the source".formatted(Documents.label(result.scope())),
              result.deletion()));
    }
    return lines;
  }

  /** Rows of a label, the source's figure and the target's. */
  static List<List<String>> sideBySide(Verification result) {
    BiFunction<String, Function<Totals, String>, List<String>> row =
        (label, figure) ->
            List.of(label, figure.apply(result.source()), figure.apply(result.target()));
    String scope = result.scope() == Verification.Scope.WHOLE ? "" : "new ";
    return List.of(
        row.apply("snapshots", side -> Quantities.number(side.snapshots())),
        row.apply(scope + "files", side -> Quantities.number(side.files())),
        row.apply(scope + "bytes", side -> Quantities.bytes(side.bytes())),
        row.apply(
            "rows",
            side ->
                side.rows().isPresent() ? Quantities.number(side.rows().getAsLong()) : "not read"));
  }

  /** What each level looked at, and how. */
  static List<String> methods(Verification result) {
    VerifyOptions options = result.options();
    List<String> lines = new ArrayList<>();
    lines.add(
        "Structure: compared %s%s."
            .formatted(
                Quantities.count(
                    result.snapshotsCompared(),
                    result.scope() == Verification.Scope.WHOLE ? "snapshot" : "new snapshot"),
                options.equivalence().currentSnapshotOnly()
                    ? ", without the source's history"
                    : ""));
    if (options.level().includes(Level.BYTES)) {
      Coverage bytes = result.bytes();
      lines.add(
          "Bytes: compared %s; %s by the stores' checksums and %s by streaming.%s"
              .formatted(
                  covered(bytes),
                  Quantities.number(bytes.byChecksum()),
                  Quantities.number(bytes.filesRead() - bytes.byChecksum()),
                  result.target().files() > bytes.totalFiles()
                      ? " Position deletes are rewritten, and compared by meaning."
                      : ""));
    }
    if (options.level().includes(Level.ROWS)) {
      lines.add(
          "Rows: compared %s, reading %s."
              .formatted(
                  Quantities.count(result.rowChecks().size(), "snapshot"), covered(result.rows())));
      lines.add(decoded(result.decoded()));
      lines.addAll(slowReads(Stream.of(result.decoded())));
    }
    if (!result.bytes().reused().plus(result.rows().reused()).equals(Reuse.NONE)) {
      ProofOutput.line(List.of(result)).ifPresent(lines::add);
    }
    if (options.job().isPresent()) {
      lines.add(
          "MapReduce did %s of these reads.".formatted(Quantities.number(result.readInJob())));
    }
    if (options.sample() < 1) {
      lines.add(
          "Sample: %s of the files, with seed %d."
              .formatted(percent(options.sample()), options.seed()));
    }
    return lines;
  }

  private static String decoded(Decoded decoded) {
    String shared =
        decoded.forBothSides() == 0
            ? ""
            : "; %s of them served both sides, whose bytes are equal"
                .formatted(Quantities.number(decoded.forBothSides()));
    return "Decoded: %s (%s)%s."
        .formatted(
            Quantities.count(decoded.files(), "file"), Quantities.bytes(decoded.bytes()), shared);
  }

  /** One line for all the tables of a run, or none if the fast reader took every Parquet file. */
  public static List<String> slowReads(Stream<Decoded> tables) {
    SlowReads slow = tables.reduce(Decoded.NOTHING, Decoded::plus).slow();
    if (slow.files() == 0) {
      return List.of();
    }
    List<String> reasons = new ArrayList<>();
    long others = slow.files();
    for (Map.Entry<String, Long> reason : slow.reasons().entrySet()) {
      reasons.add(
          "%s (%s)".formatted(Lines.single(reason.getKey()), Quantities.number(reason.getValue())));
      others -= reason.getValue();
    }
    if (others > 0) {
      reasons.add("other reasons (%s)".formatted(Quantities.number(others)));
    }
    return List.of(
        "Slow reads: the fast reader left %s to Iceberg's reader: %s."
            .formatted(Quantities.count(slow.files(), "Parquet file"), String.join("; ", reasons)));
  }

  private static String covered(Coverage coverage) {
    if (coverage.files() == coverage.totalFiles()) {
      return "%s (%s)"
          .formatted(
              Quantities.count(coverage.files(), "file"), Quantities.bytes(coverage.bytes()));
    }
    return "%s of %s (%s, %s of the bytes)"
        .formatted(
            Quantities.number(coverage.files()),
            Quantities.count(coverage.totalFiles(), "file"),
            Quantities.bytes(coverage.bytes()),
            percent(coverage.bytes() / (double) Math.max(1, coverage.totalBytes())));
  }

  private static String percent(double share) {
    return BigDecimal.valueOf(100 * share)
            .round(new MathContext(3, RoundingMode.HALF_DOWN))
            .stripTrailingZeros()
            .toPlainString()
        + "%";
  }

  public static List<String> findings(List<BoundedGroups.Group<FindingCode, Finding>> groups) {
    return findings(groups, Wording.OF_A_COPY);
  }

  static List<String> findings(
      List<BoundedGroups.Group<FindingCode, Finding>> groups, Wording wording) {
    List<String> lines = new ArrayList<>();
    for (BoundedGroups.Group<FindingCode, Finding> group : groups) {
      FindingCode code = group.key();
      lines.add(
          "%s %s (%s): %s."
              .formatted(
                  severity(code), code, Quantities.number(group.count()), wording.meaning(code)));
      group.samples().stream()
          .limit(SHOWN_FINDINGS)
          .forEach(finding -> lines.add("  " + finding.describe()));
      if (group.count() > SHOWN_FINDINGS) {
        lines.add("  ... and %s more".formatted(Quantities.number(group.count() - SHOWN_FINDINGS)));
      }
      lines.add("  Next step: " + wording.nextStep(code));
      lines.add("");
    }
    return lines;
  }

  static String severity(FindingCode code) {
    return switch (code.severity()) {
      case ERROR -> "Error";
      case NOT_VERIFIED -> "Not verified";
      case WARNING -> "Warning";
    };
  }

  public static String verdict(Verification result) {
    VerifyOptions options = result.options();
    if (options.mode().isLogical()) {
      return switch (result.outcome()) {
        case PASS ->
            options.mode() == VerifyOptions.ComparisonMode.REWRITTEN
                ? "PASS: compared logically, the table has the rows of the baseline."
                : "PASS: others have written since the baseline. Its snapshots have their rows, and"
                    + " no later rewrite changed a row.";
        case FAIL -> "FAIL: compared logically, the table differs from the baseline or is unsound.";
        case NOT_VERIFIED -> "NOT VERIFIED: nothing differed, but not everything could be checked.";
      };
    }
    return switch (result.outcome()) {
      case PASS ->
          "PASS: %s, verified at level %s%s."
              .formatted(
                  whatPassed(result),
                  Documents.label(options.level()),
                  options.sample() < 1 ? " on a sample" : "");
      case FAIL ->
          options.level().includes(Level.BYTES)
              ? "FAIL: the target is not the same table. Keep the source."
              : "FAIL: the target differs from the source. Keep the source.";
      case NOT_VERIFIED ->
          "NOT VERIFIED: nothing differed, but not everything could be checked. Keep the source.";
    };
  }

  /** What a pass means for the source. Any other outcome has already said to keep it. */
  public static Optional<String> sharing(Verification result) {
    return result.sharingOfCopy().map(VerificationText::sharing);
  }

  static String sharing(Verification.Sharing sharing) {
    return switch (sharing) {
      case NO -> "The target stands alone: it uses no file of the source.";
      case YES ->
          "DO NOT DELETE THE SOURCE: the target shares its storage, and would be destroyed with"
              + " it.";
      case UNKNOWN ->
          "It is unknown whether the target shares storage with the source. Do not delete the"
              + " source until you know.";
    };
  }

  /** The answer to a question about deleting, and below it what a reader must know. */
  public static List<String> deletion(String question, Deletion answer) {
    List<String> lines = new ArrayList<>();
    lines.add(question + (answer.isSafe() ? ": yes." : ": no."));
    remarks(answer).forEach(remark -> lines.add("  " + remark));
    return lines;
  }

  public static List<String> deletionOfAll(Deletion answer) {
    return deletion("Safe to delete the source of every table listed", answer);
  }

  /** The reasons for a no, or the condition of a yes. */
  static List<String> remarks(Deletion answer) {
    if (answer.isSafe() && answer.writable()) {
      return List.of(
          "This holds only if its writers have stopped. A later commit is not in the copy.");
    }
    return answer.reasons().stream()
        .map(reason -> reason.message() + " " + reason.nextStep())
        .toList();
  }

  private static String whatPassed(Verification result) {
    if (result.options().mode() == VerifyOptions.ComparisonMode.AHEAD) {
      return result.options().level().includes(Level.BYTES)
          ? "the target contains the source"
          : "the target has the source's metadata and file sizes (no data was compared)";
    }
    if (!result.options().level().includes(Level.BYTES)) {
      return result.scope() == Verification.Scope.WHOLE
          ? "the metadata and the file sizes agree (no data was compared)"
          : "the new metadata and file sizes agree (no data was compared)";
    }
    if (result.options().sample() < 1) {
      return "no difference was found";
    }
    return result.scope() == Verification.Scope.WHOLE
        ? "the target is the same table"
        : "what is new is the same";
  }
}
