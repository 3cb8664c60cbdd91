package dev.icetug.migrator.scrub;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Json;
import dev.icetug.core.JsonObject;
import dev.icetug.core.StoredFormat;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.storage.WorkFolder;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What the last slice of a table's scrub left. Its loss costs only a listing, and starts the period
 * anew for files that have no proof.
 *
 * @param listed when the slice began
 * @param listing how long it took to find and list the files
 * @param unfinished whether its time ran out while files were due
 * @param bytes of all files that the table has
 * @param oldestProof absent if no file has one
 * @param unprovenSince when a slice first found a file without proof; absent if all have one
 */
public record ScrubProgress(
    Instant listed,
    Duration listing,
    boolean unfinished,
    long bytes,
    Optional<Instant> oldestProof,
    long unprovenFiles,
    Optional<Instant> unprovenSince) {

  private static final String FILE = "scrub.json";
  private static final String FORMAT = "icetug-scrub";
  private static final int VERSION = 1;

  /** A damaged file counts as lost. One from a later release is refused. */
  static Optional<ScrubProgress> read(WorkFolder folder) {
    String file = folder.resolve(FILE);
    try {
      JsonObject json = Json.parse(folder.storage().read(file));
      StoredFormat.checkOwn(file, json, FORMAT, VERSION);
      return Optional.of(
          new ScrubProgress(
              Instant.parse(json.text("listed")),
              Duration.ofMillis(json.number("listing_ms")),
              json.flag("unfinished"),
              json.number("bytes"),
              json.findText("oldest_proof").map(Instant::parse),
              json.number("unproven_files"),
              json.findText("unproven_since").map(Instant::parse)));
    } catch (IOException | IllegalArgumentException | DateTimeException e) {
      return Optional.empty();
    } catch (IcetugException e) {
      if (e.code() != ErrorCode.MISSING_FILE) {
        throw e;
      }
      return Optional.empty();
    }
  }

  void write(WorkFolder folder) {
    JsonObject json =
        StoredFormat.header(FORMAT, VERSION)
            .put("listed", listed.toString())
            .put("listing_ms", listing.toMillis())
            .put("unfinished", unfinished)
            .put("bytes", bytes)
            .put("oldest_proof", oldestProof.map(Instant::toString).orElse(null))
            .put("unproven_files", unprovenFiles)
            .put("unproven_since", unprovenSince.map(Instant::toString).orElse(null));
    folder.storage().write(folder.resolve(FILE), Json.bytes(json), WriteMode.REPLACE);
  }

  /** Whether a file has been unread for longer than the period. */
  boolean isOverdue(ScrubSchedule schedule, Instant now) {
    return Stream.concat(oldestProof.stream(), unprovenSince.stream())
        .anyMatch(time -> schedule.isOverdue(time, now));
  }
}
