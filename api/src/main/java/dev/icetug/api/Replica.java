package dev.icetug.api;

import dev.icetug.migrator.state.ReplicaDamage;
import dev.icetug.migrator.state.ReplicaStatus;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * How one table of a {@link Replication} stands.
 *
 * @param name its name in the source catalog, or its location
 * @param phase as in the command line's JSON, such as {@code current}, {@code behind}, {@code
 *     damaged} or {@code failing}
 * @param commitsBehind absent until the source has been compared with a copy
 * @param behindSince when the oldest commit that the copy lacks was written
 * @param reason why it is unconfirmed, damaged, failing, stopped or skipped
 * @param damage the codes of the findings that are not mended yet, the gravest first
 * @param oldestProof when the file that has waited longest was held against its proof; absent until
 *     the scrub has looked
 */
public record Replica(
    String name,
    String phase,
    Optional<Long> commitsBehind,
    Optional<Instant> behindSince,
    Optional<String> reason,
    List<String> damage,
    Optional<Instant> oldestProof) {

  static List<Replica> allOf(List<ReplicaStatus> tables, Translator translator) {
    return tables.stream()
        .map(
            table ->
                new Replica(
                    table.name(),
                    table.phase().label(),
                    table.commitsBehind(),
                    table.behindSince(),
                    table.reason().map(reason -> translator.text(reason, table.name())),
                    table.damage().map(ReplicaDamage::codes).orElse(List.of()),
                    table.oldestProof()))
        .toList();
  }
}
