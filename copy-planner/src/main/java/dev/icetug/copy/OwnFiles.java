package dev.icetug.copy;

import dev.icetug.core.plan.PlannedFile;

/**
 * Knows which files at the target earlier runs put there. Those are mended without {@code
 * --overwrite}. Its methods are called from many threads.
 */
@FunctionalInterface
public interface OwnFiles {
  OwnFiles NONE = file -> false;

  /** Whether other content under this file's name is damage to a file of icetug's own. */
  boolean mayMend(PlannedFile file);

  /** Is told of each file that this process has written. */
  default void written(PlannedFile file, boolean replaced) {}
}
