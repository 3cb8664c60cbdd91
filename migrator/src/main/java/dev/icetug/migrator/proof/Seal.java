package dev.icetug.migrator.proof;

import dev.icetug.core.JsonObject;
import dev.icetug.core.StoredFormat;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * The record that every pass and every proven file depends on. Only a revocation replaces it, so a
 * run that passes at the same moment cannot write the damage away, and its loss voids every pass.
 *
 * @param id which the passes must cite
 * @param filesId which the proven files must cite
 * @param damage what the revocation found
 * @param earlier passes from before the seal, which still show what the copy once held
 */
record Seal(String id, String filesId, Optional<Damage> damage, List<Pass> earlier) {
  static final String FILE = "seal.json";
  private static final String FORMAT = "icetug-proof-seal";
  private static final int VERSION = 1;

  static Seal fresh(Optional<Damage> damage, List<Pass> earlier) {
    return new Seal(newId(), newId(), damage, earlier);
  }

  /** The seal that takes this one's place. {@code passes} are all that counted until now. */
  Seal revokedBy(Damage found, List<Pass> passes) {
    return new Seal(
        newId(),
        found.disprovesFiles() ? newId() : filesId,
        Optional.of(found),
        found.disprovesPasses() ? List.of() : passes);
  }

  private static String newId() {
    return UUID.randomUUID().toString().replace("-", "");
  }

  JsonObject toJson() {
    JsonObject json = StoredFormat.header(FORMAT, VERSION).put("id", id).put("files_id", filesId);
    damage.ifPresent(found -> json.put("damage", found.toJson()));
    return json.put("earlier_passes", earlier.stream().map(Pass::toJson).toList());
  }

  static Seal fromJson(String file, JsonObject json) {
    StoredFormat.checkOwn(file, json, FORMAT, VERSION);
    return new Seal(
        json.text("id"),
        json.text("files_id"),
        json.has("damage") ? Optional.of(Damage.fromJson(json.object("damage"))) : Optional.empty(),
        json.objects("earlier_passes").stream().map(Pass::fromJson).toList());
  }
}
