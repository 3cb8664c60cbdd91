package dev.icetug.upgrader.downgrade;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.location.Locations;
import dev.icetug.core.location.PrefixMap;
import dev.icetug.verifier.model.TableDocument;
import java.util.Map;
import java.util.Optional;

/**
 * Where the format 2 table lies.
 *
 * @param map gives the place of each data and equality delete file
 * @param dataFolder takes the new position delete files
 */
public record Placement(PrefixMap map, String location, String metadataFolder, String dataFolder) {
  /** The places that the table's own location and write paths map to. */
  public static Placement of(TableDocument table, PrefixMap map) {
    String location = Locations.trim(map.mapOrKeep(table.location()));
    Map<String, String> properties = table.properties();
    return new Placement(
        map,
        location,
        Optional.ofNullable(properties.get("write.metadata.path"))
            .flatMap(map::map)
            .orElse(Locations.join(location, "metadata")),
        Optional.ofNullable(properties.get("write.data.path"))
            .flatMap(map::map)
            .orElse(Locations.join(location, "data")));
  }

  /** Refuses a location that no mapping covers, or that would climb out of its prefix. */
  String of(String source) {
    return map.map(source)
        .filter(mapped -> !Locations.climbs(mapped))
        .orElseThrow(
            () ->
                new IcetugException(
                    ErrorCode.UNMAPPED_LOCATION,
                    source,
                    "No prefix covers %s.".formatted(source),
                    "Add a --map for its folder."));
  }
}
