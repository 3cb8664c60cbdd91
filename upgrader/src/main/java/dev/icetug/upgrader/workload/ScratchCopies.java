package dev.icetug.upgrader.workload;

import dev.icetug.core.plan.FileCounts;
import dev.icetug.verifier.rows.RowDigest;
import org.apache.iceberg.catalog.TableIdentifier;

/** The registered copies that a workload runs on. None shares a file with the real table. */
public interface ScratchCopies {
  TableIdentifier toRead(Form form);

  /** A new copy, which the caller gives back to {@link #remove}. */
  TableIdentifier toWrite(Form form);

  /** The rows that all branches of a copy have now, as icetug reads them. */
  RowDigest rowsOf(TableIdentifier copy);

  void remove(TableIdentifier copy);

  /** The live data and delete files of main. */
  FileCounts filesOf(Form form);
}
