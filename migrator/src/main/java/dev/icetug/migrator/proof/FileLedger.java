package dev.icetug.migrator.proof;

import dev.icetug.core.Warnings;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.ProvenFile;
import dev.icetug.core.spill.SpillSorter;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.compare.ProvenContent;
import dev.icetug.verifier.rows.RowDigest;
import dev.icetug.verifier.spill.KeyTable;
import dev.icetug.verifier.table.FileProofs;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The proof of a table's single files during one copy and its comparison. It reads stored segments
 * only when a file is asked for that this run has not proven. Safe for concurrent use.
 */
public final class FileLedger implements FileProofs, AutoCloseable {

  /** How a command treats the proof of earlier runs. Each adds what it proves. */
  public enum Use {
    /** It reads no file that is unchanged since its proof. */
    RELY,
    /** It relies only on the copy that it has just made. */
    OWN_COPY,
    /** It reads each copy, against the checksum of its proof. */
    SCRUB,
    /** It relies on nothing, not even on the stores' checksums. */
    AFRESH
  }

  private final Segments segments;
  private final Storage target;
  private final Use use;
  private final boolean doubtsStores;
  private final boolean doubtsDeletes;
  private final Set<String> namedAsDamaged = new HashSet<>();
  private final Warnings warnings;
  private final CopiedProof checkpoints;

  private final RecordTable stored = new RecordTable();
  private final RecordTable copied = new RecordTable();
  private final RecordTable compared = new RecordTable();
  private final RecordTable decoded = new RecordTable();
  private final KeyTable asked = new KeyTable(0);
  private final List<FileInfo> loaded = new ArrayList<>();
  private final List<FileInfo> revoked = new ArrayList<>();
  private @Nullable RecordTable everRecorded;
  private long loadedUpTo = -1;
  private long loadedRecords;
  private boolean metDamage;

  FileLedger(
      Segments segments, Storage target, Use use, Optional<Damage> damage, Warnings warnings) {
    this.segments = segments;
    this.target = target;
    this.use = use;
    this.doubtsStores = damage.filter(Damage::disprovesFiles).isPresent();
    this.doubtsDeletes = damage.filter(Damage::disprovesDeletes).isPresent();
    this.warnings = warnings;
    damage.ifPresent(
        found -> found.files().forEach(file -> namedAsDamaged.add(target.canonical(file))));
    this.checkpoints = new CopiedProof(segments, target, warnings);
  }

  String filesId() {
    return segments.filesId();
  }

  synchronized boolean hasNews() {
    return copied.size() + compared.size() + decoded.size() > 0;
  }

  @Override
  public Trust trust() {
    if (doubtsStores) {
      return Trust.NOTHING;
    }
    return switch (use) {
      case RELY -> Trust.VERSIONS;
      case SCRUB -> Trust.SOURCE_VERSION;
      case OWN_COPY, AFRESH -> Trust.THIS_RUN;
    };
  }

  @Override
  public synchronized Optional<Dated<ProvenFile>> file(String location, boolean searchAll) {
    if (use == Use.AFRESH || doubtsStores) {
      return Optional.empty();
    }
    byte[] identity = bytesIdentity(location);
    Optional<byte[]> own = copied.get(identity);
    return own.or(
            () ->
                use == Use.OWN_COPY || isDoubted(location)
                    ? Optional.empty()
                    : earlier(identity, searchAll))
        .map(
            record ->
                new Dated<>(
                    FileRecords.fileIn(record, location),
                    FileRecords.timeOf(record),
                    own.isPresent()));
  }

  @Override
  public boolean isDoubted(String location) {
    return doubtsStores
        || (!namedAsDamaged.isEmpty() && namedAsDamaged.contains(target.canonical(location)));
  }

  @Override
  public synchronized Optional<ProvenContent> provenContent(String location) {
    if (everRecorded == null) {
      everRecorded = segments.everRecorded(warnings);
    }
    RecordTable recorded = everRecorded;
    byte[] identity = bytesIdentity(location);
    return copied
        .get(identity)
        .or(() -> recorded.get(identity))
        .flatMap(record -> ProvenContent.of(FileRecords.fileIn(record, location)));
  }

  @Override
  public synchronized void keep(String location) {
    asked.merge(RecordTable.keyOf(bytesIdentity(location)), 1, Math::max);
  }

