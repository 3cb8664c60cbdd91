package dev.icetug.migrator.state;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.WorkFolder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/**
 * Where moves and pruning tell each other of files at the target, so that none is deleted while a
 * move takes it up. A move <i>takes up</i> a file when it finds the file there and does not copy
 * it.
 *
 * <p>A move notes such files and then looks for deletions. Pruning announces a deletion and then
 * looks for notes. Each writes before it reads, so at least one of them sees the other.
 */
public final class SharedFiles {
  private static final String TAKEN = "taken";
  private static final String DELETING = "deleting";

  /** No file is deleted under an announcement that is older than this. */
  private static final Duration DELETION_TIME = Duration.ofMinutes(10);

  /** An announcement of another machine then counts as dead, however the two clocks differ. */
  private static final Duration ABANDONED = Duration.ofHours(1);

  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final Duration POLL = Duration.ofMillis(200);

  /** A stored note. It never changes. */
  public record Stored(Storage storage, String location) {
    public Optional<FileNote> read() {
      return FileNote.read(storage, location);
    }

    public void delete() {
      storage.delete(location);
    }
  }

  private final List<StateFolder> folders;
  private final StateFolder own;

  /**
   * @param folders the state folders that other runs may look in, the most widely known first
   * @param own the one of them that this run must be able to reach
   */
  SharedFiles(List<StateFolder> folders, StateFolder own) {
    this.folders = folders;
    this.own = own;
  }

  /**
   * Notes that a move relies on files that are at the target, and waits for any deletion of them.
   * Returns true if there was one, so that the caller must look at the files again.
   */
  public boolean takeUp(TableKey table, List<String> files, Storage target) {
    write(TAKEN, FileNote.now(Optional.of(table), files));
    Set<String> needed = files.stream().map(target::canonical).collect(Collectors.toSet());
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    for (boolean waited = false; ; waited = true) {
      Optional<String> doomed =
          beingDeleted("").stream()
              .filter(file -> needed.contains(target.canonical(file)))
              .findFirst();
      if (doomed.isEmpty()) {
        return waited;
      }
      if (System.nanoTime() - deadline > 0) {
        throw new IcetugException(
            ErrorCode.STATE_IN_USE,
            doomed.get(),
            "%s needs %s again, and another run is pruning that file."
                .formatted(table.name(), doomed.get()),
            "Run the command again when that run has ended.");
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
  }

  /** Notes that pruning has found other tables to use these files. */
  public void noteUsedByOthers(List<String> files) {
    write(TAKEN, FileNote.now(Optional.empty(), files));
  }

  /** The notes of the files that were taken up, or found to be used by others. */
  public List<Stored> notes() {
    return list(TAKEN);
  }

  /** Announces that these files may be deleted, until the result is closed. */
  public Deletion announceDeletion(List<String> files) {
    FileNote note = FileNote.now(Optional.empty(), files);
    RunRecord.HELD_HERE.add(note.run().id());
    try {
      return new Deletion(note, write(DELETING, note));
    } catch (IcetugException e) {
      RunRecord.HELD_HERE.remove(note.run().id());
      throw e;
    }
  }

  /** An announcement that is in force. */
  public final class Deletion implements AutoCloseable {
    private final FileNote note;
    private final Stored stored;

    private Deletion(FileNote note, Stored stored) {
      this.note = note;
      this.stored = stored;
    }

    /** The files that other runs have announced. */
    public List<String> ofOtherRuns() {
      return beingDeleted(note.run().id());
    }

    /** Whether moves still honour it. */
    public boolean isFresh() {
      return note.time().plus(DELETION_TIME).isAfter(Instant.now());
    }

    @Override
    public void close() {
      RunRecord.HELD_HERE.remove(note.run().id());
      stored.delete();
    }
  }

  /** It also removes the announcements of runs that were killed. */
  private List<String> beingDeleted(String ownId) {
    List<String> files = new ArrayList<>();
    for (Stored stored : list(DELETING)) {
      // A live run's announcement appears whole, so a damaged one is what a power cut has left.
      FileNote note = FileNote.readIfWhole(stored.storage(), stored.location()).orElse(null);
      if (note != null && note.run().id().equals(ownId)) {
        continue;
      }
      if (note != null
          && note.run().isAliveHere().orElse(note.time().plus(ABANDONED).isAfter(Instant.now()))) {
        files.addAll(note.files());
      } else {
        stored.delete();
      }
    }
    return files;
  }

  private Stored write(String kind, FileNote note) {
    for (StateFolder state : folders) {
      try {
        return new Stored(state.folder().storage(), note.writeTo(state.folder().child(kind)));
      } catch (IcetugException e) {
        requireDispensable(state, e);
      }
    }
    throw new IllegalStateException("The run's own state folder is not among " + folders);
  }

  private List<Stored> list(String kind) {
    List<Stored> notes = new ArrayList<>();
    for (StateFolder state : folders) {
      WorkFolder folder = state.folder().child(kind);
      try {
        for (FileInfo file : folder.storage().list(folder.location())) {
          if (file.name().endsWith(FileNote.SUFFIX) && !file.name().startsWith(".")) {
            notes.add(new Stored(folder.storage(), folder.resolve(file.name())));
          }
        }
      } catch (IcetugException e) {
        requireDispensable(state, e);
      }
    }
    return notes;
  }

  /** The credentials of a run for one table need not reach the fleet's folder. */
  private void requireDispensable(StateFolder state, IcetugException failure) {
    if (state.folder().location().equals(own.folder().location())
        || failure.code() != ErrorCode.STORAGE_FAILURE) {
      throw failure;
    }
    LoggerFactory.getLogger(SharedFiles.class)
        .debug("Cannot reach {}", state.folder().location(), failure);
  }
}
