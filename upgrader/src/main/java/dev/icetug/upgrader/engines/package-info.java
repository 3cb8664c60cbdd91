/** Internal: may change in any release. What engines support. */
package dev.icetug.upgrader.engines;