  @Override
  public synchronized Optional<Dated<RowDigest>> rows(String location, long task) {
    if (use != Use.RELY || isDoubted(location)) {
      return Optional.empty();
    }
    return earlier(FileRecords.rowsIdentity(target.canonical(location), task), true)
        .map(record -> new Dated<>(FileRecords.rowsIn(record), FileRecords.timeOf(record), false));
  }

  /** Takes the proof that a copy has given. */
  public void addCopied(ProvenFile file) {
    byte[] record = FileRecords.pack(bytesIdentity(file.target()), Instant.now(), file);
    synchronized (this) {
      copied.put(record);
    }
    checkpoints.add(record);
  }

  @Override
  public synchronized void add(ProvenFile file) {
    compared.put(FileRecords.pack(bytesIdentity(file.target()), Instant.now(), file));
  }

  @Override
  public synchronized void addRows(String location, long task, RowDigest digest) {
    byte[] identity = FileRecords.rowsIdentity(target.canonical(location), task);
    decoded.put(FileRecords.pack(identity, Instant.now(), digest));
  }

  @Override
  public Optional<byte[]> deletes(String subject, boolean searchAll) {
    if (doubtsDeletes) {
      return Optional.empty();
    }
    return DeleteRecords.find(subject, identity -> ownOrEarlier(identity, searchAll));
  }

  private synchronized Optional<byte[]> ownOrEarlier(byte[] identity, boolean searchAll) {
    return compared.get(identity).or(() -> earlier(identity, searchAll));
  }

  @Override
  public void addDeletes(String subject, byte[] content) {
    List<byte[]> records = DeleteRecords.pack(subject, Instant.now(), content);
    synchronized (this) {
      records.forEach(compared::put);
    }
  }

  private byte[] bytesIdentity(String location) {
    return FileRecords.bytesIdentity(target.canonical(location));
  }

  private Optional<byte[]> earlier(byte[] identity, boolean searchAll) {
    load(searchAll ? Long.MAX_VALUE : Segments.RECENT_BYTES);
    asked.merge(RecordTable.keyOf(identity), 1, Math::max);
    return stored.get(identity);
  }

  private void load(long upTo) {
    if (upTo <= loadedUpTo) {
      return;
    }
    revoked.clear();
    for (FileInfo segment : segments.list()) {
      if (segments.isRevoked(segment)) {
        revoked.add(segment);
      } else if (segment.length() > loadedUpTo && segment.length() <= upTo) {
        metDamage |= !segments.read(segment, this::keepIfNewest, warnings);
        loaded.add(segment);
      }
    }
    loadedUpTo = upTo;
  }

  private void keepIfNewest(byte[] record) {
    loadedRecords++;
    stored.putIfNewest(record);
  }

  /** Saves what this run has proven. */
  synchronized void append(boolean withRows) {
    checkpoints.flush();
    segments.append(withRows ? List.of(compared, decoded) : List.of(compared), warnings);
  }

  /**
   * Saves the proof of a whole table that has passed. Once more than an eighth of the stored
   * records are outdated or of files that the table no longer has, it writes all anew.
   */
  synchronized void saveWhole(boolean readRows) {
    load(Long.MAX_VALUE);
    LongAdder needed = new LongAdder();
    forEachNeeded(readRows, record -> needed.increment());
    if (!metDamage && needed.sum() * 8 >= loadedRecords * 7) {
      append(true);
    } else {
      try (SpillSorter records = new SpillSorter()) {
        forEachNeeded(readRows, records::add);
        List.of(copied, compared, decoded).forEach(table -> table.forEach(records::add));
        segments.write(records);
      }
      loaded.forEach(segments::delete);
    }
    revoked.forEach(segments::delete);
  }

  private void forEachNeeded(boolean readRows, Consumer<byte[]> action) {
    stored.forEach(
        record -> {
          byte[] own = FileRecords.identityOf(record);
          // A check of bytes does not show which readings of a file's rows are still of use.
          byte[] used =
              readRows || !FileRecords.isOfRows(record) ? own : FileRecords.bytesIdentityOf(record);
          if (!isRenewed(own) && (asked.get(RecordTable.keyOf(used)) != 0 || isRenewed(used))) {
            action.accept(record);
          }
        });
  }

  private boolean isRenewed(byte[] identity) {
    return copied.has(identity) || compared.has(identity) || decoded.has(identity);
  }

  @Override
  public synchronized void close() {
    List.of(stored, copied, compared, decoded).forEach(RecordTable::close);
    if (everRecorded != null) {
      everRecorded.close();
    }
  }
}
