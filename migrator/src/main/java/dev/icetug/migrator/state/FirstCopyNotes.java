package dev.icetug.migrator.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.StoredFormat;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.storage.WorkFolder;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.slf4j.LoggerFactory;

/**
 * Small files under a copy's own folder, each of which names a state folder from which a first copy
 * was begun. They lead other runs there until the table has a published version, and so a link.
 *
 * @param own the state folder of this run
 */
record FirstCopyNotes(StateFolder own, TableKey key) {
  private static final String FORMAT = "icetug-first-copy";
  private static final int VERSION = 1;
  private static final String SUFFIX = ".copying";

  /** Every run looks in the default folders above a copy, so those need no note. */
  boolean isNeeded() {
    return canBeKept() && StateFolder.defaultsAbove(key).stream().noneMatch(own::isAt);
  }

  private boolean canBeKept() {
    return own.sides().target().features(key.targetLocation()).deletes();
  }

  void write() {
    JsonObject json = StoredFormat.header(FORMAT, VERSION).put("state", own.location());
    folder().storage().write(ownFile(), Json.bytes(json), WriteMode.REPLACE);
  }

  /** A note that stays costs later first copies one look. */
  void remove() {
    try {
      folder().storage().delete(ownFile());
    } catch (IcetugException e) {
      LoggerFactory.getLogger(FirstCopyNotes.class).debug("Cannot remove {}", ownFile(), e);
    }
  }

  /** The state folders that the table's notes name. */
  List<String> stateFolders() {
    if (!canBeKept()) {
      return List.of();
    }
    return folder().storage().list(folder().location()).stream()
        .map(FileInfo::name)
        .filter(name -> name.startsWith(key.fileName()) && name.endsWith(SUFFIX))
        .flatMap(name -> read(folder().resolve(name)).stream())
        .toList();
  }

  /** Nothing for a note that is damaged, or has just been removed. */
  private Optional<String> read(String file) {
    try {
      JsonObject json = Json.parse(folder().storage().read(file));
      StoredFormat.checkOwn(file, json, FORMAT, VERSION);
      return Optional.of(json.text("state"));
    } catch (IOException | IllegalArgumentException damaged) {
      return Optional.empty();
    } catch (IcetugException e) {
      if (e.code() != ErrorCode.MISSING_FILE) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private String ownFile() {
    return folder()
        .resolve(
            key.fileName() + "." + UUID.nameUUIDFromBytes(own.location().getBytes(UTF_8)) + SUFFIX);
  }

  private WorkFolder folder() {
    return own.ofCopy(key).folder();
  }
}
