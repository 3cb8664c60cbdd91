package dev.icetug.copy;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeExecutor;
import dev.failsafe.RetryPolicy;
import dev.icetug.core.IcetugException;
import dev.icetug.core.RunContext;
import dev.icetug.core.io.Checksum;
import dev.icetug.core.io.Digester;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.PendingFile;
import dev.icetug.core.io.ProvenFile;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.io.WriteConflictException;
import dev.icetug.core.io.WriteMode;
import dev.icetug.core.plan.PlannedFile;
import dev.icetug.core.storage.ShortFiles;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.access.EncryptionGuard;
import dev.icetug.core.storage.compare.VersionWatch;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * Copies one file. It appears whole, with the source's real length, or not at all. The view {@code
 * to} decides who may read it.
 *
 * @param recordedSize what the table records for the file, or {@link PlannedFile#UNKNOWN_SIZE}
 */
record StreamCopy(
    Storage from,
    String source,
    Storage to,
    String target,
    WriteMode mode,
    long recordedSize,
    RunContext context) {
  private static final FailsafeExecutor<Object> REPEATING_ON_CONFLICT =
      Failsafe.with(
          List.of(
              RetryPolicy.builder()
                  .handleIf(
                      (result, failure) ->
                          failure instanceof IcetugException
                              && (failure.getCause() instanceof WriteConflictException
                                  || failure.getCause() instanceof SourceChangedException))
                  .withMaxAttempts(3)
                  .build()));

  /**
   * A file that has appeared at the target.
   *
   * @param sent what was sent, unless the store made the copy alone. It has the copy's version, and
   *     is proof, only if the store vouches for what it holds.
   */
  record Copied(FileInfo info, Optional<ProvenFile> sent) {}

  private static final class SourceChangedException extends IOException {
    private static final long serialVersionUID = 1;

    SourceChangedException() {
      super("it kept changing while it was copied");
    }
  }

  /** Through this process, unless the store can do it alone. */
  Copied run(Bandwidth bandwidth) {
    return REPEATING_ON_CONFLICT.get(
        () -> {
          Optional<FileInfo> byStore = to.copyWithinStore(from, source, target, mode, context);
          byStore.ifPresent(
              copied ->
                  ShortFiles.requireWholeCopy(source, to, target, copied.length(), recordedSize));
          byStore.ifPresent(copied -> context.progress().advance(0, copied.length()));
          return byStore
              .map(copied -> new Copied(copied, Optional.empty()))
              .orElseGet(() -> stream(bandwidth, Optional.empty()));
        });
  }

  /** Nothing is written if the source turns out to have another CRC32C than the expected one. */
  Copied runThroughThisProcess(Bandwidth bandwidth, Optional<Checksum> expected) {
    return REPEATING_ON_CONFLICT.get(() -> stream(bandwidth, expected));
  }

  private Copied stream(Bandwidth bandwidth, Optional<Checksum> expected) {
    VersionWatch watch = new VersionWatch(from, source);
    Digester crc = new Digester(Checksum.CRC32C);
    try (SeekableInput in = watch.open();
        PendingFile out = createFor(in)) {
      in.copyRange(
          0,
          in.length(),
          new FilterOutputStream(bandwidth.limit(out, context.cancellation())) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
              out.write(bytes, offset, length);
              crc.write(bytes, offset, length);
              context.progress().advance(0, length);
            }
          });
      VersionWatch.Ending read = watch.end();
      if (read.changed()) {
        throw from.failure("read", source, new SourceChangedException());
      }
      Checksum sum = crc.finish();
      if (expected.isPresent() && !expected.get().equals(sum)) {
        throw SourceGuard.damagedOnBothSides(source, target);
      }
      FileInfo copied = out.commit();
      if (copied.length() != in.length()) {
        throw new IOException(
            "the store holds %d of its %d bytes".formatted(copied.length(), in.length()));
      }
      ProvenFile sent =
          new ProvenFile(
              target, in.length(), Optional.of(sum), read.version(), out.vouchedVersion());
      if (out.isInDoubt()) {
        // At any level, because the store has given a sign that it holds other bytes.
        sent = ReadBacks.prove(to, source, sent, mode == WriteMode.CREATE).orElse(sent);
      }
      return new Copied(copied, Optional.of(sent));
    } catch (IOException e) {
      throw to.failure("write", target, e);
    }
  }

  private PendingFile createFor(SeekableInput in) throws IOException {
    ShortFiles.requireWhole(source, in, recordedSize);
    if (in.isEncrypted()) {
      EncryptionGuard.requireForEncrypted(source, to, target);
    }
    PendingFile out = to.create(target, mode);
    in.checksumAlgorithm().ifPresent(out::preferChecksum);
    return out;
  }
}
