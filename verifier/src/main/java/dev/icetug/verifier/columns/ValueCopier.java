package dev.icetug.verifier.columns;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.temporal.ChronoField;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Moves the next value of a Parquet page into a row, as Iceberg's reader would understand it. */
interface ValueCopier {
  long NANOS_PER_SECOND = 1_000_000_000;
  long NANOS_PER_MICRO = 1000;
  long SECONDS_PER_DAY = 86_400;
  long JULIAN_DAY_OF_EPOCH = 2_440_588;

  void copy(ValuesReader in, RowBytes out);

  /**
   * The copier for a column of a table and its column in a file.
   *
   * @throws NotCovered unless the column is stored in one of the usual ways for its type
   */
  static ValueCopier of(Type type, PrimitiveType stored) {
    LogicalTypeAnnotation meaning = stored.getLogicalTypeAnnotation();
    PrimitiveTypeName physical = stored.getPrimitiveTypeName();
    ValueCopier copier =
        meaning == null ? unannotated(type, stored) : annotated(type, physical, meaning);
    if (copier == null) {
      throw new NotCovered(type + " stored as " + stored);
    }
    return copier;
  }

  private static @Nullable ValueCopier unannotated(Type type, PrimitiveType stored) {
    Type.TypeID id = type.typeId();
    return switch (stored.getPrimitiveTypeName()) {
      case BOOLEAN ->
          id == Type.TypeID.BOOLEAN ? (in, out) -> out.putBoolean(in.readBoolean()) : null;
      case INT32, INT64 -> integer(id, stored.getPrimitiveTypeName());
      case FLOAT ->
          id == Type.TypeID.FLOAT || id == Type.TypeID.DOUBLE
              ? (in, out) -> out.putDouble(in.readFloat())
              : null;
      case DOUBLE -> id == Type.TypeID.DOUBLE ? (in, out) -> out.putDouble(in.readDouble()) : null;
      case INT96 -> id == Type.TypeID.TIMESTAMP ? ValueCopier::copyInt96 : null;
      case FIXED_LEN_BYTE_ARRAY ->
          stored.getTypeLength() == lengthOf(type) ? fixed(lengthOf(type)) : null;
      case BINARY ->
          switch (id) {
            case STRING -> ValueCopier::copyString;
            case BINARY -> ValueCopier::copyBinary;
            default -> null;
          };
    };
  }

  /** Parquet itself refuses an annotation on a physical type that it does not fit. */
  private static @Nullable ValueCopier annotated(
      Type type, PrimitiveTypeName physical, LogicalTypeAnnotation meaning) {
    return switch (type.typeId()) {
      case INTEGER, LONG ->
          meaning instanceof IntLogicalTypeAnnotation number && number.isSigned()
              ? integer(type.typeId(), physical)
              : null;
      case DATE -> meaning.equals(LogicalTypeAnnotation.dateType()) ? ValueCopier::copyInt : null;
      case TIME ->
          meaning instanceof TimeLogicalTypeAnnotation time
                  && time.getUnit() == LogicalTypeAnnotation.TimeUnit.MICROS
              ? ValueCopier::copyTime
              : null;
      case TIMESTAMP, TIMESTAMP_NANO ->
          meaning instanceof TimestampLogicalTypeAnnotation time ? timestamp(time.getUnit()) : null;
      case STRING ->
          meaning.equals(LogicalTypeAnnotation.stringType()) ? ValueCopier::copyString : null;
      case UUID -> meaning.equals(LogicalTypeAnnotation.uuidType()) ? fixed(lengthOf(type)) : null;
      case DECIMAL ->
          meaning instanceof DecimalLogicalTypeAnnotation decimal
              ? decimal(physical, decimal.getScale())
              : null;
      default -> null;
    };
  }

  /** Negative for a type that is no fixed number of bytes. */
  private static int lengthOf(Type type) {
    if (type instanceof Types.FixedType fixed) {
      return fixed.length();
    }
    return type.typeId() == Type.TypeID.UUID ? 2 * Long.BYTES : -1;
  }

  private static @Nullable ValueCopier integer(Type.TypeID id, PrimitiveTypeName physical) {
    if (physical == PrimitiveTypeName.INT64) {
      return id == Type.TypeID.LONG ? (in, out) -> out.putLong(in.readLong()) : null;
    }
    return id == Type.TypeID.INTEGER || id == Type.TypeID.LONG ? ValueCopier::copyInt : null;
  }

  /** Some encodings record a length for each value, which may then be wrong. */
  private static ValueCopier fixed(int length) {
    return (in, out) -> {
      ByteBuffer value = in.readBytes().toByteBuffer();
      if (value.remaining() != length) {
        throw new NotCovered("a value of another length than its column's");
      }
      out.putBinary(value);
    };
  }

  private static ValueCopier timestamp(LogicalTypeAnnotation.TimeUnit unit) {
    return switch (unit) {
      case MILLIS -> (in, out) -> putInstant(in.readLong(), 1000, out);
      case MICROS -> (in, out) -> putInstant(in.readLong(), 1_000_000, out);
      case NANOS -> (in, out) -> putInstant(in.readLong(), NANOS_PER_SECOND, out);
    };
  }

  private static ValueCopier decimal(PrimitiveTypeName physical, int scale) {
    return switch (physical) {
      case INT32 -> (in, out) -> out.putDecimal(scale, in.readInteger());
      case INT64 -> (in, out) -> out.putDecimal(scale, in.readLong());
      default -> (in, out) -> out.putDecimal(scale, new BigInteger(in.readBytes().getBytes()));
    };
  }

  private static void copyInt(ValuesReader in, RowBytes out) {
    out.putLong(in.readInteger());
  }

  private static void copyTime(ValuesReader in, RowBytes out) {
    out.putLong(ChronoField.NANO_OF_DAY.checkValidValue(in.readLong() * NANOS_PER_MICRO));
  }

  private static void copyString(ValuesReader in, RowBytes out) {
    out.putString(in.readBytes().toStringUsingUTF8());
  }

  private static void copyBinary(ValuesReader in, RowBytes out) {
    out.putBinary(in.readBytes().toByteBuffer());
  }

  /** The timestamp of Hive and Impala: the nanoseconds of a day, and then its Julian number. */
  private static void copyInt96(ValuesReader in, RowBytes out) {
    ByteBuffer value = in.readBytes().toByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
    long nanos = value.getLong();
    long midnight = (value.getInt() - JULIAN_DAY_OF_EPOCH) * SECONDS_PER_DAY;
    out.putInstant(
        midnight + Math.floorDiv(nanos, NANOS_PER_SECOND),
        (int) Math.floorMod(nanos, NANOS_PER_SECOND));
  }

  private static void putInstant(long ticks, long ticksPerSecond, RowBytes out) {
    long nanos = Math.floorMod(ticks, ticksPerSecond) * (NANOS_PER_SECOND / ticksPerSecond);
    out.putInstant(Math.floorDiv(ticks, ticksPerSecond), (int) nanos);
  }
}
