package dev.icetug.core.storage;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Optional;

/** Compares and digests the bytes of files. */
public final class Contents {
  private static final int CHUNK = 256 << 10;

  /** The result of a comparison, and whether the stores' own checksums decided it. */
  public record Comparison(boolean equal, boolean byChecksum) {}

  private Contents() {}

  /** Compares two files of equal length, without reading them where the stores' checksums allow. */
  public static Comparison compare(
      Storage left, String leftLocation, Storage right, String rightLocation) {
    if (!left.isLocal(leftLocation) && !right.isLocal(rightLocation)) {
      Optional<Checksum> leftSum = left.checksum(leftLocation);
      // Only agreement is trusted: an ETag may look like an MD5 without being one.
      if (leftSum.isPresent() && leftSum.equals(right.checksum(rightLocation))) {
        return new Comparison(true, true);
      }
    }
    try (SeekableInput a = left.openUnbuffered(leftLocation);
        SeekableInput b = right.openUnbuffered(rightLocation)) {
      return new Comparison(equal(a, b), false);
    } catch (IOException e) {
      throw right.failure("read", rightLocation, e);
    }
  }

  /** Whether two streams hold the same bytes from here on. */
  public static boolean equal(InputStream left, InputStream right) throws IOException {
    int size =
        left instanceof SeekableInput file ? (int) Math.min(CHUNK, file.length() + 1) : CHUNK;
    byte[] a = new byte[size];
    byte[] b = new byte[size];
    while (true) {
      int read = left.readNBytes(a, 0, size);
      if (!Arrays.equals(a, 0, read, b, 0, right.readNBytes(b, 0, size))) {
        return false;
      }
      if (read < size) {
        return true;
      }
    }
  }

  public static Checksum digest(Storage storage, String location, String algorithm) {
    try (SeekableInput in = storage.openUnbuffered(location)) {
      Digester digester = new Digester(algorithm);
      in.copyRange(0, in.length(), digester);
      return digester.finish();
    } catch (IOException e) {
      throw storage.failure("read", location, e);
    }
  }
}
