package dev.icetug.verifier.rows;

import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/** Works around what Iceberg's ORC reader refuses: column defaults, and geospatial types. */
final class OrcProjection {
  private OrcProjection() {}

  /** Returns a projection that the reader takes, and moves the defaults in use to the constants. */
  static Schema adapt(
      Schema projection,
      TypeDescription stored,
      Optional<NameMapping> mapping,
      Map<Integer, @Nullable Object> constants) {
    Collection<Types.NestedField> fields = TypeUtil.indexById(projection.asStruct()).values();
    if (fields.stream().anyMatch(field -> field.initialDefault() != null)) {
      Set<Integer> present = fieldIds(stored, mapping);
      fields.stream()
          .filter(field -> field.initialDefault() != null && !present.contains(field.fieldId()))
          .forEach(
              field ->
                  constants.putIfAbsent(
                      field.fieldId(), TableSchemas.generic(field.type(), field.initialDefault())));
    }
    return TableSchemas.map(
        projection,
        field -> {
          boolean spatial =
              field.type().typeId() == Type.TypeID.GEOMETRY
                  || field.type().typeId() == Type.TypeID.GEOGRAPHY;
          // The reader knows metadata columns only by equality, so those must stay as they are.
          if (!spatial && field.initialDefault() == null) {
            return field;
          }
          return Types.NestedField.builder()
              .withId(field.fieldId())
              .withName(field.name())
              .isOptional(field.isOptional() || field.initialDefault() != null)
              .ofType(spatial ? Types.BinaryType.get() : field.type())
              .build();
        });
  }

  private static Set<Integer> fieldIds(TypeDescription schema, Optional<NameMapping> mapping) {
    Set<Integer> ids =
        IntStream.rangeClosed(0, schema.getMaximumId())
            .mapToObj(i -> schema.findSubtype(i).getAttributeValue("iceberg.id"))
            .filter(Objects::nonNull)
            .map(Integer::valueOf)
            .collect(Collectors.toSet());
    if (ids.isEmpty() && mapping.isPresent()) {
      return schema.getFieldNames().stream()
          .map(name -> mapping.get().find(name))
          .filter(Objects::nonNull)
          .map(MappedField::id)
          .collect(Collectors.toSet());
    }
    return ids;
  }
}
