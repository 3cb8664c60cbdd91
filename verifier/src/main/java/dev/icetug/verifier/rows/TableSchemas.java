package dev.icetug.verifier.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.icetug.core.IcetugException;
import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.verifier.model.FileEntry;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.read.DataFiles;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/** A table's schemas as Iceberg's readers take them, and the projections made from them. */
final class TableSchemas {
  private final TableDocument document;
  private final Map<Long, Schema> parsed = new ConcurrentHashMap<>();

  TableSchemas(TableDocument document) {
    this.document = document;
  }

  Schema byId(long id) {
    return parsed.computeIfAbsent(id, unused -> parse(document.schemas().get(id), "schema " + id));
  }

  private Schema parse(@Nullable JsonObject schema, String name) {
    try {
      return SchemaParser.fromJson(
          new String(Json.bytes(requireNonNull(schema, "there is no such schema")), UTF_8));
    } catch (RuntimeException e) {
      throw DataFiles.unsupported(
          document.file(), "%s is not understood (%s)".formatted(name, IcetugException.reason(e)));
    }
  }

  /**
   * The columns of an earlier schema, each with the type and default that it has now. Replacing a
   * table may give an id another type, and the earlier one then stays.
   */
  Schema asOf(JsonObject earlier) {
    Schema current = byId(document.currentSchemaId());
    return map(
        parse(earlier, "the schema of the baseline"),
        field -> {
          Types.NestedField now = current.findField(field.fieldId());
          return now != null
                  && now.type().isPrimitiveType()
                  && TypeUtil.isPromotionAllowed(field.type(), now.type().asPrimitiveType())
              ? Types.NestedField.from(now)
                  .withName(field.name())
                  .isOptional(field.isOptional() || now.isOptional())
                  .build()
              : field;
        });
  }

  Optional<NameMapping> nameMapping() {
    try {
      return nameMappingText().map(NameMappingParser::fromJson);
    } catch (RuntimeException e) {
      throw DataFiles.unsupported(
          document.file(),
          "its name mapping is not understood (%s)".formatted(IcetugException.reason(e)));
    }
  }

  Optional<String> nameMappingText() {
    return Optional.ofNullable(document.properties().get(TableProperties.DEFAULT_NAME_MAPPING));
  }

  /**
   * The given fields, from the newest schema that has them all, since an equality delete still
   * applies after its columns are dropped. Files written since then read them as null.
   */
  Schema keys(List<Integer> ids) {
    Schema source =
        document.schemas().keySet().stream()
            .sorted(Comparator.reverseOrder())
            .map(this::byId)
            .filter(schema -> ids.stream().allMatch(id -> schema.findField(id) != null))
            .findFirst()
            .orElseThrow(
                () ->
                    DataFiles.unsupported(
                        document.file(), "no schema has the equality columns " + ids));
    return map(TypeUtil.select(source, Set.copyOf(ids)), Types.NestedField::asOptional);
  }

  /** The schema with each field, at every depth of structs, as the function makes it. */
  static Schema map(Schema schema, UnaryOperator<Types.NestedField> change) {
    return new Schema(map(schema.asStruct(), change).asStructType().fields());
  }

  private static Type map(Type type, UnaryOperator<Types.NestedField> change) {
    if (!type.isStructType()) {
      return type;
    }
    return Types.StructType.of(
        type.asStructType().fields().stream()
            .map(
                field ->
                    field.type().isStructType()
                        ? Types.NestedField.from(field).ofType(map(field.type(), change)).build()
                        : field)
            .map(change)
            .toList());
  }

  /** Values that do not come from the file: identity partitions, and what row lineage inherits. */
  Map<Integer, @Nullable Object> constants(FileEntry file, Schema projection) {
    Map<Integer, @Nullable Object> constants = new HashMap<>();
    List<TableDocument.SpecField> spec = document.specs().getOrDefault(file.specId(), List.of());
    for (int i = 0; i < spec.size(); i++) {
      Type type = projection.findType(spec.get(i).sourceId());
      if (type != null && spec.get(i).transform().equals("identity")) {
        constants.put(spec.get(i).sourceId(), generic(type, file.partition().get(i)));
      }
    }
    if (file.firstRowId() != null) {
      constants.put(MetadataColumns.ROW_ID.fieldId(), file.firstRowId());
      constants.put(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId(), file.dataSequence());
    }
    return constants;
  }

  /** Turns a value as metadata stores it into the class that Iceberg's generic reader gives. */
  static @Nullable Object generic(Type type, @Nullable Object value) {
    if (value instanceof BigInteger unscaled) {
      return new BigDecimal(unscaled, ((Types.DecimalType) type).scale());
    }
    if (!(value instanceof Integer || value instanceof Long)) {
      return value instanceof String text && type.typeId() == Type.TypeID.UUID
          ? UUID.fromString(text)
          : value;
    }
    long number = ((Number) value).longValue();
    // The hash of a timestamp is that of its instant, with or without a zone.
    return switch (type.typeId()) {
      case DATE -> DateTimeUtil.dateFromDays((int) number);
      case TIME -> DateTimeUtil.timeFromMicros(number);
      case TIMESTAMP -> DateTimeUtil.timestampFromMicros(number);
      case TIMESTAMP_NANO -> DateTimeUtil.timestampFromNanos(number);
      default -> value;
    };
  }
}
