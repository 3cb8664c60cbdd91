/** Internal: may change in any release. Errors, JSON and the parallel runner. */
package dev.icetug.core;
