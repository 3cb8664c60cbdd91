/** Internal: may change in any release. Staging a table's rewritten files. */
package dev.icetug.rewriter;
