package dev.icetug.migrator.scrub;

import dev.icetug.core.BoundedGroups;
import dev.icetug.core.IcetugException;
import dev.icetug.verifier.findings.Finding;
import dev.icetug.verifier.findings.FindingCode;
import java.util.List;
import java.util.Optional;

/**
 * What a look or a slice has found.
 *
 * @param damage confirmed findings, for which the caller revokes the proof
 * @param failure why some files could not be checked, or the result not be saved
 */
public record ScrubOutcome(
    List<BoundedGroups.Group<FindingCode, Finding>> damage, Optional<IcetugException> failure) {
  static final ScrubOutcome NOTHING = new ScrubOutcome(List.of(), Optional.empty());
}
