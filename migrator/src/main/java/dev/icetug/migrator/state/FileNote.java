package dev.icetug.migrator.state;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.StoredFormat;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.WorkFolder;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * What one run tells the others about some files at the target.
 *
 * @param run the process that wrote the note, and when
 * @param table the table whose move needs the files; absent in a note of {@code prune}
 */
public record FileNote(RunRecord run, Optional<TableKey> table, List<String> files) {
  static final String SUFFIX = ".json.gz";
  private static final String FORMAT = "icetug-file-note";
  private static final int VERSION = 1;

  static FileNote now(Optional<TableKey> table, List<String> files) {
    return new FileNote(RunRecord.starting(0), table, files);
  }

  public Instant time() {
    return run.started();
  }

  /** Returns the note's location. */
  String writeTo(WorkFolder folder) {
    JsonObject json =
        StoredFormat.header(FORMAT, VERSION)
            .put("id", run.id())
            .put("machine", run.machine())
            .put("pid", run.pid())
            .put("time", time().toString());
    table.ifPresent(
        key ->
            json.put(
                "table",
                new JsonObject()
                    .put("name", key.name())
                    .put("uuid", key.uuid())
                    .put("source", key.sourceLocation())
                    .put("target", key.targetLocation())));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
      out.write(Json.bytes(json.put("files", files)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String location = folder.resolve(run.id() + SUFFIX);
    folder.storage().write(location, bytes.toByteArray(), WriteMode.REPLACE);
    return location;
  }

  /** Nothing for a note that has been removed. A damaged one may name any file, and is refused. */
  static Optional<FileNote> read(Storage storage, String location) {
    try {
      return parse(storage, location);
    } catch (IOException | IllegalArgumentException | DateTimeException e) {
      throw StoredFormat.unreadable(
          location, e, "Delete it while no migrate, replicate or prune is running.");
    }
  }

  /**
   * Nothing for a note that has been removed or is damaged. Only a crash of its machine cuts a note
   * short, so a damaged one is of no run that is still going.
   */
  static Optional<FileNote> readIfWhole(Storage storage, String location) {
    try {
      return parse(storage, location);
    } catch (IOException | IllegalArgumentException | DateTimeException damaged) {
      return Optional.empty();
    }
  }

  private static Optional<FileNote> parse(Storage storage, String location) throws IOException {
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(storage.read(location)))) {
      JsonObject json = Json.parse(in.readAllBytes());
      StoredFormat.checkOwn(location, json, FORMAT, VERSION);
      Instant time = Instant.parse(json.text("time"));
      RunRecord run =
          new RunRecord(
              json.text("id"),
              json.text("machine"),
              json.number("pid"),
              time,
              time,
              Duration.ZERO,
              false,
              0);
      Optional<TableKey> table =
          json.has("table") ? Optional.of(keyOf(json.object("table"))) : Optional.empty();
      return Optional.of(new FileNote(run, table, json.texts("files")));
    } catch (IcetugException e) {
      if (e.code() != ErrorCode.MISSING_FILE) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private static TableKey keyOf(JsonObject json) {
    return new TableKey(
        json.text("name"), json.text("uuid"), json.text("source"), json.text("target"));
  }
}
