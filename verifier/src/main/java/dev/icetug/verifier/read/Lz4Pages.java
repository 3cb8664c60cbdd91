package dev.icetug.verifier.read;

import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.lz4.Lz4HadoopStreams;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputDecompressor;

/**
 * Parquet's old codec LZ4. Its writers have stored a page in Hadoop's framing, in an LZ4 frame, or
 * as one bare block, and only the page's first bytes tell which.
 */
final class Lz4Pages implements BytesInputDecompressor {
  @Override
  public BytesInput decompress(BytesInput stored, int plainSize) throws IOException {
    byte[] packed = stored.toInputStream().readAllBytes();
    byte[] plain = new byte[plainSize];
    if (plainSize > 0 && expand(packed, plain) != plainSize) {
      throw new IOException("a page has another size than its header gives");
    }
    return BytesInput.from(plain);
  }

  private static int expand(byte[] packed, byte[] plain) throws IOException {
    boolean frame = FramedLZ4CompressorInputStream.matches(packed, packed.length);
    // Hadoop starts with a plain length. A bare block's first bytes read as at least 256 MiB.
    boolean hadoop =
        packed.length >= Integer.BYTES
            && Integer.compareUnsigned(ByteBuffer.wrap(packed).getInt(), plain.length) <= 0;
    if (!frame && !hadoop) {
      return new Lz4Decompressor().decompress(packed, 0, packed.length, plain, 0, plain.length);
    }
    InputStream source = new ByteArrayInputStream(packed);
    try (InputStream in =
        frame
            ? new FramedLZ4CompressorInputStream(source, /* decompressConcatenated= */ true)
            : new Lz4HadoopStreams().createInputStream(source)) {
      // Reading on to the end tests a frame's checksum.
      return in.readNBytes(plain, 0, plain.length) + (in.read() < 0 ? 0 : 1);
    }
  }

  @Override
  public void decompress(ByteBuffer stored, int storedSize, ByteBuffer plain, int plainSize) {
    throw new UnsupportedOperationException("a page outside the heap");
  }

  @Override
  public void release() {}
}
