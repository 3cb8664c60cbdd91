package dev.icetug.migrator.state;

import dev.icetug.core.JsonObject;
import dev.icetug.core.Quantities;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;

/**
 * How one table's replica stands.
 *
 * @param commitsBehind absent until the source's pointer has been compared with a copy
 * @param behindSince when the oldest commit that the replica lacks was written
 * @param checkedAt when the source's pointer was last read
 * @param lastSuccess when the replica last took a version, or was found to be current
 * @param files copied by this run, as are {@code bytes}
 * @param reason why it needs attention, or is skipped
 * @param coverage absent until the scrub has looked at the replica
 */
public record ReplicaStatus(
    String name,
    Phase phase,
    Optional<Long> commitsBehind,
    Optional<Instant> behindSince,
    Optional<Instant> checkedAt,
    Optional<Instant> lastSuccess,
    long files,
    long bytes,
    long failures,
    Optional<String> reason,
    Optional<ReplicaDamage> damage,
    Optional<Coverage> coverage) {

  /** The names appear in JSON output and saved state. */
  public enum Phase {
    /** This run has not yet verified a version, or found one verified. */
    STARTING,
    CURRENT,
    BEHIND,
    /** It was current, and that could not be confirmed or saved since. */
    UNCONFIRMED,
    /** A check has found damage, and no move has mended it yet. */
    DAMAGED,
    /** It is tried again after a pause. */
    FAILING,
    /** The target has commits of its own, so this run leaves the table alone. */
    STOPPED,
    /** It vanished when the source catalog listed nothing. Its figures are the last known ones. */
    MISSING,
    SKIPPED;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Absent when {@link #commitsBehind} is. */
  public Optional<Double> lagSeconds(Instant now) {
    return commitsBehind.map(commits -> Quantities.secondsSince(behindSince.orElse(now), now));
  }

  /** For a table of which nothing is known but its name. */
  public static ReplicaStatus unknown(String name) {
    return new ReplicaStatus(
        name,
        Phase.STARTING,
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        0,
        0,
        0,
        Optional.empty(),
        Optional.empty(),
        Optional.empty());
  }

  /** A table that the run has left alone keeps its phase, because the run will not mend it. */
  public ReplicaStatus asDamaged(ReplicaDamage found) {
    if (phase == Phase.STOPPED || phase == Phase.MISSING || phase == Phase.SKIPPED) {
      return with(phase, reason, Optional.of(found));
    }
    String failure = phase == Phase.FAILING ? reason.map(text -> "\n" + text).orElse("") : "";
    return with(Phase.DAMAGED, Optional.of(found.describe() + failure), Optional.of(found));
  }

  /** Changes only a phase that speaks well of the replica, or says nothing of it. */
  public ReplicaStatus asUnconfirmed(String why) {
    return phase == Phase.CURRENT || phase == Phase.STARTING
        ? with(Phase.UNCONFIRMED, Optional.of(why), damage)
        : this;
  }

  public ReplicaStatus asMissing() {
    return with(Phase.MISSING, Optional.of("The source catalog listed no table at all."), damage);
  }

  private ReplicaStatus with(Phase next, Optional<String> why, Optional<ReplicaDamage> found) {
    return new ReplicaStatus(
        name,
        next,
        commitsBehind,
        behindSince,
        checkedAt,
        lastSuccess,
        files,
        bytes,
        failures,
        why,
        found,
        coverage);
  }

  public Optional<Instant> oldestProof() {
    return coverage.flatMap(Coverage::oldestProof);
  }

  public boolean needsAttention() {
    return !isFollowed() || phase == Phase.DAMAGED || phase == Phase.UNCONFIRMED;
  }

  /** False if the run has failed on the table or given it up, so that another may take it. */
  public boolean isFollowed() {
    return phase != Phase.FAILING && phase != Phase.STOPPED && phase != Phase.MISSING;
  }

  /** The keys of both the saved state and the commands' output. */
  public JsonObject toJson() {
    return new JsonObject()
        .put("name", name)
        .put("replica", phase.label())
        .put("commits_behind", commitsBehind.orElse(null))
        .put("behind_since", behindSince.map(Instant::toString).orElse(null))
        .put("checked_at", checkedAt.map(Instant::toString).orElse(null))
        .put("last_success", lastSuccess.map(Instant::toString).orElse(null))
        .put("files", files)
        .put("bytes", bytes)
        .put("failures", failures)
        .put("reason", reason.orElse(null))
        .put("damage", damage.map(ReplicaDamage::toJson).orElse(null))
        .put("oldest_proof", oldestProof().map(Instant::toString).orElse(null))
        .put("unproven_files", coverage.map(Coverage::unprovenFiles).orElse(null))
        .put("scrub_overdue", coverage.map(Coverage::overdue).orElse(null));
  }

  static ReplicaStatus fromJson(JsonObject json) {
    return new ReplicaStatus(
        json.text("name"),
        Phase.valueOf(json.text("replica").toUpperCase(Locale.ROOT)),
        json.findNumber("commits_behind"),
        json.findText("behind_since").map(Instant::parse),
        json.findText("checked_at").map(Instant::parse),
        json.findText("last_success").map(Instant::parse),
        json.number("files"),
        json.number("bytes"),
        json.number("failures"),
        json.findText("reason"),
        json.has("damage")
            ? Optional.of(ReplicaDamage.fromJson(json.object("damage")))
            : Optional.empty(),
        json.findNumber("unproven_files")
            .map(
                unproven ->
                    new Coverage(
                        json.findText("oldest_proof").map(Instant::parse),
                        unproven,
                        json.flag("scrub_overdue"))));
  }
}
