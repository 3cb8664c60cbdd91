package dev.icetug.verifier.model;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.TableVersion;
import dev.icetug.core.table.WriterState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** A metadata file, with the defaults of the specification filled in. */
public final class TableDocument {
  public static final long NO_SNAPSHOT = -1;

  private static final int NEWEST_FORMAT = 3;
  private static final int FIRST_PARTITION_FIELD_ID = 1000;

  /**
   * A snapshot. Its other fields are kept as text, which is far smaller than a tree.
   *
   * @param file the metadata file that holds it
   */
  public record Snapshot(
      String file, long id, Optional<String> manifestList, List<String> manifests, byte[] json) {
    /** False for a snapshot from before the upgrade to format 3. */
    public boolean hasLineage() {
      return fields().has("first-row-id");
    }

    /** Whether it claims to change files and no rows, as a compaction does. */
    public boolean isRewrite() {
      return "replace".equals(fields().object("summary").values().get("operation"));
    }

    public JsonObject fields() {
      try {
        return Json.parse(json).inFile(file);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** One field of a partition spec. */
  public record SpecField(int id, int sourceId, String name, String transform) {}

  private final String file;
  private final JsonObject root;
  private final Map<Long, Snapshot> snapshots = new LinkedHashMap<>();
  private final Map<Long, JsonObject> schemas = new TreeMap<>();
  private final Map<Integer, List<SpecField>> specs = new TreeMap<>();
  private final Map<String, JsonObject> refs = new TreeMap<>();
  private boolean hasEncryptedSnapshot;

  private TableDocument(String file) {
    this.file = file;
    this.root = new JsonObject().inFile(file);
  }

  /** Reads and closes a metadata file. */
  public static TableDocument read(String file, SeekableInput in) {
    try (in;
        JsonParser parser = MetadataFiles.parser(file, in)) {
      TableDocument document = new TableDocument(file);
      for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
        if (parser.nextToken() == JsonToken.START_ARRAY && key.equals("snapshots")) {
          while (parser.nextToken() != JsonToken.END_ARRAY) {
            document.addSnapshot(Json.readObject(parser));
          }
        } else {
          document.root.put(key, Json.read(parser));
        }
      }
      MetadataFiles.expectEnd(parser);
      document.index();
      return document;
    } catch (IOException | RuntimeException e) {
      throw Json.failure(file, e);
    }
  }

  private void addSnapshot(JsonObject json) throws IOException {
    long id = json.number("snapshot-id");
    hasEncryptedSnapshot |= json.has("key-id");
    if (!json.has("manifest-list") && !json.has("manifests")) {
      throw new IOException("snapshot %d has no manifest list".formatted(id));
    }
    if (snapshots.put(
            id,
            new Snapshot(
                file,
                id,
                json.findText("manifest-list"),
                json.texts("manifests"),
                Json.bytes(json)))
        != null) {
      throw new IOException("it holds snapshot %d twice".formatted(id));
    }
  }

  private void index() {
    if (root.has("view-uuid") || !root.has("format-version")) {
      throw new IcetugException(
          root.has("view-uuid") ? ErrorCode.NOT_A_TABLE : ErrorCode.DAMAGED_FILE,
          file,
          "%s is %s."
              .formatted(
                  file,
                  root.has("view-uuid") ? "a view, not a table" : "not Iceberg table metadata"),
          "Give a table's metadata file.");
    }
    if (formatVersion() > NEWEST_FORMAT) {
      return;
    }
    root.text("location");
    (root.has("schemas") ? root.objects("schemas") : List.of(root.object("schema")))
        .forEach(schema -> schemas.put(schema.findNumber("schema-id").orElse(0L), schema));
    if (root.has("partition-specs")) {
      root.objects("partition-specs")
          .forEach(
              spec -> specs.put((int) spec.number("spec-id"), specFields(spec.objects("fields"))));
    } else {
      specs.put(0, specFields(root.objects("partition-spec")));
    }
    JsonObject named = root.object("refs");
    named.values().keySet().forEach(name -> refs.put(name, named.object(name)));
    if (currentSnapshotId() != NO_SNAPSHOT && !refs.containsKey("main")) {
      refs.put(
          "main",
          new JsonObject()
              .put("snapshot-id", new Json.Digits(Long.toString(currentSnapshotId())))
              .put("type", "branch"));
    }
    // Fields of the wrong type are damage, and are best found now.
    for (JsonObject ref : refs.values()) {
      ref.number("snapshot-id");
      ref.findText("type").ifPresent(type -> ref.put("type", type.toLowerCase(Locale.ROOT)));
    }
    metadataLog();
    statisticsFiles();
    properties();
    uuid();
    lastUpdatedMillis();
    currentSchemaId();
  }

  private static List<SpecField> specFields(List<JsonObject> fields) {
    return IntStream.range(0, fields.size())
        .mapToObj(
            i -> {
              JsonObject field = fields.get(i);
              long source =
                  field.findNumber("source-id").orElseGet(() -> field.numbers("source-ids").get(0));
              return new SpecField(
                  field
                      .findNumber("field-id")
                      .map(Long::intValue)
                      .orElse(FIRST_PARTITION_FIELD_ID + i),
                  (int) source,
                  field.text("name"),
                  field.text("transform"));
            })
        .toList();
  }

  /** Why the table's files cannot be read, if they cannot. */
  public Optional<IcetugException> unsupported() {
    if (formatVersion() > NEWEST_FORMAT) {
      return Optional.of(
          new IcetugException(
              ErrorCode.UNSUPPORTED_FORMAT,
              file,
              "%s has format version %d, and icetug reads versions 1 to %d."
                  .formatted(file, formatVersion(), NEWEST_FORMAT),
              "Use an engine that reads it."));
    }
    if (hasEncryptedSnapshot
        || properties().containsKey("encryption.key-id")
        || !root.objects("encryption-keys").isEmpty()) {
      return Optional.of(
          new IcetugException(
              ErrorCode.ENCRYPTED,
              file,
              "%s describes an encrypted table.".formatted(file),
              "Use an engine that has its keys."));
    }
    return Optional.empty();
  }

  public String file() {
    return file;
  }

  /** The top-level keys as written, except {@code snapshots}. */
  public JsonObject root() {
    return root;
  }

  public int formatVersion() {
    return (int) root.number("format-version");
  }

  public String uuid() {
    return root.findText("table-uuid").orElse("");
  }

  public String location() {
    return root.findText("location").orElse("");
  }

  /** What orders this version among the table's others. */
  public TableVersion version() {
    return TableVersion.of(file(), root, snapshots().keySet());
  }

  public long lastUpdatedMillis() {
    return root.findNumber("last-updated-ms").orElse(0L);
  }

  public long currentSnapshotId() {
    return root.findNumber("current-snapshot-id").orElse(NO_SNAPSHOT);
  }

  public long currentSchemaId() {
    return root.findNumber("current-schema-id")
        .or(() -> root.object("schema").findNumber("schema-id"))
        .orElse(0L);
  }

  public Map<Long, Snapshot> snapshots() {
    return snapshots;
  }

  /** What the table's writers keep in its snapshots. */
  public WriterState writerState() {
    return WriterState.of(root, snapshots.values().stream().map(Snapshot::fields));
  }

  /** Absent for a first snapshot, and once the parent has expired. */
  public Optional<Snapshot> parentOf(Snapshot snapshot) {
    return snapshot.fields().findNumber("parent-snapshot-id").map(snapshots::get);
  }

  /** The snapshot of a branch or a tag, or {@link #NO_SNAPSHOT}. */
  public long headOf(String ref) {
    JsonObject found = refs.get(ref);
    return ref.equals("main")
        ? currentSnapshotId()
        : found == null ? NO_SNAPSHOT : found.number("snapshot-id");
  }

  /** The current snapshot is read with the current schema, and any other with its own. */
  public long schemaIdOf(Snapshot snapshot) {
    return snapshot
        .fields()
        .findNumber("schema-id")
        .filter(id -> snapshot.id() != currentSnapshotId() && schemas.containsKey(id))
        .orElse(currentSchemaId());
  }

  public JsonObject schemaOf(Snapshot snapshot) {
    return schemas.getOrDefault(schemaIdOf(snapshot), new JsonObject());
  }

  public JsonObject currentSchema() {
    return schemas.getOrDefault(currentSchemaId(), new JsonObject());
  }

  public Map<Long, JsonObject> schemas() {
    return schemas;
  }

  public Map<Integer, List<SpecField>> specs() {
    return specs;
  }

  /** Whether two of its files could be in different partitions or specs. */
  public boolean hasPartitions() {
    return specs.size() > 1 || specs.values().stream().anyMatch(fields -> !fields.isEmpty());
  }

  public Map<String, JsonObject> refs() {
    return refs;
  }

  public Map<String, String> properties() {
    Map<String, String> properties = new TreeMap<>();
    root.object("properties")
        .values()
        .forEach(
            (key, value) ->
                properties.put(
                    key, value instanceof String text ? text : ValueFormatter.value(value)));
    return properties;
  }

  /** Earlier metadata files, oldest first, with the time at which each was written. */
  public Map<String, Long> metadataLog() {
    Map<String, Long> log = new LinkedHashMap<>();
    root.objects("metadata-log")
        .forEach(entry -> log.put(entry.text("metadata-file"), entry.number("timestamp-ms")));
    return log;
  }

  /** Table and partition statistics entries, by a name such as "statistics of snapshot 1". */
  public Map<String, JsonObject> statistics() {
    Map<String, JsonObject> entries = new TreeMap<>();
    for (String kind : List.of("statistics", "partition-statistics")) {
      for (JsonObject entry : root.objects(kind)) {
        String name = kind + " of snapshot " + entry.number("snapshot-id");
        while (entries.putIfAbsent(name, entry) != null) {
          name += "'";
        }
      }
    }
    return entries;
  }

  public List<String> statisticsFiles() {
    return statistics().values().stream()
        .map(entry -> entry.text("statistics-path"))
        .distinct()
        .toList();
  }
}
