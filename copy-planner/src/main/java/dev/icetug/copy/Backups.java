package dev.icetug.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.ErrorCollector;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.Progress;
import dev.icetug.core.RunContext;
import dev.icetug.core.StoredFormat;
import dev.icetug.core.io.Checksum;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.plan.FileKind;
import dev.icetug.core.plan.PlannedFile;
import dev.icetug.core.storage.LostBytes;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.WorkFolder;
import dev.icetug.core.storage.access.Permissions;
import dev.icetug.core.storage.compare.Contents;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;

/**
 * The bytes that {@code --overwrite} replaced, or in a folder of their own those of damaged files
 * that were mended. Each file is saved, read back and recorded before it is replaced, so whenever a
 * run is killed, every replaced file can be restored.
 */
public final class Backups {
  public static final String FOLDER = "_backup";

  public static final Duration DAMAGE_KEPT = Duration.ofDays(30);
  private static final String DAMAGE_FOLDER = "_damaged";
  private static final String FORMAT = "icetug-backup";
  private static final int VERSION = 1;
  private static final String RECORD = ".json";
  private static final String BYTES = ".bytes";

  /** How many files an undo put back, and how many it found as they originally were. */
  public record Restored(long restored, long unchanged) {}

  private record Saved(
      String name, String target, String original, String replacement, long savedAt, int phase) {}

  private final WorkFolder folder;
  private final Storage target;

  public Backups(WorkFolder work, Storage target) {
    this(work, FOLDER, target);
  }

  private Backups(WorkFolder work, String name, Storage target) {
    this.folder = work.child(name);
    this.target = target;
  }

  /** The bytes of damaged files, which no undo puts back. */
  public static Backups ofDamage(WorkFolder work, Storage target) {
    return new Backups(work, DAMAGE_FOLDER, target);
  }

  public String location() {
    return folder.location();
  }

  void save(Transfer file, RunContext context) {
    saveIfReadable(file.target(), file.kind(), sha256(file.from(), file.source()), context);
  }

  public void saveDamaged(String file, FileKind kind, RunContext context) {
    saveIfReadable(file, kind, "", context);
  }

  /** Deletes what was saved more than {@link #DAMAGE_KEPT} ago. Returns the bytes that remain. */
  public long removeOld(Instant now) {
    List<FileInfo> files = folder.storage().list(folder.location());
    Set<String> removed = new HashSet<>();
    for (FileInfo file : files) {
      if (file.name().endsWith(RECORD)) {
        Saved saved = read(file.name());
        if (Instant.ofEpochMilli(saved.savedAt()).plus(DAMAGE_KEPT).isBefore(now)) {
          folder.storage().delete(folder.resolve(saved.name() + BYTES));
          folder.storage().delete(folder.resolve(file.name()));
          removed.add(saved.name() + BYTES);
        }
      }
    }
    return files.stream()
        .filter(file -> file.name().endsWith(BYTES) && !removed.contains(file.name()))
        .mapToLong(FileInfo::length)
        .sum();
  }

  /** Nothing can be saved of a file whose store has lost its bytes. */
  private void saveIfReadable(String file, FileKind kind, String replacement, RunContext context) {
    String address = target.address(file);
    String original;
    try {
      original = sha256(target, file);
    } catch (IcetugException e) {
      if (!LostBytes.areCauseOf(e)) {
        throw e;
      }
      return;
    }
    String name =
        UUID.nameUUIDFromBytes(String.join("\n", address, original, replacement).getBytes(UTF_8))
            .toString();
    if (folder.storage().file(folder.resolve(name + RECORD)).isEmpty() || !holds(name, original)) {
      new StreamCopy(
              target,
              file,
              folder.storage(),
              folder.resolve(name + BYTES),
              WriteMode.REPLACE,
              PlannedFile.UNKNOWN_SIZE,
              context.withProgress(Progress.SILENT))
          .run(Bandwidth.UNLIMITED);
      if (!holds(name, original)) {
        throw new IcetugException(
            ErrorCode.STORAGE_FAILURE,
            file,
            "The backup of %s differs from it, so it was not replaced.".formatted(file),
            "Stop all writers and run the command again.");
      }
      JsonObject record =
          StoredFormat.header(FORMAT, VERSION)
              .put("target", address)
              .put("phase", kind.phase())
              .put("original_sha256", original)
              .put("replacement_sha256", replacement)
              .put("saved_at_ms", System.currentTimeMillis());
      folder.storage().write(folder.resolve(name + RECORD), Json.bytes(record), WriteMode.REPLACE);
    }
  }

