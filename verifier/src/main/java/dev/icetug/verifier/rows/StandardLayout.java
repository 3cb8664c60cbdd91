package dev.icetug.verifier.rows;

import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/**
 * Restates a Parquet schema in the standard three-level form of lists and maps, by the
 * backward-compatibility rules of Parquet's LogicalTypes.md. Iceberg's reader misreads the older
 * forms. Only required levels are added, so the columns keep their order and their stored levels.
 */
final class StandardLayout {
  private final Schema table;

  private StandardLayout(Schema table) {
    this.table = table;
  }

  static MessageType of(MessageType stored, Schema table) {
    return new MessageType(stored.getName(), new StandardLayout(table).members(stored));
  }

  private List<Type> members(GroupType group) {
    return group.getFields().stream().map(this::member).toList();
  }

  /** A repeated field outside a list or a map is a required list of required elements. */
  private Type member(Type field) {
    if (!field.isRepetition(Repetition.REPEATED)) {
      return value(field, field.getRepetition(), field.getName(), field.getId());
    }
    return list(
        Repetition.REQUIRED,
        field.getName(),
        field.getId(),
        value(field, Repetition.REQUIRED, "element", elementId(field.getId(), null)));
  }

  /** The type of a field, under the given repetition, name and id. */
  private Type value(Type field, Repetition repetition, String name, Type.@Nullable ID id) {
    if (field.isPrimitive()) {
      return withId(primitive(field.asPrimitiveType(), repetition, name), id);
    }
    GroupType group = field.asGroupType();
    LogicalTypeAnnotation meaning = group.getLogicalTypeAnnotation();
    boolean wraps =
        group.getFieldCount() == 1 && group.getType(0).isRepetition(Repetition.REPEATED);
    if (wraps && meaning instanceof LogicalTypeAnnotation.ListLogicalTypeAnnotation) {
      return list(repetition, name, id, element(group, id));
    }
    if (wraps && isMap(meaning) && !group.getType(0).isPrimitive()) {
      if (group.getType(0).asGroupType().getFieldCount() == 1) {
        throw new UnsupportedOperationException("it has a map without values");
      }
      Type entries =
          new GroupType(Repetition.REPEATED, "key_value", members(group.getType(0).asGroupType()));
      return group(repetition, name, id, LogicalTypeAnnotation.mapType(), List.of(entries));
    }
    return group(repetition, name, id, meaning, members(group));
  }

  private static boolean isMap(@Nullable LogicalTypeAnnotation meaning) {
    return meaning instanceof LogicalTypeAnnotation.MapLogicalTypeAnnotation
        || meaning instanceof LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
  }

  private Type element(GroupType list, Type.@Nullable ID listId) {
    Type repeated = list.getType(0);
    boolean twoLevels =
        repeated.isPrimitive()
            || repeated.asGroupType().getFieldCount() != 1
            || repeated.asGroupType().getType(0).isRepetition(Repetition.REPEATED)
            || repeated.getName().equals("array")
            || repeated.getName().equals(list.getName() + "_tuple");
    Type element = twoLevels ? repeated : repeated.asGroupType().getType(0);
    return value(
        element,
        twoLevels ? Repetition.REQUIRED : element.getRepetition(),
        "element",
        elementId(listId, element.getId()));
  }

  /** An element without an id of its own has the one that the table gives to its list's element. */
  private Type.@Nullable ID elementId(Type.@Nullable ID listId, Type.@Nullable ID own) {
    if (own == null
        && listId != null
        && table.findType(listId.intValue())
            instanceof org.apache.iceberg.types.Types.ListType list) {
      return new Type.ID(list.elementId());
    }
    return own;
  }

  private static Type list(Repetition repetition, String name, Type.@Nullable ID id, Type element) {
    Type repeated = new GroupType(Repetition.REPEATED, "list", element);
    return group(repetition, name, id, LogicalTypeAnnotation.listType(), List.of(repeated));
  }

  private static Type group(
      Repetition repetition,
      String name,
      Type.@Nullable ID id,
      @Nullable LogicalTypeAnnotation meaning,
      List<Type> fields) {
    return withId(
        Types.buildGroup(repetition).as(meaning).addFields(fields.toArray(Type[]::new)).named(name),
        id);
  }

  /** Iceberg's reader refuses two annotations that do not change how values are stored. */
  private static Type primitive(PrimitiveType stored, Repetition repetition, String name) {
    LogicalTypeAnnotation meaning = stored.getLogicalTypeAnnotation();
    boolean refused =
        UnsignedColumns.isUnsigned(stored)
            || meaning instanceof LogicalTypeAnnotation.UnknownLogicalTypeAnnotation;
    return Types.primitive(stored.getPrimitiveTypeName(), repetition)
        .length(stored.getTypeLength())
        .as(refused ? null : meaning)
        .named(name);
  }

  private static Type withId(Type type, Type.@Nullable ID id) {
    return id == null ? type : type.withId(id.intValue());
  }
}
