/** Internal: may change in any release. Compression. */
package dev.icetug.rewriter.codec;
