package dev.icetug.verifier.read;

import dev.icetug.core.io.BlockLimit;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** Parquet's codecs, which otherwise allocate whatever size a page's header claims. */
record LimitedCodecs(CompressionCodecFactory codecs) implements CompressionCodecFactory {
  @Override
  public BytesInputCompressor getCompressor(CompressionCodecName name) {
    return codecs.getCompressor(name);
  }

  @Override
  public BytesInputDecompressor getDecompressor(CompressionCodecName name) {
    return new Limited(
        name == CompressionCodecName.LZ4 ? new Lz4Pages() : codecs.getDecompressor(name));
  }

  @Override
  public void release() {
    codecs.release();
  }

  private record Limited(BytesInputDecompressor codec) implements BytesInputDecompressor {
    @Override
    public BytesInput decompress(BytesInput stored, int plainSize) throws IOException {
      return codec.decompress(stored, BlockLimit.check(plainSize));
    }

    @Override
    public void decompress(ByteBuffer stored, int storedSize, ByteBuffer plain, int plainSize)
        throws IOException {
      codec.decompress(stored, storedSize, plain, BlockLimit.check(plainSize));
    }

    @Override
    public void release() {
      codec.release();
    }
  }
}
