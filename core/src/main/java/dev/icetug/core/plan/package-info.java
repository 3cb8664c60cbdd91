/** Internal: may change in any release. The plan format. */
package dev.icetug.core.plan;
