package dev.icetug.rewriter.metadata;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.rewriter.metadata.TableOutline.LogEntry;
import dev.icetug.rewriter.metadata.TableOutline.Snapshot;
import dev.icetug.rewriter.metadata.TableOutline.Statistics;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Reads a {@link TableOutline}, and refuses what is not a table that icetug can move. */
public final class OutlineReader {
  private static final int NEWEST_FORMAT = 3;

  private final String location;
  private final JsonObject root = new JsonObject();
  private final List<Snapshot> snapshots = new ArrayList<>();
  private boolean hasSchema;
  private boolean encrypted;

  private OutlineReader(String location) {
    this.location = location;
  }

  /** Reads and closes the file. */
  public static TableOutline read(String location, SeekableInput file) {
    try (file;
        JsonParser parser = MetadataFiles.parser(location, file)) {
      return new OutlineReader(location).read(parser);
    } catch (IOException | RuntimeException e) {
      throw Json.failure(location, e);
    }
  }

  private TableOutline read(JsonParser parser) throws IOException {
    for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
      JsonToken value = parser.nextToken();
      switch (key) {
        case "snapshots" -> {
          if (value != JsonToken.VALUE_NULL) {
            Json.expect(parser, JsonToken.START_ARRAY);
            while (parser.nextToken() != JsonToken.END_ARRAY) {
              snapshots.add(snapshot(Json.readObject(parser)));
            }
          }
        }
        case "schema", "schemas" -> {
          hasSchema = true;
          parser.skipChildren();
        }
        case "snapshot-log", "partition-specs", "sort-orders" -> parser.skipChildren();
        default -> root.put(key, Json.read(parser));
      }
      checkKind();
    }
    MetadataFiles.expectEnd(parser);
    return outline();
  }

  /** Runs as soon as the keys are seen, since the rest of such a file need not make sense. */
  private void checkKind() {
    if (root.has("view-uuid") || root.has("function-uuid")) {
      throw new IcetugException(
          ErrorCode.NOT_A_TABLE,
          location,
          "%s describes %s, not a table."
              .formatted(location, root.has("view-uuid") ? "a view" : "a function"),
          "Create it again at the target with its SQL.");
    }
    long version = root.findNumber("format-version").orElse(1L);
    if (version < 1 || version > NEWEST_FORMAT) {
      throw new IcetugException(
          ErrorCode.UNSUPPORTED_FORMAT,
          location,
          "%s has format version %d, and icetug moves versions 1 to %d."
              .formatted(location, version, NEWEST_FORMAT),
          "Copy its rows with an engine that reads it.");
    }
  }

  private Snapshot snapshot(JsonObject json) throws IOException {
    encrypted |= json.has("key-id");
    long id = json.number("snapshot-id");
    if (!json.has("manifest-list") && !json.has("manifests")) {
      throw new IOException("snapshot %d has no manifest list".formatted(id));
    }

    return new Snapshot(
        id,
        json.findNumber("parent-snapshot-id").orElse(TableOutline.NO_SNAPSHOT),
        json.findNumber("sequence-number").orElse(0L),
        json.findNumber("timestamp-ms").orElse(0L),
        json.findText("manifest-list"),
        json.texts("manifests"),
        countIn(json, "total-data-files").orElse(0L),
        new RecordedSize(countIn(json, "total-records"), countIn(json, "total-files-size")));
  }

  private static Optional<Long> countIn(JsonObject snapshot, String key) {
    String text = String.valueOf(snapshot.object("summary").values().get(key));
    return isCount(text) ? Optional.of(Long.parseLong(text)) : Optional.empty();
  }

  private static boolean isCount(String text) {
    return !text.isEmpty()
        && text.length() < 19
        && text.chars().allMatch(c -> c >= '0' && c <= '9');
  }

  private TableOutline outline() throws IOException {
    if (!root.has("format-version") || !root.has("location") || !hasSchema) {
      throw new IcetugException(
          ErrorCode.DAMAGED_FILE,
          location,
          "%s is not Iceberg table metadata: it lacks a format version, a location or a schema."
              .formatted(location),
          "Give a table's *.metadata.json file.");
    }
    Map<String, String> properties = new LinkedHashMap<>();
    root.object("properties")
        .values()
        .forEach(
            (key, value) -> {
              if (value instanceof String text) {
                properties.put(key, text);
              }
            });
    List<Statistics> statistics = new ArrayList<>();
    for (String kind : List.of("statistics", "partition-statistics")) {
      for (JsonObject file : root.objects(kind)) {
        encrypted |= file.has("key-metadata");
        statistics.add(
            new Statistics(
                file.number("snapshot-id"),
                file.text("statistics-path"),
                file.number("file-size-in-bytes"),
                kind.equals("statistics")));
      }
    }
    if (encrypted
        || properties.containsKey("encryption.key-id")
        || !root.objects("encryption-keys").isEmpty()) {
      throw Encryption.refusal(location);
    }
    Map<String, Long> refs = new TreeMap<>();
    JsonObject refsJson = root.object("refs");
    refsJson
        .values()
        .keySet()
        .forEach(name -> refs.put(name, refsJson.object(name).number("snapshot-id")));
    long current = root.findNumber("current-snapshot-id").orElse(TableOutline.NO_SNAPSHOT);
    checkCited(current, refs.values());
    return new TableOutline(
        (int) root.number("format-version"),
        root.findText("table-uuid").orElse(""),
        root.text("location"),
        root.findNumber("last-updated-ms").orElse(0L),
        root.findNumber("last-sequence-number").orElse(0L),
        root.findNumber("last-column-id").orElse(0L),
        current,
        List.copyOf(snapshots),
        refs,
        root.objects("metadata-log").stream()
            .map(entry -> new LogEntry(entry.text("metadata-file"), entry.number("timestamp-ms")))
            .toList(),
        statistics,
        properties);
  }

  private void checkCited(long current, Collection<Long> refs) throws IOException {
    Set<Long> cited = new TreeSet<>(refs);
    cited.add(current);
    cited.remove(TableOutline.NO_SNAPSHOT);
    snapshots.forEach(snapshot -> cited.remove(snapshot.id()));
    if (!cited.isEmpty()) {
      throw new IOException(
          "it points to snapshot %d, which it does not hold".formatted(cited.iterator().next()));
    }
  }
}
