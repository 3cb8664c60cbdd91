package dev.icetug.verifier.model;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/**
 * Finds the fields of an Avro record by Iceberg field id, or by name where a writer gave no ids.
 */
public final class Columns {
  /** One field, which a file may lack. */
  public record Column(int position, Schema schema) {
    public @Nullable Object get(GenericRecord record) {
      return position < 0 ? null : record.get(position);
    }

    public @Nullable Long number(GenericRecord record) {
      Object value = get(record);
      return value == null ? null : ((Number) value).longValue();
    }

    public long numberOr(GenericRecord record, long absent) {
      Object value = get(record);
      return value == null ? absent : ((Number) value).longValue();
    }

    public @Nullable String text(GenericRecord record) {
      Object value = get(record);
      return value == null ? null : value.toString();
    }

    /** The value in a form that does not depend on its encoding, and outlives the record. */
    public @Nullable Object meaning(GenericRecord record) {
      return AvroValues.meaning(get(record), schema);
    }
  }

  private static final Column ABSENT = new Column(-1, Schema.create(Schema.Type.NULL));

  private final Schema record;
  private final Set<String> foundByName;

  public Columns(Schema schema) {
    this(schema, new TreeSet<>());
  }

  private Columns(Schema schema, Set<String> foundByName) {
    this.record = AvroValues.withoutNull(schema);
    this.foundByName = foundByName;
  }

  /** The fields of a record inside this one. */
  public Columns nested(Schema schema) {
    return new Columns(schema, foundByName);
  }

  /** The fields that were asked for, here or in a nested record, and lacked their ids. */
  public Set<String> foundByName() {
    return foundByName;
  }

  public Column find(int id, String... names) {
    List<Schema.Field> fields =
        record.getType() == Schema.Type.RECORD ? record.getFields() : List.of();
    return fields.stream()
        .filter(
            field ->
                field.getObjectProp("field-id") instanceof Number found && found.intValue() == id)
        .findFirst()
        .or(
            () ->
                fields.stream()
                    .filter(field -> Arrays.asList(names).contains(field.name()))
                    .findFirst()
                    .map(
                        field -> {
                          foundByName.add(field.name());
                          return field;
                        }))
        .map(field -> new Column(field.pos(), field.schema()))
        .orElse(ABSENT);
  }

  public Column require(int id, String name) {
    Column column = find(id, name);
    if (column.position() < 0) {
      throw new IllegalArgumentException("its schema has no field " + name);
    }
    return column;
  }

  /** The field at a position, or an absent one. */
  public Column at(int position) {
    return position < size()
        ? new Column(position, record.getFields().get(position).schema())
        : ABSENT;
  }

  public int size() {
    return record.getType() == Schema.Type.RECORD ? record.getFields().size() : 0;
  }
}
