package dev.icetug.verifier.rows;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hasher128;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.icetug.verifier.model.AvroValues;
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
 * Hashes the columns of a row in a canonical form, for one thread. Baselines store these hashes, so
 * the form never changes. Fields go by id and nulls add nothing, so renaming, reordering, widening
 * or adding an empty column leaves a row's hash as it was.
 */
final class RowHasher {
  private static final Hasher128 HASHER = Hashing.xxh3_128();
  private static final int END = -1;

  private interface Writer {
    void write(Object value, HashStream128 out);
  }

  private final HashStream128 stream = HASHER.hashStream();
  private final boolean leavesOnly;
  private final Writer row;

  /**
   * Rows may have more columns after those of the type, which are ignored.
   *
   * @param leavesOnly whether a null struct equals a struct of nulls, as in an equality delete
   */
  RowHasher(Types.StructType type, boolean leavesOnly) {
    this.leavesOnly = leavesOnly;
    this.row = struct(type);
  }

  HashValue128 hash(StructLike record) {
    row.write(record, stream.reset());
    return stream.get();
  }

  HashValue128 withLineage(HashValue128 values, @Nullable Long rowId, @Nullable Long lastUpdated) {
    return stream
        .reset()
        .putLong(values.getMostSignificantBits())
        .putLong(values.getLeastSignificantBits())
        .putLong(rowId == null ? END : rowId)
        .putLong(lastUpdated == null ? END : lastUpdated)
        .get();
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
        out.putInt(END);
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
      case INTEGER, LONG -> (value, out) -> out.putLong(((Number) value).longValue());
      case STRING -> (value, out) -> out.putString(value.toString());
      default -> RowHasher::scalar;
    };
  }

  /** Entries are summed, because a map has no order. */
  private static Writer map(Writer key, Writer member) {
    HashStream128 entryStream = HASHER.hashStream();
    return (value, out) -> {
      long high = 0;
      long low = 0;
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        key.write(entry.getKey(), entryStream.reset());
        nullable(member, entry.getValue(), entryStream);
        HashValue128 hash = entryStream.get();
        high += hash.getMostSignificantBits();
        low += hash.getLeastSignificantBits();
      }
      out.putInt(((Map<?, ?>) value).size()).putLong(high).putLong(low);
    };
  }

  private static void nullable(Writer writer, @Nullable Object value, HashStream128 out) {
    out.putBoolean(value != null);
    if (value != null) {
      writer.write(value, out);
    }
  }

  private static void scalar(Object value, HashStream128 out) {
    if (value instanceof Double || value instanceof Float) {
      out.putLong(Double.doubleToLongBits(((Number) value).doubleValue()));
    } else if (value instanceof OffsetDateTime time) {
      out.putLong(time.toEpochSecond()).putInt(time.getNano());
    } else if (value instanceof LocalDateTime time) {
      scalar(time.atOffset(ZoneOffset.UTC), out);
    } else if (value instanceof LocalDate date) {
      out.putLong(date.toEpochDay());
    } else if (value instanceof LocalTime time) {
      out.putLong(time.toNanoOfDay());
    } else if (value instanceof BigDecimal decimal) {
      out.putInt(decimal.scale()).putByteArray(decimal.unscaledValue().toByteArray());
    } else if (value instanceof Number number) {
      out.putLong(number.longValue());
    } else if (value instanceof Boolean flag) {
      out.putBoolean(flag);
    } else if (value instanceof CharSequence text) {
      out.putString(text.toString());
    } else if (value instanceof UUID uuid) {
      out.putByteArray(UUIDUtil.convert(uuid));
    } else if (value instanceof ByteBuffer buffer) {
      out.putByteArray(AvroValues.bytes(buffer));
    } else if (value instanceof byte[] bytes) {
      out.putByteArray(bytes);
    } else {
      throw new UnsupportedOperationException("it holds values of " + value.getClass());
    }
  }

  /**
   * Two reads of one variant are not equal as objects, and shredding changes the width of numbers.
   */
  private static void variant(@Nullable VariantValue value, HashStream128 out) {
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
