/** Internal: may change in any release. What Hadoop jobs share. */
package dev.icetug.core.job;
