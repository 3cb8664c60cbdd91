package dev.icetug.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.Parallel;
import dev.icetug.core.StoredFormat;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.storage.Folders;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.WorkFolder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/**
 * Remembers which files are known to be good copies, so that a rerun need not read them again. It
 * is a cache: an entry holds only while the target file is unchanged, and losing it costs time
 * only. Object stores cannot append, so each save is a new file.
 */
final class Journal {
  static final String FOLDER = "_journal";

  private static final String FORMAT = "icetug-journal";
  private static final int VERSION = 1;
  private static final String RUNNING = "running";
  private static final String SUFFIX = ".json";
  private static final int MAX_UNSAVED = 100_000;
  private static final long MIN_INTERVAL = TimeUnit.SECONDS.toNanos(2);

  private final WorkFolder folder;
  private final Warnings warnings;
  private final long[] known;
  private final boolean interrupted;
  private final long started = System.nanoTime();
  private final List<Long> unsaved = new ArrayList<>();
  private long lastSaved = started;

  Journal(WorkFolder work, Warnings warnings) {
    this.folder = work.child(FOLDER);
    this.warnings = warnings;
    List<String> names =
        folder.storage().list(folder.location()).stream().map(FileInfo::name).toList();
    this.interrupted = names.contains(RUNNING);
    this.known =
        names.stream()
            .filter(name -> name.endsWith(SUFFIX))
            .flatMapToLong(name -> read(folder.storage(), folder.resolve(name)))
            .sorted()
            .toArray();
  }

  private static LongStream read(Storage storage, String file) {
    try {
      JsonObject json = Json.parse(storage.read(file));
      StoredFormat.checkOwn(file, json, FORMAT, VERSION);
      return json.numbers("copied").stream().mapToLong(Long::longValue);
    } catch (IOException | IllegalArgumentException damaged) {
      return LongStream.empty();
    }
  }

  /** Whether the last run ended without cleaning up after itself. */
  boolean wasInterrupted() {
    return interrupted;
  }

  void begin() {
    save(RUNNING, new byte[0]);
  }

  boolean knows(Transfer file, FileInfo target) {
    return Arrays.binarySearch(known, fingerprint(file, target)) >= 0;
  }

  synchronized void add(Transfer file, FileInfo target) {
    unsaved.add(fingerprint(file, target));
    // The interval grows to 5% of the elapsed time, so a long copy writes few journal files.
    long now = System.nanoTime();
    if (unsaved.size() >= MAX_UNSAVED
        || now - lastSaved > Math.max(MIN_INTERVAL, (now - started) / 20)) {
      flush();
    }
  }

  synchronized void flush() {
    if (!unsaved.isEmpty()) {
      save(
          UUID.randomUUID() + SUFFIX,
          Json.bytes(StoredFormat.header(FORMAT, VERSION).put("copied", unsaved)));
      unsaved.clear();
    }
    lastSaved = System.nanoTime();
  }

  /** Records that no temporary file is left at the target. */
  void end() {
    attempt(() -> folder.storage().delete(folder.resolve(RUNNING)));
  }

  void discard(Parallel parallel) {
    Folders.empty(folder.storage(), folder.location(), name -> true, parallel);
    folder.storage().delete(folder.location());
  }

  private void save(String name, byte[] content) {
    attempt(() -> folder.storage().write(folder.resolve(name), content, WriteMode.REPLACE));
  }

  private void attempt(Runnable step) {
    try {
      step.run();
    } catch (IcetugException e) {
      warnings.add(
          Warnings.Code.JOURNAL_NOT_SAVED,
          folder.location(),
          "Cannot record progress in %s (%s). A rerun will compare the copied files again."
              .formatted(folder.location(), IcetugException.reason(e)));
    }
  }

  static long fingerprint(Transfer file, FileInfo target) {
    String facts =
        String.join(
            "\n", file.source(), file.target(), Long.toString(target.length()), target.version());
    return Hashing.xxh3_64().hashBytesToLong(facts.getBytes(UTF_8));
  }
}
