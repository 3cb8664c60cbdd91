package dev.icetug.verifier.columns;

import com.dynatrace.hash4j.hashing.HashValue128;

/** Receives the hashes of a file's rows, in the order of the file. */
public interface HashedRows {
  /** Stands for the id or the update number of a row that has none. */
  long NO_LINEAGE = -1;

  /** Whether {@link #add} makes use of the position. */
  default boolean needsPositions() {
    return true;
  }

  void add(long position, HashValue128 values, long rowId, long lastUpdated);
}
