package dev.icetug.rewriter.avro;

import dev.icetug.core.Limits;
import dev.icetug.rewriter.avro.Fields.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Steps, compiled from a file's own schema, that pass over one record without decoding it and note
 * where the wanted fields lie. Immutable.
 */
final class SkipPlan {
  /** Passes one value. {@code marks} holds the start and end of each wanted field. */
  private interface Step {
    void pass(Cursor in, int[] marks);
  }

  private static final Step NOTHING = (in, marks) -> {};
  private static final Step INT = (in, marks) -> in.skipNumber(5);
  private static final Step LONG = (in, marks) -> in.skipNumber(10);
  private static final Step BYTES = (in, marks) -> in.skip(in.readLong());

  private final Schema[] fieldSchemas;
  private final IdentityHashMap<Schema, Step> compiled = new IdentityHashMap<>();
  private final Step root;

  SkipPlan(String schemaText, Fields fields) {
    Schema schema = parse(schemaText);
    if (schema.getType() != Schema.Type.RECORD) {
      throw new IllegalArgumentException("its schema is not a record");
    }
    this.fieldSchemas = new Schema[fields.count()];
    this.root = compile(schema, fields.root.children, 0);
  }

  private static Schema parse(String text) {
    try {
      // Partition fields carry column names, which need not be valid Avro names.
      return new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false).parse(text);
    } catch (StackOverflowError e) {
      throw tooDeep();
    }
  }

  void pass(Cursor in, int[] marks) {
    root.pass(in, marks);
  }

  /** The field's schema, or null when the file does not have the field. */
  @Nullable Schema schemaOf(Field field) {
    return fieldSchemas[field.slot];
  }

  private Step compile(Schema schema, List<Field> wanted, int depth) {
    if (depth > Limits.NESTING) {
      throw tooDeep();
    }
    if (!wanted.isEmpty()) {
      return compileNew(schema, wanted, depth + 1);
    }
    // A named type used twice at each level would otherwise take exponential time.
    Step step = compiled.get(schema);
    if (step == null) {
      step = compileNew(schema, wanted, depth + 1);
      compiled.put(schema, step);
    }
    return step;
  }

  private static IllegalArgumentException tooDeep() {
    return new IllegalArgumentException(
        "its schema is recursive, or nested deeper than the limit of "
            + Limits.NESTING
            + " levels");
  }

  private Step compileNew(Schema schema, List<Field> wanted, int depth) {
    return switch (schema.getType()) {
      case NULL -> NOTHING;
      case INT -> INT;
      case LONG -> LONG;
      case STRING, BYTES -> BYTES;
      case BOOLEAN -> fixed(1);
      case FLOAT -> fixed(Float.BYTES);
      case DOUBLE -> fixed(Double.BYTES);
      case FIXED -> fixed(schema.getFixedSize());
      case ENUM -> {
        int symbols = schema.getEnumSymbols().size();
        yield (in, marks) -> in.readIndex(symbols);
      }
      case ARRAY -> repeated(compile(schema.getElementType(), List.of(), depth));
      case MAP ->
          repeated(sequence(List.of(BYTES, compile(schema.getValueType(), List.of(), depth))));
      case UNION -> {
        Step[] branches =
            schema.getTypes().stream()
                .map(branch -> compile(branch, wanted, depth))
                .toArray(Step[]::new);
        yield (in, marks) -> branches[in.readIndex(branches.length)].pass(in, marks);
      }
      case RECORD -> record(schema, wanted, depth);
    };
  }

  private Step record(Schema schema, List<Field> wanted, int depth) {
    Map<Integer, Field> byPosition = new HashMap<>();
    for (Field field : wanted) {
      Optional<Schema.Field> found = find(schema, field);
      if (found.isEmpty() && field.required) {
        throw new IllegalArgumentException(
            "its schema has no field %d (%s)".formatted(field.id, field.names.get(0)));
      }
      found.ifPresent(match -> byPosition.put(match.pos(), field));
    }
    List<Step> steps = new ArrayList<>();
    for (Schema.Field member : schema.getFields()) {
      Field field = byPosition.get(member.pos());
      if (field == null) {
        steps.add(compile(member.schema(), List.of(), depth));
      } else {
        fieldSchemas[field.slot] = member.schema();
        steps.add(marked(field.slot, compile(member.schema(), field.children, depth)));
      }
    }
    return sequence(steps);
  }

  private static Optional<Schema.Field> find(Schema record, Field field) {
    return record.getFields().stream()
        .filter(
            member ->
                String.valueOf(member.getObjectProp("field-id")).equals(Integer.toString(field.id)))
        .findFirst()
        .or(
            () ->
                record.getFields().stream()
                    .filter(member -> field.names.contains(member.name()))
                    .findFirst());
  }

  private static Step marked(int slot, Step value) {
    return (in, marks) -> {
      marks[2 * slot] = in.position;
      value.pass(in, marks);
      marks[2 * slot + 1] = in.position;
    };
  }

  private static Step fixed(int size) {
    return size == 0 ? NOTHING : (in, marks) -> in.skip(size);
  }

  /** Metrics are lists of these pairs, and make up most of a manifest's bytes. */
  @SuppressWarnings("ReferenceEquality")
  private static Step sequence(List<Step> members) {
    Step[] steps = members.stream().filter(step -> step != NOTHING).toArray(Step[]::new);
    if (steps.length == 0) {
      return NOTHING;
    }
    if (steps.length == 2 && steps[0] == INT && steps[1] == LONG) {
      return (in, marks) -> {
        in.skipNumber(5);
        in.skipNumber(10);
      };
    }
    if (steps.length == 2 && steps[0] == INT && steps[1] == BYTES) {
      return (in, marks) -> {
        in.skipNumber(5);
        in.skip(in.readLong());
      };
    }
    return (in, marks) -> {
      for (Step step : steps) {
        step.pass(in, marks);
      }
    };
  }

  @SuppressWarnings("ReferenceEquality")
  private static Step repeated(Step item) {
    return (in, marks) -> {
      for (long count = in.readLong(); count != 0; count = in.readLong()) {
        if (count < 0) {
          // The block's size in bytes follows. Its items are still checked one by one.
          in.readLong();
        }
        // Every other item takes at least a byte, so a damaged count ends with the block.
        for (long left = item == NOTHING ? 0 : Math.abs(count); left > 0; left--) {
          item.pass(in, marks);
        }
      }
    };
  }
}
