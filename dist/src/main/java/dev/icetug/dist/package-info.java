/** Internal: may change in any release. The entry point under Hadoop. */
package dev.icetug.dist;
