package dev.icetug.core.table;

import dev.icetug.core.ErrorCode;
import dev.icetug.core.IcetugException;
import dev.icetug.core.io.SeekableInput;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Optional;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.compressors.CompressorException;
import org.apache.commons.compress.compressors.CompressorStreamFactory;

/**
 * How a metadata file is compressed. Iceberg's library knows only gzip, and other writers use more.
 * The bytes decide, because some writers compress without saying so in the name.
 *
 * @param name as Commons Compress knows it; empty for plain JSON
 */
public record MetadataCodec(String name) {
  private static final MetadataCodec PLAIN = new MetadataCodec("");
  private static final Set<String> READABLE =
      Set.of(
          CompressorStreamFactory.GZIP,
          CompressorStreamFactory.ZSTANDARD,
          CompressorStreamFactory.DEFLATE,
          CompressorStreamFactory.XZ,
          CompressorStreamFactory.BZIP2,
          CompressorStreamFactory.LZ4_FRAMED);

  /**
   * The words for those in a file's name. A file that has one and lacks its signature is damaged.
   */
  private static final Set<String> READABLE_IN_NAMES =
      Set.of("gz", "gzip", "zst", "zstd", "deflate", "xz", "bz2", "lz4");

  private static final int BUFFER = 64 << 10;

  /** Leaves the file at its start. */
  public static MetadataCodec of(String location, SeekableInput file) throws IOException {
    byte[] start = file.readRange(0, Math.min(file.length(), 16));
    file.seek(0);
    if (start.length == 0 || start[0] == '{') {
      return PLAIN;
    }
    Optional<String> detected = detect(start);
    if (detected.filter(READABLE::contains).isPresent()) {
      return new MetadataCodec(detected.get());
    }
    // Brotli and some others have no signature, so only the name tells of them.
    Optional<String> other =
        detected.or(
            () ->
                MetadataFiles.codecInName(location)
                    .filter(word -> !READABLE_IN_NAMES.contains(word)));
    if (other.isPresent()) {
      throw new IcetugException(
          ErrorCode.UNSUPPORTED_FORMAT,
          location,
          "%s is compressed with \"%s\", which icetug cannot read."
              .formatted(location, other.get()),
          "Have its writer commit once with gzip or no compression.");
    }
    return PLAIN;
  }

  private static Optional<String> detect(byte[] start) {
    try {
      return Optional.of(CompressorStreamFactory.detect(new ByteArrayInputStream(start)));
    } catch (CompressorException noSignature) {
      return Optional.empty();
    }
  }

  /**
   * Why Iceberg's library cannot read such a file, since it takes the codec from the name alone.
   */
  public Optional<String> libraryObjection(String file) {
    boolean namedGzip = file.endsWith(".gz.metadata.json") || file.endsWith(".metadata.json.gz");
    if (name.equals(namedGzip ? CompressorStreamFactory.GZIP : "")) {
      return Optional.empty();
    }
    return Optional.of(
        "the library expects %s under that name, and the file is %s"
            .formatted(
                namedGzip ? "gzip" : "plain JSON",
                name.isEmpty() ? "plain JSON" : "compressed with " + name));
  }

  public InputStream expanding(InputStream stored) throws IOException {
    if (name.isEmpty()) {
      return stored;
    }
    if (name.equals(CompressorStreamFactory.GZIP)) {
      return new GZIPInputStream(stored, BUFFER);
    }
    return new CompressorStreamFactory(/* decompressUntilEOF= */ true)
        .createCompressorInputStream(name, new BufferedInputStream(stored, BUFFER));
  }

  public OutputStream compressing(OutputStream stored) throws IOException {
    if (name.isEmpty()) {
      return stored;
    }
    // Earlier releases wrote gzip through the JDK, and a rerun must give the same bytes.
    if (name.equals(CompressorStreamFactory.GZIP)) {
      return new GZIPOutputStream(stored, BUFFER);
    }
    return new CompressorStreamFactory().createCompressorOutputStream(name, stored);
  }
}
