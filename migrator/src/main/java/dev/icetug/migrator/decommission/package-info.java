/** Internal: may change in any release. Decides which files of the old storage may be deleted. */
package dev.icetug.migrator.decommission;
