/** Times the user's own statements on scratch copies in both formats. */
package dev.icetug.upgrader.workload;
