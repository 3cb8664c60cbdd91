package dev.icetug.rewriter.codec;

import dev.icetug.core.io.BlockLimit;
import io.airlift.compress.lz4.Lz4Compressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.lz4.Lz4HadoopStreams;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import org.apache.commons.compress.compressors.lz4.BlockLZ4CompressorInputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;

/** LZ4 as Parquet has it: a raw block that does not record its plain size, or Hadoop's framing. */
final class Lz4Blocks implements Compression {
  /** No LZ4 block expands by more. */
  private static final long MAX_RATIO = 255;

  /**
   * A bare block starts with literals. In Hadoop's framing these bits would mean 256 MiB or more.
   */
  private static final int LITERAL_COUNT = 0xf0;

  /**
   * Parquet's old codec LZ4, which is written in Hadoop's framing. Other writers have stored a bare
   * block or an LZ4 frame under that name.
   */
  static Compression hadoopFramed() {
    Lz4HadoopStreams streams = new Lz4HadoopStreams();
    Compression hadoop =
        new StreamCompression(streams::createInputStream, streams::createOutputStream);
    return new Compression() {
      @Override
      public void expand(byte[] block, ByteSink out) throws IOException {
        if (FramedLZ4CompressorInputStream.matches(block, block.length)) {
          new StreamCompression(FramedLZ4CompressorInputStream::new, plain -> plain)
              .expand(block, out);
        } else if (block.length > 0 && (block[0] & LITERAL_COUNT) != 0) {
          new Lz4Blocks().expand(block, out);
        } else {
          hadoop.expand(block, out);
        }
      }

      @Override
      public void compress(byte[] plain, int length, ByteSink out) throws IOException {
        hadoop.compress(plain, length, out);
      }
    };
  }

  @Override
  public void expand(byte[] block, ByteSink out) throws IOException {
    out.setLength(0);
    long most = MAX_RATIO * block.length;
    out.reserve(
        most <= BlockLimit.UNMEASURED_BYTES
            ? most
            : BlockLimit.measure(
                () -> new BlockLZ4CompressorInputStream(new ByteArrayInputStream(block))));
    out.setLength(
        new Lz4Decompressor()
            .decompress(block, 0, block.length, out.array(), 0, out.array().length));
  }

  @Override
  public void compress(byte[] plain, int length, ByteSink out) {
    Lz4Compressor compressor = new Lz4Compressor();
    out.setLength(0);
    out.reserve(compressor.maxCompressedLength(length));
    out.setLength(compressor.compress(plain, 0, length, out.array(), 0, out.array().length));
  }
}
