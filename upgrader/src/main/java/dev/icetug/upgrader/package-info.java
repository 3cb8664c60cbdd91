/** Internal: may change in any release. The workflow of an upgrade. */
package dev.icetug.upgrader;
