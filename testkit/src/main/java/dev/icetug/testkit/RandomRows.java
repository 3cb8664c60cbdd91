package dev.icetug.testkit;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/** Seeded schemas of all types but variants and shapes, and rows that fit them. */
public final class RandomRows {
  public static final List<Type> PRIMITIVES =
      List.of(
          Types.BooleanType.get(),
          Types.IntegerType.get(),
          Types.LongType.get(),
          Types.FloatType.get(),
          Types.DoubleType.get(),
          Types.DecimalType.of(9, 2),
          Types.DecimalType.of(18, 4),
          Types.DecimalType.of(30, 10),
          Types.DateType.get(),
          Types.TimeType.get(),
          Types.TimestampType.withZone(),
          Types.TimestampType.withoutZone(),
          Types.StringType.get(),
          Types.UUIDType.get(),
          Types.FixedType.ofLength(5),
          Types.BinaryType.get(),
          Types.TimestampNanoType.withZone(),
          Types.TimestampNanoType.withoutZone());

  private static final List<Double> ODD_NUMBERS =
      List.of(Double.NaN, -0.0, 0.0, Double.NEGATIVE_INFINITY, Double.MIN_VALUE);
  private static final List<String> SYLLABLES = List.of("a", "order-", "é", "\0", "表", "🧊", " ");
  private static final long MICROS_IN_A_DAY = 86_400_000_000L;

  private final Random random;
  private int lastId;

  public RandomRows(long seed) {
    this.random = new Random(seed);
  }

  /** Up to so many columns, nested up to three deep. */
  public Schema schema(int mostColumns) {
    return new Schema(fields(1 + random.nextInt(mostColumns), 3));
  }

  private List<Types.NestedField> fields(int count, int depth) {
    List<Types.NestedField> fields = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int id = nextId();
      Type type = type(depth);
      fields.add(
          random.nextInt(3) == 0
              ? Types.NestedField.required(id, "c" + id, type)
              : Types.NestedField.optional(id, "c" + id, type));
    }
    Collections.shuffle(fields, random);
    return fields;
  }

  private Type type(int depth) {
    return switch (depth == 0 ? -1 : random.nextInt(10)) {
      case 0 -> Types.StructType.of(fields(1 + random.nextInt(3), depth - 1));
      case 1 -> Types.ListType.ofOptional(nextId(), type(depth - 1));
      case 2 -> Types.ListType.ofRequired(nextId(), type(depth - 1));
      case 3 -> Types.MapType.ofOptional(nextId(), nextId(), keyType(), type(depth - 1));
      default -> PRIMITIVES.get(random.nextInt(PRIMITIVES.size()));
    };
  }

  private int nextId() {
    return ++lastId;
  }

  private Type keyType() {
    return random.nextBoolean() ? Types.StringType.get() : Types.LongType.get();
  }

  /** Values are drawn from so many for each type, so that a small number makes dictionaries. */
  public Record row(Types.StructType type, int distinct) {
    Record row = GenericRecord.create(type);
    for (Types.NestedField field : type.fields()) {
      row.setField(field.name(), nullable(field, distinct));
    }
    return row;
  }

  private @Nullable Object nullable(Types.NestedField field, int distinct) {
    return field.isOptional() && random.nextInt(5) == 0 ? null : value(field.type(), distinct);
  }

  private Object value(Type type, int distinct) {
    if (type.isStructType()) {
      return row(type.asStructType(), distinct);
    }
    if (type.isListType()) {
      List<@Nullable Object> elements = new ArrayList<>();
      for (int left = random.nextInt(4); left > 0; left--) {
        elements.add(nullable(type.asListType().fields().get(0), distinct));
      }
      return elements;
    }
    if (type.isMapType()) {
      Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
      for (int left = random.nextInt(4); left > 0; left--) {
        entries.put(
            value(type.asMapType().keyType(), distinct),
            nullable(type.asMapType().fields().get(1), distinct));
      }
      return entries;
    }
    return primitive(type, new SplittableRandom(random.nextInt(distinct)));
  }

  private static Object primitive(Type type, SplittableRandom source) {
    // Numbers of every length, and of both signs.
    long number = source.nextLong() >> source.nextInt(Long.SIZE);
    double fraction =
        source.nextInt(8) == 0
            ? ODD_NUMBERS.get(source.nextInt(ODD_NUMBERS.size()))
            : number / 100.0;
    return switch (type.typeId()) {
      case BOOLEAN -> number % 2 == 0;
      case INTEGER -> (int) number;
      case LONG -> number;
      case FLOAT -> (float) fraction;
      case DOUBLE -> fraction;
      case DECIMAL -> decimal((Types.DecimalType) type, number);
      case DATE -> LocalDate.ofEpochDay(number % 100_000);
      case TIME -> DateTimeUtil.timeFromMicros(Math.floorMod(number, MICROS_IN_A_DAY));
      case TIMESTAMP ->
          ((Types.TimestampType) type).shouldAdjustToUTC()
              ? DateTimeUtil.timestamptzFromMicros(number >> 10)
              : DateTimeUtil.timestampFromMicros(number >> 10);
      case TIMESTAMP_NANO ->
          ((Types.TimestampNanoType) type).shouldAdjustToUTC()
              ? DateTimeUtil.timestamptzFromNanos(number >> 1)
              : DateTimeUtil.timestampFromNanos(number >> 1);
      case STRING -> text(source);
      case UUID -> new UUID(number, source.nextLong());
      case FIXED -> bytes(source, ((Types.FixedType) type).length());
      case BINARY -> ByteBuffer.wrap(bytes(source, source.nextInt(12)));
      default -> throw new IllegalArgumentException("No values of " + type);
    };
  }

  private static BigDecimal decimal(Types.DecimalType type, long number) {
    BigInteger unscaled = BigInteger.valueOf(number).pow(type.precision() > 18 ? 3 : 1);
    return new BigDecimal(unscaled.remainder(BigInteger.TEN.pow(type.precision())), type.scale());
  }

  private static String text(SplittableRandom source) {
    StringBuilder text = new StringBuilder();
    for (int left = source.nextInt(8); left > 0; left--) {
      text.append(SYLLABLES.get(source.nextInt(SYLLABLES.size())));
    }
    return text.toString();
  }

  private static byte[] bytes(SplittableRandom source, int length) {
    byte[] bytes = new byte[length];
    source.nextBytes(bytes);
    return bytes;
  }
}
