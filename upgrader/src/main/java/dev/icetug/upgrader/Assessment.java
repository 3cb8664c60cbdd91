package dev.icetug.upgrader;

import dev.icetug.core.BoundedGroups;
import dev.icetug.core.plan.FileCounts;
import dev.icetug.upgrader.Concern.Weight;
import dev.icetug.upgrader.engines.Matrix;
import dev.icetug.verifier.findings.Finding;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Findings;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The result of the check, for one version of one table.
 *
 * @param deletes the live delete files of main
 * @param hasWork false when the table is already as an upgrade would leave it
 * @param flaws the rules that the table breaks already
 */
public record Assessment(
    String metadataFile,
    int formatVersion,
    FileCounts deletes,
    boolean hasWork,
    Matrix matrix,
    List<Concern> concerns,
    List<BoundedGroups.Group<FindingCode, Finding>> flaws) {
  public boolean isPossible() {
    return concerns.stream().noneMatch(Concern::isFatal);
  }

  Assessment with(List<Concern> more) {
    return new Assessment(
        metadataFile,
        formatVersion,
        deletes,
        hasWork,
        matrix,
        Stream.concat(concerns.stream(), more.stream()).distinct().toList(),
        flaws);
  }

  /** Adds the flaws, and the concerns that a damaged file can cause, as findings. */
  void addSignsOfDamageTo(Findings signs) {
    flaws.forEach(signs::addAll);
    for (Concern concern : concerns) {
      switch (concern.code()) {
        case FILE_UNREADABLE, HISTORY_UNREADABLE, TRIAL_FAILED ->
            signs.target(FindingCode.FILE_CORRUPT, concern.location(), concern.message());
        case COUNT_TOO_LOW, COUNT_TOO_HIGH ->
            signs.target(FindingCode.WRONG_COUNT, concern.location(), concern.message());
        default -> {}
      }
    }
  }

  boolean allows(boolean force) {
    return force ? isPossible() : passes();
  }

  Set<FindingCode> brokenRules() {
    return flaws.stream().map(BoundedGroups.Group::key).collect(Collectors.toSet());
  }

  public boolean passes() {
    return flaws.isEmpty()
        && concerns.stream().allMatch(concern -> concern.code().weight() == Weight.WARNING);
  }
}
