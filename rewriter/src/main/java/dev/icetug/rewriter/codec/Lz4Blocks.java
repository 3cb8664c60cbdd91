package dev.icetug.rewriter.codec;

import dev.icetug.core.Limits;
import io.airlift.compress.lz4.Lz4Compressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.lz4.Lz4HadoopStreams;

/** LZ4 as Parquet has it: a raw block that does not record its plain size, or Hadoop's framing. */
final class Lz4Blocks implements Compression {
  /** No LZ4 block expands by more. */
  private static final long MAX_RATIO = 255;

  static Compression hadoopFramed() {
    Lz4HadoopStreams streams = new Lz4HadoopStreams();
    return new StreamCompression(streams::createInputStream, streams::createOutputStream);
  }

  @Override
  public void expand(byte[] block, ByteSink out) {
    out.setLength(0);
    out.reserve(Math.min(MAX_RATIO * block.length, Limits.BLOCK_BYTES));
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
