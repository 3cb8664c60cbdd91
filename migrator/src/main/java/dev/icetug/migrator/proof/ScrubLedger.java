package dev.icetug.migrator.proof;

import dev.icetug.core.Warnings;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.ProvenFile;
import dev.icetug.core.spill.SpillSorter;
import dev.icetug.core.storage.Storage;
import dev.icetug.verifier.spill.KeyTable;
import dev.icetug.verifier.table.FileProofs;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;

/**
 * The proof of a table's single files during one slice of a scrub. It needs no lock on the table,
 * so a catch-up may add proof meanwhile. Safe for concurrent use.
 */
public final class ScrubLedger implements AutoCloseable {
  private static final int LISTINGS = 5;

  private final Proof proof;
  private final Segments segments;
  private final Storage target;
  private final Warnings warnings;
  private final RecordTable stored = new RecordTable();
  private final RecordTable renewed = new RecordTable();
  private final KeyTable reached = new KeyTable(0);
  private final List<FileInfo> loaded = new ArrayList<>();
  private long loadedRecords;
  private boolean metDamage;

  public ScrubLedger(Proof proof, Storage target, Warnings warnings) {
    this.proof = proof;
    this.segments = proof.segments();
    this.target = target;
    this.warnings = warnings;
  }

  /** A catch-up may merge a segment into a new one meanwhile, so the folder is listed again. */
  public synchronized void load() {
    for (int listing = 0; listing < LISTINGS; listing++) {
      List<FileInfo> unread =
          segments.list().stream()
              .filter(segment -> !segments.isRevoked(segment) && !loaded.contains(segment))
              .toList();
      if (unread.isEmpty()) {
        return;
      }
      for (FileInfo segment : unread) {
        metDamage |= !segments.read(segment, this::keepIfNewest, warnings);
        loaded.add(segment);
      }
    }
  }

  private void keepIfNewest(byte[] record) {
    loadedRecords++;
    stored.putIfNewest(record);
  }

  /** The stored proof of a file that the table has. Compacting keeps the files asked for here. */
  public synchronized Optional<FileProofs.Dated<ProvenFile>> of(String location) {
    byte[] identity = identityOf(location);
    reached.merge(RecordTable.keyOf(identity), 1, Math::max);
    return stored
        .get(identity)
        .map(
            record ->
                new FileProofs.Dated<>(
                    FileRecords.fileIn(record, location), FileRecords.timeOf(record), false));
  }

  public synchronized void renew(ProvenFile file, Instant time) {
    renewed.put(FileRecords.pack(identityOf(file.target()), time, file));
  }

  private byte[] identityOf(String location) {
    return FileRecords.bytesIdentity(target.canonical(location));
  }

  /** Saves what was renewed, unless the proof was revoked meanwhile. */
  public synchronized void append() {
    if (renewed.size() > 0 && proof.hasSameSeal()) {
      segments.append(List.of(renewed), warnings);
    }
  }

  /**
   * Like {@link #append}, after every file of one version was asked for. Once more than an eighth
   * of the records are outdated or of files that the table no longer has, it writes all anew.
   *
   * @param moved when that version had been moved. Later records may be of a later version's files.
   * @param deletesSince what was read of position deletes does not say which file it is about, so
   *     it is kept only from this time on
   */
  public synchronized void compact(Instant moved, Instant deletesSince) {
    Predicate<byte[]> isNeeded = record -> isNeeded(record, moved, deletesSince);
    LongAdder needed = new LongAdder();
    stored.forEach(record -> needed.add(isNeeded.test(record) ? 1 : 0));
    if (!metDamage && needed.sum() * 8 >= loadedRecords * 7) {
      append();
      return;
    }
    if (!proof.hasSameSeal()) {
      return;
    }
    try (SpillSorter records = new SpillSorter()) {
      stored.forEach(
          record -> {
            if (isNeeded.test(record)) {
              records.add(record);
            }
          });
      renewed.forEach(records::add);
      segments.write(records);
    }
    loaded.forEach(segments::delete);
  }

  private boolean isNeeded(byte[] record, Instant moved, Instant deletesSince) {
    if (renewed.has(FileRecords.identityOf(record))) {
      return false;
    }
    Instant time = FileRecords.timeOf(record);
    if (FileRecords.isOfDeletes(record)) {
      return time.isAfter(deletesSince);
    }
    return time.isAfter(moved)
        || reached.get(RecordTable.keyOf(FileRecords.bytesIdentityOf(record))) != 0;
  }

  @Override
  public synchronized void close() {
    stored.close();
    renewed.close();
  }
}
