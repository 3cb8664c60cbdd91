package dev.icetug.upgrader.commit;

import dev.icetug.core.storage.Storage;
import dev.icetug.verifier.model.AvroRecords;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/**
 * The partition spec of a manifest, with the types that the manifest was written with. Once a
 * column is dropped, Iceberg's readers compare partition values as they are stored, so a delete
 * must hold an int where its data file does, even if the column was widened to a long in between.
 */
public final class StoredSpecs {
  private final Storage storage;
  private final Map<String, PartitionSpec> byManifest = new ConcurrentHashMap<>();

  public StoredSpecs(Storage storage) {
    this.storage = storage;
  }

  /**
   * Falls back on the given spec, which has the widest types, if the manifest's header does not
   * tell.
   */
  public PartitionSpec of(String manifest, PartitionSpec widest) {
    return widest.fields().isEmpty()
        ? widest
        : byManifest.computeIfAbsent(manifest, unused -> read(manifest, widest));
  }

  private PartitionSpec read(String manifest, PartitionSpec widest) {
    Optional<Schema> schema = schemaIn(manifest, storage);
    if (schema.isEmpty()) {
      return widest;
    }
    for (PartitionField field : widest.fields()) {
      Type stored = schema.get().findType(field.sourceId());
      Type now = widest.schema().findType(field.sourceId());
      if (stored == null
          || now == null
          || !now.isPrimitiveType()
          || !TypeUtil.isPromotionAllowed(stored, now.asPrimitiveType())) {
        return widest;
      }
    }
    try {
      return widest.toUnbound().bind(schema.get());
    } catch (IllegalArgumentException | ValidationException namesClash) {
      return widest;
    }
  }

  /**
   * False if a manifest was written when the column had a type that cannot become the given one.
   */
  public static boolean holdsValuesOf(
      String manifest, int column, String typeName, Storage storage) {
    Optional<Type> stored = schemaIn(manifest, storage).map(schema -> schema.findType(column));
    if (stored.isEmpty()) {
      return true;
    }
    try {
      return TypeUtil.isPromotionAllowed(stored.get(), Types.fromPrimitiveString(typeName));
    } catch (IllegalArgumentException notPrimitive) {
      return false;
    }
  }

  /**
   * The table schema in a manifest's header, unless its writer left it out or wrote something else.
   */
  static Optional<Schema> schemaIn(String manifest, Storage storage) {
    try (AvroRecords records = new AvroRecords(manifest, storage.open(manifest))) {
      return records.header("schema").map(SchemaParser::fromJson);
    } catch (IllegalArgumentException | UncheckedIOException notASchema) {
      return Optional.empty();
    }
  }

  /**
   * The values of a partition that was read with the widest types, in the types of the given spec.
   */
  public static StructLike narrowed(StructLike partition, PartitionSpec stored) {
    PartitionData values = new PartitionData(stored.partitionType());
    for (int i = 0; i < values.size(); i++) {
      Object value = partition.get(i, Object.class);
      if (value instanceof Long number && stored.javaClasses()[i] == Integer.class) {
        value = Math.toIntExact(number);
      } else if (value instanceof Double number && stored.javaClasses()[i] == Float.class) {
        value = number.floatValue();
      }
      values.set(i, value);
    }
    return values;
  }
}
