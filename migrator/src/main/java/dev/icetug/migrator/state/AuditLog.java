package dev.icetug.migrator.state;

import dev.icetug.core.IcetugException;
import dev.icetug.core.JsonObject;
import dev.icetug.core.RunContext;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.storage.WorkFolder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** The audit record in a state folder. No event is removed, and only routine ones are folded. */
public final class AuditLog {
  private final EventFiles runs;
  private final WorkFolder tables;
  private final EventFiles intents;

  AuditLog(WorkFolder folder) {
    this.runs = new EventFiles(folder.child("runs"));
    this.tables = folder.child("tables");
    this.intents = new EventFiles(folder.child("intents"));
  }

  String location() {
    return runs.folder().location();
  }

  /** Returns the id that {@link #ended} takes. */
  public String started(List<String> command, Warnings warnings) {
    String id = UUID.randomUUID().toString();
    append(
        runs,
        List.of(
            AuditEvent.now(
                AuditEvent.Kind.STARTED, new JsonObject().put("run", id).put("command", command))),
        warnings);
    return id;
  }

  public void ended(String id, String outcome, Warnings warnings) {
    append(
        runs,
        List.of(
            AuditEvent.now(
                AuditEvent.Kind.ENDED, new JsonObject().put("run", id).put("outcome", outcome))),
        warnings);
  }

  /** For a command that learns only as it goes which state folders concern it. */
  void ran(List<String> command, Instant began, JsonObject ending, Warnings warnings) {
    String id = UUID.randomUUID().toString();
    JsonObject ended = new JsonObject().put("run", id);
    ended.values().putAll(ending.values());
    append(
        runs,
        List.of(
            new AuditEvent(
                began,
                Actor.describe(),
                AuditEvent.Kind.STARTED,
                new JsonObject().put("run", id).put("command", command)),
            AuditEvent.now(AuditEvent.Kind.ENDED, ended)),
        warnings);
  }

  /** Returns whether the events were written. */
  boolean add(TableKey key, List<AuditEvent> events, Warnings warnings) {
    return append(eventsOf(key.fileName()), events, warnings);
  }

  /** What was done stands although it could not be recorded. */
  private static boolean append(EventFiles files, List<AuditEvent> events, Warnings warnings) {
    try {
      files.add(events);
    } catch (IcetugException e) {
      warnings.add(
          Warnings.Code.AUDIT_NOT_SAVED,
          files.folder().location(),
          "The audit record lacks what this run did. " + e.problem());
      return false;
    }
    files.compact();
    return true;
  }

  void addIntent(TableKey key, AuditEvent event) {
    intents.write(intentName(key, event), List.of(event));
  }

  /** An intent that stays is settled again by the next run. */
  void removeIntent(TableKey key, AuditEvent event, Warnings warnings) {
    String file = intents.folder().resolve(intentName(key, event));
    try {
      intents.folder().storage().delete(file);
    } catch (IcetugException e) {
      warnings.add(
          Warnings.Code.AUDIT_NOT_SAVED,
          file,
          "The audit record keeps an intent that this run has settled. " + e.problem());
    }
  }

  private static String intentName(TableKey key, AuditEvent event) {
    return key.fileName() + "." + event.step() + EventFiles.SUFFIX;
  }

  List<AuditEvent> intentsOf(TableKey key, Warnings warnings) {
    return readIntents(key.fileName() + ".", warnings);
  }

  private List<AuditEvent> readIntents(String prefix, Warnings warnings) {
    List<AuditEvent> found = new ArrayList<>();
    for (FileInfo file : intents.files()) {
      if (file.name().startsWith(prefix)) {
        intents.read(file.name(), warnings).ifPresent(found::addAll);
      }
    }
    return found;
  }

  private EventFiles eventsOf(String recordName) {
    return new EventFiles(tables.child(recordName));
  }

  /** What is known to have happened to one table, oldest first. */
  public List<AuditEvent> of(TableKey key, Warnings warnings) {
    return of(key.fileName(), warnings);
  }

  public List<AuditEvent> of(String recordName, Warnings warnings) {
    return eventsOf(recordName).readAll(warnings);
  }

  /** One table's events and unsettled intents, oldest first. */
  List<AuditEvent> withIntents(String recordName, Warnings warnings) {
    List<AuditEvent> open = readIntents(recordName + ".", warnings);
    return joined(eventsOf(recordName).readAll(warnings), open);
  }

  /** The names of the records that have events. */
  List<String> recordNames() {
    return tables.storage().list(tables.location()).stream().map(FileInfo::name).toList();
  }

  /** Every event and unsettled intent, oldest first. A damaged file is named in a warning. */
  public List<AuditEvent> all(RunContext context) {
    // The intents are read first, so that one which is settled meanwhile is not missed.
    List<AuditEvent> open = readIntents("", context.warnings());
    List<EventFiles> folders = new ArrayList<>(List.of(runs));
    recordNames().forEach(name -> folders.add(eventsOf(name)));
    List<AuditEvent> events = new ArrayList<>();
    context
        .parallel()
        .map(folders, files -> files.readAll(context.warnings()))
        .forEach(events::addAll);
    return joined(events, open);
  }

  private static List<AuditEvent> joined(List<AuditEvent> events, List<AuditEvent> open) {
    List<AuditEvent> all = new ArrayList<>(events);
    open.forEach(intent -> all.add(intent.asIntended()));
    return AuditEvent.distinct(all);
  }
}
