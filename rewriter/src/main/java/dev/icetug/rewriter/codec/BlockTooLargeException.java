package dev.icetug.rewriter.codec;

import dev.icetug.core.IcetugException;
import dev.icetug.core.Limits;
import dev.icetug.core.Quantities;
import java.io.IOException;

/** A block would pass {@link Limits#BLOCK_BYTES}. The caller knows which file it is in. */
public final class BlockTooLargeException extends IOException {
  private static final long serialVersionUID = 1L;

  private BlockTooLargeException() {
    super("it holds a block of more than " + Quantities.bytes(Limits.BLOCK_BYTES));
  }

  public static int check(long size) throws IOException {
    if (size < 0) {
      throw new IOException("it records a negative length");
    }
    if (size > Limits.BLOCK_BYTES) {
      throw new BlockTooLargeException();
    }
    return (int) size;
  }

  /** Classifies any failure to parse a file. */
  public static IcetugException explain(String location, Exception failure) {
    return failure instanceof BlockTooLargeException
        ? Limits.exceeded(location, IcetugException.reason(failure))
        : IcetugException.whileParsing(location, failure);
  }
}
