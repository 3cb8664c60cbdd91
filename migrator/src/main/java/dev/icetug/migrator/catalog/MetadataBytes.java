package dev.icetug.migrator.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.TableMetadataParser.Codec;

/**
 * Metadata JSON as Iceberg's library expects it, which takes the compression from a file's name.
 */
public final class MetadataBytes {
  private MetadataBytes() {}

  public static byte[] forName(String file, String json) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out =
        Codec.fromFileName(file) == Codec.GZIP ? new GZIPOutputStream(bytes) : bytes) {
      out.write(json.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }
}
