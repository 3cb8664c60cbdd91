package dev.icetug.core.storage.compare;

import dev.icetug.core.io.Checksum;
import dev.icetug.core.io.Digester;
import dev.icetug.core.io.FileInfo;
import dev.icetug.core.io.SeekableInput;
import dev.icetug.core.location.LocationNormalizer;
import dev.icetug.core.storage.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Compares and digests the bytes of files. */
public final class Contents {
  private static final int CHUNK = 256 << 10;

  /** The result of a comparison, and whether the stores' own checksums decided it. */
  public record Comparison(boolean equal, boolean byChecksum) {}

  private Contents() {}

  /** A file, and what its store has just said of it. */
  public record Known(Storage storage, String location, FileInfo info) {}

  /** Like the other {@code compare}, and without any request where the known facts decide. */
  public static Comparison compare(Known left, Known right) {
    Optional<Checksum> sum = left.storage().checksumIn(left.location(), left.info());
    if (sum.isPresent() && sum.equals(right.storage().checksumIn(right.location(), right.info()))) {
      return new Comparison(true, true);
    }
    return compare(left.storage(), left.location(), right.storage(), right.location());
  }

  /** Compares two files of equal length, without reading them where the stores' checksums allow. */
  public static Comparison compare(
      Storage left, String leftLocation, Storage right, String rightLocation) {
    if (!left.isLocal(leftLocation) && !right.isLocal(rightLocation)) {
      List<Checksum> sums = left.checksums(leftLocation);
      List<Checksum> others = sums.isEmpty() ? List.of() : right.checksums(rightLocation);
      // Only agreement is trusted: an ETag may look like an MD5 without being one.
      if (!Collections.disjoint(sums, others)) {
        return new Comparison(true, true);
      }
      // Some stores keep no CRC of a copy that they made. Then only the copy need be read.
      boolean onS3 = LocationNormalizer.isS3(left.qualifiedAddress(leftLocation));
      Optional<Checksum> crc = sums.stream().filter(Checksum::isCrc32).findFirst();
      if (onS3
          && crc.isPresent()
          && others.stream().noneMatch(Checksum::isCrc32)
          && digest(right, rightLocation, crc.get().algorithm()).equals(crc.get())) {
        return new Comparison(true, false);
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
