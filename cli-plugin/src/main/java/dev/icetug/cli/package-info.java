/** Internal: may change in any release. The commands. */
package dev.icetug.cli;
