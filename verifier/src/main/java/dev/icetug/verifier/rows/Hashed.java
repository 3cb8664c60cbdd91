package dev.icetug.verifier.rows;

import dev.icetug.verifier.columns.HashedRows;
import java.util.Optional;

/**
 * The receiver that was given all the rows of a range of a file.
 *
 * @param fallback why the reader of columns left this Parquet file to the reader of records
 */
record Hashed<R extends HashedRows>(R rows, Optional<String> fallback) {}
