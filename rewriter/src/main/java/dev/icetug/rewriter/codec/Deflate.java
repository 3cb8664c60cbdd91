package dev.icetug.rewriter.codec;

import com.fulcrumgenomics.jlibdeflate.LibdeflateCompressor;
import com.fulcrumgenomics.jlibdeflate.LibdeflateDecompressor;
import com.fulcrumgenomics.jlibdeflate.LibdeflateException;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import org.apache.commons.compress.compressors.deflate.DeflateCompressorInputStream;
import org.apache.commons.compress.compressors.deflate.DeflateParameters;

/** Raw deflate, by libdeflate where its native library loads and by the JDK elsewhere. */
public final class Deflate implements Compression {
  /** With large blocks, manifests are then within 2% of the size that Iceberg's level 9 gives. */
  private static final int LEVEL = 4;

  private static final boolean NATIVE_LOADS = nativeLoads();
  private static final ThreadLocal<LibdeflateCompressor> COMPRESSOR =
      ThreadLocal.withInitial(() -> new LibdeflateCompressor(LEVEL));
  private static final ThreadLocal<LibdeflateDecompressor> DECOMPRESSOR =
      ThreadLocal.withInitial(LibdeflateDecompressor::new);

  private final boolean useNative;

  Deflate(boolean useNative) {
    this.useNative = useNative;
  }

  public static Deflate fastest() {
    return new Deflate(NATIVE_LOADS);
  }

  private static boolean nativeLoads() {
    try {
      new LibdeflateDecompressor().close();
      return true;
    } catch (LinkageError e) {
      return false;
    }
  }

  @Override
  public void expand(byte[] block, ByteSink out) throws IOException {
    out.setLength(0);
    out.reserve(Math.min(8L * block.length, 1 << 20));
    if (!useNative || !expandNatively(block, out)) {
      expandWithJdk(block, out);
    }
  }

  /** Fails on damage and on too little room alike. The JDK then tells which, and grows the sink. */
  private static boolean expandNatively(byte[] block, ByteSink out) {
    try {
      out.setLength(
          DECOMPRESSOR
              .get()
              .deflateDecompressEx(block, 0, block.length, out.array(), 0, out.array().length)
              .outputBytesProduced());
      return true;
    } catch (LibdeflateException e) {
      return false;
    }
  }

  /**
   * Bytes after the end of the stream are allowed: Python's writers leave part of a zlib trailer.
   */
  private static void expandWithJdk(byte[] block, ByteSink out) throws IOException {
    Inflater inflater = new Inflater(true);
    try {
      inflater.setInput(block);
      while (!inflater.finished()) {
        out.makeRoom(
            () -> new DeflateCompressorInputStream(new ByteArrayInputStream(block), raw()));
        int produced =
            inflater.inflate(out.array(), out.length(), out.array().length - out.length());
        if (produced == 0
            && !inflater.finished()
            && (inflater.needsInput() || inflater.needsDictionary())) {
          throw new EOFException("a compressed block ends too early");
        }
        out.setLength(out.length() + produced);
      }
    } catch (DataFormatException e) {
      throw new IOException("a compressed block is corrupt (" + e.getMessage() + ")");
    } finally {
      inflater.end();
    }
  }

  private static DeflateParameters raw() {
    DeflateParameters parameters = new DeflateParameters();
    parameters.setWithZlibHeader(false);
    return parameters;
  }

  @Override
  public void compress(byte[] plain, int length, ByteSink out) {
    out.setLength(0);
    if (useNative) {
      LibdeflateCompressor compressor = COMPRESSOR.get();
      out.reserve(compressor.deflateCompressBound(length));
      out.setLength(
          compressor.deflateCompress(plain, 0, length, out.array(), 0, out.array().length));
      return;
    }
    Deflater deflater = new Deflater(LEVEL, true);
    try {
      deflater.setInput(plain, 0, length);
      deflater.finish();
      while (!deflater.finished()) {
        out.reserve(4096);
        out.setLength(
            out.length()
                + deflater.deflate(out.array(), out.length(), out.array().length - out.length()));
      }
    } finally {
      deflater.end();
    }
  }
}
