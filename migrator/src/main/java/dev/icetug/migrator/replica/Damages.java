package dev.icetug.migrator.replica;

import com.google.common.base.Enums;
import dev.icetug.core.BoundedGroups;
import dev.icetug.core.IcetugException;
import dev.icetug.migrator.proof.Damage;
import dev.icetug.migrator.proof.Proof;
import dev.icetug.migrator.state.ReplicaDamage;
import dev.icetug.migrator.state.TableRecord;
import dev.icetug.migrator.table.MigrationSetup;
import dev.icetug.verifier.findings.Finding;
import dev.icetug.verifier.findings.FindingCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Takes note of damage in replicas, whoever has found it. A replica is damaged from then on, until
 * a move that began later has passed.
 */
public final class Damages {
  private final Replication run;

  Damages(Replication run) {
    this.run = run;
  }

  /** How {@code status} shows the damage for which a proof was revoked. */
  public static ReplicaDamage shown(Damage damage) {
    return new ReplicaDamage(damage.time(), damage.codes(), damage.describe(), true);
  }

  /**
   * Does nothing unless the findings of a check show damage. The replica counts as damaged before
   * its proof is revoked, because that may fail. It is then tried again before each move.
   */
  void found(Replica replica, List<BoundedGroups.Group<FindingCode, Finding>> findings) {
    List<BoundedGroups.Group<FindingCode, Finding>> damage =
        findings.stream().filter(group -> Proof.isDamage(List.of(group))).toList();
    if (damage.isEmpty()) {
      return;
    }
    replica.noteFindings(damage);
    note(
        replica,
        new ReplicaDamage(
            run.clock().wallTime(),
            damage.stream().map(group -> group.key().name()).toList(),
            damage.get(0).samples().get(0).describe(),
            false));
    try (Connections.Connection connection = run.connections().use()) {
      replica.recorded().ifPresent(record -> read(replica, record.proof(run.setup(connection))));
    } catch (IcetugException e) {
      run.fail(replica, e);
    }
  }

  /** Looks whether another command has revoked the proof, unless that was done a moment ago. */
  void readIfDue(Replica replica, MigrationSetup setup) {
    if (replica.health().damage().isEmpty() && replica.takeTurnToReadProof()) {
      replica.recorded().ifPresent(record -> read(replica, record.proof(setup)));
    }
  }

  /**
   * Makes the replica and its proof agree on the damage.
   *
   * @throws IcetugException if the proof cannot be revoked
   */
  void read(Replica replica, Proof proof) {
    replica
        .health()
        .damage()
        .filter(damage -> !damage.revoked())
        .ifPresent(
            damage ->
                proof.revoke(
                    replica.findings().isEmpty() ? findingsOf(damage) : replica.findings()));
    proof.damage().ifPresent(damage -> note(replica, shown(damage)));
  }

  /** Returns the damage that the move has mended if it passes. */
  Optional<ReplicaDamage> beforeMove(Replica replica, TableRecord record) {
    if (replica.health().isSound()) {
      return Optional.empty();
    }
    if (!record.versions().isEmpty()) {
      read(replica, Proof.of(record));
      // A move would trust a proof that is not revoked, so it cannot mend what was found just now.
      return replica.health().damage().filter(ReplicaDamage::revoked);
    }
    return replica.health().damage();
  }

  /** A move that failed may have found damage. Its own failure says more than one met here. */
  void afterFailedMove(Replica replica, TableRecord record) {
    try {
      if (!record.versions().isEmpty()) {
        read(replica, Proof.of(record));
      }
    } catch (IcetugException e) {
      run.connections().noteFailure(e);
    }
  }

  private void note(Replica replica, ReplicaDamage damage) {
    if (replica.health().noteDamage(damage)) {
      run.tell(Event.Kind.TABLE_DAMAGED, replica.ref().name(), damage.message());
    }
  }

  /** For damage that an earlier run has found. An unknown code stands for the gravest damage. */
  private static List<BoundedGroups.Group<FindingCode, Finding>> findingsOf(ReplicaDamage damage) {
    List<BoundedGroups.Group<FindingCode, Finding>> groups = new ArrayList<>();
    for (String name : damage.codes()) {
      FindingCode code = Enums.getIfPresent(FindingCode.class, name).or(FindingCode.BYTES_DIFFER);
      Finding finding = new Finding(code, Finding.Side.TARGET, "", damage.message());
      groups.add(new BoundedGroups.Group<>(code, 1, List.of(finding)));
    }
    return groups;
  }
}
