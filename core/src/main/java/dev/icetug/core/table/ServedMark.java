package dev.icetug.core.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.StoredFormat;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import org.slf4j.LoggerFactory;

/**
 * A hidden file in a table's metadata folder, which says where icetug last left the table's catalog
 * entry. A REST server answers a commit with a metadata file of its own, under a number of its own,
 * so neither the entry nor the names in the folder tell which published version is served.
 *
 * @param served absent until the first move of the entry is done
 * @param move present from just before the entry is moved until the result is recorded
 * @param passed the highest names that the folder is known to have had, one for each numbering
 * @param withHistory false for a server whose files hold only the current snapshot
 */
public record ServedMark(
    Optional<Served> served, Optional<Move> move, List<String> passed, boolean withHistory) {
  private static final String FORMAT = "icetug-served";
  private static final int VERSION = 1;
  private static final String PREFIX = ".icetug-served-";

  /**
   * The file that the entry points to.
   *
   * @param registered the file that icetug gave to the catalog
   * @param whole false for a step on the way to that file
   */
  public record Served(
      String file, String crc32c, long lastUpdatedMillis, String registered, boolean whole) {}

  /** {@code from} is absent for an entry that is being created. */
  public record Move(Optional<String> from, String to) {}

  static boolean isMarkName(String name) {
    return name.startsWith(PREFIX);
  }

  /** Tables may share a folder, so each has a mark of its own. */
  public static String fileIn(String folder, String tableUuid) {
    return Locations.join(
        folder,
        PREFIX + UUID.nameUUIDFromBytes(tableUuid.toLowerCase(Locale.ROOT).getBytes(UTF_8)));
  }

  /** A damaged mark counts as lost. */
  public static Optional<ServedMark> read(Storage storage, String folder, String tableUuid) {
    String file = fileIn(folder, tableUuid);
    if (storage.file(file).isEmpty()) {
      return Optional.empty();
    }
    try {
      JsonObject json = Json.parse(storage.read(file));
      StoredFormat.checkOwn(file, json, FORMAT, VERSION);
      return Optional.of(fromJson(json));
    } catch (IOException | IllegalArgumentException e) {
      LoggerFactory.getLogger(ServedMark.class).debug("Cannot parse {}", file, e);
      return Optional.empty();
    } catch (IcetugException e) {
      if (e.code() != ErrorCode.MISSING_FILE) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private static ServedMark fromJson(JsonObject json) {
    return new ServedMark(
        json.findText("served")
            .map(
                file ->
                    new Served(
                        file,
                        json.text("crc32c"),
                        json.number("last_updated_ms"),
                        json.text("registered"),
                        json.flag("whole"))),
        json.findText("moving_to").map(to -> new Move(json.findText("moving_from"), to)),
        json.texts("passed"),
        json.flag("with_history"));
  }

  public void write(Storage storage, String folder, String tableUuid) {
    JsonObject json =
        StoredFormat.header(FORMAT, VERSION).put("passed", passed).put("with_history", withHistory);

    served.ifPresent(
        held ->
            json.put("served", held.file())
                .put("crc32c", held.crc32c())
                .put("last_updated_ms", held.lastUpdatedMillis())
                .put("registered", held.registered())
                .put("whole", held.whole()));
    move.ifPresent(
        next -> json.put("moving_from", next.from().orElse(null)).put("moving_to", next.to()));
    storage.write(fileIn(folder, tableUuid), Json.bytes(json), WriteMode.REPLACE);
  }

  /** Whether the folder had a name with this number, or a higher one, when the mark was written. */
  public boolean hasPassed(String name) {
    MetadataFiles.Numbering numbering = MetadataFiles.numbering(name);
    return numbering != MetadataFiles.Numbering.NONE
        && passed.stream()
            .anyMatch(
                highest ->
                    MetadataFiles.numbering(highest) == numbering
                        && MetadataFiles.version(highest) >= MetadataFiles.version(name));
  }
}
