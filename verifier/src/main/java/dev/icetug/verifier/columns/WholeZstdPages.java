package dev.icetug.verifier.columns;

import com.github.luben.zstd.Zstd;
import dev.icetug.core.io.BlockLimit;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** Parquet's codecs, except that a Zstandard page is expanded in one call, and not as a stream. */
record WholeZstdPages(CompressionCodecFactory codecs) implements CompressionCodecFactory {
  @Override
  public BytesInputCompressor getCompressor(CompressionCodecName name) {
    return codecs.getCompressor(name);
  }

  @Override
  public BytesInputDecompressor getDecompressor(CompressionCodecName name) {
    return name == CompressionCodecName.ZSTD ? new Expander() : codecs.getDecompressor(name);
  }

  @Override
  public void release() {
    codecs.release();
  }

  private static final class Expander implements BytesInputDecompressor {
    @Override
    public BytesInput decompress(BytesInput stored, int plainSize) throws IOException {
      byte[] packed = new byte[Math.toIntExact(stored.size())];
      stored.toInputStream().readNBytes(packed, 0, packed.length);
      byte[] plain = new byte[BlockLimit.check(plainSize)];
      if (Zstd.decompress(plain, packed) != plainSize) {
        throw new NotCovered("a page of another size than its header gives");
      }
      return BytesInput.from(plain);
    }

    @Override
    public void decompress(ByteBuffer stored, int storedSize, ByteBuffer plain, int plainSize) {
      throw new NotCovered("a page outside the heap");
    }

    @Override
    public void release() {}
  }
}
