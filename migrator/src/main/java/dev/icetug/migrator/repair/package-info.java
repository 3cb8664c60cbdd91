/** Internal: may change in any release. Makes a plain copy usable where it lies. */
package dev.icetug.migrator.repair;
