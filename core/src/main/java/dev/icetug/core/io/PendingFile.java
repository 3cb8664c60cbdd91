package dev.icetug.core.io;

import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A file being written. It appears whole on {@link #commit}; closing it before then discards it.
 */
public abstract class PendingFile extends OutputStream {
  /** Begins the name of every temporary file, so that a killed run's leftovers can be found. */
  public static final String TEMPORARY_PREFIX = ".icetug-tmp-";

  private static final String OWN_PREFIX = TEMPORARY_PREFIX + randomHex() + "-";

  /**
   * Asks, before the first byte, for this kind of checksum to be kept, if the store has a choice.
   */
  public void preferChecksum(String algorithm) {}

  /** Makes the file visible under its name. */
  public abstract FileInfo commit() throws IOException;

  @Override
  public final void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public abstract void write(byte[] bytes, int offset, int length) throws IOException;

  /** A name that no other writer uses. */
  public static String temporaryName() {
    return OWN_PREFIX + randomHex();
  }

  /** Whether another process made this temporary name. Ours may be in use by another table. */
  public static boolean isLeftover(String name) {
    return name.startsWith(TEMPORARY_PREFIX) && !name.startsWith(OWN_PREFIX);
  }

  private static String randomHex() {
    return Long.toHexString(ThreadLocalRandom.current().nextLong());
  }
}
