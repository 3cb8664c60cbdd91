package dev.icetug.core.io;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The name of a file that must not outlast its use. A kill or an outage can leave such a file
 * behind, so the process knows which names it still uses, and any other may be removed.
 */
public final class TemporaryFile {
  public static final String PREFIX = ".icetug-tmp-";

  private static final Set<String> IN_USE = ConcurrentHashMap.newKeySet();
  private static final AtomicLong ABANDONED = new AtomicLong();

  private final String name = PREFIX + randomHex() + "-" + randomHex();

  private TemporaryFile() {}

  /** A name that no other writer uses. The caller must release or abandon it. */
  public static TemporaryFile reserve() {
    TemporaryFile file = new TemporaryFile();
    IN_USE.add(file.name);
    return file;
  }

  public String name() {
    return name;
  }

  /** Says that the file has been renamed or deleted. */
  public void release() {
    IN_USE.remove(name);
  }

  /** Says that the file may still exist. After {@link #release} this does nothing. */
  public void abandon() {
    if (IN_USE.remove(name)) {
      ABANDONED.incrementAndGet();
    }
  }

  /** Whether a file is temporary, and this process is not using it. */
  public static boolean isLeftover(String name) {
    return name.startsWith(PREFIX) && !IN_USE.contains(name);
  }

  /** Work during which this number has not risen has left no temporary file behind. */
  public static long abandonedSoFar() {
    return ABANDONED.get();
  }

  private static String randomHex() {
    return Long.toHexString(ThreadLocalRandom.current().nextLong());
  }
}
