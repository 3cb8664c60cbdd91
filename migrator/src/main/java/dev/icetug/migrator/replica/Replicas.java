package dev.icetug.migrator.replica;

import dev.icetug.core.Moment;
import dev.icetug.migrator.select.Selection;
import dev.icetug.migrator.source.TableRef;
import dev.icetug.migrator.state.ReplicaDamage;
import dev.icetug.migrator.state.ReplicaStatus;
import dev.icetug.migrator.state.ReplicationFile;
import dev.icetug.migrator.state.ReplicationNotes;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** The tables that a replication follows. Only the thread of the rounds changes which they are. */
final class Replicas {
  private final Replication run;
  private final Drops drops;
  private final ReplicaAdmission admission;
  private final Map<TableRef, Replica> replicas = new ConcurrentHashMap<>();

  /** By name, the damage that an earlier run left in tables which this one has not listed yet. */
  private final Map<String, ReplicaDamage> inherited = new ConcurrentHashMap<>();

  Replicas(Replication run, Drops drops, ReplicaAdmission admission) {
    this.run = run;
    this.drops = drops;
    this.admission = admission;
  }

  /** A live view, which any thread may read. */
  Collection<Replica> all() {
    return replicas.values();
  }

  /** Takes over the missing and the damaged tables of the run before. */
  void inherit(ReplicationFile.Earlier earlier, Selection selection) {
    for (ReplicaStatus table : earlier.tables()) {
      if (table.phase() == ReplicaStatus.Phase.MISSING
          || (selection.listedNothing() && table.phase() != ReplicaStatus.Phase.SKIPPED)) {
        drops.addMissing(table);
      }
      table.damage().ifPresent(damage -> inherited.put(table.name(), damage));
    }
    if (!earlier.complete()) {
      drops.forgetWhichWereMissing();
    }
  }

  /**
   * Adds the tables that are new, and removes those that are no longer listed unless they are
   * {@code claimed}. Returns all of them, in the order of the selection.
   */
  List<Replica> follow(Selection selection, Set<String> claimed) {
    Set<TableRef> listed = new HashSet<>(selection.tables());
    for (Replica replica : List.copyOf(replicas.values())) {
      if (claimed.contains(replica.ref().name())) {
        continue;
      }
      if (!listed.contains(replica.ref())) {
        remove(replica, selection);
      } else if (replica.isLetGo() && replica.work() != Replica.Work.RUNNING) {
        replica.takeBack();
      }
    }
    Set<Replica> followed = new LinkedHashSet<>();
    for (TableRef table : selection.tables()) {
      followed.add(replicas.computeIfAbsent(table, this::newReplica));
      inherited.remove(table.name());
    }
    followed.addAll(replicas.values());
    return List.copyOf(followed);
  }

  private Replica newReplica(TableRef table) {
    Replica replica = new Replica(table, run.clock());
    ReplicaDamage damage = inherited.get(table.name());
    if (damage != null) {
      replica.health().noteDamage(damage);
    }
    return replica;
  }

  private void remove(Replica replica, Selection selection) {
    if (selection.listedNothing() && replica.hasCopy() && !replica.isLetGo()) {
      drops.addMissing(replica.status(Moment.MIN));
    }
    replica
        .health()
        .damage()
        .filter(damage -> !damage.revoked())
        .ifPresent(damage -> inherited.put(replica.ref().name(), damage));
    replicas.remove(replica.ref());
    admission.remove(replica);
  }

  /** By name. A replica is current only if a check has confirmed that {@code since} then. */
  List<ReplicaStatus> statuses(Moment since) {
    Map<String, ReplicaStatus> byName = new TreeMap<>();
    drops.missing().forEach(table -> byName.put(table.name(), table));
    replicas.values().forEach(replica -> byName.put(replica.ref().name(), replica.status(since)));
    return List.copyOf(byName.values());
  }

  /** What the next run must know of these {@code statuses}, and of tables that are not listed. */
  ReplicationNotes notes(String runId, List<ReplicaStatus> statuses) {
    Map<String, ReplicaStatus> byName = new TreeMap<>();
    inherited.forEach(
        (name, damage) -> byName.put(name, ReplicaStatus.unknown(name).asDamaged(damage)));
    statuses.forEach(table -> byName.put(table.name(), table));
    return ReplicationNotes.of(runId, List.copyOf(byName.values()), drops.knowsAllMissing());
  }
}
