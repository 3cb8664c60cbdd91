package dev.icetug.verifier.rows;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Corrects the values of Parquet's unsigned columns, which were read as signed. Iceberg has no
 * unsigned type, so a value that its table's column cannot hold is refused.
 */
final class UnsignedColumns {
  private final Map<Integer, PrimitiveTypeName> byId = new HashMap<>();

  /** Narrower unsigned values are stored in 32 bits, and so read the same as signed ones. */
  static boolean isUnsigned(PrimitiveType stored) {
    return stored.getLogicalTypeAnnotation() instanceof IntLogicalTypeAnnotation number
        && !number.isSigned()
        && number.getBitWidth() >= Integer.SIZE;
  }

  void add(int fieldId, PrimitiveType stored) {
    if (isUnsigned(stored)) {
      byId.put(fieldId, stored.getPrimitiveTypeName());
    }
  }

  void correct(Record row) {
    if (byId.isEmpty()) {
      return;
    }
    List<Types.NestedField> fields = row.struct().fields();
    for (int i = 0; i < fields.size(); i++) {
      row.set(i, corrected(fields.get(i), row.get(i)));
    }
  }

  private @Nullable Object corrected(Types.NestedField field, @Nullable Object value) {
    if (value instanceof Record struct) {
      correct(struct);
    } else if (value instanceof List<?> items) {
      Types.NestedField element = field.type().asListType().fields().get(0);
      List<@Nullable Object> list = new ArrayList<>();
      items.forEach(item -> list.add(corrected(element, item)));
      return list;
    } else if (value instanceof Map<?, ?> entries) {
      List<Types.NestedField> pair = field.type().asMapType().fields();
      Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
      entries.forEach(
          (key, item) -> map.put(corrected(pair.get(0), key), corrected(pair.get(1), item)));
      return map;
    } else if ((value instanceof Long || value instanceof Integer)
        && byId.containsKey(field.fieldId())) {
      return unsigned(field, (Number) value);
    }
    return value;
  }

  private Object unsigned(Types.NestedField field, Number signed) {
    long bits =
        byId.get(field.fieldId()) == PrimitiveTypeName.INT32
            ? Integer.toUnsignedLong(signed.intValue())
            : signed.longValue();
    Type type = field.type();
    if (type instanceof Types.DecimalType decimal) {
      return new BigDecimal(Long.toUnsignedString(bits)).setScale(decimal.scale());
    }
    if (type.typeId() == Type.TypeID.LONG && bits >= 0) {
      return bits;
    }
    if (type.typeId() == Type.TypeID.INTEGER && bits >= 0 && bits <= Integer.MAX_VALUE) {
      return (int) bits;
    }
    throw new UnsupportedOperationException(
        "the %s column %s cannot hold an unsigned value of the file".formatted(type, field.name()));
  }
}
