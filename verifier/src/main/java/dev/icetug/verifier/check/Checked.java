package dev.icetug.verifier.check;

import dev.icetug.core.BoundedGroups;
import dev.icetug.verifier.findings.Finding;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Findings;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.options.VerifyOptions;
import dev.icetug.verifier.rows.Decoded;
import java.util.List;
import java.util.Optional;

/**
 * The result of checking one table or view by itself.
 *
 * @param totals its data, delete and statistics files, and the rows that were read of its current
 *     snapshot
 * @param filesRead how many of those files the level bytes read
 * @param filesWithChecksums how many of those carry checksums for all of their rows
 */
public record Checked(
    VerifyOptions.Level level,
    String uuid,
    boolean view,
    Verification.Totals totals,
    long filesRead,
    long filesWithChecksums,
    Decoded decoded,
    List<BoundedGroups.Group<FindingCode, Finding>> findings) {
  public Checked withFindings(List<BoundedGroups.Group<FindingCode, Finding>> others) {
    return new Checked(level, uuid, view, totals, filesRead, filesWithChecksums, decoded, others);
  }

  public Verification.Outcome outcome() {
    return Verification.Outcome.of(findings);
  }

  /** The gravest finding in a line, unless all are warnings. */
  public Optional<String> firstProblem() {
    return Findings.firstProblem(findings);
  }
}
