/** Internal: may change in any release. Editing Avro records in place. */
package dev.icetug.rewriter.avro;
