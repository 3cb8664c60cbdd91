package dev.icetug.migrator.replica;

import dev.icetug.core.IcetugException;
import dev.icetug.core.Moment;
import dev.icetug.migrator.state.RevocationSignal;
import dev.icetug.migrator.table.MigrationSetup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.LoggerFactory;

/** Notices between the rounds that another command has revoked the proof of a replica. */
final class RevocationWatch {
  private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(1);

  private final Replication run;

  /** By state folder. Only the lane's one thread uses it. */
  private final Map<String, Integer> signals = new HashMap<>();

  private volatile Moment nextLook = Moment.MIN;

  RevocationWatch(Replication run) {
    this.run = run;
  }

  void startIfDue(Collection<Replica> replicas) {
    if (!run.clock().now().isBefore(nextLook) && !replicas.isEmpty()) {
      run.lanes().submitOnce(Lanes.Lane.REVOCATIONS, this, () -> look(replicas));
    }
  }

  private void look(Collection<Replica> replicas) {
    Map<String, List<Replica>> byFolder = new HashMap<>();
    for (Replica replica : replicas) {
      replica
          .recorded()
          .ifPresent(
              record ->
                  byFolder
                      .computeIfAbsent(
                          record.saved().folder().location(), folder -> new ArrayList<>())
                      .add(replica));
    }
    byFolder.forEach(this::lookIn);
    nextLook = run.clock().now().plus(BETWEEN_LOOKS);
  }

  private void lookIn(String folder, List<Replica> replicas) {
    try (Connections.Connection connection = run.connections().use()) {
      MigrationSetup setup = run.setup(connection);
      int signal =
          replicas
              .get(0)
              .recorded()
              .map(record -> new RevocationSignal(record.folder(setup)).read())
              .orElse(0);
      if (signal != signals.getOrDefault(folder, 0)) {
        run.parallel().forEach(replicas, replica -> readProof(replica, setup));
        signals.put(folder, signal);
      }
    } catch (IcetugException e) {
      // Each table's own check meets the same failure, and reports it.
      LoggerFactory.getLogger(RevocationWatch.class).debug("Cannot look for revocations", e);
    }
  }

  private void readProof(Replica replica, MigrationSetup setup) {
    if (replica.health().damage().isEmpty()) {
      replica.recorded().ifPresent(record -> run.damages().read(replica, record.proof(setup)));
    }
  }
}
