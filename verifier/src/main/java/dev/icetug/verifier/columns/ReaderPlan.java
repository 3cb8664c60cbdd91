package dev.icetug.verifier.columns;

import dev.icetug.verifier.columns.NestedReaders.Member;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type.Repetition;

/**
 * Matches a table's schema to a file's by field id, and makes the readers. Whatever is unusual is
 * {@link NotCovered}.
 */
final class ReaderPlan {
  private final MessageType file;
  private final RowShape shape;
  private final List<ColumnBatches> columns = new ArrayList<>();

  /** A field of the file, and the names that lead to it. */
  private record Stored(org.apache.parquet.schema.Type type, List<String> path) {
    Stored child(int index) {
      org.apache.parquet.schema.Type child = type.asGroupType().getType(index);
      List<String> longer = new ArrayList<>(path);
      longer.add(child.getName());
      return new Stored(child, longer);
    }

    int width() {
      return type.isPrimitive() ? 0 : type.asGroupType().getFieldCount();
    }

    boolean hasId(int id) {
      return type.getId() != null && type.getId().intValue() == id;
    }

    Optional<Stored> childWithId(int id) {
      Optional<Stored> found = Optional.empty();
      for (int i = 0; i < width(); i++) {
        org.apache.parquet.schema.Type.ID other = type.asGroupType().getType(i).getId();
        if (other == null) {
          throw new NotCovered("a field without an id");
        }
        if (other.intValue() == id) {
          require(found.isEmpty(), "two fields with one id");
          found = Optional.of(child(i));
        }
      }
      return found;
    }

    String[] names() {
      return path.toArray(String[]::new);
    }
  }

  ReaderPlan(MessageType stored, RowShape shape) {
    this.shape = shape;
    if (ParquetSchemaUtil.hasIds(stored)) {
      this.file = stored;
    } else {
      require(shape.nameMapping().isPresent(), "a file without field ids or a name mapping");
      this.file = ParquetSchemaUtil.applyNameMapping(stored, shape.nameMapping().orElseThrow());
    }
  }

  /** The columns of all the readers made so far. */
  List<ColumnBatches> columns() {
    return columns;
  }

  NestedReaders.Struct row() {
    List<Member> members = new ArrayList<>();
    for (Types.NestedField field : byId(shape.schema().asStruct())) {
      int id = field.fieldId();
      require(shape.form() == RowShape.Form.ROW || field.type().isPrimitiveType(), "a nested key");
      Optional<RowBytes> constant = shape.constants().get(id);
      RowBytes initial = shape.defaults().get(id);
      if (constant != null) {
        constant.ifPresent(value -> members.add(Member.constant(id, value)));
      } else if (initial != null && root().childWithId(id).isEmpty()) {
        members.add(Member.constant(id, initial));
      } else {
        member(field, root()).ifPresent(members::add);
      }
    }
    return new NestedReaders.Struct(members, 0);
  }

  /** One of the columns of row lineage, if the file stores it. */
  Optional<ColumnBatches> lineage(Types.NestedField field) {
    return root()
        .childWithId(field.fieldId())
        .map(stored -> reader(field.type(), stored).firstColumn());
  }

  private Stored root() {
    return new Stored(file, List.of());
  }

  private static List<Types.NestedField> byId(Types.StructType struct) {
    return struct.fields().stream()
        .sorted(Comparator.comparingInt(Types.NestedField::fieldId))
        .toList();
  }

  /** Empty for a field that is null in every row. */
  private Optional<Member> member(Types.NestedField field, Stored parent) {
    require(!shape.constants().containsKey(field.fieldId()), "a nested partition column");
    Optional<Stored> stored = parent.childWithId(field.fieldId());
    if (stored.isEmpty()) {
      require(
          field.isOptional() && field.initialDefault() == null, "a missing field that is not null");
    }
    return stored.map(found -> Member.read(field.fieldId(), reader(field.type(), found)));
  }

  private FieldReader reader(Type type, Stored stored) {
    require(!stored.type().isRepetition(Repetition.REPEATED), "a bare repeated field");
    require(type.isPrimitiveType() == stored.type().isPrimitive(), "a field of another kind");
    return switch (type.typeId()) {
      case STRUCT -> struct(type.asStructType(), stored);
      case LIST -> list(type.asListType(), stored);
      case MAP -> map(type.asMapType(), stored);
      case VARIANT -> throw new NotCovered("a variant");
      default -> column(type, stored);
    };
  }

  private FieldReader column(Type type, Stored stored) {
    ValueCopier copier = ValueCopier.of(type, stored.type().asPrimitiveType());
    ColumnBatches column = new ColumnBatches(file.getColumnDescription(stored.names()), copier);
    columns.add(column);
    return column;
  }

  private FieldReader struct(Types.StructType type, Stored stored) {
    require(stored.type().getLogicalTypeAnnotation() == null, "an annotated struct");
    List<Member> members = new ArrayList<>();
    for (Types.NestedField field : byId(type)) {
      member(field, stored).ifPresent(members::add);
    }
    return new NestedReaders.Struct(members, file.getMaxDefinitionLevel(stored.names()));
  }

  private FieldReader list(Types.ListType type, Stored stored) {
    Stored element = repeatedIn(stored, LogicalTypeAnnotation.listType(), 1).child(0);
    GroupType list = stored.type().asGroupType();
    require(
        element.hasId(type.elementId())
            && ParquetSchemaUtil.determineListElementType(list).equals(element.type()),
        "a list of an older layout");
    return new NestedReaders.Elements(reader(type.elementType(), element), depth(stored));
  }

  private FieldReader map(Types.MapType type, Stored stored) {
    Stored entry = repeatedIn(stored, LogicalTypeAnnotation.mapType(), 2);
    Stored key = entry.child(0);
    Stored value = entry.child(1);
    require(
        key.hasId(type.keyId())
            && key.type().isRepetition(Repetition.REQUIRED)
            && value.hasId(type.valueId()),
        "a map of an older layout");
    return new NestedReaders.Entries(
        reader(type.keyType(), key), reader(type.valueType(), value), depth(stored));
  }

  private static Stored repeatedIn(Stored stored, LogicalTypeAnnotation kind, int width) {
    require(
        kind.equals(stored.type().getLogicalTypeAnnotation()) && stored.width() == 1,
        "an unusual " + kind);
    Stored repeated = stored.child(0);
    require(
        repeated.type().isRepetition(Repetition.REPEATED) && repeated.width() == width,
        "an unusual " + kind);
    return repeated;
  }

  private NestedReaders.Depth depth(Stored stored) {
    return new NestedReaders.Depth(
        file.getMaxDefinitionLevel(stored.names()),
        file.getMaxRepetitionLevel(stored.child(0).names()));
  }

  private static void require(boolean covered, String otherwise) {
    if (!covered) {
      throw new NotCovered(otherwise);
    }
  }
}
