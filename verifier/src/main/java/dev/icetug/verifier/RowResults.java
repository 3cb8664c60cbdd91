package dev.icetug.verifier;

import java.util.List;
import java.util.OptionalLong;

/**
 * What reading the rows gave.
 *
 * @param source the rows of the source's current snapshot, when all of them were read
 */
record RowResults(
    OptionalLong source,
    OptionalLong target,
    List<Verification.RowCheck> checks,
    Verification.Coverage coverage) {}
