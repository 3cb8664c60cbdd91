package dev.icetug.upgrader.sql;

import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.StoredFormat;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.text.TextFile;
import dev.icetug.upgrader.engines.AccessPath;
import dev.icetug.upgrader.engines.EngineFacts;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** The dialects that icetug ships, and those that a user adds. */
public final class Dialects {
  private static final String FORMAT = "icetug-dialects";
  private static final int VERSION = 1;
  private static final String BUILT_IN = "dialects.json";
  private static final String STANDARD = "standard";
  private static final Set<String> KEYS = Set.of("extends", "engines", "quote", "statements");

  private final Map<String, Dialect> byName = new HashMap<>();
  private final Map<String, String> byEngine = new HashMap<>();
  private final Set<String> statementKeys = new TreeSet<>();

  public static byte[] builtInText() {
    try (InputStream in = Objects.requireNonNull(Dialects.class.getResourceAsStream(BUILT_IN))) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * A dialect of the user's file is laid over the one that it extends, which by default is the one
   * of its own name, or else the standard.
   */
  public Dialects(Storage storage, Optional<String> usersFile) {
    add(BUILT_IN, builtInText());
    byName.values().forEach(dialect -> statementKeys.addAll(dialect.statements().keySet()));
    usersFile.ifPresent(
        file -> {
          TextFile.requireFile(storage, file);
          add(file, storage.read(file));
        });
  }

  private void add(String file, byte[] text) {
    try {
      JsonObject json = Json.parse(text);
      StoredFormat.check(file, json, FORMAT, VERSION);
      JsonObject listed = json.object("dialects");
      listed.values().keySet().forEach(name -> add(EngineFacts.key(name), listed.object(name)));
    } catch (IOException | IllegalArgumentException e) {
      throw StoredFormat.unreadable(file, e, "Correct it. probe --print-dialects shows the form.");
    }
  }

  private void add(String name, JsonObject json) {
    requireAmong(json.values().keySet(), KEYS, "keys");
    json.findText("extends")
        .ifPresent(parent -> requireAmong(Set.of(parent), byName.keySet(), "dialects"));
    String parent = json.findText("extends").orElse(byName.containsKey(name) ? name : STANDARD);
    Dialect base = byName.getOrDefault(parent, new Dialect(name, "\"", Map.of()));
    Map<String, String> statements = new HashMap<>(base.statements());
    JsonObject own = json.object("statements");
    if (!statementKeys.isEmpty()) {
      requireAmong(own.values().keySet(), statementKeys, "statements");
    }
    for (String key : own.values().keySet()) {
      own.findText(key)
          .ifPresentOrElse(sql -> statements.put(key, sql), () -> statements.remove(key));
    }
    byName.put(name, new Dialect(name, json.findText("quote").orElse(base.quote()), statements));
    byEngine.put(name, name);
    json.texts("engines").forEach(engine -> byEngine.put(EngineFacts.key(engine), name));
  }

  private static void requireAmong(Set<String> given, Set<String> known, String what) {
    for (String key : given) {
      if (!known.contains(key)) {
        throw new IllegalArgumentException(
            "\"%s\" is not one of the %s %s".formatted(key, what, new TreeSet<>(known)));
      }
    }
  }

  public Dialect of(AccessPath path) {
    return Objects.requireNonNull(
        byName.get(byEngine.getOrDefault(EngineFacts.key(path.engine()), STANDARD)));
  }
}
