package dev.icetug.migrator.state;

import dev.icetug.core.JsonObject;
import java.time.Instant;
import java.util.List;

/**
 * Damage that a check has found in a replica, and that no move has mended since.
 *
 * @param codes of the findings, the gravest first
 * @param revoked whether the copy's proof was revoked for it, so that other commands know of it
 */
public record ReplicaDamage(Instant foundAt, List<String> codes, String message, boolean revoked) {
  /** Says what was found, and whether other commands know of it. */
  public String describe() {
    return revoked
        ? message
        : "The copy is damaged, and its proof is not revoked yet. %s".formatted(message);
  }

  JsonObject toJson() {
    return new JsonObject()
        .put("found_at", foundAt.toString())
        .put("findings", codes)
        .put("message", message)
        .put("revoked", revoked);
  }

  static ReplicaDamage fromJson(JsonObject json) {
    return new ReplicaDamage(
        Instant.parse(json.text("found_at")),
        json.texts("findings"),
        json.text("message"),
        json.flag("revoked"));
  }
}
