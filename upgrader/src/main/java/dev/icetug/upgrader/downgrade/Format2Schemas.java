package dev.icetug.upgrader.downgrade;

import dev.icetug.core.JsonObject;
import dev.icetug.upgrader.engines.Feature;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Changes schemas, as JSON, into ones that format 2 can hold. */
final class Format2Schemas {
  private Format2Schemas() {}

  static boolean isNewType(String type) {
    return Feature.ofType(type).filter(Feature.NEW_TYPES::contains).isPresent();
  }

  /** The schema without defaults, and without the columns of a new type. */
  static JsonObject plain(JsonObject schema) {
    return edit(
        schema,
        field -> {
          field.values().keySet().removeAll(Set.of("initial-default", "write-default"));
          return !holdsNewType(field, "type");
        });
  }

  /** A struct loses such fields one by one, and a list or map goes with them. */
  private static boolean holdsNewType(JsonObject holder, String key) {
    if (!isNested(holder, key)) {
      return holder.findText(key).filter(Format2Schemas::isNewType).isPresent();
    }
    JsonObject type = holder.object(key);
    return Stream.of("element", "key", "value").anyMatch(part -> holdsNewType(type, part))
        || (type.text("type").equals("struct") && type.objects("fields").isEmpty());
  }

  private static boolean isNested(JsonObject holder, String key) {
    return holder.has(key) && !(holder.values().get(key) instanceof String);
  }

  /**
   * A copy of a type, in which {@code keep} has seen every field, the innermost first. It may
   * change a field, and returns false to drop it.
   */
  static JsonObject edit(JsonObject type, Predicate<JsonObject> keep) {
    JsonObject copy = copyOf(type);
    for (String part : List.of("type", "element", "key", "value")) {
      if (isNested(type, part)) {
        copy.put(part, edit(type.object(part), keep));
      }
    }
    if (copy.has("fields")) {
      List<JsonObject> fields = new ArrayList<>();
      for (JsonObject field : type.objects("fields")) {
        JsonObject edited = edit(field, keep);
        if (keep.test(edited)) {
          fields.add(edited);
        }
      }
      copy.put("fields", fields);
    }
    return copy;
  }

  static JsonObject copyOf(JsonObject json) {
    JsonObject copy = new JsonObject();
    copy.values().putAll(json.values());
    return copy;
  }
}
