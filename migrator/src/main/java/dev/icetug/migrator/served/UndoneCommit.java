package dev.icetug.migrator.served;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.location.Locations;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.access.Permissions;
import dev.icetug.core.table.ServedMark;
import dev.icetug.core.table.TableIdentity;
import dev.icetug.migrator.catalog.commit.Serving;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.TableMetadata;

/**
 * Keeps a table from succeeding after a commit of icetug's undid somebody else's. A REST commit has
 * no condition for a property, a new tag or statistics, so a server may apply it on top of such a
 * change. A copy of their metadata file stays beside the {@link ServedMark} until the user accepts
 * the loss.
 */
public final class UndoneCommit {
  private final Storage storage;
  private final ServedFiles served;
  private final String pointer;
  private final Warnings warnings;

  /** {@code pointer} is the file that the table's entry in a REST catalog has now. */
  public UndoneCommit(Storage storage, String pointer, Warnings warnings) {
    this.storage = storage;
    this.served = new ServedFiles(storage);
    this.pointer = pointer;
    this.warnings = warnings;
  }

  /** With {@code accepted}, it forgets the undone commit instead. */
  public void requireNone(boolean accepted) {
    String kept = keptFile().orElse(null);
    if (kept == null) {
      return;
    }
    if (storage.file(kept).isPresent()) {
      if (!accepted) {
        throw refusal(kept, "a change");
      }
      storage.delete(kept);
    } else if (!accepted) {
      lookAfterKill();
    }
  }

  /** A run may have been killed between its commit and its look at the server's reply. */
  private void lookAfterKill() {
    ServedMark.Move move = served.markOf(pointer).flatMap(ServedMark::move).orElse(null);
    if (move == null || isStart(pointer, move) || served.originOf(pointer).isEmpty()) {
      return;
    }
    List<String> log = served.read(pointer).map(UndoneCommit::newestFirst).orElse(List.of());
    if (!log.isEmpty() && !isOwn(log.get(0), move)) {
      requireKept(log.get(0), move);
    }
  }

  /**
   * Refuses if the entry lacks a change that others had made by the version {@code theirs}, during
   * a move. Without the files to compare, it cannot tell, and returns.
   */
  void requireKept(String theirs, ServedMark.Move move) {
    TableMetadata changed = served.read(theirs).orElse(null);
    TableMetadata now = served.read(pointer).orElse(null);
    TableMetadata before = changed == null ? null : lastOwnBefore(changed, move).orElse(null);
    if (changed == null || now == null || before == null) {
      return;
    }
    List<String> undone = new ArrayList<>(Serving.WHOLE.differences(before, changed));
    undone.retainAll(Serving.WHOLE.differences(changed, now));
    if (!undone.isEmpty()) {
      String kept = keptFile().orElseThrow();
      Permissions.writingLike(storage, pointer, warnings)
          .write(kept, storage.read(theirs), WriteMode.REPLACE);
      storage.flush(Locations.parent(kept));
      throw refusal(kept, "a change to " + Serving.firstFew(undone));
    }
  }

  private Optional<TableMetadata> lastOwnBefore(TableMetadata version, ServedMark.Move move) {
    for (String file : newestFirst(version)) {
      if (isOwn(file, move)) {
        return served.read(file);
      }
    }
    return Optional.empty();
  }

  private boolean isOwn(String file, ServedMark.Move move) {
    return isStart(file, move) || served.originOf(file).isPresent();
  }

  private boolean isStart(String file, ServedMark.Move move) {
    return move.from().filter(from -> served.isSameFile(from, file)).isPresent();
  }

  private static List<String> newestFirst(TableMetadata version) {
    List<String> files = new ArrayList<>();
    version.previousFiles().forEach(entry -> files.add(0, entry.file()));
    return files;
  }

  private Optional<String> keptFile() {
    return TableIdentity.tryRead(storage, pointer)
        .map(table -> ServedMark.fileIn(Locations.parent(pointer), table.uuid()) + "-undone");
  }

  private IcetugException refusal(String kept, String change) {
    return new IcetugException(
        ErrorCode.DIVERGED_TARGET,
        kept,
        "Somebody committed %s just before icetug committed to the same table, and icetug's commit has undone it. Their metadata file is kept as %s."
            .formatted(change, kept),
        "Compare that file with %s, and make their change again where the table's writers commit, if it is wanted. Then run migrate on this table with --discard-target-commits."
            .formatted(pointer));
  }
}
