package dev.icetug.rewriter.avro;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The fields that an editor wants from a kind of record. Declared once, before any use. */
public final class Fields {
  /** Found by its Iceberg field id, or by one of its names in a file written without that id. */
  public static final class Field {
    final int slot;
    final int id;
    final List<String> names;
    final boolean required;
    final List<Field> children = new ArrayList<>();

    private Field(int slot, int id, boolean required, List<String> names) {
      this.slot = slot;
      this.id = id;
      this.required = required;
      this.names = names;
    }
  }

  final Field root = new Field(-1, -1, true, List.of());
  private final Map<String, SkipPlan> plans = new ConcurrentHashMap<>();
  private int count;

  public Field required(int id, String name) {
    return add(root, id, true, name);
  }

  public Field optional(int id, String... names) {
    return add(root, id, false, names);
  }

  public Field required(Field parent, int id, String name) {
    return add(parent, id, true, name);
  }

  public Field optional(Field parent, int id, String name) {
    return add(parent, id, false, name);
  }

  private Field add(Field parent, int id, boolean required, String... names) {
    Field field = new Field(count++, id, required, List.of(names));
    parent.children.add(field);
    return field;
  }

  int count() {
    return count;
  }

  /** Parsing a schema costs more than editing a small file, and a table has only a few schemas. */
  SkipPlan planFor(String schema) {
    if (plans.size() > 256) {
      plans.clear();
    }
    return plans.computeIfAbsent(schema, text -> new SkipPlan(text, this));
  }
}
