package dev.icetug.migrator.source;

import dev.icetug.core.BoundedGroups;
import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.Limits;
import dev.icetug.core.Warnings;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.storage.KeptFiles;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.table.MetadataFiles;
import dev.icetug.core.table.TableLocator;
import dev.icetug.verifier.findings.Finding;
import dev.icetug.verifier.findings.FindingCode;
import dev.icetug.verifier.findings.Verification;
import dev.icetug.verifier.mapreduce.VerifyJob;
import dev.icetug.verifier.table.PlainCopy;
import dev.icetug.verifier.table.RememberedReads;
import java.io.IOException;
import java.util.Collections;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Follows a source table whose maintenance removes files while a command reads them. An attempt
 * that loses a file is repeated on the table's newest version, with all that earlier attempts have
 * read.
 */
public final class LiveSource implements AutoCloseable {
  private static final int MAX_ATTEMPTS = 100;

  /** One version, and a storage in which its metadata file cannot vanish. */
  public record Pin(String file, Storage storage) implements AutoCloseable {
    @Override
    public void close() {
      storage.close();
    }
  }

  private final SourceTables tables;
  private final TableRef ref;
  private final KeptFiles kept = new KeptFiles();
  private final Set<String> lostFiles = new HashSet<>();
  private RememberedReads reads = RememberedReads.empty();
  private Optional<VerifyJob> sharedJob = Optional.empty();
  private @Nullable TablePointer pinned;
  private boolean refusesPlainCopy;
  private boolean fenced;

  public LiveSource(SourceTables tables, TableRef ref) {
    this.tables = tables;
    this.ref = ref;
    // A catalog's entry is the table that its readers get, wherever its metadata file lies.
    this.refusesPlainCopy = ref instanceof TableRef.AtLocation;
  }

  /** For a caller that reports a plain copy itself. */
  public LiveSource admittingPlainCopy() {
    refusesPlainCopy = false;
    return this;
  }

  /** For a source that is behind a fence, where nobody can drop or restore it. */
  public LiveSource behindFence() {
    fenced = true;
    return this;
  }

  /** Whether the source's name may come to stand for another version or another table. */
  public boolean canChange() {
    return !fenced && !isOneVersion();
  }

  /** Pins the current version. The caller closes the result. */
  public Pin pin(Warnings warnings) {
    return tables.withCurrent(ref, tables.read(ref, warnings), this::keep);
  }

  private Pin keep(TablePointer pointer) {
    Storage storage = tables.storage().withKept(kept).withSettings(pointer.settings());
    try (SeekableInput in = storage.openUnbuffered(pointer.file())) {
      // An oversized file is refused by its reader.
      if (in.length() <= Limits.JSON_BYTES) {
        kept.keep(pointer.file(), in);
        if (refusesPlainCopy) {
          PlainCopy.refuseAsSource(storage, pointer.file());
        }
      }
    } catch (IOException | RuntimeException e) {
      storage.close();
      throw storage.failure("read", pointer.file(), e);
    }
    pinned = pointer;
    return new Pin(pointer.file(), storage);
  }

  /** Once maintenance has overtaken an attempt, it is worth keeping the manifests too. */
  public boolean wasOvertaken() {
    return !lostFiles.isEmpty();
  }

  /** What the attempts so far have read. */
  public RememberedReads reads() {
    return isOneVersion() ? RememberedReads.never() : reads;
  }

  /** A job that many tables share, and that may have read this one's files. */
  public Optional<VerifyJob> sharedJob() {
    return sharedJob;
  }

  public void useResultsOf(VerifyJob job) {
    sharedJob = Optional.of(job);
  }

  /** For a caller that is about to change files at the target. */
  public void forgetReads() {
    sharedJob = Optional.empty();
    reads = RememberedReads.empty();
  }

  /** Runs an attempt, which calls {@link #pin}, until maintenance no longer overtakes it. */
  public <R> R follow(Supplier<R> attempt) {
    return follow(attempt, result -> Optional.empty());
  }

  /** For an attempt that may report a lost file as a finding. */
  public <R> R follow(Supplier<R> attempt, Function<R, Optional<Verification>> verificationOf) {
    return followFindings(
        attempt, result -> verificationOf.apply(result).map(this::lostFiles).orElse(Set.of()));
  }

  /** {@code lostFilesOf} gives the files that an attempt's result reports as missing. */
  public <R> R followFindings(Supplier<R> attempt, Function<R, Set<String>> lostFilesOf) {
    for (int count = 0; count < MAX_ATTEMPTS; count++) {
      pinned = null;
      R result;
      try {
        result = attempt.get();
      } catch (IcetugException e) {
        if (isMaintenance(lostFiles(e))) {
          continue;
        }
        throw withAdvice(e);
      }
      if (!isMaintenance(lostFilesOf.apply(result))) {
        return result;
      }
    }
    throw new IcetugException(
        ErrorCode.POINTER_MOVED,
        ref.name(),
        "Maintenance removed files of %s during each of %d attempts."
            .formatted(ref.name(), MAX_ATTEMPTS),
        "Run the command again, which keeps what was copied. If this persists, expire snapshots"
            + " less often.");
  }

  private Set<String> lostFiles(IcetugException failure) {
    boolean lost =
        failure.code() == ErrorCode.MISSING_FILE
            || (failure.code() == ErrorCode.STORAGE_FAILURE && isGone(failure.location()));
    return lost ? Set.of(failure.location()) : Set.of();
  }

  private Set<String> lostFiles(Verification check) {
    Set<String> lost = new HashSet<>();
    for (BoundedGroups.Group<FindingCode, Finding> group : check.findings()) {
      if (group.key() == FindingCode.SOURCE_UNREADABLE) {
        group.samples().forEach(finding -> lost.add(finding.location()));
      } else if (group.key() == FindingCode.INACCESSIBLE
          && isGone(group.samples().get(0).location())) {
        lost.add(group.samples().get(0).location());
      }
    }
    return lost;
  }

  /** A file that is deleted while it is open fails as its store pleases. */
  private boolean isGone(String location) {
    TablePointer pointer = pinned;
    if (pointer == null
        || location.isEmpty()
        || !EntriesByUuid.inOneStore(tables.storage(), location, pointer.file())) {
      return false;
    }
    try (Storage storage = tables.storage().withSettings(pointer.settings())) {
      return storage.stat(location).isEmpty();
    } catch (IcetugException unknown) {
      return false;
    }
  }

  /**
   * Maintenance commits before it deletes. So a file is lost to damage if there has been no commit,
   * or if a later version has wanted it again.
   */
  private boolean isMaintenance(Set<String> lost) {
    TablePointer pointer = pinned;
    if (pointer == null
        || lost.isEmpty()
        || !Collections.disjoint(lost, lostFiles)
        || tables.read(ref, new Warnings()).file().equals(pointer.file())) {
      return false;
    }
    lostFiles.addAll(lost);
    return true;
  }

  private boolean isOneVersion() {
    return ref instanceof TableRef.AtLocation && MetadataFiles.isMetadataName(ref.name());
  }

  private IcetugException withAdvice(IcetugException failure) {
    TablePointer pointer = pinned;
    if (pointer != null
        && failure.code() == ErrorCode.MISSING_FILE
        && isOneVersion()
        && TableLocator.hasLaterVersion(tables.storage().withKept(kept), pointer.file())) {
      return failure.withFurtherStep(
          "The table has a later version. If maintenance removed the file, give the table's folder"
              + " or its catalog, so that icetug can follow it.");
    }
    return failure;
  }

  @Override
  public void close() {
    kept.close();
  }
}
