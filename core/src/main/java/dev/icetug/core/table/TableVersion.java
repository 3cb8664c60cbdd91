package dev.icetug.core.table;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What one metadata file says about its place in a table's history.
 *
 * @param writtenMillis by the writer's clock, so it tells versions apart but does not order them
 * @param counters absent if the file is gone
 * @param log the earlier metadata files and their times, oldest first
 */
public record TableVersion(
    String file,
    String uuid,
    long writtenMillis,
    Optional<Counters> counters,
    Map<String, Long> log,
    Set<Long> snapshotIds) {

  /** The numbers that no commit lowers. */
  public record Counters(long formatVersion, long sequenceNumber, long columnId) {
    /** Whether any of these is higher than the other's. */
    public boolean hasPassed(Counters other) {
      return formatVersion > other.formatVersion
          || sequenceNumber > other.sequenceNumber
          || columnId > other.columnId;
    }
  }

  /** A version that is known only from a log or a record. */
  public static TableVersion named(String file, String uuid, long writtenMillis) {
    return new TableVersion(file, uuid, writtenMillis, Optional.empty(), Map.of(), Set.of());
  }

  /** The version that a file describes. {@code root} need not have the snapshots. */
  public static TableVersion of(String file, JsonObject root, Set<Long> snapshotIds) {
    Map<String, Long> log = new LinkedHashMap<>();
    for (JsonObject entry : root.objects("metadata-log")) {
      log.put(entry.text("metadata-file"), entry.number("timestamp-ms"));
    }
    Counters counters =
        new Counters(
            root.findNumber("format-version").orElse(1L),
            root.findNumber("last-sequence-number").orElse(0L),
            root.findNumber("last-column-id").orElse(0L));
    return new TableVersion(
        file,
        root.findText("table-uuid").orElse(""),
        root.findNumber("last-updated-ms").orElse(0L),
        Optional.of(counters),
        log,
        snapshotIds);
  }

  /** Nothing for a file that is gone or damaged. */
  public static Optional<TableVersion> tryRead(Storage storage, String file) {
    try {
      return Optional.of(read(storage, file));
    } catch (IcetugException e) {
      if (e.code().category() != ErrorCode.Category.REFUSED) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** Reads the file, or goes by its name and recorded time if it is gone or damaged. */
  public static TableVersion readOrNamed(
      Storage storage, String file, String uuid, long writtenMillis) {
    return tryRead(storage, file).orElseGet(() -> named(file, uuid, writtenMillis));
  }

  private static TableVersion read(Storage storage, String file) {
    JsonObject root = new JsonObject();
    Set<Long> snapshotIds = new HashSet<>();
    try (SeekableInput in = storage.open(file);
        JsonParser parser = MetadataFiles.parser(file, in)) {
      for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
        JsonToken value = parser.nextToken();
        if (key.equals("snapshots") && value == JsonToken.START_ARRAY) {
          while (parser.nextToken() != JsonToken.END_ARRAY) {
            snapshotIds.add(Json.readObject(parser).number("snapshot-id"));
          }
        } else if (value.isScalarValue() || key.equals("metadata-log")) {
          root.put(key, Json.read(parser));
        } else {
          parser.skipChildren();
        }
      }
      return of(file, root, snapshotIds);
    } catch (IOException | RuntimeException e) {
      throw Json.failure(file, e);
    }
  }

  /** The name of its file, which a copy keeps. */
  public String name() {
    return Locations.name(file);
  }

  /**
   * Whether this version's log lists the other. A name such as {@code v3.metadata.json} is used
   * again after a restore, and a catalog may rename a file, so the time identifies those.
   */
  public boolean logs(TableVersion other) {
    boolean nameIsUnique = MetadataFiles.numbering(other.name()) != MetadataFiles.Numbering.HADOOP;
    for (Map.Entry<String, Long> entry : log.entrySet()) {
      boolean sameName = Locations.name(entry.getKey()).equals(other.name());
      boolean sameTime = entry.getValue() == other.writtenMillis;
      if (sameName ? nameIsUnique || sameTime : sameTime && writtenMillis != other.writtenMillis) {
        return true;
      }
    }
    return false;
  }
}
