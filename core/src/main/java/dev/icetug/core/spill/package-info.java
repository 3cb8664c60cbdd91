/** Internal: may change in any release. Sets too large for memory. */
package dev.icetug.core.spill;
