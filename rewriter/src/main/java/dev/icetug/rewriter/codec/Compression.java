package dev.icetug.rewriter.codec;

import java.io.IOException;

/** Compresses and expands whole blocks. Each call replaces the content of its sink. */
public interface Compression {
  Compression NONE =
      new Compression() {
        @Override
        public void expand(byte[] block, ByteSink out) {
          compress(block, block.length, out);
        }

        @Override
        public void compress(byte[] plain, int length, ByteSink out) {
          out.setLength(0);
          out.write(plain, 0, length);
        }
      };

  void expand(byte[] block, ByteSink out) throws IOException;

  void compress(byte[] plain, int length, ByteSink out) throws IOException;
}
