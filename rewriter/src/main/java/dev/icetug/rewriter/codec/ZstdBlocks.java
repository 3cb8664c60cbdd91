package dev.icetug.rewriter.codec;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.IOException;

/**
 * Zstandard. Java's writers leave the size out of the frame, so a frame may have to be streamed.
 */
final class ZstdBlocks implements Compression {
  private static final int LEVEL = 3;
  private static final Compression STREAMED =
      new StreamCompression(
          in -> new ZstdInputStreamNoFinalizer(in, RecyclingBufferPool.INSTANCE), out -> out);

  @Override
  public void expand(byte[] block, ByteSink out) throws IOException {
    STREAMED.expand(block, out);
  }

  @Override
  public void compress(byte[] plain, int length, ByteSink out) {
    out.setLength(0);
    out.reserve(Zstd.compressBound(length));
    out.setLength(
        (int) Zstd.compressByteArray(out.array(), 0, out.array().length, plain, 0, length, LEVEL));
  }
}
