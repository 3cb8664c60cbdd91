package dev.icetug.core.job;

import java.util.Optional;

/** How to run a Hadoop job: on at most so many maps, and in which YARN queue. */
public record JobOptions(int maps, Optional<String> queue) {
  public static final int DEFAULT_MAPS = 20;
}
