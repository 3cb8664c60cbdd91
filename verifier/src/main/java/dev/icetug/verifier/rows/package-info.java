/** Internal: may change in any release. Row digests. */
package dev.icetug.verifier.rows;
