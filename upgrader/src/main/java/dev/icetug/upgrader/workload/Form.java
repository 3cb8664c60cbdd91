package dev.icetug.upgrader.workload;

import java.util.Locale;

/**
 * The forms of a table that a workload compares. Each differs from the one before it in one thing.
 */
public enum Form {
  ORIGINAL,
  UPGRADED,
  CONVERTED;

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
