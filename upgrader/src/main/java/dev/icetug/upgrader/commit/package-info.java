/** Internal: may change in any release. The commits of an upgrade. */
package dev.icetug.upgrader.commit;
