package dev.icetug.verifier.rows;

import com.dynatrace.hash4j.hashing.HashValue128;
import dev.icetug.verifier.columns.RowBytes;
import dev.icetug.verifier.columns.RowShape;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.UUIDUtil;
import org.apache.iceberg.variants.PhysicalType;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantValue;
import org.jspecify.annotations.Nullable;

/**
 * Hashes the columns of a record in the form of {@link RowBytes}, for one thread. Fields go by id
 * and nulls add nothing, so renaming, reordering, widening or adding an empty column leaves a row's
 * hash as it was.
 */
final class RowHasher {
  private interface Writer {
    void write(Object value, RowBytes out);
  }

  private final RowBytes bytes = new RowBytes();
  private final boolean leavesOnly;
  private final Writer row;

  /** Rows may have more columns after those of the type, which are ignored. */
  RowHasher(Types.StructType type, RowShape.Form form) {
    this.leavesOnly = form == RowShape.Form.KEY;
    this.row = struct(type);
  }

  HashValue128 hash(StructLike record) {
    row.write(record, bytes.cutTo(0));
    return bytes.hashFrom(0);
  }

  /** One value of a primitive type. */
  static RowBytes bytesOf(Object value) {
    RowBytes bytes = new RowBytes();
    scalar(value, bytes);
    return bytes;
  }

  private Writer struct(Types.StructType type) {
    List<Types.NestedField> fields = type.fields();
    int[] positions =
        IntStream.range(0, fields.size())
            .boxed()
            .sorted(Comparator.comparingInt(i -> fields.get(i).fieldId()))
            .mapToInt(i -> i)
            .toArray();
    Writer[] writers =
        Arrays.stream(positions).mapToObj(fields::get).map(this::field).toArray(Writer[]::new);
    return (value, out) -> {
      for (int i = 0; i < positions.length; i++) {
        Object member = ((StructLike) value).get(positions[i], Object.class);
        if (member != null) {
          writers[i].write(member, out);
        }
      }
      if (!leavesOnly) {
        out.putInt(RowBytes.END_OF_STRUCT);
      }
    };
  }

  private Writer field(Types.NestedField field) {
    Writer writer = of(field.type());
    int id = field.fieldId();
    return leavesOnly && field.type().isStructType()
        ? writer
        : (value, out) -> writer.write(value, out.putInt(id));
  }

  private Writer of(Type type) {
    return switch (type.typeId()) {
      case STRUCT -> struct(type.asStructType());
      case LIST -> {
        Writer element = of(type.asListType().elementType());
        yield (value, out) -> {
          out.putInt(((List<?>) value).size());
          ((List<?>) value).forEach(item -> nullable(element, item, out));
        };
      }
      case MAP -> map(of(type.asMapType().keyType()), of(type.asMapType().valueType()));
      case VARIANT -> (value, out) -> variant(((Variant) value).value(), out);
      case INTEGER, LONG -> (value, out) -> out.putLong(wholeNumber(value));
      case STRING -> (value, out) -> out.putString(text(value));
      default -> RowHasher::scalar;
    };
  }

  /** Iceberg's readers pass on what a file holds, also where its table has another type. */
  private static long wholeNumber(Object value) {
    if (value instanceof Long || value instanceof Integer) {
      return ((Number) value).longValue();
    }
    if (value instanceof BigDecimal decimal) {
      return decimal.longValueExact();
    }
    throw new UnsupportedOperationException("a column of integers holds other values");
  }

  private static String text(Object value) {
    if (value instanceof CharSequence || value instanceof UUID) {
      return value.toString();
    }
    throw new UnsupportedOperationException("a column of strings holds other values");
  }

  /** Entries are summed, because a map has no order. */
  private static Writer map(Writer key, Writer member) {
    return (value, out) -> {
      int start = out.length();
      long high = 0;
      long low = 0;
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        key.write(entry.getKey(), out);
        nullable(member, entry.getValue(), out);
        HashValue128 hash = out.hashFrom(start);
        high += hash.getMostSignificantBits();
        low += hash.getLeastSignificantBits();
        out.cutTo(start);
      }
      out.putInt(((Map<?, ?>) value).size()).putLong(high).putLong(low);
    };
  }

  private static void nullable(Writer writer, @Nullable Object value, RowBytes out) {
    out.putBoolean(value != null);
    if (value != null) {
      writer.write(value, out);
    }
  }

  private static void scalar(Object value, RowBytes out) {
    if (value instanceof Double || value instanceof Float) {
      out.putDouble(((Number) value).doubleValue());
    } else if (value instanceof OffsetDateTime time) {
      out.putInstant(time.toEpochSecond(), time.getNano());
    } else if (value instanceof LocalDateTime time) {
      scalar(time.atOffset(ZoneOffset.UTC), out);
    } else if (value instanceof LocalDate date) {
      out.putLong(date.toEpochDay());
    } else if (value instanceof LocalTime time) {
      out.putLong(time.toNanoOfDay());
    } else if (value instanceof BigDecimal decimal) {
      out.putDecimal(decimal.scale(), decimal.unscaledValue());
    } else if (value instanceof Number number) {
      out.putLong(number.longValue());
    } else if (value instanceof Boolean flag) {
      out.putBoolean(flag);
    } else if (value instanceof CharSequence text) {
      out.putString(text.toString());
    } else if (value instanceof UUID uuid) {
      out.putBinary(UUIDUtil.convertToByteBuffer(uuid));
    } else if (value instanceof ByteBuffer buffer) {
      out.putBinary(buffer);
    } else if (value instanceof byte[] bytes) {
      out.putBinary(ByteBuffer.wrap(bytes));
    } else {
      throw new UnsupportedOperationException("it holds values of " + value.getClass());
    }
  }

  /**
   * Two reads of one variant are not equal as objects, and shredding changes the width of numbers.
   */
  private static void variant(@Nullable VariantValue value, RowBytes out) {
    PhysicalType type = value == null ? PhysicalType.NULL : value.type();
    out.putString(
        switch (type) {
          case INT8, INT16, INT32, INT64 -> "INT";
          case DECIMAL4, DECIMAL8, DECIMAL16 -> "DECIMAL";
          default -> type.name();
        });
    if (value == null || type == PhysicalType.NULL) {
      return;
    }
    if (type == PhysicalType.OBJECT) {
      List<String> names =
          StreamSupport.stream(value.asObject().fieldNames().spliterator(), false)
              .sorted()
              .toList();
      out.putInt(names.size());
      names.forEach(name -> variant(value.asObject().get(name), out.putString(name)));
    } else if (type == PhysicalType.ARRAY) {
      out.putInt(value.asArray().numElements());
      IntStream.range(0, value.asArray().numElements())
          .forEach(i -> variant(value.asArray().get(i), out));
    } else {
      scalar(value.asPrimitive().get(), out);
    }
  }
}
