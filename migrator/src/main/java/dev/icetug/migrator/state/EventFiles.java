package dev.icetug.migrator.state;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.StoredFormat;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.storage.WorkFolder;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import org.slf4j.LoggerFactory;

/**
 * A folder of audit events. Each addition is a new file, so it needs no lease and works on any
 * store. Small files are merged, by writing the merged file before its parts are removed. The
 * routine events of a replica are folded into one file, which only its replication writes.
 */
record EventFiles(WorkFolder folder) {
  static final String SUFFIX = ".json";

  private static final String ROUTINE = "routine" + SUFFIX;
  private static final String FORMAT = "icetug-audit";
  private static final int NEWEST_VERSION = 2;
  private static final int MERGED_AT_ONCE = 16;
  private static final long SMALL_BYTES = 256 * 1024;
  private static final DateTimeFormatter SORTABLE =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss.SSSSSS'Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  void add(List<AuditEvent> events) {
    List<AuditEvent> single = new ArrayList<>(events);
    if (events.stream().anyMatch(AuditEvent::isRoutine)) {
      List<AuditEvent> routine = readRoutine();
      // A run may have been killed after it folded an event, and before it removed the intent.
      single.removeIf(
          event ->
              !event.step().isEmpty()
                  && routine.stream().anyMatch(folded -> folded.step().equals(event.step())));
      // Any run may settle an intent, and its figures are only planned ones.
      List<AuditEvent> toFold =
          single.stream().filter(event -> event.isRoutine() && !event.isSettledLater()).toList();
      if (!toFold.isEmpty()) {
        routine.addAll(toFold);
        write(ROUTINE, RoutineEvents.fold(routine, Instant.now()), WriteMode.REPLACE);
        single.removeAll(toFold);
      }
    }
    if (!single.isEmpty()) {
      write(newName(), single);
    }
  }

  /** A damaged file is kept under another name, where readers go on warning of it. */
  private List<AuditEvent> readRoutine() {
    List<AuditEvent> events = new ArrayList<>(read(ROUTINE, new Warnings()).orElse(List.of()));
    if (events.isEmpty() && folder.storage().file(folder.resolve(ROUTINE)).isPresent()) {
      folder
          .storage()
          .write(
              folder.resolve(newName()),
              folder.storage().read(folder.resolve(ROUTINE)),
              WriteMode.CREATE);
    }
    return events;
  }

  private static String newName() {
    return SORTABLE.format(Instant.now())
        + "-"
        + UUID.randomUUID().toString().substring(0, 8)
        + SUFFIX;
  }

  void write(String name, List<AuditEvent> events) {
    write(name, events, WriteMode.CREATE);
  }

  /** Version 2 is written only for the kinds that a reader of version 1 would take for damage. */
  private void write(String name, List<AuditEvent> events, WriteMode mode) {
    boolean firstVersion = events.stream().allMatch(event -> event.kind().isOfFirstVersion());
    JsonObject json =
        StoredFormat.header(FORMAT, firstVersion ? 1 : NEWEST_VERSION)
            .put("events", events.stream().map(AuditEvent::toJson).toList());
    folder.storage().write(folder.resolve(name), Json.bytes(json), mode);
  }

  /** A failure leaves more files than needed, and loses nothing. A damaged file is left alone. */
  void compact() {
    try {
      List<FileInfo> small =
          files().stream()
              .filter(file -> file.length() < SMALL_BYTES && !file.name().equals(ROUTINE))
              .toList();
      if (small.size() < MERGED_AT_ONCE) {
        return;
      }
      List<AuditEvent> events = new ArrayList<>();
      List<String> merged = new ArrayList<>();
      for (FileInfo file : small) {
        List<AuditEvent> part = read(file.name(), new Warnings()).orElse(List.of());
        if (!part.isEmpty()) {
          events.addAll(part);
          merged.add(folder.resolve(file.name()));
        }
      }
      if (merged.size() > 1) {
        write(newName(), AuditEvent.distinct(events));
        merged.forEach(folder.storage()::delete);
      }
    } catch (IcetugException e) {
      LoggerFactory.getLogger(EventFiles.class).debug("Cannot compact {}", folder.location(), e);
    }
  }

  /** Oldest first. It starts again if another run merges the files meanwhile. */
  List<AuditEvent> readAll(Warnings warnings) {
    List<FileInfo> files = files();
    List<AuditEvent> events = new ArrayList<>();
    for (FileInfo file : files) {
      Optional<List<AuditEvent>> part = read(file.name(), warnings);
      if (part.isEmpty() && !files().contains(file)) {
        return readAll(warnings);
      }
      // Of two events of one step the first counts, and a folded one stands for other steps too.
      events.addAll(file.name().equals(ROUTINE) ? 0 : events.size(), part.orElse(List.of()));
    }
    return AuditEvent.distinct(events);
  }

  List<FileInfo> files() {
    return folder.storage().list(folder.location()).stream()
        .filter(file -> file.name().endsWith(SUFFIX))
        .toList();
  }

  /** Nothing for a file that is gone. A damaged one has no events, and is named in a warning. */
  Optional<List<AuditEvent>> read(String name, Warnings warnings) {
    String file = folder.resolve(name);
    try {
      JsonObject json = Json.parse(folder.storage().read(file));
      StoredFormat.checkOwn(file, json, FORMAT, NEWEST_VERSION);
      return Optional.of(json.objects("events").stream().map(AuditEvent::fromJson).toList());
    } catch (IOException | IllegalArgumentException | DateTimeException e) {
      warnings.add(
          Warnings.Code.AUDIT_DAMAGED,
          file,
          "%s is damaged, so what it recorded is left out.".formatted(file));
      return Optional.of(List.of());
    } catch (IcetugException e) {
      if (e.code() != ErrorCode.MISSING_FILE) {
        throw e;
      }
      return Optional.empty();
    }
  }
}
