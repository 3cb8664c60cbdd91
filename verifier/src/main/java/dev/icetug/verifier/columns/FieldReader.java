package dev.icetug.verifier.columns;

/**
 * Puts the values of one field together from its columns. Each value is either written or skipped.
 */
interface FieldReader {
  /** Whether the next value is null. */
  boolean isNull();

  /** Writes the next value, which is not null. */
  void write(RowBytes out);

  /** Passes over a null, or over a null or empty value that encloses this field. */
  void skip();

  /** A column of this field. The levels of any one tell the shape of what encloses the field. */
  ColumnBatches firstColumn();

  /** Writes an element of a list or a value of a map, where a null has a place of its own. */
  default void writeNullable(RowBytes out) {
    if (isNull()) {
      out.putBoolean(false);
      skip();
    } else {
      write(out.putBoolean(true));
    }
  }
}
