package dev.icetug.verifier.rows;

import dev.icetug.verifier.columns.RowShape;
import org.apache.iceberg.Schema;

/**
 * Which hashes to make of the rows of a data file.
 *
 * @param lineage whether each row's id and update number are wanted too
 */
record Projection(Schema schema, RowShape.Form form, boolean lineage) {
  static Projection ofKeys(Schema columns) {
    return new Projection(columns, RowShape.Form.KEY, /* lineage= */ false);
  }
}
