package dev.icetug.verifier.compare;

import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.rows.Decoded;
import java.util.List;
import java.util.OptionalLong;

/**
 * What reading the rows gave.
 *
 * @param source the rows of the source's current snapshot, when all of them were read
 */
public record RowResults(
    OptionalLong source,
    OptionalLong target,
    List<Verification.RowCheck> checks,
    Verification.Coverage coverage,
    Decoded decoded) {}
