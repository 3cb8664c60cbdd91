package dev.icetug.core.plan;

import dev.icetug.core.JsonObject;
import dev.icetug.core.StoredFormat;
import dev.icetug.core.location.Mapping;
import java.util.List;
import java.util.Optional;

/**
 * What a plan is for.
 *
 * @param sourceLocation the table's location as the source records it
 * @param versionHint the content of the target's version hint, if it is to have one
 */
public record PlanHeader(
    String tableUuid,
    String sourceLocation,
    String targetLocation,
    String sourceMetadata,
    String targetMetadata,
    List<Mapping> mappings,
    List<Mapping> mounts,
    boolean sideBySide,
    Optional<String> versionHint) {
  static final String FORMAT = "icetug-plan";
  static final int VERSION = 1;

  public PlanHeader {
    mappings = List.copyOf(mappings);
    mounts = List.copyOf(mounts);
  }

  JsonObject toJson() {
    return StoredFormat.header(FORMAT, VERSION)
        .put("table_uuid", tableUuid)
        .put("source_location", sourceLocation)
        .put("target_location", targetLocation)
        .put("source_metadata", sourceMetadata)
        .put("target_metadata", targetMetadata)
        .put("mappings", Mapping.toJson(mappings))
        .put("mounts", Mapping.toJson(mounts))
        .put("side_by_side", sideBySide)
        .put("version_hint", versionHint.orElse(null));
  }

  static PlanHeader fromJson(String location, JsonObject json) {
    StoredFormat.check(location, json, FORMAT, VERSION);
    return new PlanHeader(
        json.text("table_uuid"),
        json.text("source_location"),
        json.text("target_location"),
        json.text("source_metadata"),
        json.text("target_metadata"),
        Mapping.fromJson(json.objects("mappings")),
        Mapping.fromJson(json.objects("mounts")),
        json.flag("side_by_side"),
        json.findText("version_hint"));
  }
}