  /** Puts back the first saved bytes of every replaced file. It can be run any number of times. */
  public Restored restore(RunContext context, boolean dryRun) {
    List<String> names =
        folder.storage().list(folder.location()).stream()
            .map(FileInfo::name)
            .filter(name -> name.endsWith(RECORD))
            .toList();
    Collection<List<Saved>> histories =
        context.parallel().map(names, this::read).stream()
            .sorted(Comparator.comparingLong(Saved::savedAt))
            .collect(Collectors.groupingBy(Saved::target, TreeMap::new, Collectors.toList()))
            .values();
    // All is checked first, because a table restored in part is of no use.
    ErrorCollector refusals = new ErrorCollector();
    Queue<Saved> changed = new ConcurrentLinkedQueue<>();
    context.step(
        "Checking backups",
        histories,
        history ->
            refusals.attempt(
                () -> {
                  if (needsRestoring(history)) {
                    changed.add(history.get(0));
                  }
                }));
    refusals.throwIfAny();
    if (!dryRun) {
      Storage unmounted = target.withMounts(List.of());
      changed.stream()
          .collect(Collectors.groupingBy(Saved::phase, TreeMap::new, Collectors.toList()))
          .values()
          .forEach(
              phase ->
                  context.step(
                      "Restoring",
                      phase,
                      saved ->
                          new StreamCopy(
                                  folder.storage(),
                                  folder.resolve(saved.name() + BYTES),
                                  likeCurrent(unmounted, saved.target(), context),
                                  saved.target(),
                                  WriteMode.REPLACE,
                                  PlannedFile.UNKNOWN_SIZE,
                                  context.withProgress(Progress.SILENT))
                              .run(Bandwidth.UNLIMITED)));
    }
    return new Restored(changed.size(), histories.size() - changed.size());
  }

  /** A restored file is protected like the one that it replaces, and is private if that is gone. */
  private static Storage likeCurrent(Storage target, String file, RunContext context) {
    return target.file(file).isPresent()
        ? Permissions.writingLike(target, file, context.warnings())
        : target;
  }

  private boolean needsRestoring(List<Saved> history) {
    Saved first = history.get(0);
    Storage unmounted = target.withMounts(List.of());
    Optional<String> current =
        unmounted.file(first.target()).map(found -> sha256(unmounted, first.target()));
    if (current.equals(Optional.of(first.original()))) {
      return false;
    }
    if (current.isPresent()
        && history.stream()
            .noneMatch(
                saved ->
                    saved.replacement().equals(current.get())
                        || saved.original().equals(current.get()))) {
      throw new IcetugException(
          ErrorCode.CONFLICT,
          first.target(),
          "%s has changed since icetug replaced it, so nothing was restored."
              .formatted(first.target()),
          "Move it away and run --undo again.");
    }
    if (!holds(first.name(), first.original())) {
      throw IcetugException.damaged(
          folder.resolve(first.name() + BYTES), "it is not the saved copy of " + first.target());
    }
    return true;
  }

  private Saved read(String name) {
    String file = folder.resolve(name);
    try {
      JsonObject json = Json.parse(folder.storage().read(file));
      StoredFormat.check(file, json, FORMAT, VERSION);
      return new Saved(
          name.substring(0, name.length() - RECORD.length()),
          json.text("target"),
          json.text("original_sha256"),
          json.text("replacement_sha256"),
          json.number("saved_at_ms"),
          (int) json.number("phase"));
    } catch (IOException | RuntimeException e) {
      throw StoredFormat.unreadable(
          file,
          e,
          "Restore that file by hand from the .bytes file beside it, remove the record, and run"
              + " --undo again.");
    }
  }

  private boolean holds(String name, String sha256) {
    String file = folder.resolve(name + BYTES);
    return folder.storage().file(file).isPresent() && sha256(folder.storage(), file).equals(sha256);
  }

  private static String sha256(Storage storage, String location) {
    return Contents.digest(storage, location, Checksum.SHA256).hex();
  }
}
