/** Internal: may change in any release. Carrying out a plan. */
package dev.icetug.copy;
