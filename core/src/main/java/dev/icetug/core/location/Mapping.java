package dev.icetug.core.location;

import dev.icetug.core.JsonObject;
import java.util.List;

/** One rule of a {@link PrefixMap}. Neither side keeps a trailing slash. */
public record Mapping(String from, String to) {
  public Mapping {
    from = Locations.trim(from);
    to = Locations.trim(to);
  }

  @Override
  public String toString() {
    return from + "=" + to;
  }

  public static List<JsonObject> toJson(List<Mapping> rules) {
    return rules.stream()
        .map(rule -> new JsonObject().put("from", rule.from()).put("to", rule.to()))
        .toList();
  }

  public static List<Mapping> fromJson(List<JsonObject> rules) {
    return rules.stream().map(rule -> new Mapping(rule.text("from"), rule.text("to"))).toList();
  }
}
