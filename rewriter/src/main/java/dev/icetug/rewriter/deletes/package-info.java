/** Internal: may change in any release. Editing position delete files and vectors. */
package dev.icetug.rewriter.deletes;
