package dev.icetug.verifier.columns;

import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.mapping.NameMapping;

/**
 * What to read of each row of a file.
 *
 * @param constants by field id, the values that replace the file's; empty for a null
 * @param defaults by field id, the values of top-level columns that the file lacks
 */
public record RowShape(
    Schema schema,
    Form form,
    Optional<NameMapping> nameMapping,
    Map<Integer, Optional<RowBytes>> constants,
    Map<Integer, RowBytes> defaults,
    Optional<Lineage> lineage) {
  /** How the columns are put together. */
  public enum Form {
    ROW,
    /** As an equality delete compares them: a null struct equals a struct of nulls. */
    KEY
  }

  /** What rows inherit, where the file stores no id or update number for them. */
  public record Lineage(long firstRowId, long sequenceNumber) {}
}
