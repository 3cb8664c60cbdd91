/** Internal: may change in any release. Pages and scripts made from the help. */
package dev.icetug.cli.manual;
