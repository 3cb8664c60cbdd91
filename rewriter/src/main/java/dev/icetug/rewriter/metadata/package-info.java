/** Internal: may change in any release. Reading and editing metadata JSON. */
package dev.icetug.rewriter.metadata;
