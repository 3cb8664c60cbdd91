/** Internal: may change in any release. Finding and identifying metadata files. */
package dev.icetug.core.table;
