package dev.icetug.copy;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.ErrorCollector;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Parallel;
import dev.icetug.core.io.Checksum;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.ProvenFile;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.compare.Contents;
import dev.icetug.core.storage.compare.VersionWatch;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * Reads back the copies that their store cannot vouch for. A local file has no version until the
 * clock has ticked, so each copy waits a moment while others are written, and no thread sleeps for
 * it. Safe for concurrent use.
 */
final class ReadBacks {
  private static final long DELAY = TimeUnit.MILLISECONDS.toNanos(25);

  /** Learns of a copy that has the checksum of its source. */
  interface Listener {
    void proven(Transfer file, FileInfo copy, ProvenFile proof);
  }

  private record Waiting(
      Transfer file, FileInfo copy, ProvenFile expected, boolean isNew, long due) {}

  private final Storage target;
  private final Listener listener;
  private final Deque<Waiting> waiting = new ArrayDeque<>();

  ReadBacks(Storage target, Listener listener) {
    this.target = target;
    this.listener = listener;
  }

  /**
   * Adds a copy, and reads those that have waited long enough.
   *
   * @param isNew whether this run made it where there was no file, and so may delete it
   */
  void add(Transfer file, FileInfo copy, ProvenFile expected, boolean isNew) {
    Waiting added = new Waiting(file, copy, expected, isNew, System.nanoTime() + DELAY);
    if (!target.isLocal(file.target())) {
      read(added);
      return;
    }
    synchronized (waiting) {
      waiting.add(added);
    }
    for (Optional<Waiting> next = takeDue(); next.isPresent(); next = takeDue()) {
      read(next.get());
    }
  }

  private Optional<Waiting> takeDue() {
    synchronized (waiting) {
      return !waiting.isEmpty() && System.nanoTime() - waiting.getFirst().due() >= 0
          ? Optional.of(waiting.removeFirst())
          : Optional.empty();
    }
  }

  /** Reads all that still wait. */
  void finish(Parallel parallel, ErrorCollector refusals) {
    List<Waiting> rest;
    synchronized (waiting) {
      rest = List.copyOf(waiting);
      waiting.clear();
    }
    parallel.forEach(rest, next -> refusals.attempt(() -> read(next)));
  }

  private void read(Waiting next) {
    prove(target, next.file().source(), next.expected(), next.isNew())
        .ifPresent(proof -> listener.proven(next.file(), next.copy(), proof));
  }

  /** Reads one copy now, and throws if it is wrong. Empty if it changed while it was read. */
  static Optional<ProvenFile> prove(
      Storage target, String source, ProvenFile expected, boolean isNew) {
    String location = expected.target();
    Checksum sent = expected.checksum().orElseThrow();
    VersionWatch watch = new VersionWatch(target, location);
    boolean intact;
    try (SeekableInput in = watch.open()) {
      intact =
          in.length() == expected.length() && Contents.digest(in, sent.algorithm()).equals(sent);
    } catch (IOException e) {
      throw target.failure("read", location, e);
    }
    VersionWatch.Ending ending = watch.end();
    if (!intact) {
      throw refuse(
          target,
          source,
          location,
          isNew && !ending.changed() && target.features(location).deletes());
    }
    return ending.changed()
        ? Optional.empty()
        : Optional.of(
            new ProvenFile(
                location,
                expected.length(),
                expected.checksum(),
                expected.sourceVersion(),
                ending.version()));
  }

  /** A wrong copy that is left would be in the way of the next run. */
  private static IcetugException refuse(
      Storage target, String source, String location, boolean delete) {
    if (delete) {
      target.delete(location);
    }
    return new IcetugException(
        ErrorCode.STORAGE_FAILURE,
        location,
        "%s does not hold the bytes that were read from %s%s."
            .formatted(target.describe(location), source, delete ? ", and was removed" : ""),
        delete
            ? "Check the store and the network, and run the command again."
            : "Check the store, and run the command again. Add --overwrite if it is then a"
                + " conflict.");
  }
}
