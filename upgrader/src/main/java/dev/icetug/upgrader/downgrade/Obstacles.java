package dev.icetug.upgrader.downgrade;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.RunContext;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.storage.Storage;
import dev.icetug.upgrader.commit.StoredSpecs;
import dev.icetug.verifier.model.ManifestRef;
import dev.icetug.verifier.model.SchemaField;
import dev.icetug.verifier.model.TableDocument;
import dev.icetug.verifier.table.LiveTable;
import dev.icetug.verifier.table.SnapshotFaults;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/** Finds what a table needs and format 2 cannot express. */
public record Obstacles(Storage storage, TableDocument table, RunContext context) {
  private static final long WITH_DEFAULT = -2;
  private static final long WITHOUT_DEFAULT = -3;

  /** Refuses the table, naming each column, branch and tag that is in the way. */
  public void requireNone(KeptSnapshots kept) {
    requireFiles(kept.heads());
    Set<String> found = new LinkedHashSet<>(newTypes(table.currentSchemaId(), ""));
    List<Head> inTheWay = new ArrayList<>();
    for (Head head : kept.heads()) {
      List<String> own = new ArrayList<>(partitionSources(head));
      // A tag keeps its schema when the table drops a column.
      if (head.kind() == Head.Kind.TAG && head.snapshot().fields().has("schema-id")) {
        own.addAll(newTypes(head.schemaId(), " of " + head.describe()));
      }
      if (found.addAll(own)) {
        inTheWay.add(head);
      }
    }
    for (Head head : found.isEmpty() ? kept.heads() : List.<Head>of()) {
      if (found.addAll(head.reading(() -> neededDefaults(head)))) {
        inTheWay.add(head);
      }
    }
    if (!found.isEmpty()) {
      throw Head.blame(
          inTheWay,
          new IcetugException(
              ErrorCode.UNSUPPORTED_FORMAT,
              table.file(),
              "Format 2 cannot express %s: %s."
                  .formatted(table.location(), String.join("; ", found)),
              "Drop or replace a column of a new type. For a default or a partition, have an engine"
                  + " rewrite the old data files."));
    }
  }

  /** Dropping the other heads is no help while main lacks a file. */
  private void requireFiles(List<Head> heads) {
    Map<Long, IcetugException> faults =
        new SnapshotFaults(storage, context).of(table, heads.stream().map(Head::snapshot).toList());
    IcetugException ofMain = faults.get(table.currentSnapshotId());
    if (ofMain != null) {
      throw ofMain;
    }
    if (!faults.isEmpty()) {
      throw Head.blame(
          heads.stream().filter(head -> faults.containsKey(head.snapshot().id())).toList(),
          faults.values().iterator().next());
    }
  }

  private JsonObject schema(long id) {
    return Objects.requireNonNull(table.schemas().get(id));
  }

  private List<String> newTypes(long schemaId, String place) {
    return SchemaField.allOf(schema(schemaId)).values().stream()
        .filter(field -> Format2Schemas.isNewType(field.type()))
        .map(
            field -> "the column %s%s has the type %s".formatted(field.name(), place, field.type()))
        .toList();
  }

  /** A dropped column lives on in the partitions of old files. */
  private List<String> partitionSources(Head head) {
    Map<Long, SchemaField> everyField = new HashMap<>();
    table.schemas().values().forEach(schema -> everyField.putAll(SchemaField.allOf(schema)));
    everyField.putAll(SchemaField.allOf(table.currentSchema()));
    List<String> found = new ArrayList<>();
    for (ManifestRef manifest : ManifestRef.of(head.snapshot(), storage::open)) {
      for (TableDocument.SpecField part :
          table.specs().getOrDefault(manifest.specId(), List.of())) {
        SchemaField source = everyField.get((long) part.sourceId());
        if (source != null && Format2Schemas.isNewType(source.type())) {
          found.add(
              "files of %s are partitioned by the column %s, which has the type %s"
                  .formatted(head.describe(), source.name(), source.type()));
        } else if (source != null && keepsType(part) && wasReplaced(source, manifest)) {
          found.add(
              "files of %s are partitioned by the column %s, which had another type before the table was replaced"
                  .formatted(head.describe(), source.name()));
        }
      }
    }
    return found;
  }

  private static boolean keepsType(TableDocument.SpecField part) {
    return part.transform().equals("identity") || part.transform().startsWith("truncate");
  }

  /** A table that is replaced keeps the id of a column whose name stays, whatever its new type. */
  private boolean wasReplaced(SchemaField column, ManifestRef manifest) {
    boolean wasEverDifferent =
        table.schemas().values().stream()
            .map(schema -> SchemaField.allOf(schema).get(column.id()))
            .anyMatch(other -> other != null && !other.type().equals(column.type()));
    return wasEverDifferent
        && !StoredSpecs.holdsValuesOf(
            manifest.path(), Math.toIntExact(column.id()), column.type(), storage);
  }

  private List<String> neededDefaults(Head head) {
    return SchemaField.allOf(schema(head.schemaId())).values().stream()
        .filter(field -> field.initialDefault() != null && isNeeded(field, head))
        .map(
            field ->
                "old rows of %s get the column %s from its initial default"
                    .formatted(head.describe(), field.name()))
        .toList();
  }

  /**
   * Reads the column with its default and without, which settles it for any file format and
   * nesting.
   */
  private boolean isNeeded(SchemaField defaulted, Head head) {
    JsonObject schema = schema(head.schemaId());
    List<JsonObject> column =
        schema.objects("fields").stream()
            .filter(field -> SchemaField.allOf(struct(List.of(field))).containsKey(defaulted.id()))
            .toList();
    JsonObject without =
        Format2Schemas.edit(
            struct(column),
            field -> {
              if (field.number("id") == defaulted.id()) {
                field.put("required", false).values().remove("initial-default");
              }
              return true;
            });
    List<JsonObject> schemas = new ArrayList<>(table.schemas().values());
    schemas.add(struct(column).put("schema-id", WITH_DEFAULT));
    schemas.add(without.put("schema-id", WITHOUT_DEFAULT));
    JsonObject root =
        Format2Schemas.copyOf(table.root())
            .put("schemas", schemas)
            .put("snapshots", List.of(head.snapshot().fields()));
    root.put("current-snapshot-id", head.snapshot().id()).values().remove("refs");
    LiveTable both =
        LiveTable.anywhere(
            storage,
            TableDocument.read(table.file(), SeekableInput.of(Json.bytes(root))),
            context.parallel());

    AtomicBoolean differs = new AtomicBoolean();
    head.scan(
        both,
        context.parallel(),
        task -> {
          if (!differs.get()
              && !both.rows(task.withSchema(WITH_DEFAULT))
                  .hasSameValues(both.rows(task.withSchema(WITHOUT_DEFAULT)))) {
            differs.set(true);
          }
        });
    return differs.get();
  }

  private static JsonObject struct(List<JsonObject> fields) {
    return new JsonObject().put("type", "struct").put("fields", fields);
  }
}
