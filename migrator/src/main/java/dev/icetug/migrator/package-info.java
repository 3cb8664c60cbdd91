/** Internal: may change in any release. The workflow of a move. */
package dev.icetug.migrator;
