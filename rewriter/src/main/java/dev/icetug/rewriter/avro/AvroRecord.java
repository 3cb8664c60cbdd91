package dev.icetug.rewriter.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.icetug.rewriter.avro.Fields.Field;
import dev.icetug.rewriter.codec.ByteSink;
import dev.icetug.rewriter.codec.Utf8Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * A view of one encoded record, valid until the next is read. Setters queue a replacement for the
 * bytes of one field; getters always see the original.
 */
public final class AvroRecord {
  private record Edit(int start, int end, int from, int to) {}

  private final SkipPlan plan;
  private final int[] marks;
  private final Cursor reader = new Cursor();
  private final ByteSink replacements = new ByteSink();
  private final List<Edit> edits = new ArrayList<>();
  private int start;
  private int end;

  AvroRecord(SkipPlan plan, int slots) {
    this.plan = plan;
    this.marks = new int[2 * slots];
  }

  void readFrom(Cursor block) {
    Arrays.fill(marks, -1);
    edits.clear();
    replacements.setLength(0);
    start = block.position;
    plan.pass(block, marks);
    end = block.position;
    reader.reset(block.bytes, start, end);
  }

  /** Whether the file has the field and this record's value is not null. */
  public boolean has(Field field) {
    return seek(field) != null;
  }

  public long number(Field field) {
    seek(field, Schema.Type.LONG, Schema.Type.INT);
    return reader.readLong();
  }

  public long numberOr(Field field, long absent) {
    return has(field) ? number(field) : absent;
  }

  public String text(Field field) {
    int length = byteLength(field);
    return Utf8Text.decode(reader.bytes, reader.position, length);
  }

  /** The length of a string or bytes value. */
  public int byteLength(Field field) {
    seek(field, Schema.Type.STRING, Schema.Type.BYTES);
    return (int) reader.readLong();
  }

  public void setNumber(Field field, long value) {
    seek(field, Schema.Type.LONG, Schema.Type.INT);
    int from = replacements.length();
    replacements.writeAvroLong(value);
    replace(field, from);
  }

  public void setText(Field field, String value) {
    seek(field, Schema.Type.STRING, Schema.Type.BYTES);
    int from = replacements.length();
    byte[] utf8 = value.getBytes(UTF_8);
    replacements.writeAvroLong(utf8.length);
    replacements.write(utf8, 0, utf8.length);
    replace(field, from);
  }

  /** Replaces a list of longs. Null stays null. */
  public void setNumbers(Field field, List<Long> values) {
    edit(field, unused -> values);
  }

  /** The value for a field id in one of Iceberg's metric maps: a Long or a ByteBuffer. */
  public Optional<Object> metric(Field field, int key) {
    Schema schema = seek(field);
    return schema == null ? Optional.empty() : MetricMaps.find(decode(schema), key);
  }

  /** Replaces the values of those given keys that a metric map has, and removes the given ones. */
  public void setMetrics(Field field, Map<Integer, ?> values, Set<Integer> removed) {
    edit(field, map -> MetricMaps.edited(map, values, removed));
  }

  private void edit(Field field, UnaryOperator<Object> change) {
    Schema schema = seek(field);
    if (schema != null) {
      int from = replacements.length();
      try {
        new GenericDatumWriter<>(schema)
            .write(
                change.apply(decode(schema)),
                EncoderFactory.get().directBinaryEncoder(replacements, null));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      replace(field, from);
    }
  }

  /** Decodes the value at the reader, and leaves the reader there. */
  private Object decode(Schema schema) {
    try {
      return new GenericDatumReader<>(schema, schema, MetricMaps.DATA)
          .read(
              null,
              DecoderFactory.get()
                  .binaryDecoder(reader.bytes, reader.position, end - reader.position, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Swaps the bytes from the reader's position to the field's end, which keeps a union's index. */
  private void replace(Field field, int from) {
    Edit edit = new Edit(reader.position, marks[2 * field.slot + 1], from, replacements.length());
    int at = edits.size();
    while (at > 0 && edits.get(at - 1).start() > edit.start()) {
      at--;
    }
    edits.add(at, edit);
  }

  private void seek(Field field, Schema.Type type, Schema.Type other) {
    Schema schema = seek(field);
    if (schema == null || (schema.getType() != type && schema.getType() != other)) {
      throw new IllegalArgumentException(
          "field %d (%s) is %s"
              .formatted(
                  field.id, field.names.get(0), schema == null ? "null" : "of the wrong type"));
    }
  }

  /** Puts the reader on the field's value, and returns that value's schema unless it is null. */
  private @Nullable Schema seek(Field field) {
    Schema schema = plan.schemaOf(field);
    if (schema == null || marks[2 * field.slot] < 0) {
      return null;
    }
    reader.position = marks[2 * field.slot];
    if (schema.isUnion()) {
      schema = schema.getTypes().get((int) reader.readLong());
    }
    return schema.getType() == Schema.Type.NULL ? null : schema;
  }

  /** Appends the record with its edits applied. */
  public void writeTo(ByteSink out) {
    int copied = start;
    for (Edit edit : edits) {
      out.write(reader.bytes, copied, edit.start() - copied);
      out.write(replacements.array(), edit.from(), edit.to() - edit.from());
      copied = edit.end();
    }
    out.write(reader.bytes, copied, end - copied);
  }
}
