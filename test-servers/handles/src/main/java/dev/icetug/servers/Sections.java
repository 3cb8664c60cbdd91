package dev.icetug.servers;

import java.util.Map;
import java.util.stream.Collectors;

/** Carries a map inside another one, under a key prefix. */
public final class Sections {
  private Sections() {}

  static Map<String, String> of(String name, Map<String, String> values) {
    return values.entrySet().stream()
        .collect(
            Collectors.toUnmodifiableMap(
                entry -> name + "." + entry.getKey(), Map.Entry::getValue));
  }

  public static Map<String, String> read(String name, Map<String, String> all) {
    String prefix = name + ".";
    return all.entrySet().stream()
        .filter(entry -> entry.getKey().startsWith(prefix))
        .collect(
            Collectors.toUnmodifiableMap(
                entry -> entry.getKey().substring(prefix.length()), Map.Entry::getValue));
  }
}
