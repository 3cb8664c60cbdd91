package dev.icetug.migrator.scrub;

import dev.icetug.copy.Bandwidth;
import dev.icetug.core.Cancellation;
import dev.icetug.core.io.Checksum;
import dev.icetug.core.io.Digester;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.storage.Storage;
import dev.icetug.core.storage.compare.VersionWatch;
import java.io.IOException;
import java.io.OutputStream;

/**
 * Reads whole files under the limit that the copies are under. All scrubbing threads together wait
 * in one place of that limit's queue, so they take no more than one copying thread does. Safe for
 * concurrent use.
 */
final class ThrottledReader {
  /**
   * What a file held.
   *
   * @param ending says whether the file changed while it was read, and its version
   */
  record Reading(long length, Checksum checksum, VersionWatch.Ending ending) {
    boolean hasBytesOf(Reading other) {
      return length == other.length && checksum.equals(other.checksum);
    }
  }

  private final Bandwidth bandwidth;
  private final Object turn = new Object();

  ThrottledReader(Bandwidth bandwidth) {
    this.bandwidth = bandwidth;
  }

  Reading read(Storage storage, String location, String algorithm, Cancellation cancellation) {
    VersionWatch watch = new VersionWatch(storage, location);
    Digester digester = new Digester(algorithm);
    try (SeekableInput in = watch.open()) {
      in.copyRange(0, in.length(), limited(digester, cancellation));
      return new Reading(in.length(), digester.finish(), watch.end());
    } catch (IOException e) {
      throw storage.failure("read", location, e);
    }
  }

  private OutputStream limited(Digester digester, Cancellation cancellation) {
    OutputStream queue = bandwidth.limit(OutputStream.nullOutputStream(), cancellation);
    return new OutputStream() {
      @Override
      public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        synchronized (turn) {
          queue.write(bytes, offset, length);
        }
        digester.write(bytes, offset, length);
      }
    };
  }
}
