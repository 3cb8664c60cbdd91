/**
 * Internal: may change in any release. Reads Parquet a batch of one column at a time, straight into
 * the form in which rows are hashed.
 */
package dev.icetug.verifier.columns;
